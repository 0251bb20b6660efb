package io.flusslite.server.control;

import io.flusslite.common.table.BucketId;
import java.util.OptionalLong;

/** A whole table, or one partition of it: what a drop removes. */
public record Scope(long tableId, OptionalLong partitionId) {
    public static Scope table(long tableId) {
        return new Scope(tableId, OptionalLong.empty());
    }

    public static Scope partition(long tableId, long partitionId) {
        return new Scope(tableId, OptionalLong.of(partitionId));
    }

    public boolean contains(BucketId bucket) {
        return bucket.tableId() == tableId
                && partitionId.orElse(bucket.partitionId()) == bucket.partitionId();
    }
}
