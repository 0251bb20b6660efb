package io.flusslite.testkit;

import io.flusslite.client.SecurityOptions;
import io.flusslite.common.api.PublicApi;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * A real server in a child process, on free loopback ports.
 *
 * <pre>{@code
 * try (ServerProcess server = ServerProcess.builder().option("kv.snapshot.interval", "1s").start()) {
 *     String bootstrapServers = server.bootstrapServers();
 * }
 * }</pre>
 *
 * <p>The server never outlives this JVM, however that ends, and even if the server is paused.
 */
@PublicApi
public final class ServerProcess implements Deployment {
    private static final Pattern READY =
            Pattern.compile("fluss-lite is ready on (\\S+):(\\d+) \\(HTTP on (\\S+):(\\d+)\\)");

    private final Path scratch;
    private final Path dataDir;
    private final Map<String, String> options;
    private final ChildJvm child;
    private final ReservedPorts ports;
    private volatile Addresses addresses;

    private record Addresses(String host, int port, String httpHost, int httpPort) {}

    /** Chooses how the server runs. */
    @PublicApi
    public static final class Builder {
        private final Map<String, String> options = new LinkedHashMap<>();
        private Optional<Path> dataDir = Optional.empty();
        private Optional<Path> logFile = Optional.empty();
        private String name = "The server";
        private ChildJvm.Settings settings = ChildJvm.Settings.DEFAULT;

        private Builder() {}

        /** A folder that outlives the server. By default the data goes when it is closed. */
        public Builder dataDir(Path folder) {
            dataDir = Optional.of(folder.toAbsolutePath());
            return this;
        }

        /** A file to append the log to. By default the log goes when the server is closed. */
        public Builder logFile(Path file) {
            logFile = Optional.of(file.toAbsolutePath());
            return this;
        }

        /** A server option, as {@code -D key=value} would set it. */
        public Builder option(String key, String value) {
            options.put(key, value);
            return this;
        }

        /** Replaces the JVM's flags, which by default give up peak speed for a quick start. */
        public Builder jvmOptions(List<String> flags) {
            settings = settings.withJvmOptions(flags);
            return this;
        }

        /** How long a start may take. Two minutes by default. */
        public Builder startLimit(Duration limit) {
            settings = settings.withStartLimit(limit);
            return this;
        }

        /** Returns once the server serves, or throws with the server's own reason. */
        public ServerProcess start() {
            ReservedPorts ports = ReservedPorts.reserve();
            Path scratch = Folders.createTemporary("fluss-lite-server-");
            try {
                return new ServerProcess(this, scratch, ports);
            } catch (RuntimeException e) {
                ports.close();
                Folders.delete(scratch);
                throw e;
            }
        }

        Builder asNode(int id, ChildJvm.Settings shared) {
            name = "Node " + id;
            settings = shared;
            return option("tablet-server.id", "" + id);
        }
    }

    private ServerProcess(Builder builder, Path scratch, ReservedPorts ports) {
        this.scratch = scratch;
        this.dataDir = builder.dataDir.orElse(scratch.resolve("data"));
        this.options = new LinkedHashMap<>(builder.options);
        this.child =
                new ChildJvm(
                        builder.name,
                        builder.settings,
                        scratch.resolve("tmp"),
                        builder.logFile.orElse(scratch.resolve("server.log")));
        this.ports = ports;
        this.addresses = launch();
    }

    public static Builder builder() {
        return new Builder();
    }

    @Override
    public List<ServerProcess> nodes() {
        return List.of(this);
    }

    @Override
    public String bootstrapServers() {
        return addresses.host() + ":" + addresses.port();
    }

    /** Where the console, health and metrics are served, as {@code host:port}. */
    public String httpAddress() {
        return addresses.httpHost() + ":" + addresses.httpPort();
    }

    public Path dataDir() {
        return dataDir;
    }

    /** The operating system's process, which changes with each restart. */
    public ProcessHandle handle() {
        return child.handle();
    }

    /** What the server has logged, over all restarts. */
    public String log() {
        return child.log();
    }

    /** Ends the server with SIGKILL, and waits until it is gone. */
    public synchronized void kill() {
        child.kill();
    }

    /** Ends the server with SIGTERM, and returns its exit status. One that is paused is resumed. */
    public synchronized int stop() {
        return child.stop();
    }

    /** Freezes the server with SIGSTOP. Its connections stay open, and nothing is answered. */
    public synchronized void pause() {
        child.pause();
    }

    /** Lets a paused server go on, with SIGCONT. */
    public synchronized void resume() {
        child.resume();
    }

    /** Kills the server and deletes its data folder, as if its disk had been replaced. */
    public synchronized void wipe() {
        kill();
        Folders.delete(dataDir);
    }

    /** Stops the server if it runs, and starts it again on the same folder and ports. */
    public synchronized void restart() {
        stop();
        addresses = launch();
    }

    /** Stops the server and deletes its temporary files. */
    @Override
    public synchronized void close() {
        try {
            if (dataDir.startsWith(scratch)) {
                kill();
            } else {
                stop();
            }
        } finally {
            ports.close();
            Folders.delete(scratch);
        }
    }

    /** The client's side of this server's security options. */
    Map<String, String> clientSecurity() {
        Map<String, String> client = new TreeMap<>();
        String certificate = options.get("security.tls.certificate");
        if (certificate != null) {
            client.put(SecurityOptions.PROTOCOL.key(), "SSL");
            client.put(
                    SecurityOptions.CA.key(), options.getOrDefault("security.tls.ca", certificate));
        }
        String passwordFile = options.get("security.admin.password-file");
        if (passwordFile != null) {
            client.put(SecurityOptions.PROTOCOL.key(), certificate == null ? "SASL" : "SASL_SSL");
            client.put(SecurityOptions.USERNAME.key(), "admin");
            client.put(SecurityOptions.PASSWORD_FILE.key(), passwordFile);
        }
        return client;
    }

    private Addresses launch() {
        List<String> arguments =
                new ArrayList<>(List.of("server", "--data-dir", dataDir.toString()));
        arguments.addAll(List.of("--port", "" + ports.first(), "--http-port", "" + ports.second()));
        options.forEach((key, value) -> arguments.addAll(List.of("-D", key + "=" + value)));
        MatchResult ready = child.launch(arguments, READY);
        return new Addresses(
                ready.group(1),
                Integer.parseInt(ready.group(2)),
                ready.group(3),
                Integer.parseInt(ready.group(4)));
    }
}
