package io.flusslite.server.rpc;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.UserMessages;
import io.flusslite.server.access.Principal;
import io.flusslite.server.response.Response;
import java.net.InetAddress;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/** Who is at the other end of one connection. It has one try at logging in. */
final class Session {
    /** All that a stranger can make the server hold. A login fits. */
    static final int MAX_STRANGER_BYTES = 4 << 10;

    private final Doorway doorway;
    private final InetAddress address;
    private volatile Principal.Kind kind;
    private volatile Supplier<Principal> caller;
    private volatile String name = "";
    private boolean hasTried;

    Session(Doorway doorway, InetAddress address) {
        this.doorway = doorway;
        this.address = address;
        caller = doorway::stranger;
        kind = doorway.stranger().kind();
    }

    Principal.Kind kind() {
        return kind;
    }

    Optional<String> user() {
        return kind == Principal.Kind.USER ? Optional.of(name) : Optional.empty();
    }

    /** Whether it has proved to be another node, which it cannot without authentication. */
    boolean isNode() {
        return kind == Principal.Kind.TRUSTED
                && doorway.stranger().kind() != Principal.Kind.TRUSTED;
    }

    /** A login comes on the connection's thread. */
    <Q, R> CompletableFuture<Response<R>> pass(
            Api<Q, R> api,
            Q request,
            Turns turns,
            Function<Q, CompletableFuture<Response<R>>> handler) {
        if (!(request instanceof UserMessages.Login login)) {
            return doorway.pass(caller, api, request, turns, handler);
        }
        if (hasTried) {
            throw new FlussLiteException(
                    ErrorCode.UNAUTHENTICATED, "A connection can try to log in only once.");
        }
        hasTried = true;
        return doorway.logIn(login, address)
                .thenCompose(
                        known -> {
                            caller = known;
                            Principal principal = known.get();
                            name = principal.name();
                            kind = principal.kind();
                            return handler.apply(request);
                        });
    }
}
