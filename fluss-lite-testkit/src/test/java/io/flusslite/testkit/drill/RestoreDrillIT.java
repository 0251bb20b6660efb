package io.flusslite.testkit.drill;

import static io.flusslite.testkit.drill.Disturbance.EXPIRED_LEASE;
import static io.flusslite.testkit.drill.Disturbance.IN_CHANGELOG;
import static io.flusslite.testkit.drill.Disturbance.MID_SNAPSHOT;
import static io.flusslite.testkit.drill.Disturbance.OLDER_SAVEPOINT;
import static io.flusslite.testkit.drill.Disturbance.SCALE_UP;
import static io.flusslite.testkit.drill.Disturbance.TASK_FAILURE;
import static io.flusslite.testkit.drill.Disturbance.UNDISTURBED;
import static io.flusslite.testkit.drill.Disturbance.UPGRADE;
import static io.flusslite.testkit.drill.DrillReport.Verdict.DIFFERED;
import static io.flusslite.testkit.drill.DrillReport.Verdict.NOT_BROUGHT_ABOUT;
import static io.flusslite.testkit.drill.DrillReport.Verdict.NOT_DETERMINISTIC;
import static io.flusslite.testkit.drill.DrillReport.Verdict.NOT_RUN;
import static io.flusslite.testkit.drill.DrillReport.Verdict.PASSED;
import static io.flusslite.testkit.drill.DrillReport.Verdict.STATE_NOT_MAPPED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.TableWriter;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType;
import io.flusslite.flink.sink.FlussLiteSerializationSchema;
import io.flusslite.flink.sink.FlussLiteSink;
import io.flusslite.testkit.ServerProcess;
import io.flusslite.testkit.flink.LocalFlink;
import io.flusslite.testkit.rows.RowSet;
import io.flusslite.testkit.rows.TableReader;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class RestoreDrillIT {
    private static ServerProcess server;
    private static LocalFlink flink;
    private static FlussLiteClient client;
    private static Sums sums;
    private static DrillJob sound;

    @BeforeAll
    static void fillTables() {
        server = ServerProcess.builder().option("kv.snapshot.num-retained", "1").start();
        flink = LocalFlink.start();
        client = FlussLiteClient.connect(server.bootstrapServers());
        sums = new Sums(server.bootstrapServers());
        sound = sums.job(new Sums.InState("total"), "sum");
        Random random = new Random(1);
        try (TableWriter payments = client.newWriter(create("payments", "id"));
                TableWriter events = client.newWriter(create("events"))) {
            for (int i = 0; i < 600; i++) {
                int id = random.nextInt(200);
                if (i % 9 == 8) {
                    payments.delete(id);
                } else {
                    payments.upsert(id, id % 10, 1L + random.nextInt(50));
                }
                events.append(i, i % 10, 1L + i);
            }
        }
        create("nothing", "id");
        create("copy");
    }

    @AfterAll
    static void stop() {
        client.close();
        flink.close();
        server.close();
    }

    @Test
    void aSoundJobPassesEveryDisturbanceAndItsTablesAreAsBefore() {
        RowSet before = rows("payments");

        DrillReport report = drill(sound).upgradeTo(sums.job(new Sums.InCents(), "sum")).run();

        report.assertPassed();
        assertThat(report.results())
                .extracting(DrillReport.Result::disturbance)
                .containsExactly(Disturbance.values());
        assertThat(report.result(EXPIRED_LEASE).event()).matches(".* [1-9] snapshots retired");
        assertThat(rows("payments")).isEqualTo(before);

        DrillReport again = drill(sound).only(IN_CHANGELOG).run();
        DrillReport reseeded = drill(sound).only(IN_CHANGELOG).seed(2).run();
        assertThat(again.result(IN_CHANGELOG).event())
                .isEqualTo(report.result(IN_CHANGELOG).event())
                .isNotEqualTo(reseeded.result(IN_CHANGELOG).event());
    }

    @Test
    void stateInAPlainFieldIsCaught() {
        DrillReport report =
                drill(sums.job(new Sums.InAField(), "sum")).only(MID_SNAPSHOT, TASK_FAILURE).run();

        assertThat(report.results())
                .extracting(DrillReport.Result::verdict)
                .containsExactly(PASSED, DIFFERED, DIFFERED);
        assertThatThrownBy(report::assertPassed)
                .isInstanceOf(AssertionError.class)
                .hasMessageFindingMatch(
                        "key \\d: expected \\{account=\\d, amount=\\d+}, but was \\{")
                .hasMessageContainingAll("plain field", "1 of 3 passed, with seed 1.");
    }

    @Test
    void anOperatorThatLostItsUidIsNamed() {
        DrillReport.Result result =
                drill(sound)
                        .upgradeTo(sums.job(new Sums.InState("total"), null))
                        .only(UPGRADE)
                        .run()
                        .result(UPGRADE);

        assertThat(result.verdict()).isEqualTo(STATE_NOT_MAPPED);
        assertThat(result.details().get(0)).contains("state of 'Sum'");
    }

    @Test
    void renamedStateIsCaughtThoughFlinkRestoresIt() {
        DrillReport report =
                drill(sound)
                        .upgradeTo(sums.job(new Sums.InState("renamed"), "sum"))
                        .only(UPGRADE)
                        .run();

        assertThat(report.result(UPGRADE).verdict()).isEqualTo(DIFFERED);
    }

    @Test
    void aJobThatIsNotDeterministicIsReportedAsSuch() {
        DrillReport report = drill(sums.job(new Sums.ByTheClock(), "sum")).run();

        assertThat(report.result(UNDISTURBED).verdict()).isEqualTo(NOT_DETERMINISTIC);
        assertThat(report.results().subList(1, report.results().size()))
                .extracting(DrillReport.Result::verdict)
                .containsOnly(NOT_RUN);
        assertThat(report.passed()).isFalse();
    }

    @Test
    void aDisturbanceThatCannotBeBroughtAboutFails() {
        DrillJob fixedOnALog =
                DrillJob.ofStream(
                                env ->
                                        sums.totals(
                                                env.setParallelism(2),
                                                "events",
                                                new Sums.InState("total"),
                                                "sum"))
                        .keyedBy(Sums.Total.class, Sums.Total::account);

        DrillReport report = drill(fixedOnALog).only(MID_SNAPSHOT, SCALE_UP).run();

        assertThat(report.results())
                .extracting(DrillReport.Result::verdict)
                .containsExactly(PASSED, NOT_BROUGHT_ABOUT, NOT_BROUGHT_ABOUT);
        assertThat(report.toString())
                .contains("No source reads a snapshot", "sets its own parallelism");
    }

    @Test
    void anEmptyResultAndAFailingJobProveNothing() {
        assertThat(
                        drill(sums.over("nothing", new Sums.InState("total"), "sum"))
                                .run()
                                .result(UNDISTURBED)
                                .verdict())
                .isEqualTo(NOT_BROUGHT_ABOUT);
        assertThat(drill(sums.job(new Sums.Broken(), "sum")).run().toString())
                .contains("FAILED: the job failed", "No sums today.")
                .doesNotContain("\tat ");
    }

    @Test
    void windowsFireAtTheEndAndABoundedSourceMayJoinIn() {
        DrillJob windows =
                DrillJob.of(
                        env -> {
                            DataStream<Row> events =
                                    sums.changes(
                                            env,
                                            "events",
                                            WatermarkStrategy.<Row>forBoundedOutOfOrderness(
                                                            Duration.ofHours(1))
                                                    .withTimestampAssigner(
                                                            (row, committed) ->
                                                                    row.<Integer>getFieldAs(0)));
                            DataStream<Long> bonus =
                                    env.fromSequence(1, 5)
                                            .uid("bonus")
                                            .assignTimestampsAndWatermarks(
                                                    WatermarkStrategy
                                                            .<Long>forMonotonousTimestamps()
                                                            .withTimestampAssigner(
                                                                    (amount, none) -> 0));
                            events.map(row -> row.<Long>getFieldAs(2), Types.LONG)
                                    .union(bonus)
                                    .windowAll(TumblingEventTimeWindows.of(Duration.ofMillis(100)))
                                    .reduce(Long::sum)
                                    .uid("windows")
                                    .print();
                            env.execute();
                        });

        DrillReport report = drill(windows).only(EXPIRED_LEASE).run();

        report.assertPassed();
        assertThat(report.result(UNDISTURBED).event()).isEqualTo("6 rows in the result");
    }

    @Test
    void aLogTableIsJudgedWithoutWhatCameAfterTheOlderSavepoint() {
        DrillJob copy =
                DrillJob.of(
                        env ->
                                sums.changes(env, "events", WatermarkStrategy.noWatermarks())
                                        .sinkTo(
                                                FlussLiteSink.<Row>builder()
                                                        .setBootstrapServers(
                                                                server.bootstrapServers())
                                                        .setTable("copy")
                                                        .setSerializationSchema(
                                                                FlussLiteSerializationSchema.row())
                                                        .build()));

        DrillReport report = drill(copy).only(OLDER_SAVEPOINT).run();

        report.assertPassed();
        assertThat(report.result(UNDISTURBED).event()).isEqualTo("600 rows in the result");
        assertThat(rows("copy").size()).isZero();
    }

    @Test
    void aJobThatCannotBeDrilledIsRefused() {
        assertThatThrownBy(drill(DrillJob.ofStream(env -> env.fromSequence(1, 5)))::run)
                .hasMessageContaining("follows no fluss-lite table");
        assertThatThrownBy(drill(sums.over("missing", new Sums.InAField(), "sum"))::run)
                .hasMessageContainingAll("The job cannot be built", "missing");
        assertThatThrownBy(drill(sound).only(UPGRADE, SCALE_UP)::run)
                .hasMessageContaining("needs a changed job");
        try (ServerProcess other = ServerProcess.builder().start()) {
            assertThatThrownBy(RestoreDrill.on(other, flink, sound)::run)
                    .hasMessageContaining("fluss.payments on another server");
        }
    }

    private static RestoreDrill drill(DrillJob job) {
        return RestoreDrill.on(server, flink, job);
    }

    private static RowSet rows(String table) {
        return new TableReader(client, client.admin().table(new TablePath("fluss", table))).rows();
    }

    private static TableInfo create(String name, String... key) {
        Schema schema =
                Schema.builder()
                        .column("id", DataType.INT)
                        .column("account", DataType.INT)
                        .column("amount", DataType.BIGINT)
                        .primaryKey(key)
                        .build();
        return client.admin()
                .createTable(
                        new TablePath("fluss", name),
                        TableDefinition.of(schema, Map.of("bucket.num", "3", "bucket.key", "id")));
    }
}
