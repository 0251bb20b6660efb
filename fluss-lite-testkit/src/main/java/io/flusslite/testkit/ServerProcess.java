package io.flusslite.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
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
 * <p>The server stops when its standard input closes, which the operating system sees to however
 * this JVM ends. So it never outlives its parent.
 */
public final class ServerProcess implements AutoCloseable {
    private static final Pattern READY =
            Pattern.compile("fluss-lite is ready on (\\S+):(\\d+) \\(HTTP on (\\S+):(\\d+)\\)");
    private static final Pattern MESSAGE = Pattern.compile("(?m)^fluss-lite: ");
    private static final Duration STOP_LIMIT = Duration.ofSeconds(60);
    private static final int MESSAGE_LINES = 20;

    /**
     * A terminal sends Ctrl-C to children too. It is the parent's to decide what that means, and a
     * JVM goes on ignoring a signal that is ignored when it starts.
     */
    private static final List<String> DEAF_TO_CTRL_C =
            List.of("/bin/sh", "-c", "trap '' INT; exec \"$@\"", "sh");

    private final Path scratch;
    private final Path dataDir;
    private final Path logFile;
    private final List<String> jvmOptions;
    private final Map<String, String> options;
    private final Duration startLimit;
    private volatile Child child;

    private record Child(Process process, String host, int port, String httpHost, int httpPort) {}

    /** Chooses how the server runs. */
    public static final class Builder {
        private final Map<String, String> options = new LinkedHashMap<>();
        private Optional<Path> dataDir = Optional.empty();
        private Optional<Path> logFile = Optional.empty();
        private Duration startLimit = Duration.ofMinutes(2);
        private List<String> jvmOptions =
                List.of(
                        "-Xmx1g",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:-UsePerfData",
                        "-XX:+ExitOnOutOfMemoryError");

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
            jvmOptions = List.copyOf(flags);
            return this;
        }

        /** How long a start may take. Two minutes by default. */
        public Builder startLimit(Duration limit) {
            startLimit = limit;
            return this;
        }

