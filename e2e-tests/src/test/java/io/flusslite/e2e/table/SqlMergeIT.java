package io.flusslite.e2e.table;

import static io.flusslite.e2e.table.Tables.rows;
import static io.flusslite.e2e.table.Tables.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.client.TableWriter;
import io.flusslite.e2e.Testbed;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.table.api.PlanReference;
import org.apache.flink.table.api.StatementSet;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Partial updates, merge engines and changelogs without -U, through Flink. */
class SqlMergeIT {
    private static final String KEY = "PRIMARY KEY (id) NOT ENFORCED";
    private static final String WHOLE_LOG =
            "/*+ OPTIONS('scan.startup.mode' = 'earliest', 'scan.bounded.mode' = 'latest-offset') */";

    @RegisterExtension final Testbed bed = new Testbed();
    private final Tables tables = new Tables(bed);

    @Test
    void insertsIntoSomeColumnsKeepTheOthersInAStatementSetAndItsCompiledPlan() throws Exception {
        TableEnvironment sql = bed.streamingSql(2);
        run(
                sql,
                "CREATE TABLE t (id INT, twice AS id * 2, a STRING, b STRING, c STRING, p STRING, PRIMARY KEY (id, p) NOT ENFORCED) PARTITIONED BY (p)");
        tables.append("t", 1, "old", "old", "kept", "x");
        Function<String, StatementSet> both =
                word ->
                        sql.createStatementSet()
                                .addInsertSql(
                                        "INSERT INTO t (id, a, p) VALUES (1, '%s', 'x')"
                                                .formatted(word))
                                .addInsertSql(
                                        "INSERT INTO t PARTITION (p = 'x') (b, id) VALUES ('%1$s', 1), ('%1$s', 2)"
                                                .formatted(word));

        both.apply("set").execute().await();
        assertThat(contents("t"))
                .containsExactly("[1, set, set, kept, x]", "[2, null, set, null, x]");

        String plan = both.apply("plan").compilePlan().asJsonString();
        sql.executePlan(PlanReference.fromJsonString(plan)).await();
        assertThat(contents("t"))
                .containsExactly("[1, plan, plan, kept, x]", "[2, null, plan, null, x]");
    }

    @Test
    void aPartialWriterSendsNoStrayValueAndDeletesOnlyItsColumns() throws Exception {
        run(bed.batchSql(1), "CREATE TABLE t (id INT, a STRING, b VARCHAR(2), " + KEY + ")");
        try (TableWriter left = bed.client().newWriter(tables.info("t"), List.of("id", "a"));
                TableWriter right = bed.client().newWriter(tables.info("t"), List.of("b", "id"))) {
            left.upsert(1, "x", "stray");
            left.flush();
            assertThatThrownBy(() -> right.upsert(1, null, "long"))
                    .hasMessageContainingAll("'b'", "'long'");
            right.upsert(1, null, "y");
            right.flush();
            left.delete(1);
            left.flush();
            right.delete(1);
        }
        assertThat(tables.log("t"))
                .containsExactly(
                        "+I[1, x, null]",
                        "-U[1, x, null]",
                        "+U[1, x, y]",
                        "-U[1, x, y]",
                        "+U[1, null, y]",
                        "-D[1, null, y]");
    }

