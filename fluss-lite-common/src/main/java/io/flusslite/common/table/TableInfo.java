package io.flusslite.common.table;

import io.flusslite.common.api.Internal;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * A table as the server knows it.
 *
 * @param id never reused, not even by another installation, so that what was meant for a dropped
 *     table cannot reach a new one of the same name
 * @param bucketCount buckets in each partition
 */
@PublicApi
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

    /** Throws unless a statement can delete its rows by their keys. */
    @Internal
    public void requireDeletes() {
        if (!schema().hasPrimaryKey()) {
            throw FlussLiteException.invalid(
                    "%s is a log table, and DELETE needs a primary key. Truncate it, drop a partition, or let the rows expire by 'table.log.ttl'.",
                    path);
        }
        DeleteBehavior behavior = definition.deleteBehavior();
        if (behavior != DeleteBehavior.ALLOW) {
            throw FlussLiteException.invalid(
                    "%s has 'table.delete.behavior' = '%s', so no row can be deleted. Drop a partition, or copy the rows that should stay to a new table.",
                    path, behavior.name().toLowerCase(Locale.ROOT));
        }
    }

    @Internal
    public TableInfo with(TableDefinition changed) {
        return new TableInfo(id, path, changed, bucketCount, createdAtMillis);
    }

    /**
     * The error for a schema change that was planned on a schema which this table no longer has.
     */
    @Internal
    public FlussLiteException schemaChanged() {
        return FlussLiteException.of(
                ErrorCode.SCHEMA_CHANGED,
                "The schema of %s has changed meanwhile, so nothing was altered. Look at the table, and try again.",
                path);
    }
}
