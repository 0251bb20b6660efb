package io.flusslite.server.control;

import io.flusslite.common.admin.Database;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.ViewInfo;

/**
 * How much metadata a heap holds. Every node mirrors all of it, so the limits are on the cluster.
 * Only growth is refused, and a cluster that has been given less heap can still shrink.
 */
public record Capacity(long heapBytes) {
    private static final int HEAP_BYTES_FOR_BUCKET = 10 << 10;

    /** The coordinator and the mirror each keep a copy, at up to two bytes for a character. */
    private static final int BYTES_FOR_CHARACTER = 4;

    private static final int BYTES_FOR_ENTRY = 256;

    public long maxBuckets() {
        return heapBytes / HEAP_BYTES_FOR_BUCKET;
    }

    public void requireRoom(Catalog catalog, Database next) {
        requireBytes(
                catalog,
                bytesOf(next)
                        - catalog.findDatabase(next.name()).map(Capacity::bytesOf).orElse(0L));
    }

    public void requireRoom(Catalog catalog, ViewInfo next) {
        requireBytes(
                catalog,
                bytesOf(next) - catalog.views().find(next.id()).map(Capacity::bytesOf).orElse(0L));
    }

    public void requireRoom(Catalog catalog, TableInfo next) {
        boolean isNew = !catalog.contains(next.id());
        requireBytes(catalog, bytesOf(next) - (isNew ? 0 : bytesOf(catalog.table(next.id()))));
        if (isNew && !next.definition().isPartitioned()) {
            requireBuckets(catalog, next.bucketCount());
        }
    }

    /** For a partition that is new. */
    public void requireRoom(Catalog catalog, Catalog.PartitionEntry next) {
        requireBytes(catalog, bytesOf(next.partition()));
        requireBuckets(catalog, catalog.table(next.tableId()).bucketCount());
    }

    static long bytesOf(Database database) {
        return estimate(database, database.properties().size());
    }

    static long bytesOf(ViewInfo view) {
        return estimate(view, view.definition().options().size());
    }

    static long bytesOf(TableInfo table) {
        return estimate(
                table,
                table.definition().options().size() + table.definition().engineProperties().size());
    }

    static long bytesOf(Partition partition) {
        return partition.values().stream()
                .mapToLong(value -> BYTES_FOR_ENTRY + (long) BYTES_FOR_CHARACTER * value.length())
                .sum();
    }

    private static long estimate(Record value, long entries) {
        return (long) BYTES_FOR_CHARACTER * Json.write(value).length + BYTES_FOR_ENTRY * entries;
    }

    private void requireBytes(Catalog catalog, long more) {
        if (more > 0 && catalog.bytes() + more > heapBytes / 8) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "The definitions of all databases, tables, views and partitions would take %d bytes; the limit is %d, an eighth of the coordinator's heap. Drop some, or give every node a larger heap.",
                    catalog.bytes() + more,
                    heapBytes / 8);
        }
    }

    private void requireBuckets(Catalog catalog, int more) {
        long total = catalog.bucketCount() + more;
        if (total > maxBuckets()) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "All tables together would have %d buckets; the limit is %d, one for each 10 KB of the coordinator's heap. Drop tables or partitions, or give every node a larger heap.",
                    total,
                    maxBuckets());
        }
    }
}