    @Test
    void sumsFollowAnUpdatingQueryWhateverTheSinksOptions() throws Exception {
        TableEnvironment sql = bed.streamingSql(2);
        run(
                sql,
                "CREATE TABLE orders (id INT, who INT, n INT, "
                        + KEY
                        + ") WITH ('bucket.num' = '3')");
        try (TableWriter orders = bed.client().newWriter(tables.info("orders"))) {
            orders.upsert(1, 1, 10);
            orders.upsert(2, 1, 10);
            orders.upsert(3, 1, 5);
            orders.upsert(1, 1, 11);
            orders.upsert(2, 2, 20);
            orders.delete(3);
        }
        List<String> options =
                List.of(
                        "'sink.parallelism' = '3'",
                        "'sink.distribution-mode' = 'NONE'",
                        "'table.delete.behavior' = 'disable'",
                        "'table.delete.behavior' = 'allow'",
                        "'sink.ignore-delete' = 'true'");
        var inserts = sql.createStatementSet();
        for (int i = 0; i < options.size(); i++) {
            run(
                    sql,
                    "CREATE TABLE t%d (id INT, total INT, top INT, %s) WITH ('table.merge-engine' = 'aggregation', 'fields.total.agg' = 'sum', 'fields.top.agg' = 'max', %s)"
                            .formatted(i, KEY, options.get(i)));
            inserts.addInsertSql(
                    "INSERT INTO t%d (id, total) SELECT who, n FROM orders %s"
                            .formatted(i, WHOLE_LOG));
        }
        inserts.execute().await();

        for (String table : List.of("t0", "t1", "t2", "t3")) {
            assertThat(contents(table)).as(table).containsExactly("[1, 11, null]", "[2, 20, null]");
        }
        assertThat(contents("t4")).containsExactly("[1, 36, null]", "[2, 20, null]");

        run(bed.batchSql(1), "DELETE FROM t3 WHERE id = 1");
        assertThat(contents("t3")).containsExactly("[2, 20, null]");
        Map.of(
                        "EXPLAIN INSERT INTO t0 SELECT who, n, n FROM orders",
                                "'top' of %s.t0 is aggregated by max".formatted(bed.database()),
                        "EXPLAIN INSERT INTO t0 /*+ OPTIONS('sink.changelog-mode' = 'UPSERT') */ (id, total) SELECT id, n FROM orders",
                                "would count twice",
                        "EXPLAIN INSERT INTO t0 /*+ OPTIONS('fields.top.agg' = 'min') */ VALUES (1, 1, 1)",
                                "where it is max",
                        "EXPLAIN INSERT INTO t0 (total) VALUES (1)", "'id'",
                        "ALTER TABLE t0 SET ('fields.top.agg' = 'min')", "cannot change",
                        "ALTER TABLE t0 SET ('table.changelog.image' = 'WAL')", "cannot change")
                .forEach(
                        (statement, message) ->
                                assertThatThrownBy(() -> run(sql, statement), "%s", statement)
                                        .hasStackTraceContaining(message));
    }

    @Test
    void aChangelogWithoutOldRowsReadsAsItsTable() throws Exception {
        TableEnvironment sql = bed.streamingSql(1);
        run(
                sql,
                "CREATE TABLE t (id INT, ver INT, word STRING, "
                        + KEY
                        + ") WITH ('table.changelog.image' = 'WAL', 'table.merge-engine' = 'versioned', 'table.merge-engine.versioned.ver-column' = 'ver', 'table.delete.behavior' = 'allow')");
        String padding = "x".repeat(100_000); // Only a large batch has statistics to be skipped by.
        tables.append("t", 1, 1, "a");
        tables.append("t", 2, 1, "b");
        tables.append("t", 1, 0, "outdated");
        try (TableWriter writer = bed.client().newWriter(tables.info("t"))) {
            writer.upsert(1, 9, padding);
        }

        assertThat(rows(sql, "SELECT word FROM t " + WHOLE_LOG + " WHERE ver < 5"))
                .map(row -> row.replace("-U", "-D"))
                .containsExactly("+I[a]", "+I[b]", "-D[a]");
        TableEnvironment batch = bed.batchSql(1);
        assertThat(rows(batch, "SELECT COUNT(*) FROM t")).containsExactly("+I[2]");
        assertThat(
                        rows(
                                batch,
                                "SELECT _change_type, _log_offset, `before`.ver, `after`.ver FROM `t$binlog`"))
                .containsExactly(
                        "+I[insert, 0, null, 1]",
                        "+I[insert, 1, null, 1]",
                        "+I[update, 2, null, 9]");
    }

    @Test
    void aBatchReadMergesTheSnapshotWithLaterChanges() throws Exception {
        TableEnvironment sql = bed.batchSql(1);
        run(sql, "CREATE TABLE t (id INT, " + KEY + ") WITH ('table.changelog.image' = 'WAL')");
        List.of(1, 3, 5).forEach(id -> tables.append("t", id));
        run(
                sql,
                "CALL sys.snapshot('%s.t')".formatted(bed.database()),
                "DELETE FROM t WHERE id = 1");
        List.of(2, 3, 4, 6).forEach(id -> tables.append("t", id));

        assertThat(rows(sql, "SELECT * FROM t"))
                .containsExactlyInAnyOrder("+I[2]", "+I[3]", "+I[4]", "+I[5]", "+I[6]");
    }

    /** The rows that a table's changelog leaves, sorted. */
    private List<String> contents(String table) {
        List<String> rows = new ArrayList<>();
        for (String change : tables.log(table)) {
            if (change.startsWith("+")) {
                rows.add(change.substring(2));
            } else {
                assertThat(rows.remove(change.substring(2))).isTrue();
            }
        }
        return rows.stream().sorted().toList();
    }
}
