package io.flusslite.server.control;

import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import java.util.OptionalLong;

/** A whole table, or one partition of it: what a drop removes. */
public record Scope(long tableId, OptionalLong partitionId) {
    public static Scope table(long tableId) {
        return new Scope(tableId, OptionalLong.empty());
    }

    public static Scope partition(long tableId, long partitionId) {
        return new Scope(tableId, OptionalLong.of(partitionId));
    }

    /** The least whose drop would take the bucket. */
    public static Scope around(BucketId bucket) {
        return bucket.partitionId() == Partition.WHOLE_TABLE.id()
                ? table(bucket.tableId())
                : partition(bucket.tableId(), bucket.partitionId());
    }

    /** How folders, remote keys and znodes name a bucket. It lies below its scopes' paths. */
    public static String path(BucketId bucket) {
        return bucket.tableId() + "/" + bucket.partitionId() + "/" + bucket.bucket();
    }

    public String path() {
        return partitionId.isEmpty()
                ? Long.toString(tableId)
                : tableId + "/" + partitionId.getAsLong();
    }

    public boolean contains(BucketId bucket) {
        return bucket.tableId() == tableId
                && partitionId.orElse(bucket.partitionId()) == bucket.partitionId();
    }
}
