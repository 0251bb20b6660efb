package io.flusslite.shell;

import static java.util.Objects.requireNonNull;

import io.flusslite.client.ClientOptions;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.shell.script.Passwords;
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
import org.jline.reader.MaskingCallback;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code fluss-lite sql}. */
@Command(
        name = "sql",
        description = "Run Flink SQL on a local Flink, with a server's tables as the catalog.",
        footer = {
            "  fluss-lite sql",
            "  fluss-lite sql --bootstrap 127.0.0.1:9123 -f job.sql",
            "  fluss-lite sql --bootstrap db1:9123 --ca ca.pem --user ada"
        })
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

    @CommandLine.Mixin Login login = new Login();

    @CommandLine.Spec CommandLine.Model.@Nullable CommandSpec spec;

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
        if (server.bootstrap == null && login.isGiven()) {
            throw new CommandLine.ParameterException(
                    requireNonNull(spec).commandLine(),
                    "--user, --password-file, --tls and --ca need --bootstrap. The shell's own server has no login.");
        }
        Optional<Script> script = readScript();
        // Before the signals are taken over, so that Ctrl-C ends the question for a password.
        Optional<Map<String, String>> yours =
                Optional.ofNullable(server.bootstrap).map(login::options);
        outcome.listenToSignals();
        try (Workspace workspace = Workspace.open()) {
            messages.println("Logs are in " + workspace.logs());
            try {
                return connectAndRun(script, workspace, yours);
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

    private int connectAndRun(
            Optional<Script> script, Workspace workspace, Optional<Map<String, String>> yours)
            throws Exception {
        Path lastingSavepoints = workspace.state().resolve("savepoints");
        if (yours.isPresent()) {
            requireReachable(yours.get());
            return run(script, workspace, yours.get(), lastingSavepoints);
        }
        Path dataDir =
                server.dataDir != null ? server.dataDir : workspace.scratch().resolve("data");
        try (ServerProcess process =
                ServerProcess.builder()
                        .dataDir(dataDir)
                        .logFile(workspace.logs().resolve("server.log"))
                        .start()) {
            String address = process.bootstrapServers();
            Map<String, String> own = Map.of(ClientOptions.BOOTSTRAP_SERVERS.key(), address);
            if (server.dataDir != null) {
                messages.printf(
                        "Started a server on %s, with its tables in %s%n",
                        address, process.dataDir());
                return run(script, workspace, own, lastingSavepoints);
            }
            messages.printf(
                    "Started a server on %s. Its tables are temporary: --data-dir keeps them.%n",
                    address);
            return run(script, workspace, own, workspace.scratch().resolve("savepoints"));
        }
    }

    /** The client would wait far longer, to ride out a restart. */
    private static void requireReachable(Map<String, String> connection) {
        Map<String, String> options = new HashMap<>(connection);
        options.put(ClientOptions.REQUEST_TIMEOUT.key(), "3s");
        try (FlussLiteClient client = FlussLiteClient.connect(options)) {
            client.admin().databases();
        } catch (FlussLiteException e) {
            throw new FlussLiteException(e.code(), e.inCommandLineTerms(), e);
        }
    }

    private int run(
            Optional<Script> script,
            Workspace workspace,
            Map<String, String> connection,
            Path savepoints)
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
            try (SqlSession session = new SqlSession(options, workspace.passwords())) {
                session.useServer(workspace.withPasswordInFile(connection));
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
        MaskingCallback withoutPasswords =
                new MaskingCallback() {
                    @Override
                    public String display(String line) {
                        return Passwords.coverInSql(line);
                    }

                    @Override
                    public String history(String line) {
                        return Passwords.hideInSql(line);
                    }
                };
        try (CliClient client = new CliClient(() -> terminal, session, history, withoutPasswords)) {
            client.executeInInteractiveMode();
        }
    }
}
