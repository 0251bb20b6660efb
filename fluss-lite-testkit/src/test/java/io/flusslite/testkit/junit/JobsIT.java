package io.flusslite.testkit.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.flink.sink.FlussLiteSerializationSchema;
import io.flusslite.flink.sink.FlussLiteSink;
import io.flusslite.flink.source.FlussLiteDeserializationSchema;
import io.flusslite.flink.source.FlussLiteSource;
import io.flusslite.testkit.drill.Disturbance;
import io.flusslite.testkit.drill.DrillJob;
import io.flusslite.testkit.flink.Hold;
import io.flusslite.testkit.flink.Recording;
import io.flusslite.testkit.flink.RunningJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Flink jobs under the extension. */
class JobsIT {
    @RegisterExtension static final FlussLite LITE = FlussLite.create();

    private final TestTable stock = LITE.table("stock");
    private final TestTable counts = LITE.table("counts");

    @BeforeEach
    void fill() {
        LITE.createTable("stock", TestTableIT.STOCK)
                .upsertAll(
                        IntStream.range(0, 100)
                                .mapToObj(id -> Row.of(id, id % 4 == 0 ? "nail" : "bolt"))
                                .toList())
                .snapshot();
        LITE.createTable("counts", TestTableIT.STOCK);
    }

    @Test
    void aJobWithRocksDbStateIsHeldSavedAndRestoredThroughAServerKill(@TempDir Path stateFolder)
            throws Exception {
        Configuration rocksDb =
                Configuration.fromMap(
                        Map.of(
                                "state.backend.type",
                                "rocksdb",
                                "state.backend.rocksdb.localdir",
                                stateFolder.toString()));
        StreamExecutionEnvironment env = countNames(LITE.env(1, rocksDb));
        Hold hold = LITE.holdAfter(10, env);
        RunningJob job = LITE.start(env);
        hold.awaitHolding(job.awaitRunning());
        stock.awaitLeases(Lease.open().holdingSnapshots(2));
        try (Stream<Path> files = Files.walk(stateFolder)) {
            assertThat(files).as("RocksDB's files").anyMatch(file -> file.endsWith("CURRENT"));
        }
        String savepoint = job.stopWithSavepoint();
        assertThat(hold.emitted()).isEqualTo(10);
        stock.awaitLeases(Lease.closed().holdingSnapshots(2));

        stock.upsert(100, "nail").snapshot();
        long pid = LITE.nodes().get(0).handle().pid();
        LITE.killServer();
        assertThat(LITE.nodes().get(0).handle().isAlive()).isFalse();
        LITE.restartServer();
        assertThat(LITE.nodes().get(0).handle().pid()).isNotEqualTo(pid);

        StreamExecutionEnvironment restoring = LITE.restoringEnv(savepoint, 2);
        restoring.configure(rocksDb);
        LITE.start(countNames(restoring));
        counts.awaitRows(Row.of(0, "26 nail"), Row.of(1, "75 bolt"));
    }

    @Test
    void sqlHasTheCatalogAndItsSourcesCanBeHeld() {
        LITE.sql()
                .execute("CREATE TABLE copy (id BIGINT)", "INSERT INTO stock VALUES (100, 'nut')");
        StreamExecutionEnvironment env = LITE.env(2);
        Hold hold = LITE.holdAfter(7, env);
        RunningJob job =
                LITE.sql()
                        .job(
                                LITE.sql()
                                        .on(env)
                                        .executeSql(
                                                "INSERT INTO counts SELECT 0, CAST(COUNT(*) AS STRING) FROM stock"));

        hold.awaitHolding(job);
        counts.awaitRows(Row.of(0, "7"));
        hold.resume();
        counts.awaitRows(Row.of(0, "101"));
        LITE.table("copy").assertRows();
    }

    @Test
    void aDrillLeavesTheTablesAndTheirHandlesAsTheyWere() throws Exception {
        List<Row> rows = stock.rows();
        long id = stock.info().id();

        LITE.drill(DrillJob.of(JobsIT::countNames))
                .only(Disturbance.UNDISTURBED)
                .run()
                .assertPassed();

        assertThat(stock.info().id()).isNotEqualTo(id);
        stock.assertRows(rows);
        StreamExecutionEnvironment env = LITE.env(1);
        Recording<Row> seen = LITE.record(read(env));
        LITE.start(env).awaitThat(() -> assertThat(seen.rows()).hasSize(rows.size()));
        stock.assertRows(seen.rows());
    }

    @Test
    void aWaitEndsWithTheFailureOfTheJobThatShouldWrite() throws Exception {
        StreamExecutionEnvironment env = LITE.env(1);
        read(env)
                .filter(
                        row -> {
                            throw new IllegalStateException("out of nails");
                        })
                .sinkTo(new DiscardingSink<>());
        LITE.start(env);

        assertThatThrownBy(() -> counts.awaitRows(Row.of(0, "25 nail")))
                .isInstanceOf(AssertionError.class)
                .hasMessageContainingAll("missing [0, 25 nail]", "A job has failed", "out of nails")
                .hasMessageNotContaining("Gave up");
    }

    static DataStream<Row> read(StreamExecutionEnvironment env, String servers) {
        FlussLiteSource<Row> source =
                FlussLiteSource.<Row>builder()
                        .setBootstrapServers(servers)
                        .setTable("stock")
                        .setDeserializationSchema(FlussLiteDeserializationSchema.row())
                        .build();
        return env.fromSource(source, WatermarkStrategy.noWatermarks(), "stock").uid("stock");
    }

    private static DataStream<Row> read(StreamExecutionEnvironment env) {
        return read(env, LITE.bootstrapServers());
    }

    private static StreamExecutionEnvironment countNames(StreamExecutionEnvironment env) {
        read(env)
                .keyBy(row -> row.<String>getFieldAs(1), Types.STRING)
                .map(new Count(), Types.ROW(Types.LONG, Types.STRING))
                .uid("count")
                .sinkTo(
                        FlussLiteSink.<Row>builder()
                                .setBootstrapServers(LITE.bootstrapServers())
                                .setTable("counts")
                                .setSerializationSchema(FlussLiteSerializationSchema.row())
                                .build())
                .uid("counts");
        return env;
    }

    private static final class Count extends RichMapFunction<Row, Row> {
        private static final long serialVersionUID = 1L;

        private transient ValueState<Integer> seen;

        @Override
        public void open(OpenContext context) {
            seen = getRuntimeContext().getState(new ValueStateDescriptor<>("seen", Types.INT));
        }

        @Override
        public Row map(Row item) throws IOException {
            seen.update(Objects.requireNonNullElse(seen.value(), 0) + 1);
            String name = item.getFieldAs(1);
            return Row.of(name.equals("nail") ? 0L : 1L, seen.value() + " " + name);
        }
    }
}
