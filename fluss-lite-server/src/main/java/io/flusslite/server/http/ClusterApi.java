package io.flusslite.server.http;

import io.flusslite.common.admin.BucketStatus;
import io.flusslite.common.admin.NodeStatus;
import io.flusslite.common.table.BucketId;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;

/** {@code /api/v1/cluster}. */
final class ClusterApi {
    /** {@code self} is the node that answers. */
    record Overview(
            int self,
            int coordinator,
            List<NodeStatus> nodes,
            int buckets,
            int offline,
            int underReplicated,
            int moving,
            List<Trouble> troubles) {}

    /** A bucket that is not healthy. */
    record Trouble(
            TablesApi.Name table,
            long partitionId,
            int bucket,
            String health,
            List<Integer> waitingFor) {
        static Trouble of(BucketStatus status) {
            BucketId id = status.bucket();
            return new Trouble(
                    TablesApi.Name.of(id.tableId(), status.table()),
                    id.partitionId(),
                    id.bucket(),
                    status.health().name().toLowerCase(Locale.ROOT),
                    status.waitingFor());
        }
    }

    private ClusterApi() {}

    static CompletableFuture<Overview> describe(ClusterCalls cluster, Call call) {
        return cluster.status(call.caller())
                .thenApply(
                        status ->
                                new Overview(
                                        cluster.self(),
                                        status.coordinator(),
                                        status.nodes(),
                                        status.buckets(),
                                        status.offline(),
                                        status.underReplicated(),
                                        status.moving(),
                                        status.troubles().stream().map(Trouble::of).toList()));
    }
}
