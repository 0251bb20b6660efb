package io.flusslite.bench.contender;

import io.flusslite.bench.data.Layout;
import io.flusslite.bench.data.Row;
import io.flusslite.bench.process.Child;
import io.flusslite.bench.process.Machine;
import io.flusslite.bench.process.Servers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** One fluss-lite server, started by the launcher as a user would start it. */
public final class FlussLite implements Contender<Row> {
    private final String name;
    private final Path launcher;
    private final Servers servers;
    private final Map<String, String> options;
    private Aim aim = Aim.THROUGHPUT;

    /** A server with its defaults but for the given options. */
    public FlussLite(String name, Path launcher, Servers servers, Map<String, String> options) {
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
        if (aim == Aim.REMOTE) {
            // This check deletes the local copies, which Fluss does as it tiers.
            wanted.put("log.retention.check-interval", "1s");
        }
        if (aim == Aim.RESTARTS) {
            // With the default, the rows come close to what makes it flush.
            wanted.put("kv.memory-budget", "1gb");
        }
        servers.runWith(wanted, () -> start(wanted));
    }

    @Override
    public Child dataServer() {
        return servers.child(name);
    }

    /** The client takes any class of row along with its encoder, so these need no change. */
    @Override
    public List<Row> input(Layout layout, List<Row> rows) {
        return rows;
    }

    @Override
    public Table<Row> createTable(String table, Layout layout, Table.Kind kind) {
        return new FlussLiteTable(servers, table, layout, kind, aim);
    }

    private String start(Map<String, String> serverOptions) {
        List<Integer> ports = Machine.freePorts(2);
        List<String> command = new ArrayList<>(List.of(launcher.toString(), "server"));
        command.addAll(List.of("--data-dir", servers.storage().toString()));
        command.addAll(List.of("--port", ports.get(0).toString()));
        command.addAll(List.of("--http-port", ports.get(1).toString()));
        serverOptions.forEach((key, value) -> command.addAll(List.of("-D", key + "=" + value)));
        ProcessBuilder process = new ProcessBuilder(command);
        process.environment().put("JAVA_OPTS", String.join(" ", Servers.JVM_OPTIONS));
        process.environment().put("JAVA_HOME", System.getProperty("java.home"));
        process.environment().put("FLUSS_LITE_NO_BUILD", "1");
        servers.start(name, process).awaitPort(ports.get(0));
        return Machine.LOOPBACK + ":" + ports.get(0);
    }
}
