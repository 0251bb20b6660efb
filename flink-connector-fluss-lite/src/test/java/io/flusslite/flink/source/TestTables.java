package io.flusslite.flink.source;

import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType;
import io.flusslite.flink.source.state.Key;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Tables of two BIGINT columns, k and v, for tests that need no server. */
public final class TestTables {
    public static final long TABLE_ID = 7;

    private static final List<DataType> TYPES = List.of(DataType.BIGINT, DataType.BIGINT);

    private TestTables() {}

    /** One row of such a table, with its kind. */
    public record Change(ChangeKind kind, long key, long value) {
        public static Change at(RowBatch batch, int row) {
            return new Change(
                    batch.kind(row),
                    ((LongVector) batch.column(0)).get(row),
                    ((LongVector) batch.column(1)).get(row));
        }

        public static Change insert(long key, long value) {
            return new Change(ChangeKind.INSERT, key, value);
        }

        @Override
        public String toString() {
            return kind.symbol() + " " + key + "=" + value;
        }
    }

    /** A table with the primary key (k, p), partitioned by a third column p that is never read. */
    public static TableInfo keyed(int bucketCount) {
        return table(columns().primaryKey("k", "p").build(), bucketCount);
    }

    public static TableInfo log(int bucketCount) {
        return table(columns().build(), bucketCount);
    }

    public static BucketId bucket(int number) {
        return new BucketId(TABLE_ID, 1, number);
    }

    /** Within a bucket p is the same, so k alone gives the order. */
    public static KeyEncoder keys() {
        return new KeyEncoder(columns().build().columns(), List.of("k"));
    }

    public static Key key(long key) {
        return new Key(keys().encode(batch(List.of(Change.insert(key, 0))), 0));
    }

    public static RowBatch batch(List<Change> changes) {
        RowBatch batch = new RowBatch(TYPES);
        for (Change change : changes) {
            ((LongVector) batch.column(0)).append(change.key());
            ((LongVector) batch.column(1)).append(change.value());
            batch.finishRow(change.kind());
        }
        return batch;
    }

    private static Schema.Builder columns() {
        return Schema.builder()
                .column("k", DataType.BIGINT)
                .column("v", DataType.BIGINT)
                .column("p", DataType.INT);
    }

    private static TableInfo table(Schema schema, int bucketCount) {
        TableDefinition definition =
                new TableDefinition(schema, List.of("p"), Map.of(), Optional.empty(), Map.of());
        return new TableInfo(TABLE_ID, new TablePath("db", "t"), definition, bucketCount, 0);
    }
}
