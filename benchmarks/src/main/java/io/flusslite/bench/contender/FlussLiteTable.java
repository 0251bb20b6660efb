package io.flusslite.bench.contender;

import io.flusslite.bench.data.Layout;
import io.flusslite.bench.data.NumberType;
import io.flusslite.bench.data.Row;
import io.flusslite.bench.process.Patience;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.LogScanner;
import io.flusslite.client.TableWriter;
import io.flusslite.common.column.BytesVector;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.protocol.DataMessages.LogBounds;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType;
import java.util.List;
import java.util.Map;
import java.util.Scanner;

/** A table of fluss-lite, through its Java client with the default options. */
final class FlussLiteTable implements Table<Row> {
    private final String bootstrapServers;
    private final FlussLiteClient client;
    private final TableInfo table;
    private final List<BucketId> buckets;
    private final ChangeKind writeKind;

    FlussLiteTable(String bootstrapServers, String name, Layout layout, Kind kind) {
        this.bootstrapServers = bootstrapServers;
        client = FlussLiteClient.connect(bootstrapServers);
        TableDefinition definition =
                TableDefinition.of(
                        schema(layout, kind),
                        Map.of("bucket.num", Integer.toString(Contender.BUCKETS)));
        table = client.admin().createTable(new TablePath(Contender.DATABASE, name), definition);
        buckets = table.buckets(Partition.WHOLE_TABLE.id());
        writeKind = kind == Kind.LOG ? ChangeKind.INSERT : ChangeKind.UPDATE_AFTER;
        Patience.until("the buckets of " + name, () -> logRows() == 0);
    }

    @Override
    public void write(List<List<Row>> passes) {
        try (TableWriter writer = client.newWriter(table)) {
            for (List<Row> rows : passes) {
                rows.forEach(row -> writer.write(writeKind, row, FlussLiteTable::encode));
            }
        }
    }

    @Override
    public Scanner newScanner() {
        LogScanner scanner = client.newLogScanner(table, table.schema().columns());
        buckets.forEach(bucket -> scanner.seek(bucket, 0));
        return new FlussLiteScanner(scanner);
    }

    @Override
    public long logRows() {
        return client.admin().offsets(buckets).stream().mapToLong(LogBounds::endOffset).sum();
    }

    @Override
    public boolean isSnapshotCurrent() {
        return client.admin().offsets(buckets).stream().allMatch(this::hasSnapshotAtEnd);
    }

    @Override
    public SqlAddress sqlAddress() {
        return new SqlAddress(
                Map.of("type", "fluss-lite", "bootstrap.servers", bootstrapServers),
                table.path().table(),
                Map.of());
    }

    @Override
    public void close() {
        try (client) {
            client.admin().dropTable(table.path());
        }
    }

    private boolean hasSnapshotAtEnd(LogBounds log) {
        return client.admin().snapshots(log.bucket()).stream()
                .anyMatch(snapshot -> snapshot.logOffset() == log.endOffset());
    }

    private static void encode(Row row, RowBatch into) {
        int column = 0;
        for (long number : row.numbers()) {
            ((LongVector) into.column(column++)).append(number);
        }
        for (byte[] text : row.texts()) {
            ((BytesVector) into.column(column++)).append(text);
        }
    }

    private static Schema schema(Layout layout, Kind kind) {
        Schema.Builder schema = Schema.builder();
        for (Layout.NumberColumn column : layout.numbers()) {
            schema.column(column.name(), type(column.type()));
        }
        for (String name : layout.texts()) {
            schema.column(name, DataType.STRING);
        }
        return (kind == Kind.LOG ? schema : schema.primaryKey(layout.key())).build();
    }

    private static DataType type(NumberType type) {
        return switch (type) {
            case BIGINT -> DataType.BIGINT;
            case INT -> DataType.INT;
            case DOUBLE -> DataType.DOUBLE;
            case DECIMAL -> DataType.decimal(NumberType.DECIMAL_DIGITS, NumberType.DECIMAL_SCALE);
            case DATE -> DataType.DATE;
            case TIMESTAMP ->
                    DataType.scalar(DataType.Kind.TIMESTAMP_LTZ, NumberType.TIMESTAMP_DIGITS);
        };
    }
}
