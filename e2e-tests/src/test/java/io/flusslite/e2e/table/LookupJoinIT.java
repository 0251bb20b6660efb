package io.flusslite.e2e.table;

import static io.flusslite.e2e.table.Tables.rows;
import static io.flusslite.e2e.table.Tables.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.e2e.Testbed;
import io.flusslite.testkit.flink.Recording;
import io.flusslite.testkit.flink.RunningJob;
import io.flusslite.testkit.junit.TestTable;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.LongStream;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What lookup joins return, by each of the ways to run one. */
class LookupJoinIT {
    private static final List<String> WAYS =
            List.of(
                    "'lookup.async' = 'true', 'client.lookup.queue-size' = '1'",
                    "'lookup.async' = 'false'",
                    "'lookup.cache' = 'FULL', 'lookup.full-cache.reload-strategy' = 'TIMED', 'lookup.full-cache.timed-reload.iso-time' = '03:00Z'");

    @RegisterExtension final Testbed bed = new Testbed();

    @Test
    void keysAndPrefixesMatchInAnyOrderWithConstantsAndFurtherColumns() throws Exception {
        TableEnvironment sql = bed.streamingSql(1);
        run(
                sql,
                """
                CREATE TABLE dim (note STRING, item BIGINT, shop VARCHAR(4), dt STRING, price DECIMAL(9, 2),
                  PRIMARY KEY (shop, item, dt) NOT ENFORCED)
                PARTITIONED BY (dt) WITH ('bucket.num' = '3', 'bucket.key' = 'shop')""",
                """
                CREATE TEMPORARY VIEW facts AS SELECT *, PROCTIME() AS pt FROM (VALUES
                  (1, 'mill', CAST(0 AS BIGINT), 'a', 'x'), (2, 'mill', 0, 'b', 'x'), (3, 'mill', CAST(NULL AS BIGINT), 'a', 'y'),
                  (4, 'millstone', 0, 'a', 'x'), (5, 'mill', 0, 'c', 'x'), (6, CAST(NULL AS STRING), 0, 'a', 'x'),
                  (7, 'mil', 0, 'a', CAST(NULL AS STRING))) AS v (n, shop, item, dt, note)""");
        table("dim")
                .upsert("x", 0L, "mill", "a", new BigDecimal("1.50"))
                .upsert("y", 1L, "mill", "a", new BigDecimal("2.00"))
                .upsert("z", 0L, "mill", "b", new BigDecimal("3.00"))
                .upsert(null, 0L, "mil", "a", new BigDecimal("4.00"));

        String prefix = "d.dt = f.dt AND f.shop = d.shop";
        Map<String, List<String>> expected = new LinkedHashMap<>();

        expected.put(prefix, List.of("1 1.50", "1 2.00", "2 3.00", "3 1.50", "3 2.00", "7 4.00"));
        expected.put(prefix + " AND d.note = f.note", List.of("1 1.50", "3 2.00"));
        expected.put(
                "f.shop = d.shop AND d.dt = 'a' AND d.item = 1 AND d.price = 2",
                List.of("1 2.00", "2 2.00", "3 2.00", "5 2.00"));
        expected.put(prefix + " AND d.item = f.item WHERE d.dt < 'b'", List.of("1 1.50", "7 4.00"));
        assertEveryWay(
                sql, "CAST(f.n AS STRING) || ' ' || CAST(d.price AS STRING)", "JOIN", expected);
    }

    @Test
    void nullNanZerosAndOldTimestampsAreKeysAsTheyAreStored() throws Exception {
        TableEnvironment sql = bed.batchSql(1);
        run(
                sql,
                """
                CREATE TABLE dim (k DOUBLE, nanos TIMESTAMP(9), millis TIMESTAMP(3), v STRING,
                  PRIMARY KEY (k, nanos, millis) NOT ENFORCED) WITH ('bucket.num' = '3', 'bucket.key' = 'k')""",
                "CREATE TABLE facts (n STRING, k DOUBLE, nanos TIMESTAMP(9), millis TIMESTAMP(3), pt AS PROCTIME())");
        LocalDateTime nanos = LocalDateTime.parse("1969-12-31T23:59:59.999999999");
        LocalDateTime millis = LocalDateTime.parse("1969-12-31T23:59:59.5");
        table("dim")
                .upsert(Double.NaN, nanos, millis, "old")
                .upsert(Double.longBitsToDouble(0x7FF8_0000_0000_0001L), nanos, millis, "nan")
                .upsert(0.0, nanos, millis, "zero")
                .upsert(-0.0, nanos, millis, "minus");
        table("facts")
                .append("a", Double.NaN, nanos, millis)
                .append("b", 0.0, nanos, millis)
                .append("c", -0.0, nanos, millis)
                .append("d", 0.0, nanos.minusNanos(1), millis)
                .append("e", null, nanos, millis);

        assertEveryWay(
                sql,
                "f.n || ' ' || COALESCE(d.v, '-')",
                "LEFT JOIN",
                Map.of(
                        "f.k = d.k AND f.nanos = d.nanos AND f.millis = d.millis",
                        List.of("a nan", "b zero", "c minus", "d -", "e -")));
    }

