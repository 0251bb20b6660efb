package io.flusslite.server.node;

import io.flusslite.common.error.FlussLiteException;
import java.io.IOException;
import java.net.InetSocketAddress;

/** Binds a process's listeners, with the same error for each. */
final class Ports {

    interface Binder<T> {
        T bind(InetSocketAddress address) throws IOException;
    }

    private Ports() {}

    static <T> T bind(InetSocketAddress address, String flag, Binder<T> binder) {

        try {
            return binder.bind(address);
        } catch (IOException e) {
            throw FlussLiteException.invalid(
                    "Cannot listen on %s: %s. Stop what is using that port, or choose another with %s.",
                    ServerOptions.format(address), e.getMessage(), flag);
        }
    }
}
