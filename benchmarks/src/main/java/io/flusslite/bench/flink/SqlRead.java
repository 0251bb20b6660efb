package io.flusslite.bench.flink;

import io.flusslite.bench.contender.Contender;
import io.flusslite.bench.contender.Table;
import io.flusslite.bench.data.Checksum;
import io.flusslite.bench.data.Layout;
import io.flusslite.bench.process.Machine;
import io.flusslite.bench.process.Patience;
import io.flusslite.bench.race.Stopwatch;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.CatalogDescriptor;

/** A streaming {@code SELECT *} from a table's start, on a Flink of its own inside this JVM. */
public final class SqlRead {
    static final int PARALLELISM = 2;

    /** How late the last row may be noticed. Looking more often would take CPU from the job. */
    private static final Duration PAUSE = Duration.ofMillis(2);

    private SqlRead() {}

    /** Reads until the expected number of rows has reached the sink, and verifies them. */
    public static void run(
            Table.SqlAddress address, Layout layout, Checksum expected, Stopwatch stopwatch) {
        try (Tally tally = Tally.open(layout, stopwatch::start)) {
            JobClient job = submit(address, tally);
            CompletableFuture<?> end = job.getJobExecutionResult();
            try {
                Patience.until(
                        expected.rows() + " rows in the sink",
                        PAUSE,
                        () -> tally.total().rows() >= expected.rows() || end.isDone());
                if (end.isDone()) {
                    Patience.join(end); // It throws what made the job fail.
                }
                stopwatch.stop();
            } finally {
                if (!end.isDone()) {
                    Patience.join(job.cancel());
                    Patience.until("the job to end", end::isDone);
                }
            }
            expected.verify(tally.total());
        }
    }

    private static JobClient submit(Table.SqlAddress address, Tally tally) {
        TableEnvironment flink = TableEnvironment.create(configuration());
        flink.createCatalog(
                "store", CatalogDescriptor.of("store", Configuration.fromMap(address.catalog())));
        Schema.Builder columns = Schema.newBuilder();
        tally.layout().numbers().forEach(c -> columns.column(c.name(), c.type().sql()));
        tally.layout().texts().forEach(name -> columns.column(name, "STRING"));
        flink.createTemporaryTable(
                "sink",
                TableDescriptor.forConnector(ChecksumSinkFactory.IDENTIFIER)
                        .option(ChecksumSinkFactory.TALLY, tally.id())
                        .schema(columns.build())
                        .build());
        try {
            return flink.executeSql(
                            "INSERT INTO sink SELECT * FROM store.%s.%s %s"
                                    .formatted(
                                            Contender.DATABASE,
                                            address.table(),
                                            hint(address.hints())))
                    .getJobClient()
                    .orElseThrow();
        } finally {
            flink.executeSql("DROP CATALOG store"); // It closes the catalog's client.
        }
    }

    private static String hint(Map<String, String> options) {
        return options.isEmpty()
                ? ""
                : options.entrySet().stream()
                        .map(option -> quoted(option.getKey()) + " = " + quoted(option.getValue()))
                        .collect(Collectors.joining(", ", "/*+ OPTIONS(", ") */"));
    }

    private static String quoted(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    private static Configuration configuration() {
        return Configuration.fromMap(
                Map.of(
                        "parallelism.default",
                        Integer.toString(PARALLELISM),
                        // Otherwise Flink copies each row, and that is most of what gets timed.
                        "pipeline.object-reuse",
                        "true",
                        "restart-strategy.type",
                        "none",
                        "rest.address",
                        Machine.LOOPBACK,
                        "rest.bind-address",
                        Machine.LOOPBACK,
                        "rest.bind-port",
                        "0",
                        "jobmanager.bind-host",
                        Machine.LOOPBACK,
                        "taskmanager.bind-host",
                        Machine.LOOPBACK));
    }
}
