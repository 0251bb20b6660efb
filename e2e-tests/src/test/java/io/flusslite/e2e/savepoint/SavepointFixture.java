package io.flusslite.e2e.savepoint;

import static io.flusslite.e2e.Testbed.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.Admin;
import io.flusslite.client.TableWriter;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.type.DataType;
import io.flusslite.e2e.Testbed;
import io.flusslite.flink.savepoint.Reason;
import io.flusslite.flink.savepoint.Savepoint;
import io.flusslite.flink.savepoint.SavepointReport;
import io.flusslite.flink.savepoint.Savepoints;
import io.flusslite.flink.source.FlussLiteDeserializationSchema;
import io.flusslite.flink.source.FlussLiteSource;
import io.flusslite.flink.source.FlussLiteSourceBuilder;
import io.flusslite.testkit.flink.Recording;
import io.flusslite.testkit.flink.RunningJob;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Tables of (id, word), and jobs that read them. */
abstract class SavepointFixture {
    static final int KEYS = 100;

    @RegisterExtension final Testbed bed = new Testbed();

    /** A job with one reader, and all that it and its predecessors have emitted. */
    record Reading(RunningJob job, Recording<Row> output) {
        /** Waits until the output is a valid changelog that leaves every key with this word. */
        Reading awaitAll(String word) {
            job.awaitThat(
                    () ->
                            assertThat(fold(output.rows()).values())
                                    .hasSize(KEYS)
                                    .containsOnly(word));
            return this;
        }

        private static Map<Object, Object> fold(List<Row> changes) {
            Map<Object, Object> rows = new HashMap<>();
            for (Row change : changes) {
                if (change.getKind() == RowKind.UPDATE_BEFORE) {
                    assertThat(rows.remove(change.getField(0))).isEqualTo(change.getField(1));
                } else {
                    assertThat(rows.put(change.getField(0), change.getField(1))).isNull();
                }
            }
            return rows;
        }
    }

    Admin admin() {
        return bed.client().admin();
    }

    SavepointReport check(String path) {
        return new Savepoints(bed.client()).check(Savepoint.read(path));
    }

    static List<Reason> reasons(SavepointReport.OfSource source) {
        return source.buckets().stream().map(bucket -> bucket.finding().reason()).toList();
    }

    /** A primary-key table of two buckets, whose rows are all in snapshots. */
    TableInfo keyedTable(String name) {
        TableInfo table = create(name, columns().primaryKey("id").build(), List.of());
        rewrite(table, "old");
        return table;
    }

    TableInfo create(String name, Schema schema, List<String> partitionKey) {
        return admin().createTable(
                        bed.path(name),
                        new TableDefinition(
                                schema,
                                partitionKey,
                                Map.of("bucket.num", "2"),
                                Optional.empty(),
                                Map.of()));
    }

    static Schema.Builder columns() {
        return Schema.builder().column("id", DataType.INT).column("word", DataType.STRING);
    }

    /** Changes every key, and takes snapshots, which replace those that nothing holds. */
    void rewrite(TableInfo table, String word) {
        try (TableWriter writer = bed.client().newWriter(table)) {
            IntStream.range(0, KEYS).forEach(id -> writer.upsert(id, word));
        }
        admin().snapshot(table);
    }

    /** Lets all log go that nothing holds, and waits until each log begins at or past an offset. */
    void expireLog(TableInfo table, long offset) {
        admin().alterOptions(table, Map.of("table.log.ttl", "1ms"), List.of());
        eventually()
                .untilAsserted(
                        () ->
                                assertThat(admin().logBounds(table.buckets(0)))
                                        .allMatch(
                                                log ->
                                                        log.startOffset()
                                                                >= Math.min(
                                                                        offset, log.endOffset())));
    }

    void dropJobsLeases() {
        eventually()
                .untilAsserted(
                        () ->
                                assertThat(bed.leases())
                                        .allMatch(lease -> lease.closed() || lease.pin()));
        bed.leases().stream()
                .filter(lease -> !lease.pin())
                .forEach(
                        lease ->
                                bed.client()
                                        .leases()
                                        .drop(
                                                new LeaseMessages.Drop(
                                                        lease.id().name(), Optional.empty()))
                                        .join());
    }

    FlussLiteSourceBuilder<Row> source(TableInfo table) {
        return FlussLiteSource.<Row>builder()
                .setBootstrapServers(bed.bootstrapServers())
                .setDatabase(bed.database())
                .setTable(table.path().table())
                .setDeserializationSchema(FlussLiteDeserializationSchema.row());
    }

    static DataStream<Row> read(
            StreamExecutionEnvironment env, FlussLiteSourceBuilder<Row> source, String name) {
        return env.fromSource(source.build(), WatermarkStrategy.noWatermarks(), name).uid(name);
    }

    /** An environment that takes checkpoints only when told to. */
    StreamExecutionEnvironment env(int parallelism, Map<String, String> options) {
        Configuration all = Configuration.fromMap(options);
        all.setString("execution.checkpointing.interval", "3650d");
        all.setString("execution.checkpointing.tolerable-failed-checkpoints", "1000");
        return bed.env(parallelism, all);
    }

    /** A job that is held ten rows into its first snapshot. */
    Reading startMidSnapshot(TableInfo table) throws Exception {
        Reading reading = start(table, Map.of(), 10);
        reading.job().awaitThat(() -> assertThat(reading.output().rows()).hasSize(10));
        return reading;
    }

    Reading restore(TableInfo table, String savepoint) throws Exception {
        return start(table, Map.of("execution.state-recovery.path", savepoint), Long.MAX_VALUE);
    }

    private Reading start(TableInfo table, Map<String, String> options, long rowsBeforeTheHold)
            throws Exception {
        StreamExecutionEnvironment env = env(1, options);
        bed.lite().holdAfter(rowsBeforeTheHold, env);
        Recording<Row> output = bed.lite().record(read(env, source(table), "words"));
        return new Reading(bed.start(env), output);
    }
}
