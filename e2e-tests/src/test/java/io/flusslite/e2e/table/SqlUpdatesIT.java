package io.flusslite.e2e.table;

import static io.flusslite.e2e.table.Tables.rows;
import static io.flusslite.e2e.table.Tables.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.TableWriter;
import io.flusslite.e2e.Testbed;
import io.flusslite.testkit.flink.RunningJob;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a query's updates become in a primary-key table. */
class SqlUpdatesIT {
    private static final String USERS =
            "CREATE TABLE users (id INT, name STRING, PRIMARY KEY (id) NOT ENFORCED)";

    @RegisterExtension final Testbed bed = new Testbed();

    private final Tables tables = new Tables(bed);

    @ParameterizedTest
    @ValueSource(strings = {"", ", PRIMARY KEY (id) NOT ENFORCED"})
    void debeziumUpdatesKeepOrChangeTheKey(String key, @TempDir Path folder) throws Exception {
        TableEnvironment sql = bed.streamingSql(2);
        run(sql, USERS);
        // From before the job, so that no state of Flink's knows them.
        List.of(1, 2, 3, 4).forEach(id -> tables.append("users", id, "old"));
        Path events =
                Files.writeString(
                        folder.resolve("events.json"),
                        """
                {"op": "u", "before": {"id": 1, "name": "old"}, "after": {"id": 1, "name": "new"}}
                {"op": "u", "before": {"id": 2, "name": "old"}, "after": {"id": 20, "name": "old"}}
                {"op": "d", "before": {"id": 3, "name": null}}
                {"op": "u", "before": {"id": 4, "name": "old"}, "after": {"id": 4, "name": "hidden"}}
                {"op": "u", "before": {"id": 1, "name": "new"}, "after": {"id": 1, "name": "newer"}}
                """);

        run(
                sql,
                "CREATE TEMPORARY TABLE events (id INT, name STRING%s) WITH ('connector' = 'filesystem', 'format' = 'debezium-json', 'path' = '%s')"
                        .formatted(key, events.toUri()),
                "INSERT INTO users SELECT * FROM events WHERE name IS DISTINCT FROM 'hidden'");

        assertThat(tables.log("users").subList(4, 12))
                .containsSubsequence("-U[1, old]", "+U[1, new]", "-U[1, new]", "+U[1, newer]")
                .contains("-D[2, old]", "+I[20, old]", "-D[3, old]", "-D[4, old]");
        assertThat(tables.log("users")).hasSize(12);
    }

    @Test
    void aRetractionThatComesAfterItsSuccessorDeletesNothing() throws Exception {
        StreamExecutionEnvironment env = bed.env(1);
        StreamTableEnvironment sql = bed.sql(env);
        run(sql, USERS);
        // As a parallel join delivers them, or the buckets of a source with another key.
        DataStream<Row> swapped =
                env.fromData(
                        Types.ROW(Types.INT, Types.STRING),
                        Row.of(1, "a"),
                        Row.ofKind(RowKind.UPDATE_AFTER, 1, "b"),
                        Row.ofKind(RowKind.UPDATE_BEFORE, 1, "a"),
                        Row.of(2, "same"),
                        Row.ofKind(RowKind.UPDATE_AFTER, 2, "same"),
                        Row.ofKind(RowKind.DELETE, 2, "same"),
                        Row.of(3, "stays"),
                        Row.of(3, "goes"),
                        Row.ofKind(RowKind.DELETE, 3, "goes"),
                        Row.of(4, "gone"),
                        Row.ofKind(RowKind.UPDATE_BEFORE, 4, "gone"),
                        Row.of(5, "successor"),
                        Row.ofKind(RowKind.UPDATE_BEFORE, 5, "of an earlier job"),
                        Row.of(6, "retracted by its key alone"),
                        Row.ofKind(RowKind.UPDATE_BEFORE, 6, null),
                        Row.of(7, "deleted"),
                        Row.ofKind(RowKind.DELETE, 7, "inexact"),
                        Row.of(8, "updated"),
                        Row.ofKind(RowKind.UPDATE_BEFORE, 8, "inexact"),
                        Row.ofKind(RowKind.UPDATE_AFTER, 8, "then deleted"),
                        Row.ofKind(RowKind.DELETE, 8, "then deleted"));

        sql.fromChangelogStream(swapped).executeInsert("users").await();

        assertThat(rows(bed.batchSql(1), "SELECT * FROM users"))
                .containsExactly("+I[1, b]", "+I[2, same]", "+I[3, stays]", "+I[5, successor]");
    }

