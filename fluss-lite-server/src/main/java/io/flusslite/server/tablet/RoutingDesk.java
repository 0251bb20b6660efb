package io.flusslite.server.tablet;

import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.ClusterMessages;
import io.flusslite.common.protocol.ClusterMessages.FindLeaders;
import io.flusslite.common.protocol.ClusterMessages.Leaders;
import io.flusslite.common.protocol.ClusterMessages.NodeAddress;
import io.flusslite.common.protocol.ClusterMessages.PartitionLeaders;
import io.flusslite.common.protocol.DataMessages.BucketOffset;
import io.flusslite.common.protocol.Empty;
import io.flusslite.common.protocol.TierMessages.LogsTiered;
import io.flusslite.common.protocol.TierMessages.SnapshotsTaken;
import io.flusslite.common.protocol.TierMessages.TakeSnapshots;
import io.flusslite.common.protocol.TierMessages.TierLogs;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TableInfo;
import io.flusslite.server.bucket.Bucket;
import io.flusslite.server.control.Scope;
import io.flusslite.server.disk.Async;
import io.flusslite.server.metastore.ClusterState;
import io.flusslite.server.metastore.Mirror;
import io.flusslite.server.peer.PeerApi;
import io.flusslite.server.peer.PeerMessages.MakeSnapshots;
import io.flusslite.server.peer.Peers;
import io.flusslite.server.replication.Member;
import io.flusslite.server.replication.NodeState;
import io.flusslite.server.replication.Nodes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What any node can do for a client, from what its mirror says of who leads. */
public final class RoutingDesk {
    private static final Duration UPLOAD_WAIT = Duration.ofSeconds(5);

    private final Member self;
    private final Mirror mirror;
    private final ClusterState state;
    private final Tablet tablet;
    private final Peers peers;
    private final Executor readers;

    public RoutingDesk(Member self, Mirror mirror, Tablet tablet, Peers peers, Executor readers) {
        this.self = self;
        this.mirror = mirror;
        this.tablet = tablet;
        this.peers = peers;
        this.readers = readers;
        state = mirror.state();
    }

    /** Never waits for ZooKeeper: a client asks this above all when something is wrong. */
    public CompletableFuture<Leaders> findLeaders(FindLeaders call) {
        return CompletableFuture.supplyAsync(
                () -> {
                    Nodes nodes = state.nodes();
                    Optional<ClusterState.Reign> reign = state.reign();
                    return new Leaders(
                            self.node(),
                            nodes.all().stream()
                                    .filter(NodeState::live)
                                    .map(node -> new NodeAddress(node.id(), node.address()))
                                    .toList(),
                            idIfLive(reign.map(ClusterState.Reign::holder), nodes),
                            reign.map(ClusterState.Reign::epoch).orElse(0),
                            call.tableIds().stream()
                                    .distinct()
                                    .flatMap(id -> partitions(id, nodes))
                                    .toList());
                },
                readers);
    }

    public CompletableFuture<SnapshotsTaken> takeSnapshots(TakeSnapshots call) {
        return askLeaders(
                        call.buckets(),
                        PeerApi.MAKE_SNAPSHOTS,
                        led -> new MakeSnapshots(led, /* once= */ false))
                .thenApply(SnapshotsTaken::new);
    }

    public CompletableFuture<LogsTiered> tierLogs(TierLogs call) {
        return askLeaders(call.buckets(), PeerApi.COPY_LOGS, TierLogs::new)
                .thenApply(LogsTiered::new);
    }

    /** Gives each leader its share. False if they are still at it after a while. */
    private <Q> CompletableFuture<Boolean> askLeaders(
            List<BucketOffset> buckets,
            Api<Q, Empty> api,
            Function<List<BucketOffset>, Q> request) {
        return mirror.catchUp()
                .thenCompose(
                        heard -> {
                            List<CompletableFuture<Empty>> calls = new ArrayList<>();
                            buckets.stream()
                                    .collect(Collectors.groupingBy(at -> leader(at.bucket())))
                                    .forEach(
                                            (leader, led) ->
                                                    calls.add(
                                                            peers.call(
                                                                    leader,
                                                                    api,
                                                                    request.apply(led))));
                            return Async.allOf(calls);
                        })
                .thenApply(done -> true)
                .completeOnTimeout(false, UPLOAD_WAIT.toSeconds(), TimeUnit.SECONDS);
    }

    private Member leader(BucketId bucket) {
        TableInfo table = tablet.table(bucket);
        return state.leader(bucket).orElseThrow(() -> Bucket.notLeader(bucket, table, self));
    }

    private Stream<PartitionLeaders> partitions(long tableId, Nodes nodes) {
        Map<Long, PartitionLeaders> byId = new LinkedHashMap<>();
        state.assignments(Scope.table(tableId))
                .forEach(
                        (bucket, stored) -> {
                            PartitionLeaders partition =
                                    byId.computeIfAbsent(
                                            bucket.partitionId(),
                                            id ->
                                                    new PartitionLeaders(
                                                            tableId,
                                                            id,
                                                            new ArrayList<>(),
                                                            new ArrayList<>()));
                            partition.leaders().add(idIfLive(stored.value().leader(), nodes));
                            partition.epochs().add(stored.value().epoch());
                        });
        // A partition that is being read or dropped just now would have its buckets out of place.
        int buckets = state.table(tableId).map(TableInfo::bucketCount).orElse(0);
        return byId.values().stream().filter(partition -> partition.leaders().size() == buckets);
    }

    private static int idIfLive(Optional<Member> run, Nodes nodes) {
        return run.filter(nodes::isLive).map(Member::node).orElse(ClusterMessages.NO_NODE);
    }
}
