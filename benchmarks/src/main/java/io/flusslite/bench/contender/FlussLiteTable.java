package io.flusslite.bench.contender;

import io.flusslite.bench.data.Checksum;
import io.flusslite.bench.data.Layout;
import io.flusslite.bench.data.Row;
import io.flusslite.bench.process.Patience;
import io.flusslite.bench.process.Servers;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.LogScanner;
import io.flusslite.client.Lookuper;
import io.flusslite.client.TableRow;
import io.flusslite.client.TableWriter;
import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType.Kind;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A table of fluss-lite, through its Java client with the default options. */
final class FlussLiteTable implements Table<Row> {
    private final String bootstrapServers;
    private final FlussLiteClient client;
    private final TableInfo table;
    private final List<BucketId> buckets;
    private final ChangeKind writeKind;
    private final Path storage;

    FlussLiteTable(
            Servers servers,
            Map<String, String> clientOptions,
            String name,
            Layout layout,
            Kind kind,
            int bucketCount,
            Map<String, String> tableOptions) {
        bootstrapServers = servers.address();
        storage = servers.storage();
        client = FlussLiteClient.connect(clientOptions);
        Map<String, String> options = new TreeMap<>(tableOptions);
        options.put("bucket.num", Integer.toString(bucketCount));
        TableDefinition definition =
                TableDefinition.of(FlussLiteRows.schema(layout, kind), options);
        table = client.admin().createTable(new TablePath(Contender.DATABASE, name), definition);
        buckets = table.buckets(Partition.WHOLE_TABLE.id());
        writeKind = kind == Kind.LOG ? ChangeKind.INSERT : ChangeKind.UPDATE_AFTER;
        Patience.until("the buckets of " + name, () -> logRows() == 0);
    }

    @Override
    public void write(List<List<Row>> passes) {
        try (TableWriter writer = newWriter()) {
            passes.forEach(rows -> write(writer, rows));
        }
    }

    @Override
    public void append(Stream<Row> rows) {
        try (TableWriter writer = newWriter()) {
            rows.forEach(row -> writer.write(writeKind, row, FlussLiteRows::encode));
        }
    }

    @Override
    public Table.Scanner newScanner(Layout columns, List<Long> stopOffsets) {
        LogScanner scanner = client.newLogScanner(table, table.schema().select(columns.names()));
        buckets.forEach(bucket -> scanner.seek(bucket, 0));
        return new FlussLiteScanner(scanner, stopOffsets);
    }

    @Override
    public Lookups<Row> newLookups() {
        Lookuper lookuper = client.newLookuper(table, table.schema().columns());
        return new Lookups<>() {
            @Override
            public Supplier<Checksum> begin(Row row) {
                CompletableFuture<Optional<TableRow>> answer =
                        lookuper.lookup(row, FlussLiteTable.this::encodeKey);
                return () ->
                        Patience.join(answer)
                                .map(
                                        found ->
                                                FlussLiteScanner.checksum(
                                                        found.batch(), found.index()))
                                .orElse(Checksum.EMPTY);
            }

            @Override
            public void close() {
                lookuper.close();
            }
        };
    }

    @Override
    public List<Long> endOffsets() {
        return client.admin().logBounds(buckets).stream()
                .sorted(Comparator.comparing(LogBounds::bucket))
                .map(LogBounds::endOffset)
                .toList();
    }

    @Override
    public Path logFolder(int bucket) {
        return storage.resolve(
                "buckets/" + table.id() + "/" + Partition.WHOLE_TABLE.id() + "/" + bucket + "/log");
    }

    @Override
    public void awaitSnapshots() {
        client.admin().snapshot(table);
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

    FlussLiteClient client() {
        return client;
    }

    List<BucketId> buckets() {
        return buckets;
    }

    TableWriter newWriter() {
        return client.newWriter(table);
    }

    void write(TableWriter writer, List<Row> rows) {
        rows.forEach(row -> writer.write(writeKind, row, FlussLiteRows::encode));
    }

    private void encodeKey(Row row, RowBatch into) {
        for (int column = 0; column < table.schema().primaryKey().size(); column++) {
            ((LongVector) into.column(column)).append(row.numbers()[column]);
        }
    }
}
