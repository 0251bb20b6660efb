package io.flusslite.e2e.faults;

import io.flusslite.common.table.TableInfo;
import io.flusslite.e2e.Testbed;
import io.flusslite.flink.sink.FlussLiteSerializationSchema;
import io.flusslite.flink.sink.FlussLiteSink;
import io.flusslite.flink.source.FlussLiteDeserializationSchema;
import io.flusslite.flink.source.FlussLiteSource;
import io.flusslite.flink.source.OffsetsInitializer;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Row;

/**
 * A Flink job that copies every change of some tables. It takes checkpoints and may not restart, so
 * each copy must have each record exactly once.
 */
final class CopyJob implements AutoCloseable {
    private final JobClient job;
    private final CompletableFuture<?> end;

    /** Starts it on a Flink cluster of its own. The map is from each table to its copy. */
    CopyJob(String bootstrapServers, Map<TableInfo, TableInfo> copies) throws Exception {
        Configuration options = Testbed.onLoopback();
        options.setString("restart-strategy.type", "none");
        options.setString("execution.checkpointing.interval", "1s");
        options.setString("execution.buffer-timeout.interval", "20ms");
        StreamExecutionEnvironment env =
                StreamExecutionEnvironment.createLocalEnvironment(1, options);
        String patience = Testbed.PATIENCE.toSeconds() + "s";
        copies.forEach(
                (table, copy) -> {
                    FlussLiteSource<Row> source =
                            FlussLiteSource.<Row>builder()
                                    .setBootstrapServers(bootstrapServers)
                                    .setTable(table.path().table())
                                    .setOption("client.connect-timeout", patience)
                                    .setStartingOffsets(OffsetsInitializer.earliest())
                                    .setDeserializationSchema(FlussLiteDeserializationSchema.row())
                                    .build();
                    FlussLiteSink<Row> sink =
                            FlussLiteSink.<Row>builder()
                                    .setBootstrapServers(bootstrapServers)
                                    .setTable(copy.path().table())
                                    .setOption("client.connect-timeout", patience)
                                    // However long a fault holds up a +U, its -U must not become a
                                    // delete.
                                    .setOption("sink.update-before.timeout", "1h")
                                    .setSerializationSchema(FlussLiteSerializationSchema.row())
                                    .build();
                    env.fromSource(source, WatermarkStrategy.noWatermarks(), table.path().table())
                            .sinkTo(sink);
                });
        job = env.executeAsync("copy");
        end = job.getJobExecutionResult();
    }

    /** Throws the job's failure, if it has ended. */
    void requireRunning() {
        if (end.isDone()) {
            throw new AssertionError(
                    "The Flink job has ended.", end.handle((result, failure) -> failure).join());
        }
    }

    @Override
    public void close() {
        if (!end.isDone()) {
            job.cancel();
        }
        end.handle((result, cancelled) -> job)
                .orTimeout(Testbed.PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .join();
    }
}
