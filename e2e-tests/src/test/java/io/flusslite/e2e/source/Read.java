package io.flusslite.e2e.source;

import io.flusslite.e2e.TcpProxy;
import io.flusslite.flink.source.FlussLiteDeserializationSchema;
import io.flusslite.flink.source.FlussLiteSource;
import io.flusslite.flink.source.FlussLiteSourceBuilder;
import io.flusslite.flink.source.OffsetsInitializer;
import io.flusslite.testkit.flink.Hold;
import io.flusslite.testkit.flink.Recording;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;

/**
 * A job that reads a table, before it starts. It can be started many times. Unless told otherwise
 * it has one reader, takes checkpoints only on demand, and does not restart.
 */
final class Read {
    private final SourceFixture fixture;
    private final ModelTable table;
    private final FlussLiteSourceBuilder<RowData> source;
    private final Configuration flink = new Configuration();
    private WatermarkStrategy<RowData> watermarks = WatermarkStrategy.noWatermarks();
    private Function<DataStream<RowData>, DataStream<String>> pipeline = Read::changes;
    private Consumer<Probe> hooks = probe -> {};
    private int readers = 1;

    Read(SourceFixture fixture, ModelTable table) {
        this.fixture = fixture;
        this.table = table;
        source =
                FlussLiteSource.<RowData>builder()
                        .setBootstrapServers(fixture.bed.bootstrapServers())
                        .setDatabase(table.info().path().database())
                        .setTable(table.info().path().table())
                        .setOption("client.connect-timeout", "60s")
                        .setOption("scan.partition.discovery.interval", "100ms")
                        .setDeserializationSchema(FlussLiteDeserializationSchema.rowData());
        flink("execution.checkpointing.interval", "3650d");
        flink("execution.checkpointing.tolerable-failed-checkpoints", "1000");
        flink(
                "execution.checkpointing.externalized-checkpoint-retention",
                "RETAIN_ON_CANCELLATION");
    }

    static DataStream<String> changes(DataStream<RowData> rows) {
        return rows.map(Changelog::change, Types.STRING);
    }

    Read option(String key, String value) {
        source.setOption(key, value);
        return this;
    }

    Read from(OffsetsInitializer start) {
        source.setStartingOffsets(start);
        return this;
    }

    Read bounded() {
        source.setBounded(OffsetsInitializer.latest());
        return this;
    }

    Read fields(String... names) {
        source.setProjectedFields(names);
        return this;
    }

    Read schema(FlussLiteDeserializationSchema<RowData> schema) {
        source.setDeserializationSchema(schema);
        return this;
    }

    Read lease(Duration duration) {
        source.setLeaseDuration(duration);
        return this;
    }

    Read through(TcpProxy proxy) {
        source.setBootstrapServers(proxy.bootstrapServers());
        return this;
    }

    Read readers(int count) {
        readers = count;
        return this;
    }

    Read flink(String key, String value) {
        flink.setString(key, value);
        return this;
    }

    Read withoutCheckpoints() {
        flink.removeKey("execution.checkpointing.interval");
        return this;
    }

    Read restarting() {
        flink("restart-strategy.type", "fixed-delay");
        flink("restart-strategy.fixed-delay.attempts", "100");
        return flink("restart-strategy.fixed-delay.delay", "1ms");
    }

    Read restoring(Saved saved) {
        return flink("execution.state-recovery.path", saved.path());
    }

    Read watermarks(WatermarkStrategy<RowData> strategy) {
        watermarks = strategy;
        return this;
    }

    /** What the job makes of the rows, in place of {@link #changes}. */
    Read pipeline(Function<DataStream<RowData>, DataStream<String>> steps) {
        pipeline = steps;
        return this;
    }

    /** Sets up the probe before the job starts. */
    Read probed(Consumer<Probe> setUp) {
        hooks = setUp;
        return this;
    }

    FlussLiteSource<RowData> source() {
        return source.build();
    }

    ReadJob start() {
        return start(Long.MAX_VALUE);
    }

    /** Starts a job that emits nothing until it is told to. */
    ReadJob startHeld() {
        return start(0);
    }

    /** Starts a job, and holds it a few rows into its first snapshot. */
    ReadJob startMidSnapshot() {
        return startHeld().emit(10);
    }

    private ReadJob start(long rowsBeforeTheHold) {
        Probe probe = new Probe();
        hooks.accept(probe);
        FlussLiteSource<RowData> real = source();
        StreamExecutionEnvironment env = fixture.bed.env(readers, flink);
        Hold hold = fixture.bed.lite().holdAfter(rowsBeforeTheHold, env);
        Recording<String> recording =
                fixture.bed
                        .lite()
                        .record(
                                pipeline.apply(
                                        env.fromSource(
                                                        probe.wrap(real),
                                                        watermarks,
                                                        "table",
                                                        real.getProducedType())
                                                .uid("table")));
        try {
            return fixture.own(
                    new ReadJob(
                            fixture.bed, table, fixture.bed.start(env), hold, recording, probe));
        } catch (Exception e) {
            throw new AssertionError("The job did not start", e);
        }
    }
}
