package io.flusslite.client.transport;

import io.flusslite.common.protocol.UserMessages;
import java.util.Optional;

/** How connections are protected, and as whom they log in. */
public record Security(Optional<Tls> tls, Optional<UserMessages.Login> login) {
    public static final Security NONE = new Security(Optional.empty(), Optional.empty());
}