    @Test
    void keysThatPassFromRowToRowAcrossBucketsAllArrive() throws Exception {
        TableEnvironment sql = bed.streamingSql(1);
        run(
                sql,
                USERS + " WITH ('bucket.num' = '2')",
                "CREATE TABLE names (name STRING, id INT, PRIMARY KEY (name) NOT ENFORCED) WITH ('sink.update-before.timeout' = '0')");
        // Written together, so that a bucket delivers many rows before the other has its turn.
        try (TableWriter users = bed.client().newWriter(tables.info("users"))) {
            IntStream.range(0, 10).forEach(i -> users.upsert(i, "e" + i));
            IntStream.range(0, 10).forEach(i -> users.upsert(i, "f" + i));
            IntStream.range(0, 10).forEach(i -> users.upsert(100 + i, "e" + i));
            // In each bucket, these follow everything else.
            IntStream.range(200, 210).forEach(i -> users.upsert(i, "last" + i));
        }

        RunningJob job =
                bed.job(
                        sql.executeSql(
                                "INSERT INTO names SELECT name, id FROM users /*+ OPTIONS('scan.startup.mode' = 'earliest') */"));
        job.awaitThat(
                () ->
                        assertThat(tables.log("names"))
                                .filteredOn(row -> row.contains("last"))
                                .hasSize(10));

        assertThat(rows(bed.batchSql(1), "SELECT name, id FROM names"))
                .containsExactlyInAnyOrderElementsOf(
                        rows(bed.batchSql(1), "SELECT name, id FROM users"));
    }

    @ParameterizedTest(name = "{0}, {1}")
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            SELECT * FROM users                                           | AUTO  | true
            SELECT * FROM users                                           | NONE  | false
            SELECT n, MAX(word) FROM log GROUP BY n                       | AUTO  | true
            SELECT n, a.word FROM log a JOIN log b USING (n)              | AUTO  | false
            SELECT a.id, b.name FROM users a JOIN users b USING (name)    | AUTO  | true
            SELECT a.id, b.name FROM users a JOIN users b USING (name)    | NONE  | false
            """)
    void everyUpdatingQueryIsOrderedUnlessThatIsDeclined(
            String query, String materialize, boolean ordered) throws Exception {
        TableEnvironment sql = bed.streamingSql(2);
        sql.getConfig().set("table.exec.sink.upsert-materialize", materialize);
        run(sql, USERS, "CREATE TABLE log (n INT, word STRING)");

        String plan =
                sql.explainSql("INSERT INTO users " + query, ExplainDetail.JSON_EXECUTION_PLAN);

        assertThat(plan.contains("Order by key")).as(plan).isEqualTo(ordered);
        assertThat(plan).contains("\"BUCKET\"");
    }

    @Test
    void aLogTableThatIgnoresDeletesKeepsEveryVersion() throws Exception {
        TableEnvironment sql = bed.streamingSql(1);
        run(
                sql,
                "CREATE TABLE history (word STRING, n BIGINT) WITH ('sink.ignore-delete' = 'true')",
                "INSERT INTO history SELECT w, COUNT(*) FROM (VALUES ('a'), ('a')) AS v (w) GROUP BY w");

        assertThat(tables.log("history")).containsExactly("+I[a, 1]", "+I[a, 2]");
    }
}
