package io.flusslite.server.rpc;

import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.UserMessages;
import io.flusslite.server.access.Principal;
import io.flusslite.server.response.Response;
import java.net.InetAddress;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/** What stands between a caller and the handlers. No method blocks, and any may throw. */
public interface Doorway {
    /** Who a caller is before logging in. */
    Principal stranger();

    /** Completes with a way to ask who that is by now, which throws once the login has ended. */
    CompletableFuture<Supplier<Principal>> logIn(UserMessages.Login login, InetAddress from);

    /**
     * Runs the handler if the caller may, and gives what they may see of its answer. What must be
     * asked of others to decide that is asked in {@code turns}.
     */
    <Q, R> CompletableFuture<Response<R>> pass(
            Supplier<Principal> caller,
            Api<Q, R> api,
            Q request,
            Turns turns,
            Function<Q, CompletableFuture<Response<R>>> handler);
}
