package io.flusslite.shell;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.shell.script.Script;
import io.flusslite.testkit.ServerProcess;
import io.flusslite.testkit.flink.LocalFlink;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.flink.table.client.cli.CliClient;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code fluss-lite sql}. */
@Command(
        name = "sql",
        description = "Run Flink SQL on a local Flink, with a server's tables as the catalog.",
        footer = {"  fluss-lite sql", "  fluss-lite sql --bootstrap 127.0.0.1:9123 -f job.sql"})
final class SqlCommand implements Callable<Integer> {

    private final PrintWriter messages;
    private final Outcome outcome = new Outcome();

    @Option(
            names = {"-f", "--file"},
            paramLabel = "FILE",
            order = 1,
            description = "Run this file's statements, and stop at the first that fails.")
    @Nullable Path file;

    @ArgGroup ServerChoice server = new ServerChoice();

    static final class ServerChoice {
        @Option(
                names = "--bootstrap",
                paramLabel = "HOST:PORT",
                order = 2,
                description = "Use this server. By default one is started for the session.")
        @Nullable String bootstrap;

        @Option(
                names = "--data-dir",
                paramLabel = "DIR",
                order = 3,
                description =
                        "Keep the started server's tables here. By default they are deleted at the end.")
        @Nullable Path dataDir;
    }

    SqlCommand(PrintWriter messages) {
        this.messages = messages;
    }

    @Override
    public Integer call() throws Exception {
        Optional<Script> script = readScript();
        outcome.listenToSignals();
        try (Workspace workspace = Workspace.open()) {
            messages.println("Logs are in " + workspace.logs());
            try {
                return connectAndRun(script, workspace);
            } catch (Exception e) {
                LoggerFactory.getLogger(SqlCommand.class).error("The session failed", e);
                throw e;
            }
        }
    }

    private Optional<Script> readScript() throws IOException, InterruptedException {
        if (file != null) {
            return Optional.of(Script.read(file));
        }
        // What System.console() says of a pipe differs from one JDK to the next.
        if (new ProcessBuilder("/bin/sh", "-c", "test -t 0").inheritIO().start().waitFor() == 0) {
            return Optional.empty();
        }
        messages.println(
                "This is not a terminal, so standard input is read to its end and run as a file.");
        return Optional.of(Script.read("standard input", System.in));
    }

    private int connectAndRun(Optional<Script> script, Workspace workspace) throws Exception {
        Path lastingSavepoints = workspace.state().resolve("savepoints");
        if (server.bootstrap != null) {
            requireReachable(server.bootstrap);
            return run(script, workspace, server.bootstrap, lastingSavepoints);
        }
        Path dataDir =
                server.dataDir != null ? server.dataDir : workspace.scratch().resolve("data");
        try (ServerProcess process =
                ServerProcess.builder()
                        .dataDir(dataDir)
                        .logFile(workspace.logs().resolve("server.log"))
                        .start()) {
            String address = process.bootstrapServers();
            if (server.dataDir != null) {
                messages.printf(
                        "Started a server on %s, with its tables in %s%n",
                        address, process.dataDir());
                return run(script, workspace, address, lastingSavepoints);
            }
            messages.printf(
                    "Started a server on %s. Its tables are temporary: --data-dir keeps them.%n",
                    address);
            return run(script, workspace, address, workspace.scratch().resolve("savepoints"));
        }
    }

    /** The client would wait far longer, to ride out a restart. */
    private static void requireReachable(String bootstrap) {
        try (FlussLiteClient client =
                FlussLiteClient.connect(
                        Map.of("bootstrap.servers", bootstrap, "client.request-timeout", "3s"))) {
            client.admin().databases();
        }
    }

    private int run(Optional<Script> script, Workspace workspace, String address, Path savepoints)
            throws Exception {
        try (LocalFlink flink = LocalFlink.start()) {
            Map<String, String> options = new HashMap<>(flink.restTarget());
            options.put("execution.checkpointing.interval", "1s");
            // Flink would take the %20 of a proper URI for part of the name.
            options.put(
                    "execution.checkpointing.dir",
                    "file:" + workspace.scratch().resolve("checkpoints"));
            options.put("execution.checkpointing.savepoint-dir", "file:" + savepoints);
            // With checkpoints on, Flink would restart a failing job for ever, and in silence.
            options.put("restart-strategy.type", "none");
            options.put("sql-client.execution.result-mode", "tableau");
            options.put("table.dml-sync", Boolean.toString(script.isPresent()));
            try (SqlSession session = new SqlSession(options)) {
                session.useServer(address);
                int status =
                        outcome.await(
                                () -> {
                                    if (script.isPresent()) {
                                        new ScriptRun(
                                                        script.get(),
                                                        session,
                                                        flink,
                                                        messages,
                                                        outcome)
                                                .run();
                                    } else {
                                        converse(session, workspace.state().resolve("history"));
                                    }
                                    return 0;
                                });
                flink.runningJobs()
                        .forEach(
                                job ->
                                        messages.println(
                                                "Cancelling job "
                                                        + job.id()
                                                        + ", as the shell is ending."));
                return status;
            }
        }
    }

    /** Here Ctrl-C ends a query or clears the line, and between those does nothing. */
    private static void converse(SqlSession session, Path history) throws IOException {
        Terminal terminal =
                TerminalBuilder.builder().signalHandler(Terminal.SignalHandler.SIG_IGN).build();
        try (CliClient client = new CliClient(() -> terminal, session, history)) {
            client.executeInInteractiveMode();
        }
    }
}
