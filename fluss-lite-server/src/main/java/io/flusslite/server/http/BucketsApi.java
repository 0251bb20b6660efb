package io.flusslite.server.http;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.admin.HeldBucket;
import io.flusslite.common.admin.HeldTable;
import io.flusslite.common.admin.LeaseInfo;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.LeaseMessages.Listing;
import io.flusslite.common.protocol.UsageMessages.BucketMap;
import io.flusslite.common.protocol.UsageMessages.Contents;
import io.flusslite.common.protocol.UsageMessages.MapBuckets;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import io.flusslite.server.control.Scope;
import io.flusslite.server.http.Paging.Page;
import io.flusslite.server.metastore.ClusterState;
import io.flusslite.server.replication.Assignment;
import io.flusslite.server.replication.Member;
import io.flusslite.server.replication.Nodes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;

/** {@code /api/v1/tables/{id}/buckets}: all that lies on each bucket's offset axis. */
final class BucketsApi {
    private static final int MAX_LEASES = 500;

    /**
     * A bucket.
     *
     * @param contents absent unless a leader answers
     * @param leases absent unless the coordinator answers
     */
    record Entry(
            long partitionId,
            List<String> partition,
            int bucket,
            Optional<Integer> leader,
            List<Integer> replicas,
            List<Integer> inSync,
            Optional<Contents> contents,
            Optional<Page<Position>> leases) {}

    /** Where a lease holds a bucket. */
    record Position(
            String name,
            String run,
            String state,
            long logOffset,
            long lag,
            OptionalLong snapshotId) {}

    private BucketsApi() {}

    static CompletableFuture<Page<Entry>> list(ClusterCalls cluster, Call call) {
        Paging paging = Paging.of(call, MapBuckets.MAX_BUCKETS);
        return cluster.metadata()
                .thenCompose(
                        state -> {
                            SortedMap<BucketId, Assignment.Stored> all =
                                    state.assignments(
                                            Scope.table(TablesApi.table(state, call).id()));
                            Page<BucketId> page =
                                    paging.cut(
                                            all.keySet().stream(),
                                            id -> String.join(", ", partition(state, id)));
                            CompletableFuture<Map<BucketId, Page<Position>>> leases =
                                    cluster.leases(call.caller())
                                            .thenApply(listing -> positions(listing, page.items()))
                                            .exceptionally(noCoordinator -> Map.of());
                            return contents(cluster, page.items())
                                    .thenCombine(
                                            leases,
                                            (contents, held) ->
                                                    page.map(
                                                            id ->
                                                                    entry(
                                                                            state,
                                                                            id,
                                                                            requireNonNull(
                                                                                            all.get(
                                                                                                    id))
                                                                                    .value(),
                                                                            Optional.ofNullable(
                                                                                    contents.get(
                                                                                            id)),
                                                                            Optional.ofNullable(
                                                                                    held.get(
                                                                                            id)))));
                        });
    }

    /** Should two nodes think that they lead, the one with the longer log is right. */
    private static CompletableFuture<Map<BucketId, Contents>> contents(
            ClusterCalls cluster, List<BucketId> buckets) {
        return cluster.askEveryNode(Api.MAP_BUCKETS, new MapBuckets(buckets))
                .thenApply(
                        shares ->
                                shares.stream()
                                        .flatMap(share -> share.buckets().stream())
                                        .collect(
                                                Collectors.toMap(
                                                        BucketMap::bucket,
                                                        BucketMap::contents,
                                                        BinaryOperator.maxBy(
                                                                Comparator.comparingLong(
                                                                        Contents::endOffset)))));
    }

    /** For each bucket, the leases that are furthest behind. */
    private static Map<BucketId, Page<Position>> positions(
            Listing listing, List<BucketId> buckets) {
        Map<BucketId, List<Position>> found = new HashMap<>();
        buckets.forEach(id -> found.put(id, new ArrayList<>()));
        for (LeaseInfo lease : listing.leases()) {
            for (HeldTable table : lease.tables()) {
                for (HeldBucket held : table.buckets()) {
                    List<Position> positions = found.get(held.bucket());
                    if (positions != null) {
                        positions.add(
                                new Position(
                                        lease.id().name(),
                                        lease.id().run(),
                                        lease.state(),
                                        held.logOffset(),
                                        held.lag(),
                                        held.snapshotId()));
                    }
                }
            }
        }
        Paging first = new Paging("", 0, MAX_LEASES);
        Map<BucketId, Page<Position>> pages = new HashMap<>();
        found.forEach(
                (id, all) ->
                        pages.put(
                                id,
                                first.cut(
                                        all.stream()
                                                .sorted(
                                                        Comparator.comparingLong(
                                                                Position::logOffset)),
                                        Position::name)));
        return pages;
    }

    private static Entry entry(
            ClusterState state,
            BucketId id,
            Assignment now,
            Optional<Contents> contents,
            Optional<Page<Position>> leases) {
        Nodes nodes = state.nodes();
        return new Entry(
                id.partitionId(),
                partition(state, id),
                id.bucket(),
                now.leader().filter(nodes::isLive).map(Member::node),
                now.replicas(),
                now.inSync().stream().filter(nodes::isLive).map(Member::node).toList(),
                contents,
                leases);
    }

    private static List<String> partition(ClusterState state, BucketId id) {
        return state.partition(id).map(Partition::values).orElse(List.of());
    }
}
