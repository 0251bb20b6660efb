package io.flusslite.e2e.table;

import static io.flusslite.testkit.drill.Disturbance.OLDER_SAVEPOINT;
import static io.flusslite.testkit.drill.Disturbance.SCALE_DOWN;
import static io.flusslite.testkit.drill.Disturbance.SCALE_UP;
import static io.flusslite.testkit.drill.Disturbance.SERVER_KILL;
import static io.flusslite.testkit.drill.Disturbance.TASK_FAILURE;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.e2e.Testbed;
import io.flusslite.testkit.drill.DrillJob;
import io.flusslite.testkit.drill.RestoreDrill;
import io.flusslite.testkit.flink.Hold;
import io.flusslite.testkit.flink.RunningJob;
import io.flusslite.testkit.junit.FlussLite;
import io.flusslite.testkit.junit.TestTable;
import java.time.Duration;
import java.util.stream.IntStream;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ExactlyOnceIT {
    private static final String EXACTLY_ONCE = "'sink.delivery-guarantee' = 'exactly-once'";
    private static final String COPY = "INSERT INTO copy SELECT * FROM events";

    @RegisterExtension final FlussLite lite = Testbed.sharedOptions().build();

    private final TestTable events = lite.table("events");
    private final TestTable copy = lite.table("copy");

    @BeforeEach
    void createTables() {
        lite.sql()
                .execute(
                        "CREATE TABLE events (id INT, amount BIGINT) DISTRIBUTED BY (id) INTO 3 BUCKETS",
                        "CREATE TABLE copy (id INT, amount BIGINT) WITH ('bucket.num' = '2', %s)"
                                .formatted(EXACTLY_ONCE));
    }

    @Test
    void aCopyPassesTheDrill() {
        fill();

        drill(COPY)
                .only(OLDER_SAVEPOINT, SCALE_UP, SCALE_DOWN, TASK_FAILURE, SERVER_KILL)
                .run()
                .assertPassed();
    }

    @Test
    void sumsCountNoReplayedRow() {
        fill();
        lite.sql()
                .execute(
                        "CREATE TABLE sums (id INT PRIMARY KEY NOT ENFORCED, amount BIGINT) WITH ('table.merge-engine' = 'aggregation', 'fields.amount.agg' = 'sum', %s)"
                                .formatted(EXACTLY_ONCE));

        lite.table("sums").upsert(1, 5L).upsert(1, 6L);

        drill("INSERT INTO sums SELECT MOD(id, 7), amount FROM events")
                .only(SCALE_UP, TASK_FAILURE, SERVER_KILL)
                .run()
                .assertPassed();

        lite.table("sums").assertRows(Row.of(1, 11L));
    }

    @Test
    void theRowsOfASavepointThatWasNeverCommittedComeOnceWithItsRestore() {
        events.append(1, 10L);
        StreamExecutionEnvironment env = checkpointed(lite.env(2));
        Hold hold = lite.holdAfter(1, env);
        RunningJob job = start(env);
        hold.awaitHolding(job);
        String savepoint = job.savepoint();
        job.cancel();
        copy.assertRows();

        RunningJob restored = start(checkpointed(lite.restoringEnv(savepoint, 1)));
        copy.awaitRows(Row.of(1, 10L));
        restored.cancel();
        lite.killServer();
        lite.restartServer();
        events.append(2, 20L);
        env = checkpointed(lite.restoringEnv(savepoint, 3));
        hold = lite.holdAfter(1, env);
        job = start(env);
        hold.awaitHolding(job);
        job.stopWithSavepoint();

        copy.assertRows(Row.of(1, 10L), Row.of(2, 20L));
    }

    @Test
    void aBatchCommitsAtItsEndAndAStreamNeedsCheckpoints() throws Exception {
        events.append(1, 10L);

        lite.sql().batch(2).executeSql(COPY).await();

        copy.assertRows(Row.of(1, 10L));
        assertThatThrownBy(() -> start(lite.env(1)))
                .hasStackTraceContaining("Set 'execution.checkpointing.interval'");
        assertThatThrownBy(
                        () ->
                                start(
                                        lite.env(1)
                                                .enableCheckpointing(
                                                        100, CheckpointingMode.AT_LEAST_ONCE)))
                .hasStackTraceContaining("Set 'execution.checkpointing.mode'");
    }

    private void fill() {
        events.appendAll(IntStream.range(0, 600).mapToObj(id -> Row.of(id, 1L + id)).toList());
    }

    private RestoreDrill drill(String statement) {
        return lite.drill(DrillJob.of(env -> lite.sql().on(env).executeSql(statement)));
    }

    private RunningJob start(StreamExecutionEnvironment env) {
        return lite.sql().job(lite.sql().on(env).executeSql(COPY));
    }

    /** Unchained, so that ids are the same at any parallelism. No checkpoint comes by itself. */
    private static StreamExecutionEnvironment checkpointed(StreamExecutionEnvironment env) {
        return env.enableCheckpointing(Duration.ofDays(365).toMillis()).disableOperatorChaining();
    }
}
