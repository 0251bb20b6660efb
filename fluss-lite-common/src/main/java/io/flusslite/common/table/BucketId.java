package io.flusslite.common.table;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import io.flusslite.common.api.Internal;
import io.flusslite.common.api.PublicApi;
import java.io.Serializable;

/** The unit of order, storage and reading. In JSON an array, since messages name thousands. */
@JsonFormat(shape = JsonFormat.Shape.ARRAY)
@JsonPropertyOrder({"tableId", "partitionId", "bucket"})
@PublicApi
public record BucketId(long tableId, long partitionId, int bucket)
        implements Comparable<BucketId>, Serializable {
    @PublicApi
    public BucketId {}

    @Override
    public int compareTo(BucketId other) {
        if (tableId != other.tableId) {
            return Long.compare(tableId, other.tableId);
        }
        return partitionId != other.partitionId
                ? Long.compare(partitionId, other.partitionId)
                : Integer.compare(bucket, other.bucket);
    }

    /** The bucket for a message, under its table's name. */
    @Internal
    public String describe(TablePath table) {
        return partitionId == Partition.WHOLE_TABLE.id()
                ? "bucket " + bucket + " of " + table
                : "bucket " + bucket + " of partition " + partitionId + " of " + table;
    }

    @Override
    public String toString() {
        return tableId + "/" + partitionId + "/" + bucket;
    }
}
