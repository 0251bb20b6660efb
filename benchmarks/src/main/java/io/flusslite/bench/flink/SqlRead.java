package io.flusslite.bench.flink;

import io.flusslite.bench.contender.Contender;
import io.flusslite.bench.contender.Table;
import io.flusslite.bench.data.Checksum;
import io.flusslite.bench.data.Layout;
import io.flusslite.bench.process.Patience;
import io.flusslite.bench.race.Stopwatch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.CatalogDescriptor;

/** A streaming {@code SELECT *} from a table's start, on the {@link Session}. */
public final class SqlRead implements AutoCloseable {

    /** How late the last row may be noticed. Looking more often would take CPU from the job. */
    private static final Duration PAUSE = Duration.ofMillis(2);

    private final TableEnvironment flink = TableEnvironment.create(Session.configuration());
    private final Layout layout;
    private final String statement;

    public SqlRead(Table.SqlAddress address, Layout layout) {
        this.layout = layout;
        statement =
                "INSERT INTO sink SELECT * FROM store.%s.%s %s"
                        .formatted(Contender.DATABASE, address.table(), hint(address.hints()));
        flink.createCatalog(
                "store", CatalogDescriptor.of("store", Configuration.fromMap(address.catalog())));
    }

    /** Runs a job until the expected number of rows has reached its sink, and verifies them. */
    public void run(Checksum expected, Stopwatch stopwatch) {
        AtomicBoolean givenUp = new AtomicBoolean();
        try (Tally tally = Tally.open(layout, stopwatch::start)) {
            // Submitting may return long after rows begin to flow, so another thread watches them.
            CompletableFuture<Void> lastRow =
                    Patience.begin(
                            () -> {
                                Patience.until(
                                        expected.rows() + " rows in the sink",
                                        PAUSE,
                                        () ->
                                                tally.total().rows() >= expected.rows()
                                                        || givenUp.get());
                                stopwatch.stop();
                            });
            runUntil(submit(tally), lastRow);
            expected.verify(tally.total());
        } finally {
            givenUp.set(true);
        }
    }

    /** Lets a job read all that is expected, and keeps it running while something else is done. */
    public void whileIdle(Checksum expected, Runnable meanwhile) {
        try (Tally tally = Tally.open(layout, () -> {})) {
            runUntil(
                    submit(tally),
                    Patience.begin(
                            () -> {
                                Patience.until("every row", () -> tally.total().equals(expected));
                                meanwhile.run();
                            }));
        }
    }

    /** A savepoint, and what the job had read by then. */
    public record Stopped(String savepoint, Checksum read) {}

    /** Runs a job for a little more than so many rows, and stops it with a savepoint. */
    public Stopped stopAfter(long rows, Path folder) {
        try (Tally tally = Tally.open(layout, () -> {})) {
            tally.crawlAfter(rows);
            JobClient job = submit(tally);
            CompletableFuture<?> end = job.getJobExecutionResult();
            Patience.until(
                    rows + " rows in the sink", () -> tally.total().rows() >= rows || end.isDone());
            String savepoint =
                    Patience.join(
                            job.stopWithSavepoint(
                                    false,
                                    folder.toUri().toString(),
                                    SavepointFormatType.CANONICAL));
            Patience.until("the job to end", end::isDone);
            return new Stopped(savepoint, tally.total());
        }
    }

    /**
     * Times a restored job from its tasks' start to its first row, and verifies that it reads just
     * the rest.
     */
    public void resume(Stopped stopped, Checksum expected, Stopwatch stopwatch) {
        flink.getConfig().set(StateRecoveryOptions.SAVEPOINT_PATH, stopped.savepoint());
        try (Tally tally = Tally.open(layout, stopwatch::stop)) {
            CompletableFuture<Void> started = tally.deployed().thenRun(stopwatch::start);
            JobClient job = submit(tally);
            runUntil(
                    job,
                    started.thenCompose(
                            timing ->
                                    Patience.begin(
                                            () ->
                                                    Patience.until(
                                                            "the rest of the rows",
                                                            () ->
                                                                    tally.total()
                                                                                    .plus(
                                                                                            stopped
                                                                                                    .read())
                                                                                    .rows()
                                                                            >= expected.rows()))));
            expected.verify(tally.total().plus(stopped.read()));
        }
    }

    /** Closes the catalog's client. */
    @Override
    public void close() {
        flink.executeSql("DROP CATALOG store");
    }

    /** Cancels the job when the moment has come, or throws what made it fail before. */
    static void runUntil(JobClient job, CompletableFuture<Void> moment) {
        CompletableFuture<?> end = job.getJobExecutionResult();
        try {
            Patience.join(CompletableFuture.anyOf(moment, end));
        } finally {
            if (!end.isDone()) {
                Patience.join(job.cancel());
                Patience.until("the job to end", end::isDone);
            }
        }
    }

    private JobClient submit(Tally tally) {
        Schema.Builder columns = Schema.newBuilder();
        layout.numbers().forEach(column -> columns.column(column.name(), column.type().sql()));
        layout.texts().forEach(name -> columns.column(name, "STRING"));
        flink.dropTemporaryTable("sink");
        flink.createTemporaryTable(
                "sink",
                TableDescriptor.forConnector(ChecksumSinkFactory.IDENTIFIER)
                        .option(ChecksumSinkFactory.TALLY, tally.id())
                        .schema(columns.build())
                        .build());
        return flink.executeSql(statement).getJobClient().orElseThrow();
    }

    static String hint(Map<String, String> options) {
        return options.isEmpty()
                ? ""
                : options.entrySet().stream()
                        .map(option -> quoted(option.getKey()) + " = " + quoted(option.getValue()))
                        .collect(Collectors.joining(", ", "/*+ OPTIONS(", ") */"));
    }

    private static String quoted(String text) {
        return "'" + text.replace("'", "''") + "'";
    }
}
