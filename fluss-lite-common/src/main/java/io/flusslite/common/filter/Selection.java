package io.flusslite.common.filter;

import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.PartitionValues;
import io.flusslite.common.table.TableInfo;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The partitions, buckets and keys of a table in which a filter can match. */
public record Selection(TableInfo table, Filter filter) {
    /** A filter that lists more combinations of values than this is served by a scan. */
    public static final int MAX_KEYS = 1_000;

    public boolean includes(Partition partition) {
        Map<Integer, byte[]> values = keysOf(partition);
        return filter.mayMatch(
                id ->
                        values.containsKey(id)
                                ? ValueBounds.exactly(values.get(id))
                                : ValueBounds.UNKNOWN);
    }

    /** Those of a partition that it includes, in order. */
    public List<BucketId> buckets(Partition partition) {
        List<Column> bucketKey = table.schema().select(table.definition().bucketKey());
        if (bucketKey.isEmpty() || listedCount(bucketKey) < bucketKey.size()) {
            return table.buckets(partition.id());
        }
        return combinations(bucketKey, partition).stream()
                .map(
                        key ->
                                new BucketId(
                                        table.id(),
                                        partition.id(),
                                        KeyEncoder.bucket(key, key.length, table.bucketCount())))
                .distinct()
                .sorted()
                .toList();
    }

    /**
     * Whether it lists the values of the first column of the primary key that is no partition's.
     */
    public boolean isByKey() {
        return leadingKeyColumns().stream().anyMatch(column -> !isPartitionColumn(column));
    }

    /** In key order: the encoded primary key of each matching row begins with one of them. */
    public List<byte[]> keyPrefixes(Partition partition) {
        return combinations(leadingKeyColumns(), partition);
    }

    private List<Column> leadingKeyColumns() {
        List<Column> key = table.schema().select(table.schema().primaryKey());
        return key.subList(0, listedCount(key));
    }

    /** How many of the columns, from the first on, have listed values. */
    private int listedCount(List<Column> columns) {
        long combinations = 1;
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            combinations *=
                    isPartitionColumn(column)
                            ? 1
                            : filter.points(column.id()).map(List::size).orElse(MAX_KEYS + 1);
            if (combinations > MAX_KEYS) {
                return i;
            }
            combinations = Math.max(1, combinations);
        }
        return columns.size();
    }

    private List<byte[]> combinations(List<Column> columns, Partition partition) {
        Map<Integer, byte[]> fixed = keysOf(partition);
        List<byte[]> keys = List.of(new byte[0]);
        for (Column column : columns) {
            List<byte[]> values =
                    fixed.containsKey(column.id())
                            ? List.of(fixed.get(column.id()))
                            : filter.points(column.id()).orElseThrow();
            keys =
                    keys.stream()
                            .flatMap(
                                    head ->
                                            values.stream()
                                                    .map(
                                                            tail ->
                                                                    ByteBuffer.allocate(
                                                                                    head.length
                                                                                            + tail.length)
                                                                            .put(head)
                                                                            .put(tail)
                                                                            .array()))
                            .toList();
        }
        return keys;
    }

    private boolean isPartitionColumn(Column column) {
        return table.definition().partitionKey().contains(column.name());
    }

    private Map<Integer, byte[]> keysOf(Partition partition) {
        List<Column> columns = table.schema().select(table.definition().partitionKey());
        Map<Integer, byte[]> keys = new HashMap<>();
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            keys.put(
                    column.id(),
                    KeyEncoder.encodeExactly(
                            column,
                            PartitionValues.parse(column.type(), partition.values().get(i))));
        }
        return keys;
    }
}
