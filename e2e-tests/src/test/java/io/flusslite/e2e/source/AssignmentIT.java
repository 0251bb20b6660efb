package io.flusslite.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.e2e.source.Probe.Step;
import io.flusslite.flink.source.OffsetsInitializer;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each split is with exactly one reader, whichever readers fail. */
class AssignmentIT extends SourceFixture {
    @Test
    void splitsAreSpreadEvenlyOverPartitionsAndReaders() {
        ModelTable table = partitionedLogTable();
        IntStream.range(0, 7).forEach(id -> table.write("p" + id, id));

        Saved saved = read(table).readers(3).start().awaitIds(range(0, 7)).savepoint();

        assertThat(saved.readers()).map(List::size).containsExactlyInAnyOrder(3, 2, 2);
    }

    @Test
    void aReaderThatFailsAfterACheckpointGetsNoSecondSplit() {
        ModelTable table = logTable(1).write(0);
        ReadJob job = read(table).from(OffsetsInitializer.latest()).restarting().start();
        job.awaitSeen(1, Step.ADD_SPLITS);
        table.write(1, 2);
        job.awaitIds(1, 2).checkpoint();

        failReaderAndMeanwhile(job, 0, () -> table.write(3));

        assertThat(job.awaitIds(1, 2, 3).savepoint().splits()).hasSize(1);
        assertThat(job.probe().seen(Step.SPLITS_BACK))
                .isNotEmpty()
                .allSatisfy(
                        back -> assertThat(back.call().argument(List.class)).contains(List.of()));
    }

    @Test
    void aSplitThatComesBackBeforeAnyCheckpointKeepsItsStart() {
        ModelTable table = logTable(1).write(0);
        ReadJob job = read(table).from(OffsetsInitializer.latest()).restarting().start();
        job.awaitSeen(1, Step.ADD_SPLITS);
        table.write(1, 2);

        failReaderAndMeanwhile(job.awaitIds(1, 2), 0, () -> table.write(3));

        assertThat(job.awaitIds(1, 2, 3).savepoint().splits()).hasSize(1);
    }

    @Test
    void aNewSplitWaitsForItsFailedReader() {
        ModelTable table = partitionedLogTable().write("a", 1);
        ReadJob job = read(table).readers(2).restarting().start().awaitIds(1);
        job.checkpoint();

        failReaderAndMeanwhile(
                job,
                1,
                () -> {
                    table.write("b", 2);
                    job.awaitThat(() -> assertThat(job.metric("unassignedSplits")).isOne());
                });

        assertThat(job.awaitIds(1, 2).savepoint().readers()).map(List::size).containsExactly(1, 1);
        assertThat(job.probe().seen(Step.START_ENUMERATOR)).as("enumerators").hasSize(1);
    }

    @ParameterizedTest(name = "{0}, discovery every {1}")
    @CsvSource({"BATCH, 1min", "BATCH, 0s", "STREAMING, 1min", "STREAMING, 0s"})
    void aBoundedReadEndsThoughSomeReadersGetNoSplit(String mode, String interval) {
        read(partitionedLogTable().write(1, 2))
                .bounded()
                .readers(3)
                .withoutCheckpoints()
                .flink("execution.runtime-mode", mode)
                .option("scan.partition.discovery.interval", interval)
                .start()
                .finish()
                .awaitIds(1, 2);
    }

    /** The reader returns only when the action is done. */
    private static void failReaderAndMeanwhile(ReadJob job, int reader, Runnable action) {
        job.probe()
                .atEvery(
                        Step.CREATE_READER,
                        call -> {
                            if (call.reader().orElseThrow() == reader) {
                                action.run();
                            }
                            return call.proceed();
                        });
        job.failReader(reader);
    }
}
