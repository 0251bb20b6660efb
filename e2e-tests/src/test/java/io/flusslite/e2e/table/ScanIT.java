package io.flusslite.e2e.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.filter.Condition;
import io.flusslite.e2e.Testbed;
import io.flusslite.flink.row.Metadata;
import io.flusslite.flink.source.FlussLiteDeserializationSchema;
import io.flusslite.flink.source.FlussLiteSource;
import io.flusslite.flink.source.FlussLiteSourceBuilder;
import io.flusslite.flink.source.OffsetsInitializer;
import io.flusslite.testkit.flink.Hold;
import io.flusslite.testkit.flink.Recording;
import io.flusslite.testkit.flink.RunningJob;
import io.flusslite.testkit.junit.FlussLite;
import io.flusslite.testkit.junit.Lease;
import io.flusslite.testkit.junit.TestTable;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * What a scan reads, and what it leaves alone. The server takes no snapshot unless it is told to.
 */
class ScanIT {
    @RegisterExtension
    final FlussLite lite = Testbed.sharedOptions().option("kv.snapshot.interval", "1h").build();

    private final TestTable table = lite.table("t");

    @Test
    void aBatchScanLeasesOnlyCurrentSnapshotsAndUploadsNone() throws Exception {
        lite.sql()
                .execute(
                        "CREATE TABLE t (id INT, p STRING, PRIMARY KEY (id, p) NOT ENFORCED) PARTITIONED BY (p)");
        table.upsert(1, "quiet").upsert(2, "quiet").upsert(3, "busy").snapshot();
        table.upsert(4, "busy").delete(3, "busy");
        var snapshots = table.snapshots();

        StreamExecutionEnvironment env = lite.env(1);
        Hold hold = lite.holdAfter(1, env);
        Recording<Row> rows =
                lite.record(
                        env.fromSource(
                                source("t").setBounded(OffsetsInitializer.latest()).build(),
                                WatermarkStrategy.noWatermarks(),
                                "t"));
        RunningJob job = lite.start(env);
        hold.awaitHolding(job);
        table.assertLeases(Lease.open().holdingSnapshots(1));
        hold.resume();
        job.awaitFinished();

        assertThat(rows.rows())
                .map(Row::toString)
                .containsExactlyInAnyOrder("+I[1, quiet]", "+I[2, quiet]", "+I[4, busy]");
        assertThat(table.snapshots()).isEqualTo(snapshots);
        table.awaitLeases();
    }

    @Test
    void aQueryByKeyOrPrefixReadsOnlyThoseRowsAndTakesNoLease() throws Exception {
        lite.sql()
                .execute(
                        "CREATE TABLE t (shop INT, item INT, PRIMARY KEY (shop, item) NOT ENFORCED) DISTRIBUTED BY (shop) INTO 3 BUCKETS");
        table.upsertAll(IntStream.range(0, 100).mapToObj(i -> Row.of(i / 10, i % 10)).toList())
                .snapshot();

        assertThat(read("SELECT * FROM t WHERE shop IN (2, 7) AND item = 5"))
                .isEqualTo(new Read(List.of("+I[2, 5]", "+I[7, 5]"), 2));
        assertThat(read("SELECT item FROM t WHERE shop = 3 AND item > 8"))
                .isEqualTo(new Read(List.of("+I[9]"), 10));

        StreamExecutionEnvironment env = lite.env(1);
        Hold hold = lite.holdAfter(1, env);
        lite.record(
                env.fromSource(
                        source("t")
                                .setBounded(OffsetsInitializer.latest())
                                .setFilter(Condition.equal("shop", 3))
                                .build(),
                        WatermarkStrategy.noWatermarks(),
                        "t"));
        hold.awaitHolding(lite.start(env));
        table.assertLeases();
    }

    @Test
    void countsLimitsAndFiltersSpareTheScan() throws Exception {
        lite.sql()
                .execute(
                        "CREATE TABLE t (n INT, p INT) PARTITIONED BY (p) WITH ('scan.startup.mode' = 'latest')");
        for (int batch = 0; batch < 4; batch++) {
            int p = batch < 3 ? 9 : 10;
            table.appendAll(
                    IntStream.range(batch * 5_000, batch * 5_000 + 5_000)
                            .mapToObj(n -> Row.of(n * 7919 % 5_000 + n / 5_000 * 5_000, p))
                            .toList());
        }

        assertThat(read("SELECT COUNT(*) FROM t")).isEqualTo(new Read(List.of("+I[20000]"), 1));
        assertThat(read("SELECT COUNT(*) FROM (SELECT n FROM t LIMIT 7)"))
                .isEqualTo(new Read(List.of("+I[7]"), 7));
        assertThat(read("SELECT COUNT(*) FROM t WHERE p > 9"))
                .isEqualTo(new Read(List.of("+I[5000]"), 5_000));
        Read skipping = read("SELECT p FROM t WHERE n = 7000");
        assertThat(skipping.rows()).containsExactly("+I[9]");
        assertThat(skipping.emitted()).isLessThan(10_000);
        assertThat(lite.sql().batch(1).explainSql("SELECT * FROM t", ExplainDetail.ESTIMATED_COST))
                .contains("rowcount = 20000");
    }

    @Test
    void aBatchJobGetsAsManyReadersAsItsRowsAreWorth() throws Exception {
        lite.sql().execute("CREATE TABLE t (n INT) DISTRIBUTED BY (n) INTO 4 BUCKETS");
        table.appendAll(IntStream.range(0, 150_000).mapToObj(Row::of).toList());

        TableResult result = lite.sql().batch(8).executeSql("SELECT MAX(n) FROM t");

        assertThat(Testbed.rows(result)).containsExactly(Row.of(149_999));
        assertThat(lite.sql().job(result).graph().getVerticesTopologically())
                .first()
                .matches(source -> source.getParallelism() == 2);
    }

