package io.flusslite.e2e.savepoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.client.TableWriter;
import io.flusslite.common.admin.LeaseInfo;
import io.flusslite.common.table.TableInfo;
import io.flusslite.flink.savepoint.Reason;
import io.flusslite.flink.savepoint.Savepoint;
import io.flusslite.flink.savepoint.SavepointReport;
import io.flusslite.flink.savepoint.Savepoints;
import io.flusslite.flink.source.FlussLiteSourceBuilder;
import io.flusslite.flink.source.OffsetsInitializer;
import io.flusslite.testkit.flink.Recording;
import io.flusslite.testkit.flink.RunningJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways in which Flink lays out state, each for a job with sources of every kind. */
class LayoutsIT extends SavepointFixture {
    @TempDir Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "data-inline-threshold=1mb",
                "data-inline-threshold=0 snapshot-compression=true incremental=true",
                "data-inline-threshold=0 unaligned.enabled=true file-merging.enabled=true"
            })
    void savepointsAndCheckpointsAreReadAlike(String settings) throws Exception {
        Map<String, String> options = new HashMap<>();
        for (String setting : settings.split(" ")) {
            options.put("execution.checkpointing." + setting.split("=")[0], setting.split("=")[1]);
        }
        options.put(
                "execution.checkpointing.externalized-checkpoint-retention",
                "RETAIN_ON_CANCELLATION");
        options.put("state.backend.type", settings.contains("incremental") ? "rocksdb" : "hashmap");
        RunningJob job = startJob(env(2, options));

        String checkpoint = job.checkpoint();
        List<String> paths = new ArrayList<>(List.of(checkpoint));
        for (SavepointFormatType format : SavepointFormatType.values()) {
            String taken =
                    bed.cluster().triggerSavepoint(job.id(), "file:" + folder, false, format).get();
            paths.add(
                    Files.move(local(taken), folder.resolve("moved " + format.name())).toString());
        }
        job.cancel();
        admin().dropPartition(admin().table(bed.path("log")), List.of("gone"));

        for (String path : paths) {
            List<SavepointReport.OfSource> sources = check(path).sources();
            assertThat(sources)
                    .map(SavepointReport.OfSource::operator)
                    .containsExactly(
                            "Source: again (uid again)",
                            "Source: keyed (uid keyed)",
                            "Source: log (uid log)");
            assertThat(reasons(sources.get(0)))
                    .containsExactly(Reason.AT_LOG_END, Reason.AT_LOG_END);
            assertThat(sources.get(1).buckets())
                    .map(SavepointReport.OfBucket::position)
                    .containsExactlyElementsOf(ends("keyed"));
            assertThat(reasons(sources.get(2)))
                    .containsExactly(
                            Reason.AT_LOG_END,
                            Reason.AT_LOG_END,
                            Reason.PARTITION_DROPPED,
                            Reason.PARTITION_DROPPED);
            assertThat(sources.get(2).buckets().get(0).partition()).hasValue("word=kept");
        }
        assertThatThrownBy(() -> Savepoint.read(local(checkpoint).getParent().toString()))
                .hasMessageEndingWith(checkpoint);
        assertThat(
                        new Savepoints(bed.client())
                                .pin(Savepoint.read(checkpoint), Duration.ofDays(1))
                                .pin())
                .isPresent();
        assertThat(bed.leases()).filteredOn(LeaseInfo::pin).hasSize(3);
        if (settings.contains("threshold=0")) {
            for (String path : paths.subList(1, paths.size())) {
                assertEveryFileIsMissed(Path.of(path));
            }
        }
    }

    private static void assertEveryFileIsMissed(Path savepoint) throws IOException {
        List<Path> files;
        try (Stream<Path> all = Files.list(savepoint)) {
            files = all.filter(file -> !file.endsWith("_metadata")).toList();
        }
        assertThat(files).isNotEmpty();
        for (Path file : files) {
            byte[] bytes = Files.readAllBytes(file);
            Files.delete(file);
            assertThatThrownBy(() -> Savepoint.read(savepoint.toString()))
                    .hasMessageContaining(file + " is missing");
            Files.write(file, Arrays.copyOf(bytes, bytes.length - 1));
            assertThatThrownBy(() -> Savepoint.read(savepoint.toString()))
                    .hasMessageContaining(file + " has only");
            Files.write(file, bytes);
        }
    }

    /** Returns when the job has read everything, and its bounded source has finished. */
    private RunningJob startJob(StreamExecutionEnvironment env) throws Exception {
        TableInfo keyed = keyedTable("keyed");
        TableInfo log = create("log", columns().build(), List.of("word"));
        for (String partition : List.of("kept", "gone")) {
            try (TableWriter writer = bed.client().newWriter(log)) {
                writer.append(1, partition);
            }
        }
        Recording<Integer> output =
                bed.lite()
                        .record(
                                ids(env, source(keyed), "keyed")
                                        .union(
                                                ids(env, source(keyed), "again"),
                                                ids(env, source(log), "log")
                                                        .keyBy(id -> id, Types.INT)
                                                        .reduce((one, next) -> next),
                                                ids(
                                                        env,
                                                        source(keyed)
                                                                .setBounded(
                                                                        OffsetsInitializer
                                                                                .latest()),
                                                        "bounded")));

        env.fromSource(
                        new DataGeneratorSource<>(
                                n -> n,
                                Long.MAX_VALUE,
                                RateLimiterStrategy.perSecond(20),
                                Types.LONG),
                        WatermarkStrategy.noWatermarks(),
                        "other")
                .sinkTo(new DiscardingSink<>());

        RunningJob job = bed.start(env);
        job.awaitThat(() -> assertThat(output.rows()).hasSize(3 * KEYS + 2));
        job.awaitThat(
                () -> {
                    // A task ends only after a checkpoint, and one that meets its ending is
                    // aborted.
                    bed.cluster().triggerCheckpoint(job.id()).exceptionally(aborted -> "").get();
                    assertThat(job.graph().getAllExecutionVertices())
                            .filteredOn(task -> task.getExecutionState() == ExecutionState.FINISHED)
                            .hasSize(2);
                });
        return job;
    }

    private static DataStream<Integer> ids(
            StreamExecutionEnvironment env, FlussLiteSourceBuilder<Row> source, String name) {
        return read(env, source, name).map(row -> (Integer) row.getField(0), Types.INT);
    }

    private List<String> ends(String table) {
        return admin().logBounds(admin().table(bed.path(table)).buckets(0)).stream()
                .map(log -> "offset %d of [0, %d)".formatted(log.endOffset(), log.endOffset()))
                .toList();
    }

    private static Path local(String uri) {
        return Path.of(uri.substring("file:".length()));
    }
}
