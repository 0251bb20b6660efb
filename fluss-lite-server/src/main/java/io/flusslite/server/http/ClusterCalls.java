package io.flusslite.server.http;

import io.flusslite.common.admin.ClusterStatus;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.Empty;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.protocol.LeaseMessages.Listing;
import io.flusslite.common.time.Monotonic;
import io.flusslite.server.access.Principal;
import io.flusslite.server.access.Visible;
import io.flusslite.server.disk.Async;
import io.flusslite.server.metastore.ClusterState;
import io.flusslite.server.replication.NodeState;
import io.flusslite.server.response.Response;
import io.flusslite.server.rpc.Doorway;
import io.flusslite.server.rpc.Turns;
import io.flusslite.server.tablet.Uplink;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/**
 * The cluster, as any of its nodes can ask it. Nothing blocks, and every future completes on the
 * pool.
 */
final class ClusterCalls {
    /** A node that is silent must not hide what the others know. */
    private static final Duration NODE_TIMEOUT = Duration.ofSeconds(8);

    private static final Duration COORDINATOR_TIMEOUT = Duration.ofSeconds(10);

    private final Uplink uplink;
    private final ClusterState state;
    private final Doorway doorway;
    private final Executor pool;
    private final SharedAnswer<ClusterStatus> status;
    private final SharedAnswer<Listing> leases;

    ClusterCalls(Backend backend) {
        uplink = backend.uplink();
        state = uplink.mirror().state();
        pool = backend.pool();
        doorway = backend.doorway();
        status =
                new SharedAnswer<>(
                        () -> askCoordinator(Api.CLUSTER_STATUS, new Empty()),
                        Monotonic::nowMillis);
        leases =
                new SharedAnswer<>(
                        () -> askCoordinator(Api.LIST_LEASES, new Empty()), Monotonic::nowMillis);
    }

    int self() {
        return uplink.self().node();
    }

    /** The metadata as ZooKeeper has it now. It needs no coordinator. */
    CompletableFuture<ClusterState> metadata() {
        return uplink.mirror().catchUp().thenApplyAsync(heard -> state, pool);
    }

    CompletableFuture<ClusterStatus> status(Principal user) {
        return onPool(status.get()).thenApply(all -> Visible.status(all, user));
    }

    CompletableFuture<Listing> leases(Principal user) {
        return onPool(leases.get()).thenApply(all -> Visible.leases(all, user));
    }

    CompletableFuture<LeaseMessages.Dropped> drop(LeaseMessages.Drop lease, Principal user) {
        return onPool(
                doorway.pass(
                                () -> user,
                                Api.DROP_LEASE,
                                lease,
                                Turns.unlimited(),
                                allowed ->
                                        askCoordinator(Api.DROP_LEASE, allowed)
                                                .thenApply(Response::of))
                        .thenApply(Response::message)
                        .whenComplete((dropped, e) -> leases.forget()));
    }

    /** What those nodes say that are up and answer in time. */
    <Q, R> CompletableFuture<List<R>> askEveryNode(Api<Q, R> api, Q request) {
        return onPool(
                Async.successes(
                        state.nodes().all().stream()
                                .filter(NodeState::live)
                                .map(
                                        node ->
                                                uplink.peers()
                                                        .call(node.run(), api, request)
                                                        .orTimeout(
                                                                NODE_TIMEOUT.toSeconds(),
                                                                TimeUnit.SECONDS))
                                .toList()));
    }

    private <Q, R> CompletableFuture<R> askCoordinator(Api<Q, R> api, Q request) {
        return uplink.mirror()
                .catchUp()
                .thenCompose(
                        heard ->
                                uplink.peers()
                                        .call(
                                                state.coordinator()
                                                        .orElseThrow(ClusterCalls::noCoordinator),
                                                api,
                                                request))
                .orTimeout(COORDINATOR_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    }

    private <T> CompletableFuture<T> onPool(CompletableFuture<T> future) {
        return future.whenCompleteAsync((value, e) -> {}, pool);
    }

    private static FlussLiteException noCoordinator() {
        return FlussLiteException.of(
                ErrorCode.UNAVAILABLE, "There is no coordinator. If that lasts, check ZooKeeper.");
    }
}