    @Test
    void aStreamingQueryEndsAtTheLatestOffsetOrATime() throws Exception {
        lite.sql().execute("CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v INT)");
        table.upsert(1, 10).upsert(1, 11);
        long cut = nextMillisecond();
        table.upsert(1, 12).upsert(2, 20).snapshot();
        TableEnvironment sql = lite.sql().streaming(2);
        String bounded = "SELECT * FROM t /*+ OPTIONS('scan.bounded.mode' = %s) */";
        String atCut = "'timestamp', 'scan.bounded.timestamp' = '" + cut + "'";

        assertThat(Tables.rows(sql, bounded.formatted("'latest-offset'")))
                .containsExactly("+I[1, 12]", "+I[2, 20]");
        assertThat(Tables.rows(sql, bounded.formatted(atCut)))
                .containsExactly("+I[1, 10]", "-U[1, 10]", "+U[1, 11]");
        assertThatThrownBy(
                        () ->
                                sql.executeSql(
                                        bounded.formatted(
                                                "'timestamp', 'scan.bounded.timestamp' = '2999-01-01 00:00:00'")))
                .hasStackTraceContaining("is in the future");
        assertThatThrownBy(() -> lite.sql().batch(1).executeSql(bounded.formatted(atCut)))
                .hasStackTraceContaining("read `t$changelog`");
    }

    @Test
    void virtualTablesAndMetadataShowEachChange() throws Exception {
        lite.sql().execute("CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, word STRING)");
        Instant before = Instant.now().minusMillis(1);
        table.upsert(1, "raw").upsert(1, "ripe").delete(1);
        TableEnvironment sql = lite.sql().batch(1);

        assertThat(
                        Tables.rows(
                                sql,
                                "SELECT _change_type, _log_offset, word FROM `t$changelog` WHERE id = 1"))
                .containsExactly(
                        "+I[insert, 0, raw]",
                        "+I[update_before, 1, raw]",
                        "+I[update_after, 2, ripe]",
                        "+I[delete, 3, ripe]");
        List<Row> binlog = Testbed.rows(sql.executeSql("SELECT * FROM `t$binlog`"));
        assertThat(binlog)
                .map(row -> Row.project(row, new int[] {0, 1, 3, 4}).toString())
                .containsExactly(
                        "+I[insert, 0, null, +I[1, raw]]",
                        "+I[update, 1, +I[1, raw], +I[1, ripe]]",
                        "+I[delete, 3, +I[1, ripe], null]");
        assertThat(binlog)
                .allSatisfy(
                        row ->
                                assertThat(row.<Instant>getFieldAs(2))
                                        .isBetween(before, Instant.now()));
        assertThatThrownBy(
                        () ->
                                sql.executeSql(
                                        "INSERT INTO `t$changelog` SELECT * FROM `t$changelog`"))
                .hasStackTraceContaining("can only be read");
    }

    @Test
    void metadataIsNullForASnapshotsRowsAndAFilterIsExact() throws Exception {
        lite.sql()
                .execute("CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, word STRING, size INT)");
        table.upsert(1, "ash", 5).upsert(2, "elm", 50).snapshot();
        table.upsert(3, "oak", 7).upsert(1, "ash", 60);
        List<String> expected = List.of("+I[ash, null, 0]", "+I[oak, 2, 0]", "-U[ash, 3, 0]");

        StreamExecutionEnvironment env = lite.env(1);
        Recording<Row> built =
                lite.record(
                        env.fromSource(
                                source("t")
                                        .setProjectedFields("word")
                                        .setMetadata(Metadata.OFFSET, Metadata.BUCKET)
                                        .setFilter(Condition.less("size", 10))
                                        .build(),
                                WatermarkStrategy.noWatermarks(),
                                "t"));
        lite.start(env)
                .awaitThat(() -> assertThat(built.rows()).map(Row::toString).isEqualTo(expected));

        StreamExecutionEnvironment other = lite.env(1);
        StreamTableEnvironment sql = lite.sql().on(other);
        sql.executeSql(
                "CREATE TEMPORARY TABLE placed (b INT METADATA FROM 'bucket' VIRTUAL, `offset` BIGINT METADATA VIRTUAL) WITH ('table' = 't', 'scan.parallelism' = '2') LIKE t");
        Recording<Row> queried =
                lite.record(
                        sql.toChangelogStream(
                                sql.sqlQuery(
                                        "SELECT word, `offset`, b FROM placed WHERE size < 10")));
        lite.start(other)
                .awaitThat(() -> assertThat(queried.rows()).map(Row::toString).isEqualTo(expected));
    }

    private record Read(List<String> rows, long emitted) {}

    /** A batch query's result, and how many rows its source emitted for it. */
    private Read read(String query) throws Exception {
        StreamExecutionEnvironment env =
                lite.env(
                        1,
                        new Configuration()
                                .set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH));
        Hold counter = lite.holdAfter(Long.MAX_VALUE, env);
        return new Read(
                Tables.rows(lite.sql().on(env), query).stream().sorted().toList(),
                counter.emitted());
    }

    private FlussLiteSourceBuilder<Row> source(String name) {
        return FlussLiteSource.<Row>builder()
                .setBootstrapServers(lite.bootstrapServers())
                .setTable(name)
                .setDeserializationSchema(FlussLiteDeserializationSchema.row());
    }

    /** Later than every commit so far, and no later than the next. */
    private static long nextMillisecond() {
        long next = System.currentTimeMillis() + 1;
        Testbed.eventually().until(() -> System.currentTimeMillis() >= next);
        return next;
    }
}
