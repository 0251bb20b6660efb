package io.flusslite.client;

import io.flusslite.common.column.RowBatch;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.table.KeyPrefixes;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.type.Limits;
import java.util.List;
import java.util.Optional;

/** Turns a primary key, or a prefix of one, into its bytes and its lane. Not thread-safe. */
final class LookupKeys {
    /** A key that a row could have. */
    record Key(Lane lane, byte[] bytes) {}

    private final int bucketCount;
    private final RowBatch scratch;
    private final KeyEncoder primaryKey;
    private final KeyEncoder bucketKey;
    private final StagedPartitions partitions;

    /** For one of the table's {@link KeyPrefixes}, in any order. */
    LookupKeys(TableInfo table, List<String> keyColumns) {
        List<Column> layout = table.schema().select(keyColumns);
        bucketCount = table.bucketCount();
        scratch = new RowBatch(Column.types(layout));
        // A partition column that comes after the prefix is the same throughout the bucket.
        primaryKey =
                new KeyEncoder(
                        layout,
                        table.schema().primaryKey().stream()
                                .takeWhile(keyColumns::contains)
                                .toList());
        bucketKey = new KeyEncoder(layout, table.definition().bucketKey());
        partitions = new StagedPartitions(layout, table.definition().partitionKey());
    }

    /** Empty for a key that no row can have, because part of it is NULL or it is too long. */
    <T> Optional<Key> encode(T key, RowEncoder<T> encoder) {
        scratch.truncate(0);
        encoder.encode(key, scratch);
        for (int i = 0; i < scratch.columnCount(); i++) {
            if (scratch.column(i).size() != 1) {
                throw FlussLiteException.invalid(
                        "A key's RowEncoder must append one value to each of the key's columns.");
            }
            if (scratch.column(i).isNull(0)) {
                return Optional.empty();
            }
        }
        byte[] bytes = primaryKey.encode(scratch, 0);
        if (bytes.length > Limits.MAX_KEY_BYTES) {
            return Optional.empty();
        }
        int bucket = bucketKey.bucket(scratch, 0, bucketCount);
        try {
            return Optional.of(new Key(new Lane(partitions.format(scratch, 0), bucket), bytes));
        } catch (FlussLiteException tooLongForAPartition) {
            return Optional.empty();
        }
    }
}