    @Test
    void thePlannerRefusesWhatCannotRunAndFollowsTheHint() throws Exception {
        TableEnvironment sql = bed.streamingSql(1);
        run(
                sql,
                "CREATE TABLE dim (a INT, b INT, c INT, p INT, PRIMARY KEY (a, b, c, p) NOT ENFORCED) PARTITIONED BY (p) WITH ('bucket.key' = 'b')",
                "CREATE TABLE facts (a INT, b INT, c INT, p INT, pt AS PROCTIME())");
        String join =
                "SELECT %s f.a FROM facts AS f JOIN %s FOR SYSTEM_TIME AS OF f.pt AS d ON f.a = d.a AND f.b = d.b AND %s";
        BiFunction<String, String, String> plan =
                (hint, options) ->
                        sql.explainSql(
                                join.formatted(
                                        hint, "dim /*+ OPTIONS(" + options + ") */", "f.p = d.p"));

        assertThatThrownBy(() -> sql.explainSql(join.formatted("", "dim", "f.c = d.c")))
                .hasStackTraceContaining(
                        "cannot be looked up by [a, b, c]. Give a value for each column of [a, b, p] or of [a, b, c, p].");
        assertThatThrownBy(() -> sql.explainSql(join.formatted("", "facts", "TRUE")))
                .hasStackTraceContaining("is a log table");
        Map.of(
                        "'lookup.cache' = 'PARTIAL'", "A partial cache needs a limit",
                        "'lookup.cache' = 'FULL'",
                                "Set option 'lookup.full-cache.periodic-reload.interval'",
                        "'lookup.asinc' = 'true'", "Did you mean 'lookup.async'?",
                        "'lookup.full-cache.timed-reload.iso-time' = 'noon'",
                                "expected a time such as",
                        "'lookup.insert-if-not-exists' = 'true'",
                                "'lookup.insert-if-not-exists' is not supported")
                .forEach(
                        (options, words) ->
                                assertThatThrownBy(() -> plan.apply("", options))
                                        .hasStackTraceContaining(words));

        assertThat(plan.apply("", "'lookup.max-retries' = '0'")).contains("async=[");
        assertThat(plan.apply("", "'lookup.async' = 'false'")).doesNotContain("async=[");
        assertThat(
                        plan.apply(
                                "/*+ LOOKUP('table' = 'd', 'async' = 'false') */",
                                "'lookup.async' = 'true'"))
                .doesNotContain("async=[");
    }

    @Test
    void aPrefixWithTooManyRowsFailsTheJobEvenWhereMissesAreRetried() throws Exception {
        TableEnvironment sql = bed.streamingSql(1);
        run(
                sql,
                "CREATE TABLE dim (a INT, b INT, PRIMARY KEY (a, b) NOT ENFORCED) WITH ('bucket.key' = 'a', 'client.lookup.max-prefix-rows' = '1')",
                "CREATE TABLE facts (a INT, pt AS PROCTIME())");
        table("dim").upsert(1, 1).upsert(1, 2);
        RunningJob job =
                bed.job(
                        sql.executeSql(
                                """
                SELECT /*+ LOOKUP('table' = 'd', 'retry-predicate' = 'lookup_miss', 'retry-strategy' = 'fixed_delay',
                  'fixed-delay' = '1ms', 'max-attempts' = '1') */ d.b
                FROM facts AS f LEFT JOIN dim FOR SYSTEM_TIME AS OF f.pt AS d ON f.a = d.a"""));
        Testbed.eventually()
                .until(
                        () -> {
                            table("facts").append(1);
                            return job.status().isTerminalState();
                        });
        assertThat(job.awaitFailure())
                .hasStackTraceContaining("raise 'client.lookup.max-prefix-rows'");
    }

