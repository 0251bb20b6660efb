package io.flusslite.e2e.table;

import static io.flusslite.e2e.table.Tables.rows;
import static io.flusslite.e2e.table.Tables.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.e2e.Testbed;
import io.flusslite.testkit.flink.Recording;
import io.flusslite.testkit.flink.RunningJob;
import io.flusslite.testkit.junit.TestTable;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** DELETE and UPDATE as jobs, and TRUNCATE. */
public class SqlRowChangesIT {
    private static final AtomicReference<Runnable> ON_LAST_ROW = new AtomicReference<>();

    @RegisterExtension final Testbed bed = new Testbed();

    private final Tables tables = new Tables(bed);

    /** Lets a test act while a statement is reading. */
    public static class Watched extends ScalarFunction {
        public Integer eval(Integer n) {
            if (n == 2) {
                ON_LAST_ROW.getAndSet(() -> {}).run();
            }
            return n;
        }
    }

    @Test
    void aRunningReaderStaysExact() throws Exception {
        TableEnvironment sql = bed.batchSql(2);
        run(
                sql,
                "CREATE TABLE t (word STRING NOT NULL, twice AS n * 2, n INT, id INT, part STRING, PRIMARY KEY (part, id) NOT ENFORCED) PARTITIONED BY (part) WITH ('bucket.num' = '2', 'sink.ignore-delete' = 'true', 'sink.delivery-guarantee' = 'at-least-once', 'scan.startup.mode' = 'earliest')");
        TestTable table = bed.lite().table(bed.path("t"));
        table.upsert(
                Row.of("a", 1, 1, "x"),
                Row.of("b", 2, 2, "x"),
                Row.of("c", 3, 3, "y"),
                Row.of("d", null, 4, "y"));
        var env = bed.env(1);
        var streaming = bed.sql(env);
        Recording<Row> seen =
                bed.lite()
                        .record(
                                streaming.toChangelogStream(
                                        streaming.sqlQuery("SELECT word, n FROM t")));
        RunningJob reader = bed.start(env);

        run(
                sql,
                "UPDATE t SET n = n + 10 WHERE twice > 2",
                "DELETE FROM t WHERE n = (SELECT MAX(n) FROM t) OR n IS NULL",
                "UPDATE t SET n = CAST(NULL AS INT), word = UPPER(word) WHERE id IN (SELECT MIN(id) FROM t)");
        table.assertRows(Row.of("A", null, 1, "x"), Row.of("b", 12, 2, "x"));
        run(sql, "TRUNCATE TABLE t");

        table.assertRows();
        reader.awaitThat(
                () ->
                        assertThat(seen.rows())
                                .map(Row::toString)
                                .containsExactlyInAnyOrder(
                                        "+I[a, 1]",
                                        "-U[a, 1]",
                                        "+U[A, null]",
                                        "-D[A, null]",
                                        "+I[b, 2]",
                                        "-U[b, 2]",
                                        "+U[b, 12]",
                                        "-D[b, 12]",
                                        "+I[c, 3]",
                                        "-U[c, 3]",
                                        "+U[c, 13]",
                                        "-D[c, 13]",
                                        "+I[d, null]",
                                        "-D[d, null]"));
    }

    @Test
    void anUpdateKeepsAColumnThatChangesWhileItRuns() throws Exception {
        TableEnvironment sql = withTwoRows();
        ON_LAST_ROW.set(() -> tables.append("t", 1, 1, "new"));

        run(sql, "UPDATE t SET n = watched(n) + 10");

        bed.lite().table(bed.path("t")).assertRows(Row.of(1, 11, "new"), Row.of(2, 12, "old"));
    }

    @Test
    void aStatementDoesNotReadTwice() throws Exception {
        TableEnvironment sql = withTwoRows();
        sql.getConfig()
                .set("restart-strategy.type", "fixed-delay")
                .set("restart-strategy.fixed-delay.delay", "10ms");
        ON_LAST_ROW.set(
                () -> {
                    throw new IllegalStateException("once");
                });

        assertThatThrownBy(() -> run(sql, "UPDATE t SET n = watched(n) + 10"))
                .hasStackTraceContaining("Flink restarted the search");
        assertThat(tables.log("t")).hasSize(2);
    }

    @Test
    void aKeyThatIsTooLongMatchesNothing() throws Exception {
        TableEnvironment sql = bed.batchSql(1);
        run(
                sql,
                "CREATE TABLE t (part STRING, k STRING, PRIMARY KEY (part, k) NOT ENFORCED) PARTITIONED BY (part)");
        TestTable table =
                bed.lite()
                        .table(bed.path("t"))
                        .upsert(Row.of("x", "a"), Row.of("x", "b"), Row.of("y", "a"));

        run(
                sql,
                "DELETE FROM t WHERE part IN ('x', '%s') AND k IN ('a', '%s')"
                        .formatted("p".repeat(2_000), "k".repeat(70_000)));
        table.assertRows(Row.of("x", "b"), Row.of("y", "a"));
    }

    @Test
    void aDeleteRemovesAnAggregatedRow() throws Exception {
        TableEnvironment sql = bed.batchSql(1);
        run(
                sql,
                "CREATE TABLE t (id INT, n INT, PRIMARY KEY (id) NOT ENFORCED) WITH ('table.merge-engine' = 'aggregation', 'fields.n.agg' = 'sum', 'table.delete.behavior' = 'allow', 'sink.delivery-guarantee' = 'exactly-once')");
        TestTable table = bed.lite().table(bed.path("t")).upsert(Row.of(1, 1), Row.of(1, 2));

        run(sql, "DELETE FROM t");

        table.assertRows();
    }

    @Test
    void whatATableWouldNotDoAsSaidIsRefused() throws Exception {
        TableEnvironment sql = withTwoRows();
        run(
                sql,
                "CREATE TABLE plain (id INT, n INT)",
                "CREATE TABLE firsts WITH ('table.merge-engine' = 'first_row') LIKE t");
        Map.of(
                        "UPDATE t SET id = 3", "in the primary key",
                        "UPDATE plain SET n = 0", "is a log table",
                        "DELETE FROM plain WHERE n > 0", "is a log table",
                        "UPDATE firsts SET n = 0", "would merge",
                        "DELETE FROM firsts WHERE id IN (SELECT id FROM t)", "= 'ignore'",
                        "TRUNCATE TABLE firsts", "= 'ignore'",
                        "ALTER TABLE firsts SET ('table.kv.ttl' = '1h')", "not added or removed")
                .forEach(
                        (statement, message) ->
                                assertThatThrownBy(() -> run(sql, statement), "%s", statement)
                                        .hasStackTraceContaining(message));

        tables.append("plain", 1, 1);
        run(sql, "TRUNCATE TABLE plain");
        tables.append("plain", 2, 2);
        assertThat(rows(sql, "SELECT * FROM plain")).containsExactly("+I[2, 2]");
    }

    private TableEnvironment withTwoRows() throws Exception {
        TableEnvironment sql = bed.batchSql(1);
        sql.createTemporarySystemFunction("watched", Watched.class);
        run(sql, "CREATE TABLE t (id INT, n INT, word STRING, PRIMARY KEY (id) NOT ENFORCED)");
        bed.lite().table(bed.path("t")).upsert(Row.of(1, 1, "old"), Row.of(2, 2, "old"));
        return sql;
    }
}
