package io.flusslite.shell;

import io.flusslite.client.ClientOptions;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.shell.script.DrillScript;
import io.flusslite.shell.script.Passwords;
import io.flusslite.shell.script.Statement;
import io.flusslite.testkit.Await;
import io.flusslite.testkit.drill.DrillJob;
import io.flusslite.testkit.flink.Failures;
import io.flusslite.testkit.flink.LocalFlink;
import io.flusslite.testkit.flink.PlannedJob;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * A SQL session on the drill's server, which prepares a script's tables and then builds its job.
 */
final class DrillSession implements AutoCloseable {
    private static final int SHOWN_CHARS = 70;

    /** A source of Flink's legacy kind, such as datagen, does not say whether it ends. */
    private static final Duration STATEMENT_LIMIT = Duration.ofMinutes(10);

    private final SqlSession session;
    private final String bootstrapServers;

    DrillSession(LocalFlink flink, String bootstrapServers, Passwords passwords) {
        Map<String, String> options = new HashMap<>(flink.jobOptions(DrillSession::requireEnding));
        options.put("table.dml-sync", "true");

        this.session = new SqlSession(options, passwords);
        this.bootstrapServers = bootstrapServers;
        session.useServer(Map.of(ClientOptions.BOOTSTRAP_SERVERS.key(), bootstrapServers));
    }

    void prepare(DrillScript script, List<Statement> statements, PrintWriter messages) {
        for (Statement statement : statements) {
            String text = Passwords.hideInSql(statement.sql()).replaceAll("\\s+", " ");
            messages.println(
                    text.length() > SHOWN_CHARS ? text.substring(0, SHOWN_CHARS) + "..." : text);
            try {
                new Await(STATEMENT_LIMIT)
                        .result("it", CompletableFuture.runAsync(() -> execute(script, statement)));
            } catch (AssertionError timedOut) {
                throw FlussLiteException.invalid(
                        "%s has not ended in %d minutes. Fill the tables with fewer rows, and give datagen a 'number-of-rows'.",
                        script.script().placeOf(statement), STATEMENT_LIMIT.toMinutes());
            }
        }
    }

    DrillJob job(DrillScript script) {
        return DrillJob.submittedBy(
                options -> {
                    options.forEach(
                            (key, value) ->
                                    session.configureSession(
                                            "SET '%s' = '%s'".formatted(key, value)));
                    execute(script, script.job());
                });
    }

    @Override
    public void close() {
        session.close();
    }

    private void execute(DrillScript script, Statement statement) {
        try {
            session.executeStatement(DrillScript.redirected(statement, bootstrapServers)).close();
        } catch (RuntimeException e) {
            throw new FlussLiteException(
                    ErrorCode.INVALID_ARGUMENT,
                    script.script().placeOf(statement) + ": " + Failures.describe(e),
                    e);
        }
    }

    private static void requireEnding(PlannedJob job) {
        for (PlannedJob.End source : job.sources()) {
            if (source.isEndless()) {
                throw FlussLiteException.invalid(
                        "This would never end, as '%s' does not. Only a drill's last statement may run on. Before it, SET 'execution.runtime-mode' = 'batch' to read a table as it is.",
                        source.name());
            }
        }
    }
}
