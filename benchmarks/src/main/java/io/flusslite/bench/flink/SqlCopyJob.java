package io.flusslite.bench.flink;

import io.flusslite.bench.contender.Contender;
import io.flusslite.bench.contender.Table;
import io.flusslite.bench.process.Patience;
import io.flusslite.bench.race.Stopwatch;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.CatalogDescriptor;

/**
 * A streaming {@code INSERT INTO ... SELECT *} with a checkpoint each second, on the {@link
 * Session}.
 */
public final class SqlCopyJob {
    /** Each look is a call to the server. */
    private static final Duration PAUSE = Duration.ofMillis(20);

    private SqlCopyJob() {}

    /** Times a copy from its statement, planning included, until all its rows can be read. */
    public static void run(
            Table<?> from,
            Table<?> to,
            Map<String, String> sinkHints,
            long rows,
            Stopwatch stopwatch) {
        Configuration options = Session.configuration();
        options.setString("execution.checkpointing.interval", "1s");
        TableEnvironment flink = TableEnvironment.create(options);
        Table.SqlAddress source = from.sqlAddress();
        flink.createCatalog(
                "store", CatalogDescriptor.of("store", Configuration.fromMap(source.catalog())));
        Map<String, String> hints = new TreeMap<>(to.sqlAddress().hints());
        hints.putAll(sinkHints);
        try {
            stopwatch.start();
            JobClient job =
                    flink.executeSql(
                                    "INSERT INTO store.%s.%s %s SELECT * FROM store.%1$s.%s %s"
                                            .formatted(
                                                    Contender.DATABASE,
                                                    to.sqlAddress().table(),
                                                    SqlRead.hint(hints),
                                                    source.table(),
                                                    SqlRead.hint(source.hints())))
                            .getJobClient()
                            .orElseThrow();
            SqlRead.runUntil(
                    job,
                    Patience.begin(
                            () -> {
                                Patience.until(
                                        rows + " rows in the copy",
                                        PAUSE,
                                        () -> to.logRows() >= rows);
                                stopwatch.stop();
                            }));
        } finally {
            flink.executeSql("DROP CATALOG store");
        }
    }
}
