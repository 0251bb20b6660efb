package io.flusslite.bench.contender;

import io.flusslite.bench.data.Layout;
import io.flusslite.bench.data.NumberType;
import io.flusslite.bench.data.Row;
import io.flusslite.bench.process.Child;
import io.flusslite.bench.process.Machine;
import io.flusslite.bench.process.Servers;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.fluss.row.BinaryString;
import org.apache.fluss.row.Decimal;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.row.TimestampLtz;

/** Apache Fluss: a ZooKeeper, a coordinator and its tablet servers. */
public final class Fluss implements Contender<GenericRow> {
    private final Path jars;
    private final Servers servers;
    private final FlussTuning tuning;
    private Aim aim = Aim.THROUGHPUT;

    /** Fluss from the folder of its servers' jars. */
    public Fluss(Path jars, Servers servers, FlussTuning tuning) {
        this.jars = jars;
        this.servers = servers;
        this.tuning = tuning;
    }

    @Override
    public String name() {
        return "Fluss";
    }

    @Override
    public Servers servers() {
        return servers;
    }

    @Override
    public void serve(Aim newAim) {
        aim = newAim;
        Map<String, String> options = tuning.server(aim);
        servers.runWith(options, () -> start(options));
    }

    @Override
    public Child dataServer() {
        return servers.child("TabletServer0");
    }

    @Override
    public List<GenericRow> input(Layout layout, List<Row> rows) {
        NumberType[] types = layout.numberTypes();
        return rows.stream().map(row -> genericRow(types, row)).toList();
    }

    @Override
    public Table<GenericRow> createTable(String table, Layout layout, Table.Kind kind) {
        return new FlussTable(
                servers.address(),
                tuning.client(aim),
                table,
                layout,
                kind,
                aim.buckets(),
                tuning.table(aim, kind),
                localData(0));
    }

    private String start(Map<String, String> tuned) {
        List<Integer> ports = Machine.freePorts(2 + aim.nodes());
        int zooKeeperPort = ports.get(0);
        startZooKeeper(zooKeeperPort);
        Map<String, String> options = new TreeMap<>(tuned);
        options.put("zookeeper.address", Machine.LOOPBACK + ":" + zooKeeperPort);
        options.put("data.dir", localData(0).toString());
        options.put("remote.data.dir", servers.storage().resolve("remote").toString());
        List<Child> started = new ArrayList<>();
        started.add(
                startServer("Coordinator", "coordinator.CoordinatorServer", options, ports.get(1)));
        for (int id = 0; id < aim.nodes(); id++) {
            options.put("data.dir", localData(id).toString());
            options.put("tablet-server.id", Integer.toString(id));
            started.add(
                    startServer(
                            "TabletServer" + id,
                            "tablet.TabletServer",
                            options,
                            ports.get(2 + id)));
        }
        for (int i = 0; i < started.size(); i++) {
            started.get(i).awaitPort(ports.get(1 + i));
        }
        String bootstrapServers = Machine.LOOPBACK + ":" + ports.get(1);
        FlussTable.awaitCluster(bootstrapServers, aim.nodes());
        return bootstrapServers;
    }

    private Path localData(int id) {
        return servers.storage().resolve("local-" + id);
    }

    private void startZooKeeper(int port) {
        Path folder = servers.subfolder("zookeeper");
        Path config = folder.resolve("zoo.cfg");
        writeConfig(
                config,
                Map.of(
                        "dataDir",
                        folder.toString(),
                        "clientPortAddress",
                        Machine.LOOPBACK,
                        "clientPort",
                        Integer.toString(port),
                        "admin.enableServer",
                        "false"));
        String main = "org.apache.zookeeper.server.ZooKeeperServerMain";
        servers.start("ZooKeeper", java(main, config.toString())).awaitPort(port);
    }

    private Child startServer(String name, String mainClass, Map<String, String> shared, int port) {
        Map<String, String> options = new TreeMap<>(shared);
        options.put("bind.listeners", "FLUSS://" + Machine.LOOPBACK + ":" + port);

        Path folder = servers.subfolder(name);
        writeConfig(folder.resolve("server.yaml"), options);
        return servers.start(
                name,
                java("org.apache.fluss.server." + mainClass, "--configDir", folder.toString()));
    }

    private ProcessBuilder java(String... mainAndArguments) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(Servers.JVM_OPTIONS);
        if (aim == Aim.IDLE) {
            command.add("-XX:+UseSerialGC"); // The collector with the least memory of its own.
        } else {
            command.add("-Xms2g"); // Spares it the collections of a growing heap.
            command.add("-XX:+UseParallelGC"); // The collector with the most throughput.
        }
        command.add("--add-opens=java.base/java.nio=ALL-UNNAMED");

        command.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");
        command.addAll(List.of("-cp", jars + File.separator + "*"));
        command.addAll(List.of(mainAndArguments));
        return new ProcessBuilder(command);
    }

    /** Writes lines that are both YAML and Java properties. */
    private static void writeConfig(Path file, Map<String, String> options) {
        try {
            Files.write(
                    file,
                    options.entrySet().stream()
                            .map(e -> e.getKey() + ": " + e.getValue())
                            .toList());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static GenericRow genericRow(NumberType[] types, Row row) {
        GenericRow generic = new GenericRow(types.length + row.texts().length);
        for (int i = 0; i < types.length; i++) {
            generic.setField(i, field(types[i], row.numbers()[i]));
        }
        for (int i = 0; i < row.texts().length; i++) {
            // A copy lies next to the rest of its row in memory, as the original does in its own.
            generic.setField(types.length + i, BinaryString.fromBytes(row.texts()[i].clone()));
        }
        return generic;
    }

    private static Object field(NumberType type, long number) {
        return switch (type) {
            case BIGINT -> Long.valueOf(number);
            case INT, DATE -> Integer.valueOf((int) number);
            case DOUBLE -> Double.valueOf(Double.longBitsToDouble(number));
            case DECIMAL ->
                    Decimal.fromUnscaledLong(
                            number, NumberType.DECIMAL_DIGITS, NumberType.DECIMAL_SCALE);
            case TIMESTAMP -> TimestampLtz.fromEpochMillis(number);
        };
    }
}
