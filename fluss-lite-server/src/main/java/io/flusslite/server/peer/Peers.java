package io.flusslite.server.peer;

import static java.util.Objects.requireNonNull;

import io.flusslite.client.transport.NodeLink;
import io.flusslite.client.transport.Security;
import io.flusslite.client.transport.ServerAddress;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Api;
import io.flusslite.server.metastore.ClusterState;
import io.flusslite.server.replication.Member;
import io.flusslite.server.replication.Nodes;
import io.flusslite.server.response.Response;
import io.flusslite.server.rpc.Routes;
import java.io.Closeable;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Calls a run of a node, once. A call to this node takes the same route without a socket. The links
 * to a run close when it is no longer live, which fails what they carry.
 */
public final class Peers implements Closeable {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(3);

    /** Each has its own connection, so that no kind of call waits behind another. */
    private enum Lane {
        COPYING(Duration.ofSeconds(10)),
        CONTROL(Duration.ofSeconds(30)),
        UPLOADS(Duration.ofHours(1));

        private final long timeoutMillis;

        Lane(Duration timeout) {
            timeoutMillis = timeout.toMillis();
        }

        static Lane of(Api<?, ?> api) {
            if (api.equals(PeerApi.REPLICATE)) {
                return COPYING;
            }
            return api.equals(PeerApi.MAKE_SNAPSHOTS) || api.equals(PeerApi.COPY_LOGS)
                    ? UPLOADS
                    : CONTROL;
        }
    }

    private record Target(Member run, Lane lane) {}

    private final Member self;
    private final ClusterState state;
    private final Routes routes;
    private final Security security;
    private final Executor closer;
    private final Map<Target, NodeLink> links = new HashMap<>();
    private boolean closed;

    /** {@code closer} waits for the threads of a link that has ended. */
    public Peers(
            Member self, ClusterState state, Routes routes, Security security, Executor closer) {
        this.security = security;
        this.self = self;
        this.state = state;
        this.routes = routes;
        this.closer = closer;
    }

    /** Never throws or blocks. */
    public <Q, R> CompletableFuture<R> call(Member run, Api<Q, R> api, Q request) {
        return run.equals(self)
                ? routes.call(api, request)
                : exchange(run, api, request).thenApply(Response::message);
    }

    /** A call to another node whose answer has a payload, which comes as one buffer. */
    <Q, R> CompletableFuture<Response<R>> exchange(Member run, Api<Q, R> api, Q request) {
        try {
            return link(new Target(run, Lane.of(api)))
                    .exchange(api, request)
                    .handle(
                            (reply, e) -> {
                                if (e != null) {
                                    throw state.nodes().isLive(run)
                                            ? FlussLiteException.from(e)
                                            : down(run);
                                }
                                return new Response<>(
                                        reply.message(), List.of(ByteBuffer.wrap(reply.payload())));
                            });
        } catch (FlussLiteException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    public synchronized void onNodesChanged() {
        for (Target target : List.copyOf(links.keySet())) {
            if (!state.nodes().isLive(target.run())) {
                closer.execute(requireNonNull(links.remove(target))::close);
            }
        }
    }

    @Override
    public void close() {
        List<NodeLink> open;
        synchronized (this) {
            closed = true;
            open = List.copyOf(links.values());
            links.clear();
        }
        open.forEach(NodeLink::close);
    }

    private synchronized NodeLink link(Target target) {
        Nodes nodes = state.nodes();
        if (closed || !nodes.isLive(target.run())) {
            throw down(target.run());
        }
        return links.computeIfAbsent(
                target,
                absent ->
                        new NodeLink(
                                ServerAddress.parseAll(
                                                nodes.find(target.run().node())
                                                        .orElseThrow()
                                                        .address())
                                        .get(0),
                                CONNECT_TIMEOUT,
                                Duration.ofMillis(target.lane().timeoutMillis),
                                security));
    }

    private static FlussLiteException down(Member run) {
        return FlussLiteException.of(ErrorCode.UNAVAILABLE, "Node %d is down.", run.node());
    }
}
