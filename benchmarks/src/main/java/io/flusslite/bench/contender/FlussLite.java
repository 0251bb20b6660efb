package io.flusslite.bench.contender;

import io.flusslite.bench.data.Layout;
import io.flusslite.bench.data.Row;
import io.flusslite.bench.process.Child;
import io.flusslite.bench.process.Machine;
import io.flusslite.bench.process.Patience;
import io.flusslite.bench.process.Servers;
import io.flusslite.client.FlussLiteClient;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A fluss-lite server or cluster, started by the launcher as a user would start it. */
public final class FlussLite implements Contender<Row> {
    private final String name;
    private final Path launcher;
    private final Servers servers;
    private final Map<String, String> options;
    private final Optional<Credentials> credentials;
    private Aim aim = Aim.THROUGHPUT;

    /** A server with its defaults but for the given options. */
    public FlussLite(String name, Path launcher, Servers servers, Map<String, String> options) {
        this(name, launcher, servers, options, Optional.empty());
    }

    /** With credentials, it is a single server that has TLS and authentication on. */
    public FlussLite(
            String name,
            Path launcher,
            Servers servers,
            Map<String, String> options,
            Optional<Credentials> credentials) {
        this.credentials = credentials;
        this.name = name;
        this.launcher = launcher;
        this.servers = servers;
        this.options = options;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Servers servers() {
        return servers;
    }

    @Override
    public void serve(Aim newAim) {
        aim = newAim;
        Map<String, String> wanted = new TreeMap<>(options);
        wanted.putAll(aim.serverOptions());
        credentials.ifPresent(secured -> wanted.putAll(secured.serverOptions()));
        if (aim == Aim.REMOTE) {
            // This check deletes the local copies, which Fluss does as it tiers.
            wanted.put("log.retention.check-interval", "1s");
        }

        servers.runWith(wanted, () -> aim.nodes() == 1 ? startAlone(wanted) : startCluster(wanted));
    }

    @Override
    public Child dataServer() {
        return node(0);
    }

    public Child node(int id) {
        return servers.child(nodeName(id));
    }

    /** The client takes any class of row along with its encoder, so these need no change. */
    @Override
    public List<Row> input(Layout layout, List<Row> rows) {
        return rows;
    }

    @Override
    public Table<Row> createTable(String table, Layout layout, Table.Kind kind) {
        return new FlussLiteTable(
                servers, clientOptions(), table, layout, kind, aim.buckets(), aim.tableOptions());
    }

    /** Creates a table whose rows go to buckets by their key, and waits until all is in sync. */
    public ReplicatedTable createReplicatedTable(Layout layout, Table.Kind kind, int buckets) {
        Map<String, String> byKey = Map.of("bucket.key", String.join(",", layout.key()));
        return new ReplicatedTable(
                new FlussLiteTable(servers, clientOptions(), "drill", layout, kind, buckets, byKey),
                layout);
    }

    private String startAlone(Map<String, String> serverOptions) {
        List<Integer> ports = Machine.freePorts(2);
        startNode(0, servers.storage(), ports, serverOptions).awaitPort(ports.get(0));
        String address = address(ports.get(0));
        credentials.ifPresent(secured -> secured.addUser(address));
        return address;
    }

    private Map<String, String> clientOptions() {
        return credentials
                .map(secured -> secured.clientOptions(servers.address()))
                .orElseGet(() -> Map.of("bootstrap.servers", servers.address()));
    }

    private String startCluster(Map<String, String> serverOptions) {
        List<Integer> ports = Machine.freePorts(2 * aim.nodes() + 1);
        int zooKeeperPort = ports.get(ports.size() - 1);
        launch(
                        name + " ZooKeeper",
                        "zookeeper",
                        servers.subfolder("zookeeper"),
                        zooKeeperPort,
                        List.of())
                .awaitPort(zooKeeperPort);
        Map<String, String> shared = new TreeMap<>(serverOptions);
        shared.put("zookeeper.address", address(zooKeeperPort));
        shared.put("remote.data.dir", servers.storage().resolve("remote").toString());
        for (int id = 0; id < aim.nodes(); id++) {
            shared.put("tablet-server.id", Integer.toString(id));
            startNode(
                    id,
                    servers.storage().resolve("node-" + id),
                    ports.subList(2 * id, 2 * id + 2),
                    shared);
        }
        List<String> addresses = new ArrayList<>();
        for (int id = 0; id < aim.nodes(); id++) {
            node(id).awaitPort(ports.get(2 * id));
            addresses.add(address(ports.get(2 * id)));
        }
        String bootstrapServers = String.join(",", addresses);
        try (FlussLiteClient client = FlussLiteClient.connect(bootstrapServers)) {
            Patience.until(
                    "every node to register",
                    () ->
                            Patience.holdsYet(
                                    () -> client.cluster().status().nodes().size() == aim.nodes()));
        }
        return bootstrapServers;
    }

    /** The ports are for clients and for HTTP. */
    private Child startNode(
            int id, Path folder, List<Integer> ports, Map<String, String> serverOptions) {
        List<String> flags = new ArrayList<>(List.of("--http-port", ports.get(1).toString()));
        serverOptions.forEach((key, value) -> flags.addAll(List.of("-D", key + "=" + value)));
        return launch(nodeName(id), "server", folder, ports.get(0), flags);
    }

    private Child launch(
            String child, String subcommand, Path folder, int port, List<String> flags) {
        List<String> command = new ArrayList<>(List.of(launcher.toString(), subcommand));
        command.addAll(List.of("--data-dir", folder.toString(), "--port", Integer.toString(port)));
        command.addAll(flags);
        ProcessBuilder process = new ProcessBuilder(command);
        process.environment().put("JAVA_OPTS", String.join(" ", Servers.JVM_OPTIONS));
        process.environment().put("JAVA_HOME", System.getProperty("java.home"));
        process.environment().put("FLUSS_LITE_NO_BUILD", "1");
        return servers.start(child, process);
    }

    private String nodeName(int id) {
        return name + " node " + id;
    }

    private static String address(int port) {
        return Machine.LOOPBACK + ":" + port;
    }
}
