package io.flusslite.e2e.table;

import static io.flusslite.e2e.table.Tables.run;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.e2e.Testbed;
import io.flusslite.testkit.flink.Recording;
import io.flusslite.testkit.flink.RunningJob;
import io.flusslite.testkit.junit.TestTable;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Lookup joins while their table and their server change. */
class RunningLookupsIT {
    private static final String JOIN =
            "SELECT '%s' AS way, f.n, d.v FROM facts AS f LEFT JOIN %s FOR SYSTEM_TIME AS OF f.pt AS d ON f.id = d.id AND f.p = d.p";

    @RegisterExtension final Testbed bed = new Testbed();

    private StreamExecutionEnvironment env;
    private StreamTableEnvironment sql;
    private Recording<Row> joined;
    private RunningJob job;
    private int ways;
    private int asked;

    @BeforeEach
    void createTables() throws Exception {
        env = bed.env(1);
        sql = bed.sql(env);
        run(
                sql,
                "CREATE TABLE dim (id INT, p STRING, v STRING, PRIMARY KEY (id, p) NOT ENFORCED) PARTITIONED BY (p) WITH ('bucket.num' = '2')",
                "CREATE TABLE facts (n INT, id INT, p STRING, pt AS PROCTIME())");
    }

    @Test
    void cachesKeepWhatTheyShouldWhilePartitionsComeAndGo() throws Exception {
        Set<Thread> before = ourThreads();
        String partial = "'lookup.cache' = 'PARTIAL', 'lookup.partial-cache.max-rows' = '10'";
        start(
                Map.of(
                        "none",
                        "'lookup.cache' = 'NONE'",
                        "all",
                        partial,
                        "hits",
                        partial
                                + ", 'lookup.partial-cache.cache-missing-key' = 'false', 'lookup.async' = 'false'",
                        "expiring",
                        partial + ", 'lookup.partial-cache.expire-after-write' = '50ms'",
                        "full",
                        "'lookup.cache' = 'FULL', 'lookup.full-cache.periodic-reload.interval' = '50ms'",
                        "stale",
                        "'lookup.cache' = 'FULL', 'lookup.full-cache.periodic-reload.interval' = '1h'"));
        assertThat(ask()).isEmpty();

        table("dim").upsert(1, "a", "one");
        assertThat(ask()).containsEntry("none", "one").containsEntry("hits", "one");
        awaitAnswers(Map.of("none", "one", "hits", "one", "expiring", "one", "full", "one"));

        run(sql, "ALTER TABLE dim DROP PARTITION (p = 'a')");
        assertThat(ask()).doesNotContainKey("none");
        awaitAnswers(Map.of("hits", "one"));

        table("dim").upsert(1, "a", "two");
        awaitAnswers(Map.of("none", "two", "hits", "one", "expiring", "two", "full", "two"));

        assertThat(ourThreads()).anyMatch(thread -> thread.getName().endsWith("lookup-join"));
        job.cancel();
        Testbed.eventually().untilAsserted(() -> assertThat(ourThreads()).isSubsetOf(before));
    }

    @Test
    void retriesCarryLookupsOverARestartOfTheServer() throws Exception {
        table("dim")
                .upsertAll(
                        IntStream.range(0, 100).mapToObj(id -> Row.of(id, "a", "v" + id)).toList());
        // The client gives up at once, so only the join's own retries can bridge the gap.
        String impatient =
                "'client.retry-timeout' = '0s', 'lookup.max-retries' = '12', 'client.lookup.queue-size' = '8'";
        sql.executeSql(
                """
                CREATE TEMPORARY TABLE facts (n INT, id AS n % 100, p AS CAST('a' AS STRING), pt AS PROCTIME())
                WITH ('connector' = 'datagen', 'rows-per-second' = '2000', 'fields.n.min' = '0')""");
        start(Map.of("async", impatient, "sync", impatient + ", 'lookup.async' = 'false'"));
        job.awaitUntil("rows", () -> joined.size() > 500);

        bed.lite().killServer();
        bed.lite().restartServer();
        table("dim").upsert(0, "a", "v0 again");

        job.awaitThat(
                () ->
                        assertThat(
                                        joined.rows().stream()
                                                .filter(row -> "v0 again".equals(row.getField(2)))
                                                .map(row -> row.getField(0)))
                                .contains("async", "sync"));
        assertThat(joined.rows())
                .allMatch(
                        row ->
                                String.valueOf(row.getField(2))
                                        .split(" ")[0]
                                        .equals("v" + row.<Integer>getFieldAs(1) % 100));
        assertThat(job.graph().getAllExecutionVertices())
                .allMatch(task -> task.getCurrentExecutionAttempt().getAttemptNumber() == 0);
    }

    private void start(Map<String, String> optionsByWay) throws Exception {
        ways = optionsByWay.size();
        String query =
                optionsByWay.entrySet().stream()
                        .map(
                                way ->
                                        JOIN.formatted(
                                                way.getKey(),
                                                Tables.alias(
                                                        sql, "dim", way.getKey(), way.getValue())))
                        .collect(joining(" UNION ALL "));
        joined = bed.lite().record(sql.toDataStream(sql.sqlQuery(query)));
        job = bed.start(env).awaitRunning();
    }

    /** Looks up (1, 'a') once more, and returns the value of each way that found one. */
    private Map<Object, Object> ask() {
        Integer n = ++asked;
        table("facts").append(n, 1, "a");
        job.awaitUntil("every answer", () -> joined.size() == n * ways);
        return joined.rows().stream()
                .filter(row -> n.equals(row.getField(1)) && row.getField(2) != null)
                .collect(Collectors.toMap(row -> row.getField(0), row -> row.getField(2)));
    }

    private void awaitAnswers(Map<String, String> expected) {
        job.awaitThat(() -> assertThat(ask()).isEqualTo(expected));
    }

    private Set<Thread> ourThreads() {

        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("fluss-lite-client-"))
                .collect(Collectors.toSet());
    }

    private TestTable table(String name) {
        return bed.lite().table(bed.path(name));
    }
}
