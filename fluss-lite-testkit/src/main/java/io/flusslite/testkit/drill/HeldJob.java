package io.flusslite.testkit.drill;

import io.flusslite.client.Admin;
import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.flink.source.FlussLiteSource;
import io.flusslite.flink.source.state.Split;
import io.flusslite.testkit.Await;
import io.flusslite.testkit.flink.Hold;
import io.flusslite.testkit.flink.PlannedJob;
import io.flusslite.testkit.flink.RunningJob;
import java.net.MalformedURLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.apache.flink.runtime.execution.ExecutionState;

/** A running job whose fluss-lite sources are each under a hold of their own. They begin held. */
final class HeldJob implements AutoCloseable {
    private final Stage stage;
    private final List<Input> inputs = new ArrayList<>();
    private final List<String> boundedSources = new ArrayList<>();
    private final RunningJob job;

    private record Input(FlussLiteSource<?> source, TableInfo table, Hold hold, int parallelism) {}

    HeldJob(Stage stage, PlannedJob planned) throws MalformedURLException {
        this.stage = stage;
        for (PlannedJob.End source : planned.sources()) {
            Optional<TableInfo> table = Stage.followedTable(source);
            if (table.isPresent()) {
                FlussLiteSource<?> ours = (FlussLiteSource<?>) source.source().orElseThrow();
                Hold hold = stage.flink().holdAfter(0);
                hold.apply(source);
                inputs.add(new Input(ours, table.get(), hold, source.node().getParallelism()));
            } else {
                boundedSources.add(source.name());
            }
        }
        job = stage.flink().start(planned).within(stage.patience());
    }

    RunningJob flink() {
        return job;
    }

    /**
     * Waits until nothing moves: every split is with its reader, and every bounded source has
     * ended.
     */
    void awaitReady() {
        job.awaitRunning();
        for (Input input : inputs) {
            int buckets = logEnds(input).size();
            job.awaitUntil(
                    "the readers of " + input.table().path() + " to get their splits",
                    () -> input.hold().positions().size() >= buckets);
        }
        job.awaitUntil(
                "the end of %s (datagen needs 'number-of-rows')".formatted(boundedSources),
                this::boundedSourcesHaveEnded);
    }

    List<Split> positions() {
        return inputs.stream().flatMap(input -> input.hold().positions().stream()).toList();
    }

    long emitted() {
        return inputs.stream().mapToLong(input -> input.hold().emitted()).sum();
    }

    void resume() {
        inputs.forEach(input -> input.hold().resume());
    }

    /** Lets the sources read all that there is, and holds them there. */
    void catchUp() {
        resume();
        for (Input input : inputs) {
            Map<BucketId, Long> ends = logEnds(input);
            job.awaitUntil(
                    "the job to read all of " + input.table().path(), () -> hasRead(input, ends));
            input.hold().allow(0);
        }
    }

    /** Lets each source emit some more rows, or all that there are if those are fewer. */
    void advance(ToIntFunction<TablePath> rows) {
        inputs.forEach(input -> advance(input, rows.applyAsInt(input.table().path())));
    }

    /** Moves each source on, row by row, until it is within a snapshot or has none left. */
    void advanceIntoSnapshots() {
        for (Input input : inputs) {
            while (has(input, split -> split.snapshot().isPresent())
                    && !has(input, split -> split.lastKey().isPresent())) {
                advance(input, 1);
            }
        }
    }

    /** Fails each source's readers, and waits until they run again. */
    void failReaders() {
        for (Input input : inputs) {
            int restarted = input.hold().readersStarted() + input.parallelism();
            input.hold().failReaders();
            job.awaitUntil(
                    "the failed tasks to restart",
                    () -> input.hold().readersStarted() >= restarted);
            awaitReady();
        }
    }

    @Override
    public void close() {
        job.cancel();
        inputs.forEach(input -> input.hold().close());
    }

    private void advance(Input input, int rows) {
        Map<BucketId, Long> ends = logEnds(input);
        Hold hold = input.hold().allow(rows);
        job.awaitUntil(
                rows + " rows of " + input.table().path(),
                () -> hold.isHolding() || hasRead(input, ends));
        hold.allow(0);
    }

    /**
     * A task that has emitted all ends only with the next checkpoint, which it may also decline.
     */
    private boolean boundedSourcesHaveEnded() {
        boolean ended =
                job.graph().getAllVertices().values().stream()
                        .filter(
                                vertex ->
                                        boundedSources.stream()
                                                .anyMatch(
                                                        name ->
                                                                (vertex.getName() + " ->")
                                                                        .startsWith(name + " ->")))
                        .allMatch(vertex -> vertex.getAggregateState() == ExecutionState.FINISHED);
        if (!ended) {
            new Await(stage.patience())
                    .result(
                            "a checkpoint",
                            stage.flink()
                                    .cluster()
                                    .triggerCheckpoint(job.id())
                                    .exceptionally(declined -> ""));
        }
        return ended;
    }

    private Map<BucketId, Long> logEnds(Input input) {
        Admin admin = stage.client().admin();
        return admin
                .logBounds(
                        admin.partitions(input.table()).stream()
                                .filter(input.source()::reads)
                                .flatMap(
                                        partition -> input.table().buckets(partition.id()).stream())
                                .toList())
                .stream()
                .collect(Collectors.toMap(LogBounds::bucket, LogBounds::endOffset));
    }

    private static boolean has(Input input, Predicate<Split> kind) {
        return input.hold().positions().stream().anyMatch(kind);
    }

    private static boolean hasRead(Input input, Map<BucketId, Long> ends) {
        return input.hold().positions().stream()
                        .filter(
                                split ->
                                        split.snapshot().isEmpty()
                                                && split.logOffset()
                                                        >= ends.getOrDefault(
                                                                split.bucket(), Long.MAX_VALUE))
                        .count()
                == ends.size();
    }
}