    @Test
    void aShuffleGivesEachSubtaskItsOwnBucket() throws Exception {
        StreamExecutionEnvironment env = bed.env(2);
        StreamTableEnvironment sql = bed.sql(env);
        run(
                sql,
                "CREATE TABLE dim (id BIGINT, part BIGINT, PRIMARY KEY (id, part) NOT ENFORCED) WITH ('bucket.num' = '2', 'bucket.key' = 'id')");
        table("dim").upsertAll(LongStream.range(0, 100).mapToObj(id -> Row.of(id, 7L)).toList());
        sql.createTemporaryView("ids", env.fromSequence(0, 119));
        Recording<String> seen =
                bed.lite()
                        .record(
                                sql.toDataStream(
                                                sql.sqlQuery(
                                                        """
                SELECT /*+ LOOKUP('table' = 'd', 'shuffle' = 'true') */ d.id
                FROM (SELECT f0, PROCTIME() AS pt FROM ids) AS f
                JOIN dim FOR SYSTEM_TIME AS OF f.pt AS d ON f.f0 = d.id AND d.part = 7"""))
                                        .map(new WithSubtask()));

        assertThat(env.getStreamGraph(false).getStreamingPlanAsJSON()).contains("\"CUSTOM\"");
        bed.start(env).awaitFinished();

        List<String> byBucket = new ArrayList<>();

        List<String> log = new Tables(bed).log("dim");
        long inFirstBucket = new Tables(bed).bounds("dim").get(0).endOffset();
        for (int i = 0; i < log.size(); i++) {
            byBucket.add(log.get(i).replace(", 7", "") + " in " + (i < inFirstBucket ? 0 : 1));
        }
        assertThat(seen.rows()).hasSize(100).containsExactlyInAnyOrderElementsOf(byBucket);
    }

    @Test
    void deltaJoinsRunOnAKeyAndOnAPrefix() throws Exception {
        TableEnvironment sql = bed.streamingSql(2);
        run(
                sql,
                "CREATE TABLE orders (id INT, who STRING, PRIMARY KEY (id) NOT ENFORCED) WITH ('bucket.num' = '2', 'table.merge-engine' = 'first_row')",
                """
                CREATE TABLE lines (id INT, line INT, amount INT, PRIMARY KEY (id, line) NOT ENFORCED)
                WITH ('bucket.num' = '3', 'bucket.key' = 'id', 'table.delete.behavior' = 'ignore')""",
                "CREATE TABLE wide (id INT, line INT, who STRING, amount INT, PRIMARY KEY (id, line) NOT ENFORCED) WITH ('sink.changelog-mode' = 'UPSERT')");
        String insert =
                "INSERT INTO wide SELECT l.id, l.line, o.who, l.amount FROM lines AS l JOIN orders AS o ON l.id = o.id";
        assertThat(sql.explainSql(insert)).contains("DeltaJoin(");

        table("orders").upsert(1, "Ada");
        table("lines").upsert(1, 1, 10).upsert(2, 1, 20).upsert(2, 2, 21).upsert(3, 1, 30);
        RunningJob job = bed.job(sql.executeSql(insert));
        job.awaitThat(() -> table("wide").assertRows(Row.of(1, 1, "Ada", 10)));
        table("orders").upsert(2, "Bo");
        table("lines").upsert(1, 1, 11).upsert(1, 2, 12);
        job.awaitThat(
                () ->
                        table("wide")
                                .assertRows(
                                        Row.of(1, 1, "Ada", 11),
                                        Row.of(1, 2, "Ada", 12),
                                        Row.of(2, 1, "Bo", 20),
                                        Row.of(2, 2, "Bo", 21)));
    }

    /** One job runs each condition in each way. */
    private static void assertEveryWay(
            TableEnvironment sql, String text, String join, Map<String, List<String>> byCondition)
            throws Exception {
        List<String> tables = new ArrayList<>();
        for (String way : WAYS) {
            tables.add(Tables.alias(sql, "dim", "dim" + tables.size(), way));
        }
        List<String> queries = new ArrayList<>();
        List<String> expected = new ArrayList<>();
        byCondition.forEach(
                (condition, results) -> {
                    for (String table : tables) {
                        int number = queries.size();
                        queries.add(
                                "SELECT %d, %s FROM facts AS f %s %s FOR SYSTEM_TIME AS OF f.pt AS d ON %s"
                                        .formatted(number, text, join, table, condition));
                        results.forEach(
                                result -> expected.add("+I[" + number + ", " + result + "]"));
                    }
                });
        assertThat(rows(sql, String.join(" UNION ALL ", queries)))
                .containsExactlyInAnyOrderElementsOf(expected);
    }

    private TestTable table(String name) {
        return bed.lite().table(bed.path(name));
    }

    private static final class WithSubtask extends RichMapFunction<Row, String> {
        private static final long serialVersionUID = 1L;

        @Override
        public String map(Row row) {
            return row + " in " + getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
        }
    }
}
