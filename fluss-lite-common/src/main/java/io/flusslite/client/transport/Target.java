package io.flusslite.client.transport;

import io.flusslite.common.protocol.ClusterMessages;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.RowMessages;
import io.flusslite.common.protocol.TierMessages;
import io.flusslite.common.protocol.TransactionMessages;
import io.flusslite.common.protocol.TruncateMessages;
import io.flusslite.common.table.BucketId;
import java.util.Optional;

/** Who can answer a request. */
sealed interface Target {
    /** Only the coordinator. */
    record Coordinator() implements Target {}

    /** Only the bucket's leader. */
    record Leader(BucketId bucket) implements Target {}

    /** Any node. The bucket's leader is asked if it answers, which spreads the load. */
    record PreferLeader(BucketId bucket) implements Target {}

    /** Any node. */
    record AnyNode() implements Target {}

    /** A write or fetch that is not divided goes to the leader of its first bucket. */
    static Target of(Object request) {
        if (request instanceof DataMessages.Lookup lookup) {
            return new Leader(lookup.bucket());
        } else if (request instanceof DataMessages.PrefixLookup lookup) {
            return new Leader(lookup.bucket());
        } else if (request instanceof DataMessages.Write write) {
            return write.buckets().isEmpty()
                    ? new AnyNode()
                    : new Leader(write.buckets().get(0).bucket());
        } else if (request instanceof DataMessages.Fetch fetch) {
            return fetch.buckets().isEmpty()
                    ? new AnyNode()
                    : new Leader(fetch.buckets().get(0).bucket());
        } else if (request instanceof RowMessages.ReadRows read) {
            return new Leader(read.bucket());
        } else if (request instanceof TruncateMessages.ClearRows clear) {
            return new Leader(clear.bucket());
        } else if (request instanceof RowMessages.CloseView close) {
            return new Leader(close.bucket());
        } else if (request instanceof DataMessages.ReadSnapshot read) {
            return new PreferLeader(read.bucket());
        } else if (request instanceof BucketId ofManifest) {
            return new PreferLeader(ofManifest);
        } else if (request instanceof TransactionMessages.Stage
                || request instanceof TransactionMessages.ReadStaged
                || request instanceof TransactionMessages.EndTransaction
                || request instanceof TierMessages.TakeSnapshots
                || request instanceof TierMessages.TierLogs
                || request instanceof ClusterMessages.FindLeaders) {
            return new AnyNode();
        }
        return new Coordinator();
    }

    /** The bucket on whose leader the route depends, if any. */
    default Optional<BucketId> findBucket() {
        if (this instanceof Leader leader) {
            return Optional.of(leader.bucket());
        }
        return this instanceof PreferLeader near ? Optional.of(near.bucket()) : Optional.empty();
    }
}
