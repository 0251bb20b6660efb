package io.flusslite.common.table;

import java.util.List;
import java.util.stream.IntStream;

/**
 * A table as the server knows it.
 *
 * @param id never reused, not even by another installation, so that what was meant for a dropped
 *     table cannot reach a new one of the same name
 * @param bucketCount buckets in each partition
 */
public record TableInfo(
        long id,
        TablePath path,
        TableDefinition definition,
        int bucketCount,
        long createdAtMillis) {

    public Schema schema() {
        return definition.schema();
    }

    /** The buckets of one partition, in order. */
    public List<BucketId> buckets(long partitionId) {
        return IntStream.range(0, bucketCount)
                .mapToObj(bucket -> new BucketId(id, partitionId, bucket))
                .toList();
    }
}
