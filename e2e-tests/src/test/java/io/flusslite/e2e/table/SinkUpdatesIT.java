package io.flusslite.e2e.table;

import static io.flusslite.e2e.table.Tables.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.e2e.Testbed;
import io.flusslite.flink.sink.FlussLiteSink;
import io.flusslite.flink.source.FlussLiteSource;
import io.flusslite.testkit.flink.RunningJob;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a stream's -U and +U become. A log table feeds the job, a change at a time. */
class SinkUpdatesIT {
    private static final String NEVER = "1h";
    private static final int KEYS = 12;

    @RegisterExtension final Testbed bed = new Testbed();

    private final Tables tables = new Tables(bed);

    @BeforeEach
    void createTables() throws Exception {
        run(
                bed.streamingSql(1),
                "CREATE TABLE feed (kind STRING, id INT, name STRING)",
                "CREATE TABLE users (id INT, name STRING, PRIMARY KEY (id) NOT ENFORCED) DISTRIBUTED INTO 2 BUCKETS");
        IntStream.range(0, KEYS).forEach(id -> tables.append("users", id, "old"));
    }

    @Test
    void otherRowsACheckpointAndARescaleMayComeBetweenTheHalves() throws Exception {
        StreamExecutionEnvironment env = bed.env(2);
        env.enableCheckpointing(3_600_000).getCheckpointConfig().enableUnalignedCheckpoints();
        RunningJob job = start(env, Map.of("sink.update-before.timeout", NEVER));
        IntStream.range(0, KEYS).forEach(id -> feed(RowKind.UPDATE_BEFORE, id, "old"));
        feed(RowKind.INSERT, 99, "other");
        job.awaitThat(() -> assertThat(changes()).containsExactly("+I[99, other]"));
        job.awaitRunning().checkpoint();
        String savepoint = job.stopWithSavepoint();
        assertThat(changes()).hasSize(1);

        // Key 0 gets no +U, and is deleted in the end. Had any other -U been restored in the wrong
        // subtask, it would have missed its +U, and the same end would delete that key.
        IntStream.range(1, KEYS).forEach(id -> feed(RowKind.UPDATE_AFTER, id, "new"));
        RunningJob restored =
                start(bed.restoringEnv(savepoint, 3), Map.of("sink.update-before.timeout", NEVER));
        restored.awaitThat(() -> assertThat(changes()).hasSize(1 + 2 * (KEYS - 1)));
        bed.cluster()
                .stopWithSavepoint(
                        restored.awaitRunning().id(),
                        savepoint + "-drained",
                        true,
                        SavepointFormatType.CANONICAL)
                .get();

        assertThat(changes())
                .filteredOn(change -> change.startsWith("-D"))
                .containsExactly("-D[0, old]");
        for (int id = 1; id < KEYS; id++) {
            assertThat(changes()).containsSequence("-U[" + id + ", old]", "+U[" + id + ", new]");
        }
    }

    @Test
    void aChangedKeyIsDeletedOnAQuietStreamWithoutCheckpoints() throws Exception {
        RunningJob job = start(bed.env(2), Map.of());
        feed(RowKind.UPDATE_BEFORE, 1, "old");
        feed(RowKind.UPDATE_AFTER, 100, "old");
        feed(RowKind.DELETE, 2, null);

        job.awaitThat(
                () ->
                        assertThat(changes())
                                .containsExactlyInAnyOrder(
                                        "-D[1, old]", "+I[100, old]", "-D[2, old]"));
    }

    @Test
    void withoutAShuffleACheckpointEndsTheWait() throws Exception {
        RunningJob job =
                start(
                        bed.env(1),
                        Map.of(
                                "sink.distribution-mode",
                                "NONE",
                                "sink.update-before.timeout",
                                NEVER));
        feed(RowKind.UPDATE_BEFORE, 1, "old");
        feed(RowKind.UPDATE_BEFORE, 2, "old");
        feed(RowKind.UPDATE_AFTER, 2, "new");
        job.awaitThat(() -> assertThat(changes()).containsExactly("-U[2, old]", "+U[2, new]"));

        job.awaitRunning().savepoint();
        assertThat(changes()).hasSize(3).contains("-D[1, old]");
    }

    @Test
    void deletesCanBeIgnored() throws Exception {
        RunningJob job = start(bed.env(1), Map.of("sink.ignore-delete", "true"));
        feed(RowKind.DELETE, 1, "old");
        feed(RowKind.UPDATE_BEFORE, 2, "old");
        feed(RowKind.UPDATE_AFTER, 100, "old");
        job.awaitThat(() -> assertThat(changes()).isNotEmpty());
        job.awaitRunning().stopWithSavepoint();

        assertThat(changes()).containsExactly("+I[100, old]");
    }

    @Test
    void inUpsertModeAnUpsertSourceDeletesKeysThatItsJobNeverWrote() throws Exception {
        StreamExecutionEnvironment env = bed.env(1);
        StreamTableEnvironment sql = bed.sql(env);
        DataStream<Row> upserts =
                env.fromData(
                        Types.ROW_NAMED(new String[] {"id", "name"}, Types.INT, Types.STRING),
                        Row.ofKind(RowKind.DELETE, 1, null),
                        Row.ofKind(RowKind.UPDATE_AFTER, 2, "new"));
        Schema keyed =
                Schema.newBuilder()
                        .column("id", "INT NOT NULL")
                        .column("name", "STRING")
                        .primaryKey("id")
                        .build();
        sql.createTemporaryView(
                "upserts", sql.fromChangelogStream(upserts, keyed, ChangelogMode.upsert()));
        run(
                sql,
                "INSERT INTO users /*+ OPTIONS('sink.changelog-mode' = 'upsert') */ SELECT * FROM upserts");

        assertThat(changes()).containsExactlyInAnyOrder("-D[1, old]", "-U[2, old]", "+U[2, new]");
    }

    private RunningJob start(StreamExecutionEnvironment env, Map<String, String> options)
            throws Exception {
        env.getConfig().disableAutoGeneratedUIDs();
        FlussLiteSource<Row> feed = tables.source("feed");
        FlussLiteSink<Row> users = tables.sink("users").setOptions(options).build();
        env.fromSource(feed, WatermarkStrategy.noWatermarks(), "feed")
                .uid("feed")
                .map(
                        row ->
                                Row.ofKind(
                                        RowKind.valueOf(row.getFieldAs(0)),
                                        row.getField(1),
                                        row.getField(2)),
                        Types.ROW(Types.INT, Types.STRING))
                .uid("changes")
                .sinkTo(users)
                .uid("users");
        return bed.start(env);
    }

    private void feed(RowKind kind, int id, String name) {
        tables.append("feed", kind.name(), id, name);
    }

    /** The table's changelog, less the rows that it began with. */
    private List<String> changes() {
        List<String> changes = new ArrayList<>(tables.log("users"));
        IntStream.range(0, KEYS).forEach(id -> changes.remove("+I[" + id + ", old]"));
        return changes;
    }
}
