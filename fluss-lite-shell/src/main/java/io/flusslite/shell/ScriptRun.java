package io.flusslite.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.shell.script.Passwords;
import io.flusslite.shell.script.Script;
import io.flusslite.shell.script.Statement;
import io.flusslite.testkit.flink.Failures;
import io.flusslite.testkit.flink.LocalFlink;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.ResultKind;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.client.cli.Printer;
import org.apache.flink.table.client.config.ResultMode;
import org.apache.flink.table.client.config.SqlClientOptions;
import org.apache.flink.table.client.gateway.StatementResult;
import org.jline.terminal.Terminal;
import org.jline.terminal.impl.DumbTerminal;

/**
 * Runs a script's statements in order. Results go to standard output, and the statements
 * themselves, as progress, to the messages.
 */
final class ScriptRun {
    private static final Pattern QUIT = Pattern.compile("(?i)(QUIT|EXIT)\\s*;");

    private final Script script;
    private final SqlSession session;
    private final LocalFlink flink;
    private final PrintWriter messages;
    private final Outcome outcome;

    /** The first failure, of a statement or of a job that it left running, goes to the outcome. */
    ScriptRun(
            Script script,
            SqlSession session,
            LocalFlink flink,
            PrintWriter messages,
            Outcome outcome) {
        this.script = script;
        this.session = session;
        this.flink = flink;
        this.messages = messages;
        this.outcome = outcome;
    }

    void run() throws IOException {
        Map<JobID, CompletableFuture<?>> background = new HashMap<>();
        try (Terminal results =
                new DumbTerminal(
                        "results",
                        Terminal.TYPE_DUMB,
                        InputStream.nullInputStream(),
                        new FileOutputStream(FileDescriptor.out),
                        UTF_8)) {
            for (Statement statement : script.statements()) {
                if (outcome.isKnown() || QUIT.matcher(statement.sql()).matches()) {
                    break;
                }
                messages.println(
                        ("\n" + Passwords.hideInSql(statement.comments())).stripTrailing());
                messages.println(Passwords.hideInSql(statement.sql()));
                try {
                    execute(statement, results)
                            .ifPresent(job -> background.put(job, watch(statement, job)));
                } catch (RuntimeException e) {
                    fail(script.placeOf(statement), e);
                }
            }
        }
        // A job that has just failed must be heard before the script counts as a success.
        flink.runningJobs().forEach(job -> background.remove(job.id()));
        background.values().forEach(CompletableFuture::join);
    }

    /** Returns the job that the statement has left running, if any. */
    private Optional<JobID> execute(Statement statement, Terminal results) {
        long startMillis = System.currentTimeMillis();
        try (StatementResult result = session.executeStatement(statement.inPlace())) {
            Configuration options = session.getSessionConfig();
            JobID job = result.getJobId();
            if (job != null && !result.isQueryResult()) {
                boolean awaited = options.get(TableConfigOptions.TABLE_DML_SYNC);
                messages.println("Job " + job + (awaited ? " has finished." : " is running."));
                return awaited ? Optional.empty() : Optional.of(job);
            }
            if (result.isQueryResult() || result.getResultKind() != ResultKind.SUCCESS) {
                // The other modes fill the screen and wait for keys.
                options.set(SqlClientOptions.EXECUTION_RESULT_MODE, ResultMode.TABLEAU);
                Printer.createStatementCommandPrinter(result, options, startMillis).print(results);
                results.flush();
            }
            return Optional.empty();
        }
    }

    private CompletableFuture<?> watch(Statement statement, JobID job) {
        String place = "The job started at " + script.placeOf(statement) + " failed";
        return flink.job(job)
                .ending()
                .thenAccept(failure -> failure.ifPresent(cause -> fail(place, cause)))
                .exceptionally(runsOnAnotherCluster -> null);
    }

    private void fail(String place, Throwable cause) {
        outcome.fail(
                new FlussLiteException(
                        ErrorCode.INVALID_ARGUMENT,
                        place + ": " + Failures.describe(cause),
                        cause));
    }
}
