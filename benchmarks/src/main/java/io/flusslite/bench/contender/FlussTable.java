package io.flusslite.bench.contender;

import io.flusslite.bench.data.Checksum;
import io.flusslite.bench.data.Layout;
import io.flusslite.bench.data.NumberType;
import io.flusslite.bench.process.Patience;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.type.DataType.Kind;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.fluss.client.Connection;
import org.apache.fluss.client.ConnectionFactory;
import org.apache.fluss.client.admin.Admin;
import org.apache.fluss.client.admin.OffsetSpec;
import org.apache.fluss.client.lookup.LookupResult;
import org.apache.fluss.client.lookup.Lookuper;
import org.apache.fluss.client.metadata.KvSnapshots;
import org.apache.fluss.client.table.writer.AppendWriter;
import org.apache.fluss.client.table.writer.UpsertWriter;
import org.apache.fluss.cluster.ServerType;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.row.InternalRow;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypes;

/** A table of Apache Fluss, through its Java client. */
final class FlussTable implements Table<GenericRow> {

    private final SqlAddress sqlAddress;
    private final Layout layout;
    private final Kind kind;
    private final List<Integer> buckets;
    private final Path localData;
    private final TablePath path;
    private final Connection connection;
    private final Admin admin;
    private final org.apache.fluss.client.table.Table table;

    FlussTable(
            String bootstrapServers,
            Map<String, String> clientOptions,
            String name,
            Layout layout,
            Kind kind,
            int bucketCount,
            Map<String, String> tableOptions,
            Path localData) {
        this.localData = localData;
        buckets = IntStream.range(0, bucketCount).boxed().toList();
        this.layout = layout;
        this.kind = kind;
        sqlAddress =
                new SqlAddress(
                        Map.of("type", "fluss", "bootstrap.servers", bootstrapServers),
                        name,
                        clientOptions);
        path = TablePath.of(Contender.DATABASE, name);
        connection = connect(bootstrapServers, clientOptions);
        admin = connection.getAdmin();
        TableDescriptor descriptor =
                TableDescriptor.builder()
                        .schema(schema(layout, kind))
                        .distributedBy(bucketCount)
                        .properties(tableOptions)
                        .build();
        Patience.join(admin.createTable(path, descriptor, false));
        // Buckets get their leaders only after the answer.
        Patience.until("the buckets of " + path, () -> Patience.holdsYet(() -> logRows() == 0));
        table = connection.getTable(path);
    }

    /** Waits until the coordinator has its database and knows the tablet servers. */
    static void awaitCluster(String bootstrapServers, int tabletServers) {
        Patience.until(
                "Fluss to start",
                () -> Patience.holdsYet(() -> isClusterUp(bootstrapServers, tabletServers)));
    }

    @Override
    public void write(List<List<GenericRow>> passes) {
        // A failed row fails only its own future. It shows when the log is verified.
        if (kind == Kind.LOG) {
            AppendWriter writer = table.newAppend().createWriter();
            passes.forEach(rows -> rows.forEach(writer::append));
            writer.flush();
        } else {
            UpsertWriter writer = table.newUpsert().createWriter();
            passes.forEach(rows -> rows.forEach(writer::upsert));
            writer.flush();
        }
    }

    @Override
    public void append(Stream<GenericRow> rows) {
        AppendWriter writer = table.newAppend().createWriter();
        rows.forEach(writer::append);
        writer.flush();
    }

    @Override
    public Table.Scanner newScanner(Layout columns, List<Long> stopOffsets) {
        // Without a projection, Fluss's server sends its files as they are.
        var scan =
                columns.equals(layout) ? table.newScan() : table.newScan().project(columns.names());
        return new FlussScanner(scan.createLogScanner(), columns, stopOffsets);
    }

    @Override
    public Lookups<GenericRow> newLookups() {
        Lookuper lookuper = table.newLookup().createLookuper();
        NumberType[] types = layout.numberTypes();
        return row -> {
            CompletableFuture<LookupResult> answer = lookuper.lookup(key(row));
            return () -> {
                InternalRow found = Patience.join(answer).getSingletonRow();
                return found == null
                        ? Checksum.EMPTY
                        : new Checksum(
                                1,
                                FlussScanner.hash(ChangeKind.INSERT, found, types, layout.width()));
            };
        };
    }

    @Override
    public List<Long> endOffsets() {
        Map<Integer, Long> ends =
                Patience.join(admin.listOffsets(path, buckets, new OffsetSpec.LatestSpec()).all());
        return List.copyOf(new TreeMap<>(ends).values());
    }

    @Override
    public Path logFolder(int bucket) {
        String folder = path.getTableName() + "-" + table.getTableInfo().getTableId();
        return localData.resolve(Contender.DATABASE).resolve(folder).resolve("log-" + bucket);
    }

    @Override
    public void awaitSnapshots() {
        Patience.until("a snapshot of every bucket", this::isSnapshotCurrent);
    }

    @Override
    public SqlAddress sqlAddress() {
        return sqlAddress;
    }

    @Override
    public void close() {
        try {
            Patience.join(admin.dropTable(path, false));
        } finally {
            closeLater(connection);
        }
    }

    private boolean isSnapshotCurrent() {
        KvSnapshots snapshots = Patience.join(admin.getLatestKvSnapshots(path));
        return buckets.stream()
                .map(bucket -> snapshots.getLogOffset(bucket).orElse(0))
                .toList()
                .equals(endOffsets());
    }

    private InternalRow key(GenericRow row) {
        GenericRow key = new GenericRow(layout.keyColumns());
        for (int column = 0; column < layout.keyColumns(); column++) {
            key.setField(column, row.getField(column));
        }
        return key;
    }

    private static boolean isClusterUp(String bootstrapServers, int tabletServers) {
        Connection probe = connect(bootstrapServers, Map.of());
        try {
            Admin admin = probe.getAdmin();
            return Patience.join(admin.databaseExists(Contender.DATABASE))
                    && Patience.join(admin.getServerNodes()).stream()
                                    .filter(node -> node.serverType() == ServerType.TABLET_SERVER)
                                    .count()
                            == tabletServers;
        } finally {
            closeLater(probe);
        }
    }

    /** Closing sleeps for two seconds, which would add up to minutes. */
    private static void closeLater(Connection connection) {
        Callable<Connection> closing =
                () -> {
                    connection.close();
                    return connection;
                };
        new Thread(new FutureTask<>(closing), "close-fluss-connection").start();
    }

    private static Connection connect(String bootstrapServers, Map<String, String> options) {
        Configuration configuration = Configuration.fromMap(options);
        configuration.setString("bootstrap.servers", bootstrapServers);
        return ConnectionFactory.createConnection(configuration);
    }

    private static Schema schema(Layout layout, Kind kind) {
        Schema.Builder schema = Schema.newBuilder();
        layout.numbers().forEach(column -> schema.column(column.name(), type(column.type())));
        layout.texts().forEach(name -> schema.column(name, DataTypes.STRING()));
        return (kind == Kind.LOG ? schema : schema.primaryKey(layout.key())).build();
    }

    private static DataType type(NumberType type) {
        return switch (type) {
            case BIGINT -> DataTypes.BIGINT();
            case INT -> DataTypes.INT();
            case DOUBLE -> DataTypes.DOUBLE();
            case DECIMAL -> DataTypes.DECIMAL(NumberType.DECIMAL_DIGITS, NumberType.DECIMAL_SCALE);
            case DATE -> DataTypes.DATE();
            case TIMESTAMP -> DataTypes.TIMESTAMP_LTZ(NumberType.TIMESTAMP_DIGITS);
        };
    }
}
