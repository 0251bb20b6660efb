package io.flusslite.client;

import io.flusslite.client.transport.Futures;
import io.flusslite.client.transport.Transport;
import io.flusslite.common.admin.BucketStatus;
import io.flusslite.common.admin.ClusterStatus;
import io.flusslite.common.admin.Rebalanced;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.ClusterMessages;
import io.flusslite.common.protocol.Empty;
import io.flusslite.common.table.TableInfo;
import java.util.List;

/** The nodes of a cluster, and where its buckets are. Every method blocks. Thread-safe. */
@PublicApi
public final class Cluster {
    private final Transport transport;

    Cluster(Transport transport) {
        this.transport = transport;
    }

    /** The cluster as its coordinator sees it. */
    public ClusterStatus status() {
        return call(Api.CLUSTER_STATUS, new Empty());
    }

    /** The leader and replicas of each of a table's buckets, in the order of the buckets. */
    public List<BucketStatus> buckets(TableInfo table) {
        return call(Api.DESCRIBE_BUCKETS, new ClusterMessages.DescribeBuckets(table.id()))
                .buckets();
    }

    /** Begins to even out copies and leaders. {@link #status} shows how many are still moving. */
    public Rebalanced rebalance(boolean dryRun) {
        return call(Api.REBALANCE, new ClusterMessages.Rebalance(dryRun));
    }

    /** Begins to move every bucket off a node. {@link #status} shows how many it still has. */
    public void decommission(int node) {
        call(Api.DECOMMISSION, new ClusterMessages.Decommission(node));
    }

    private <Q, R> R call(Api<Q, R> api, Q request) {
        return Futures.await(transport.call(api, request));
    }
}