        /** Returns once the server serves, or throws with the server's own reason. */
        public ServerProcess start() {
            try {
                Path scratch = Files.createTempDirectory("fluss-lite-server-").toAbsolutePath();
                try {
                    return new ServerProcess(this, scratch);
                } catch (RuntimeException e) {
                    Folders.delete(scratch);
                    throw e;
                }
            } catch (IOException e) {
                throw FlussLiteException.from(e);
            }
        }
    }

    private ServerProcess(Builder builder, Path scratch) {
        this.scratch = scratch;
        this.dataDir = builder.dataDir.orElse(scratch.resolve("data"));
        this.logFile = builder.logFile.orElse(scratch.resolve("server.log"));
        this.jvmOptions = builder.jvmOptions;
        this.options = new LinkedHashMap<>(builder.options);
        this.startLimit = builder.startLimit;
        this.child = launch(0, 0);
    }

    public static Builder builder() {
        return new Builder();
    }

    /** The value for {@code bootstrap.servers}. */
    public String bootstrapServers() {
        return child.host() + ":" + child.port();
    }

    /** Where {@code /health} and {@code /metrics} are served, as {@code host:port}. */
    public String httpAddress() {
        return child.httpHost() + ":" + child.httpPort();
    }

    public Path dataDir() {
        return dataDir;
    }

    /** The operating system's process, which changes with each restart. */
    public ProcessHandle handle() {
        return child.process().toHandle();
    }

    /** What the server has logged, over all restarts. */
    public String log() {
        return logFrom(0);
    }

    /** Ends the server with SIGKILL, and waits until it is gone. */
    public synchronized void kill() {
        kill(child.process());
    }

    /** Ends the server with SIGTERM, and returns its exit status. */
    public synchronized int stop() {
        Process process = child.process();
        process.toHandle().destroy(); // Process.destroy would close its standard input as well.
        if (!awaitExit(process)) {
            kill(process);
            throw FlussLiteException.of(
                    ErrorCode.INTERNAL,
                    "The server did not stop within %d s of SIGTERM, and was killed. Its log ends:%n%s",
                    STOP_LIMIT.toSeconds(),
                    lastLines(log()));
        }
        return process.exitValue();
    }

    /** Stops the server if it runs, and starts it again on the same folder and ports. */
    public synchronized void restart() {
        stop();
        child = launch(child.port(), child.httpPort());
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
            Folders.delete(scratch);
        }
    }

    private Child launch(int port, int httpPort) {
        File log = logFile.toFile();
        long logStart = log.length();
        Process process;
        try {
            Files.createDirectories(requireNonNull(logFile.getParent()));
            process =
                    new ProcessBuilder(command(port, httpPort))
                            .redirectError(ProcessBuilder.Redirect.appendTo(log))
                            .start();
        } catch (IOException e) {
            throw FlussLiteException.from(e).during("Cannot start the server");
        }
        String problem;
        try {
            return watch(process).get(startLimit.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            awaitExit(process);
            problem = "The server did not start: " + requireNonNull(e.getCause()).getMessage();
        } catch (TimeoutException e) {
            problem = "The server was not ready within %d ms. ".formatted(startLimit.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            problem = "Interrupted while the server was starting. ";
        }
        kill(process);
        throw new FlussLiteException(
                ErrorCode.UNAVAILABLE, (problem + reason(logFrom(logStart))).strip());
    }

    private List<String> command(int port, int httpPort) throws IOException {
        List<String> command = new ArrayList<>(DEAF_TO_CTRL_C);
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        // RocksDB unpacks its library there, and a killed server cannot delete it.
        command.add("-Djava.io.tmpdir=" + scratch);
        command.addAll(jvmOptions);
        command.addAll(List.of("-jar", ServerJar.locate().toString(), "server"));
        command.addAll(List.of("--data-dir", dataDir.toString(), "--stop-with-stdin"));
        command.addAll(List.of("--port", "" + port, "--http-port", "" + httpPort));
        options.forEach((key, value) -> command.addAll(List.of("-D", key + "=" + value)));
        return command;
    }

    /** Reads standard output to its end, so that the child never blocks on it. */
    private static CompletableFuture<Child> watch(Process process) {
        CompletableFuture<Child> ready = new CompletableFuture<>();
        Runnable read =
                () -> {
                    // A JVM that cannot start says why here, not on standard error.
                    StringBuilder said = new StringBuilder();
                    try (BufferedReader out = process.inputReader(UTF_8)) {
                        for (String line = out.readLine(); line != null; line = out.readLine()) {
                            Matcher match = READY.matcher(line);
                            if (match.find()) {
                                ready.complete(child(process, match));
                            } else if (!ready.isDone()) {
                                said.append(line).append('\n');
                            }
                        }
                        throw new EOFException(said.toString());
                    } catch (IOException e) {
                        ready.completeExceptionally(e);
                    }
                };
        Thread reader = new Thread(read, "fluss-lite-server-output-" + process.pid());
        reader.setDaemon(true);
        reader.start();
        return ready;
    }

    private static Child child(Process process, Matcher ready) {
        return new Child(
                process,
                ready.group(1),
                Integer.parseInt(ready.group(2)),
                ready.group(3),
                Integer.parseInt(ready.group(4)));
    }

    private static void kill(Process process) {
        awaitExit(process.destroyForcibly());
    }

    /** Not cut short by an interrupt: a test that timed out must still clean up. */
    private static boolean awaitExit(Process process) {
        return process.onExit()
                .thenApply(exited -> true)
                .completeOnTimeout(false, STOP_LIMIT.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    private String logFrom(long position) {
        try (InputStream in = new FileInputStream(logFile.toFile())) {
            in.skipNBytes(position);
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw FlussLiteException.from(e).during("Cannot read the server's log");
        }
    }

    /** The server's own message if it gave one, or else the end of its log. */
    private static String reason(String log) {
        Matcher message = MESSAGE.matcher(log);
        return lastLines(message.find() ? log.substring(message.end()) : log);
    }

    private static String lastLines(String text) {
        List<String> lines = text.lines().toList();
        return String.join(
                "\n", lines.subList(Math.max(0, lines.size() - MESSAGE_LINES), lines.size()));
    }
}
