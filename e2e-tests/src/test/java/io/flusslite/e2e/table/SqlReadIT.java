package io.flusslite.e2e.table;

import static io.flusslite.e2e.table.Tables.rows;
import static io.flusslite.e2e.table.Tables.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.e2e.Testbed;
import io.flusslite.testkit.flink.Recording;
import io.flusslite.testkit.flink.RunningJob;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.PlanReference;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SqlReadIT {
    /** A value of each type, and that type. */
    private static final List<String> VALUES =
            """
            TRUE AS BOOLEAN
            -128 AS TINYINT
            32767 AS SMALLINT
            -7 AS INT
            9007199254740993 AS BIGINT
            '1.4E-45' AS FLOAT
            '-1.7976931348623157E308' AS DOUBLE
            '-99999999999999.9999' AS DECIMAL(18, 4)
            '12345678901234567890123456789012345.678' AS DECIMAL(38, 3)
            'ß' AS CHAR(3)
            'short' AS VARCHAR(7)
            'добрый день 🐟' AS STRING
            x'00ff' AS BINARY(2)
            x'80' AS VARBINARY(4)
            x'000102030405060708' AS BYTES
            '1582-10-04' AS DATE
            '23:59:58.125' AS TIME(3)
            '1969-12-31 23:59:59.001' AS TIMESTAMP(3)
            '1901-02-03 04:05:06.000000007' AS TIMESTAMP(9)
            '2040-06-01 12:00:00' AS TIMESTAMP_LTZ(0)
            '1960-06-01 12:00:00.654321' AS TIMESTAMP_LTZ(6)
            ARRAY[ARRAY[1.5, NULLIF(1.0, 1.0)], ARRAY[2.0]] AS ARRAY<ARRAY<DOUBLE>>
            MAP['a', ARRAY['x', 'y'], 'b', ARRAY['']] AS MAP<STRING, ARRAY<STRING>>
            ROW(1, MAP[2, 'two']) AS ROW<n INT, m MAP<INT, STRING>>
            """
                    .lines()
                    .toList();

    @RegisterExtension final Testbed bed = new Testbed();

    private final Tables tables = new Tables(bed);

    @Test
    void everyTypeComesBackFromTheLogAndFromASnapshot() throws Exception {
        TableEnvironment sql = bed.batchSql(1);
        String values =
                each(i -> "CASE WHEN id = 1 THEN CAST(%s) END AS c%d".formatted(VALUES.get(i), i));
        run(
                sql,
                "CREATE TEMPORARY VIEW model AS SELECT id, bag, "
                        + values
                        + " FROM (SELECT id, COLLECT(w) AS bag FROM (VALUES (1, 'x'), (1, 'x'), (2, 'y')) AS v (id, w) GROUP BY id)",
                "CREATE TABLE events (id INT NOT NULL, bag MULTISET<STRING>, "
                        + each(i -> "c" + i + " " + type(i))
                        + ") WITH ('table.log.compression' = 'ZSTD')",
                "CREATE TABLE latest (PRIMARY KEY (id) NOT ENFORCED) LIKE events",
                "INSERT INTO events SELECT * FROM model",
                "INSERT INTO latest SELECT * FROM events");
        tables.awaitSnapshots("latest");
        List<Row> expected = Testbed.rows(sql.executeSql("SELECT * FROM model"));

        assertThat(expected).hasSize(2);
        assertThat(Testbed.rows(sql.executeSql("SELECT * FROM events")))
                .containsExactlyInAnyOrderElementsOf(expected);
        assertThat(Testbed.rows(sql.executeSql("SELECT * FROM latest")))
                .containsExactlyInAnyOrderElementsOf(expected);
        // Batch jobs reuse objects, so these expressions work on the views themselves.
        assertThat(
                        rows(
                                sql,
                                "SELECT c22['a'][2], t.c23.m[2], c21[2][1], UPPER(c10) FROM events AS t WHERE id = 1"))
                .containsExactly("+I[y, two, 2.0, SHORT]");
    }

    @Test
    void theServerSendsOnlyTheColumnsThatAQueryUses() throws Exception {
        TableEnvironment sql = bed.batchSql(1);
        run(
                sql,
                "CREATE TABLE files (id INT, body BYTES, PRIMARY KEY (id) NOT ENFORCED)",
                "CREATE TABLE uploads (id INT, body BYTES)");
        byte[] noise = new byte[1 << 20];
        new Random(1).nextBytes(noise);

        for (String table : List.of("files", "uploads")) {
            tables.append(table, 1, noise);
            assertThat(bytesRead(sql, "SELECT body FROM " + table)).isGreaterThan(1 << 20);
            assertThat(bytesRead(sql, "SELECT id FROM " + table)).isBetween(1L, 1_000L);
        }
        assertThat(rows(sql, "SELECT COUNT(*) FROM files")).containsExactly("+I[1]");
    }

    @Test
    void theSlowestPartitionHoldsTheWatermark() throws Exception {
        StreamExecutionEnvironment env = bed.env(1);
        StreamTableEnvironment sql = bed.sql(env);
        run(
                sql,
                "CREATE TABLE clicks (site STRING, ms BIGINT, t AS TO_TIMESTAMP_LTZ(ms, 3), WATERMARK FOR t AS t) PARTITIONED BY (site)");
        tables.append("clicks", "fast", 500L);
        tables.append("clicks", "fast", 9_000L);
        tables.append("clicks", "slow", 100L);
        tables.append("clicks", "slow", 1_100L);
        Recording<Row> counts =
                bed.lite()
                        .record(
                                sql.toChangelogStream(
                                        sql.sqlQuery(
                                                "SELECT MIN(ms), COUNT(*) FROM TUMBLE(TABLE clicks, DESCRIPTOR(t), INTERVAL '1' SECOND) GROUP BY window_start, window_end")));
        RunningJob job = bed.start(env);
        job.awaitThat(() -> assertThat(counts.rows()).contains(Row.of(100L, 2L)));

        tables.append("clicks", "slow", 1_200L);
        tables.append("clicks", "slow", 2_500L);
        job.awaitThat(
                () ->
                        assertThat(counts.rows())
                                .containsExactly(Row.of(100L, 2L), Row.of(1_100L, 2L)));
    }

    @Test
    void aStartTimeIsReadInTheSessionsZone() throws Exception {
        TableEnvironment sql = bed.batchSql(1);
        run(sql, "CREATE TABLE log (n INT)");
        tables.append("log", 1);
        String query =
                "SELECT * FROM log /*+ OPTIONS('scan.startup.mode' = 'timestamp', 'scan.startup.timestamp' = '%tF %<tT') */"
                        .formatted(LocalDateTime.now(ZoneOffset.UTC));

        sql.getConfig().setLocalTimeZone(ZoneId.of("Asia/Tokyo"));
        assertThat(rows(sql, query)).containsExactly("+I[1]");
        sql.getConfig().setLocalTimeZone(ZoneId.of("America/Lima"));
        assertThat(rows(sql, query)).isEmpty();
    }

    @Test
    void aCompiledPlanHasItsParallelismsAndRestoresByUid() throws Exception {
        StreamExecutionEnvironment env =
                bed.env(1, Configuration.fromMap(Map.of("pipeline.auto-generate-uids", "false")));
        TableEnvironment sql = bed.sql(env);
        run(
                sql,
                "CREATE TABLE origin (id INT, n INT, PRIMARY KEY (id) NOT ENFORCED) WITH ('scan.parallelism' = '2')",
                "CREATE TABLE replica LIKE origin");
        String plan =
                sql.compilePlanSql(
                                "INSERT INTO replica /*+ OPTIONS('sink.parallelism' = '3') */ SELECT * FROM origin")
                        .asJsonString();
        tables.append("origin", 1, 10);
        RunningJob job = bed.job(sql.executePlan(PlanReference.fromJsonString(plan)));
        job.awaitThat(() -> assertThat(tables.log("replica")).hasSize(1));
        assertThat(bed.cluster().getExecutionGraph(job.id()).get().getVerticesTopologically())
                .extracting(vertex -> vertex.getParallelism())
                .startsWith(2)
                .endsWith(3);
        String savepoint = job.stopWithSavepoint();

        tables.append("origin", 1, 11);
        String ofAnotherServer = plan.replace(bed.bootstrapServers(), "127.0.0.1:1");
        assertThat(ofAnotherServer).isNotEqualTo(plan);
        RunningJob restored =
                bed.job(
                        bed.sql(bed.restoringEnv(savepoint, 2))
                                .executePlan(PlanReference.fromJsonString(ofAnotherServer)));
        restored.awaitThat(
                () ->
                        assertThat(tables.log("replica"))
                                .containsExactly("+I[1, 10]", "-U[1, 10]", "+U[1, 11]"));
    }

    @Test
    void uidsCarryStateIntoAQueryOfAnotherShape() throws Exception {
        TableEnvironment sql = bed.streamingSql(1);
        run(
                sql,
                "CREATE TABLE origin (id INT, n INT, PRIMARY KEY (id) NOT ENFORCED) WITH ('scan.uid' = 'in', 'sink.uid' = 'out')",
                "CREATE TABLE replica LIKE origin");
        tables.append("origin", 1, 10);
        RunningJob job = bed.job(sql.executeSql("INSERT INTO replica SELECT * FROM origin"));
        job.awaitThat(() -> assertThat(tables.log("replica")).hasSize(1));
        String savepoint = job.stopWithSavepoint();

        tables.append("origin", 2, 20);
        bed.job(
                        bed.sql(bed.restoringEnv(savepoint, 2))
                                .executeSql("INSERT INTO replica SELECT id, -n FROM origin"))
                .awaitThat(
                        () ->
                                assertThat(tables.log("replica"))
                                        .containsExactly("+I[1, 10]", "+I[2, -20]"));
    }

    /** The bytes that the query's source got from the server, by Flink's metric. */
    private long bytesRead(TableEnvironment sql, String query) throws Exception {
        TableResult result = sql.executeSql(query);
        assertThat(Testbed.rows(result)).hasSize(1);
        RunningJob job = bed.job(result);
        job.awaitFinished();
        return bed.cluster()
                .getExecutionGraph(job.id())
                .get()
                .getVerticesTopologically()
                .iterator()
                .next()
                .getTaskVertices()[0]
                .getCurrentExecutionAttempt()
                .getIOMetrics()
                .getNumBytesIn();
    }

    private static String type(int index) {
        return VALUES.get(index).substring(VALUES.get(index).lastIndexOf(" AS ") + 4);
    }

    private static String each(IntFunction<String> column) {
        return IntStream.range(0, VALUES.size()).mapToObj(column).collect(Collectors.joining(", "));
    }
}
