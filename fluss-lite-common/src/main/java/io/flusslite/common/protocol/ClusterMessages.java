package io.flusslite.common.protocol;

import io.flusslite.common.admin.BucketStatus;
import java.util.List;

/** Messages about the nodes of a cluster, and which of them serves what. */
public final class ClusterMessages {
    /** In place of a node's id where there is no such node. */
    public static final int NO_NODE = -1;

    private ClusterMessages() {}

    /** Asks who leads the buckets of some tables. Any node answers, from what it has heard. */
    public record FindLeaders(List<Long> tableIds) {}

    /**
     * What one node knows. One that is cut off from ZooKeeper is out of date, so of two answers the
     * one with the higher epoch holds.
     *
     * @param self the node that answers
     * @param nodes those that are up
     * @param partitions none for a table or partition that is dropped
     */
    public record Leaders(
            int self,
            List<NodeAddress> nodes,
            int coordinator,
            int coordinatorEpoch,
            List<PartitionLeaders> partitions) {}

    /** Where a node says that it can be reached, as {@code host:port}. */
    public record NodeAddress(int id, String address) {}

    /** The leader of each bucket of a partition, or {@link #NO_NODE}, and its epoch. */
    public record PartitionLeaders(
            long tableId, long partitionId, List<Integer> leaders, List<Integer> epochs) {}

    /** Asks where each bucket of a table is. */
    public record DescribeBuckets(long tableId) {}

    /** In the order of the buckets. */
    public record Buckets(List<BucketStatus> buckets) {}

    /**
     * Evens out copies and leaders over the nodes that are up. The moves go on after the answer.
     */
    public record Rebalance(boolean dryRun) {}

    /**
     * Moves every bucket off a node, which goes on after the answer. Once it has none and is
     * stopped, the cluster forgets it. Repeating the call for a node that is forgotten succeeds.
     */
    public record Decommission(int node) {}
}
