package io.flusslite.bench.contender;

import io.flusslite.bench.data.Layout;
import io.flusslite.bench.data.NumberType;
import io.flusslite.bench.process.Patience;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.fluss.client.Connection;
import org.apache.fluss.client.ConnectionFactory;
import org.apache.fluss.client.admin.Admin;
import org.apache.fluss.client.admin.OffsetSpec;
import org.apache.fluss.client.metadata.KvSnapshots;
import org.apache.fluss.client.table.writer.AppendWriter;
import org.apache.fluss.client.table.writer.UpsertWriter;
import org.apache.fluss.cluster.ServerType;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypes;

/** A table of Apache Fluss, through its Java client. */
final class FlussTable implements Table<GenericRow> {
    static final List<Integer> BUCKETS = IntStream.range(0, Contender.BUCKETS).boxed().toList();

    private final SqlAddress sqlAddress;
    private final Layout layout;
    private final Kind kind;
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
            Map<String, String> tableOptions) {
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
                        .distributedBy(Contender.BUCKETS)
                        .properties(tableOptions)
                        .build();
        Patience.join(admin.createTable(path, descriptor, false));
        // Buckets get their leaders only after the answer.
        Patience.until("the buckets of " + path, () -> holdsYet(() -> logRows() == 0));
        table = connection.getTable(path);
    }

    /** Waits until the coordinator has its database and knows the tablet server. */
    static void awaitCluster(String bootstrapServers) {
        Patience.until("Fluss to start", () -> holdsYet(() -> isClusterUp(bootstrapServers)));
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
    public Scanner newScanner() {
        return new FlussScanner(table.newScan().createLogScanner(), layout);
    }

    @Override
    public long logRows() {
        return endOffsets().values().stream().mapToLong(Long::longValue).sum();
    }

    @Override
    public boolean isSnapshotCurrent() {
        KvSnapshots snapshots = Patience.join(admin.getLatestKvSnapshots(path));
        return endOffsets().entrySet().stream()
                .allMatch(end -> snapshots.getLogOffset(end.getKey()).orElse(0) == end.getValue());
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

    private Map<Integer, Long> endOffsets() {
        return Patience.join(admin.listOffsets(path, BUCKETS, new OffsetSpec.LatestSpec()).all());
    }

    private static boolean isClusterUp(String bootstrapServers) {
        Connection probe = connect(bootstrapServers, Map.of());
        try {
            Admin admin = probe.getAdmin();
            return Patience.join(admin.databaseExists(Contender.DATABASE))
                    && Patience.join(admin.getServerNodes()).stream()
                            .anyMatch(node -> node.serverType() == ServerType.TABLET_SERVER);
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

    /** Fluss's client answers "not yet" with exceptions of many kinds. */
    private static boolean holdsYet(BooleanSupplier condition) {
        try {
            return condition.getAsBoolean();
        } catch (RuntimeException notYet) {
            return false;
        }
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
