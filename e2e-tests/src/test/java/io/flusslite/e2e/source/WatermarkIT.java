package io.flusslite.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.e2e.source.Probe.Step;
import io.flusslite.flink.source.state.Split;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A row's id is its time in seconds, and the output is the ids of each ten-second window. */
class WatermarkIT extends SourceFixture {
    /** A watermark after every row, so that a fault cannot hide between two periodic ones. */
    private static final WatermarkStrategy<RowData> BY_ID =
            WatermarkStrategy.<RowData>forGenerator(context -> new AfterEachRow())
                    .withTimestampAssigner((row, committed) -> row.getInt(1) * 1000L);

    private static final WatermarkStrategy<RowData> ALIGNED =
            BY_ID.withWatermarkAlignment("all", Duration.ofSeconds(20), Duration.ofMillis(50));

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aDroppedPartitionHoldsNoWatermarkBack(int readers) {
        ModelTable table = partitionedLogTable().write("a", 1).write("b", 2);
        ReadJob job = windows(table).readers(readers).startHeld().emit(2).resume();

        table.dropPartition("a");
        table.write("b", 25);

        awaitWindows(job, "[1, 2]");
    }

    @Test
    void aReaderWithoutASplitIsIdle() {
        awaitWindows(windows(logTable(1).write(1, 25)).readers(2).start(), "[1]");
    }

    @Test
    void aReaderStaysIdleAfterARestoreUntilItGetsASplit() {
        ModelTable table = partitionedLogTable().write("a", 1);
        Saved saved = windows(table).startHeld().emit(1).stop();
        ReadJob job = windows(table.write("a", 25)).readers(2).restoring(saved).start();
        awaitWindows(job, "[1]");

        table.write("b", 26);
        job.awaitThat(() -> assertThat(job.metric("numRecordsIn")).isEqualTo(2));
        job.savepoint(); // Its barrier follows the row, and the news that its reader is active.
        table.write("a", 100);
        job.awaitThat(() -> assertThat(job.metric("numRecordsIn")).isEqualTo(3));
        table.write("b", 27, 100);

        awaitWindows(job, "[1]", "[25, 26, 27]");
    }

    @ParameterizedTest
    @CsvSource({"100, 1", "1, 100"})
    void theSplitThatIsFetchedFirstDoesNotMakeItsSiblingLate(int inA, int inB) {
        ModelTable table = partitionedLogTable().write("a", inA).write("b", inB);
        ReadJob job = windows(table).startHeld().emit(2).resume();

        table.write("a", 105).write("b", 105);

        awaitWindows(job, "[1]");
    }

    @Test
    void aFinishedSplitThatIsRestoredHoldsNoWatermarkBack() {
        ModelTable table = partitionedKeyedTable().write("a", 1).write("b", 2, 3, 25, 26, 27);
        Saved saved = windows(table).bounded().startHeld().emit(2).stop();
        assertThat(saved.has(Split::isFinished)).isTrue();

        ReadJob job = windows(table).bounded().restoring(saved).startHeld().emit(3);

        awaitWindows(job, "[1, 2, 3]");
    }

    @Test
    void aSplitThatIsAheadIsPausedUntilTheOtherCatchesUp() {
        ModelTable table = partitionedLogTable().write("a", 100).write("b", 1);
        ReadJob job = windows(table).watermarks(ALIGNED).start().awaitSeen(1, Step.PAUSE);
        // The fetch that brings the second row ends after the pause was queued, which comes next.
        table.write("b", 2);
        job.awaitThat(() -> assertThat(job.metric("numRecordsIn")).isEqualTo(3));
        table.write("b", 3);
        job.awaitThat(() -> assertThat(job.metric("numRecordsIn")).isEqualTo(4));

        table.write("a", 200).write("b", 15);
        awaitWindows(job, "[1, 2, 3]");
        assertThat(job.metric("numRecordsIn")).as("rows without the paused one").isEqualTo(5);

        table.write("b", 205);
        awaitWindows(job, "[1, 2, 3]", "[15]", "[100]");
    }

    @Test
    void pausingASplitThatHasJustGoneIsIgnored() {
        ModelTable table = partitionedLogTable().write("a", 1).write("b", 2);
        List<String> gone = List.of(table.buckets().get(0).toString());
        ReadJob job = windows(table).watermarks(ALIGNED).startHeld().emit(2).resume();
        table.dropPartition("a");
        job.awaitThat(() -> assertThat(job.savepoint().splits()).hasSize(1));

        CompletableFuture<Boolean> asked = new CompletableFuture<>();
        job.probe()
                .atNext(
                        Step.POLL,
                        call -> {
                            ((SourceReader<?, ?>) call.target())
                                    .pauseOrResumeSplits(gone, List.of());
                            asked.complete(true);
                            return call.proceed();
                        });
        job.awaitThat(() -> assertThat(asked).isCompleted());
        table.write("b", 15);

        awaitWindows(job, "[1, 2]");
    }

    private Read windows(ModelTable table) {
        return read(table)
                .watermarks(BY_ID)
                .pipeline(
                        rows ->
                                rows.map(row -> row.getInt(1), Types.INT)
                                        .global()
                                        .windowAll(
                                                TumblingEventTimeWindows.of(Duration.ofSeconds(10)))
                                        .apply(WatermarkIT::sorted, Types.STRING)
                                        .uid("windows"));
    }

    private static void sorted(TimeWindow window, Iterable<Integer> ids, Collector<String> out) {
        out.collect(StreamSupport.stream(ids.spliterator(), false).sorted().toList().toString());
    }

    private static void awaitWindows(ReadJob job, String... windows) {
        job.awaitThat(() -> assertThat(job.output()).containsExactly(windows));
    }

    private static final class AfterEachRow implements WatermarkGenerator<RowData> {
        @Override
        public void onEvent(RowData row, long timestamp, WatermarkOutput output) {
            output.emitWatermark(new Watermark(timestamp - 1));
        }

        @Override
        public void onPeriodicEmit(WatermarkOutput output) {}
    }
}
