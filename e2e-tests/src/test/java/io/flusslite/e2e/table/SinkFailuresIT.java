package io.flusslite.e2e.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType;
import io.flusslite.common.type.Limits;
import io.flusslite.e2e.Testbed;
import io.flusslite.flink.sink.FlussLiteSink;
import io.flusslite.flink.sink.FlussLiteSinkBuilder;
import io.flusslite.flink.source.FlussLiteSource;
import io.flusslite.testkit.ServerProcess;
import io.flusslite.testkit.flink.RunningJob;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.executiongraph.IOMetrics;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The sink when rows are wrong, or when the table or the server goes away. */
class SinkFailuresIT {
    private static final TableDefinition USERS =
            TableDefinition.of(
                    Schema.builder()
                            .column("id", DataType.INT)
                            .column("name", DataType.STRING)
                            .primaryKey("id")
                            .build(),
                    Map.of());

    /** The rows that have left the feed. Jobs run in this JVM. */
    private static final AtomicInteger FED = new AtomicInteger();

    @RegisterExtension final Testbed bed = new Testbed();

    private final Tables tables = new Tables(bed);

    @BeforeEach
    void createTables() {
        FED.set(0);
        Schema feed =
                Schema.builder().column("id", DataType.INT).column("name", DataType.STRING).build();
        bed.client().admin().createTable(bed.path("feed"), TableDefinition.of(feed, Map.of()));
        bed.client().admin().createTable(bed.path("users"), USERS);
    }

    @Test
    void aLastWriteThatFailsFailsTheJobAndMissesTheNewTable() throws Exception {
        RunningJob job = feedInto(sink().build()).awaitRunning();
        bed.client().admin().dropTable(bed.path("users"));
        bed.client().admin().createTable(bed.path("users"), USERS);
        tables.append("feed", 1, "too late");

        assertThat(job.awaitFailure()).hasStackTraceContaining("dropped");
        assertThat(tables.log("users")).isEmpty();
    }

    @Test
    void aJobStartsDuringARestartAndCancelsWithoutItsServer() throws Exception {
        try (ServerProcess server = ServerProcess.builder().start();
                FlussLiteClient client = FlussLiteClient.connect(server.bootstrapServers())) {
            TableInfo users = client.admin().createTable(new TablePath("fluss", "users"), USERS);
            FlussLiteSinkBuilder<Row> builder =
                    sink().setBootstrapServers(server.bootstrapServers())
                            .setDatabase("fluss")
                            .setOption("client.connect-timeout", "500ms");
            FlussLiteSink<Row> sink = builder.build();
            server.kill();

            tables.append("feed", 1, "patient");
            RunningJob job = feedInto(sink);
            job.awaitThat(() -> assertThat(FED).hasValue(1));
            assertThatThrownBy(builder::build).hasMessageContaining(server.bootstrapServers());
            server.restart();
            job.awaitThat(
                    () ->
                            assertThat(
                                            client.admin()
                                                    .logBounds(users.buckets(0))
                                                    .get(0)
                                                    .endOffset())
                                    .isOne());
            assertThat(FED).as("the job did not have to restart").hasValue(1);

            server.kill();
            tables.append("feed", 2, "never written");
            job.awaitThat(() -> assertThat(FED).hasValue(2));
            CompletableFuture<?> checkpoint = bed.cluster().triggerCheckpoint(job.id());
            assertThatThrownBy(() -> checkpoint.get(1, TimeUnit.SECONDS))
                    .isInstanceOf(TimeoutException.class);
            Instant start = Instant.now();
            job.cancel();
            assertThat(job.status()).isEqualTo(JobStatus.CANCELED);
            assertThat(Duration.between(start, Instant.now())).isLessThan(Duration.ofSeconds(20));
        }
    }

    @Test
    void aWrongRowIsNamedAndEndsTheJobForGood() throws Exception {
        assertThat(write(Row.of(null, "x")).awaitFailure())
                .hasStackTraceContaining("Key column 'id' is NULL");
        assertThat(write(Row.of(1L, "x")).awaitFailure())
                .hasStackTraceContaining("Column 'id' has type INT");
        assertThat(write(Row.of(1, 2)).awaitFailure())
                .hasStackTraceContaining("Column 'name' takes a String");
        assertThat(write(Row.of(1)).awaitFailure())
                .hasStackTraceContaining("the table has the columns [id, name]");
        assertThat(write(Row.of(1, "x".repeat(Limits.MAX_ROW_BYTES))).awaitFailure())
                .hasStackTraceContaining("Split the value");
        assertThat(tables.log("users")).isEmpty();
    }

    @Test
    void aWrongSettingFailsTheBuild() {
        assertThatThrownBy(sink().setTable("usres")::build).hasMessageContaining("usres");
        assertThatThrownBy(sink().setOption("ignore-delete", "true")::build)
                .hasMessageContaining("Did you mean 'sink.ignore-delete'?");
        assertThatThrownBy(sink().setOption("sink.parallelism", "2")::build)
                .hasMessageContaining("setParallelism");
        assertThatThrownBy(
                        sink().setTable("feed").setOption("sink.distribution-mode", "bucket")
                                ::build)
                .hasMessageContaining("no primary key or bucket key");
        assertThatThrownBy(FlussLiteSink.builder()::build).hasMessageContaining("setTable");
    }

    @Test
    void aRowWithNamesIsWrittenAndCounted() throws Exception {
        StreamExecutionEnvironment env = bed.env(1);
        Row row = Row.withNames();
        row.setField("name", "Ada");
        row.setField("id", 7);
        env.fromData(Types.ROW_NAMED(new String[] {"name", "id"}, Types.STRING, Types.INT), row)
                .sinkTo(sink().build());
        RunningJob job = bed.start(env);
        job.awaitFinished();

        assertThat(tables.log("users")).containsExactly("+I[7, Ada]");
        List<IOMetrics> tasks = new ArrayList<>();
        bed.cluster()
                .getExecutionGraph(job.id())
                .get()
                .getVerticesTopologically()
                .forEach(
                        vertex ->
                                tasks.add(
                                        vertex.getTaskVertices()[0]
                                                .getCurrentExecutionAttempt()
                                                .getIOMetrics()));
        assertThat(tasks.get(1).getNumRecordsOut()).isOne();
        assertThat(tasks.get(1).getNumBytesOut()).isPositive();
    }

    private FlussLiteSinkBuilder<Row> sink() {
        return tables.sink("users");
    }

    private RunningJob write(Row row) throws Exception {
        StreamExecutionEnvironment env = restartingEnv();
        // A type that says nothing of the fields, so that only the row can show what is wrong.
        env.fromData(Types.GENERIC(Row.class), row).sinkTo(sink().build());
        return bed.start(env);
    }

    /** Its job may restart for ever, so it fails only if the sink says that that is of no use. */
    private StreamExecutionEnvironment restartingEnv() {
        return bed.env(
                1, Configuration.fromMap(Map.of("restart-strategy.type", "exponential-delay")));
    }

    private RunningJob feedInto(FlussLiteSink<Row> sink) throws Exception {
        StreamExecutionEnvironment env = restartingEnv();
        FlussLiteSource<Row> feed = tables.source("feed");
        DataStream<Row> rows = env.fromSource(feed, WatermarkStrategy.noWatermarks(), "feed");
        rows.filter(row -> FED.incrementAndGet() > 0).sinkTo(sink);
        return bed.start(env);
    }
}
