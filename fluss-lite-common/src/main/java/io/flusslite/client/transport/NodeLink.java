package io.flusslite.client.transport;

import io.flusslite.common.protocol.Api;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Calls to one address, each tried once. It is how servers call each other. */
public final class NodeLink implements AutoCloseable {
    private final Transport transport;

    public NodeLink(ServerAddress address, Duration connectTimeout, Duration requestTimeout) {
        transport =
                new Transport(
                        List.of(address),
                        new Timeouts(connectTimeout, requestTimeout, Duration.ZERO));
    }

    public <Q, R> CompletableFuture<Reply<R>> exchange(Api<Q, R> api, Q request) {
        return transport.exchange(api, request, List.of());
    }

    /** Fails what is unanswered, and waits for its threads. */
    @Override
    public void close() {
        transport.close();
    }
}
