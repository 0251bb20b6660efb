package io.flusslite.client.transport;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Api;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Calls to one address, each tried once and sent in order on one connection. It is how servers call
 * each other. It logs nothing: a failure is the caller's to report.
 */
public final class NodeLink implements AutoCloseable {
    private final ServerAddress address;
    private final Duration connectTimeout;
    private final Duration requestTimeout;
    private final Connections connections;

    public NodeLink(
            ServerAddress address,
            Duration connectTimeout,
            Duration requestTimeout,
            Security security) {
        connections = new Connections(Caller.NODE, security, () -> {});
        this.address = address;
        this.connectTimeout = connectTimeout;
        this.requestTimeout = requestTimeout;
    }

    /**
     * Never blocks or throws. An answer that is overdue ends the connection, and all calls on it.
     */
    public <Q, R> CompletableFuture<Reply<R>> exchange(Api<Q, R> api, Q request) {
        return exchange(api, request, List.of());
    }

    /** Likewise, with a payload. The pieces are not copied, so they must not change. */
    public <Q, R> CompletableFuture<Reply<R>> exchange(
            Api<Q, R> api, Q request, List<byte[]> payload) {
        CompletableFuture<Reply<R>> result = new CompletableFuture<>();
        try {
            CompletableFuture<Reply<byte[]>> answer =
                    connections
                            .to(address, connectTimeout)
                            .send(Frame.of(api, request, payload), requestTimeout);
            Futures.handle(
                    answer,
                    reply -> result.complete(Reply.parse(api, reply)),
                    result::completeExceptionally);
            Futures.onDone(result, () -> answer.cancel(false));
        } catch (RuntimeException e) {
            result.completeExceptionally(FlussLiteException.from(e));
        }
        return result;
    }

    /** Fails what is unanswered, and waits for its threads. */
    @Override
    public void close() {
        connections.close();
    }
}
