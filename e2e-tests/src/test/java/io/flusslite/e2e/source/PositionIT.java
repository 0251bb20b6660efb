package io.flusslite.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.e2e.source.Probe.Step;
import io.flusslite.flink.source.OffsetsInitializer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A checkpoint has each split's whole position, whether or not the split has moved. */
class PositionIT extends SourceFixture {
    @ParameterizedTest
    @ValueSource(strings = {"log", "keyed"})
    void aRestoredSplitThatReadsNothingKeepsItsPosition(String kind) {
        ModelTable table =
                kind.equals("log")
                        ? logTable(1).write(1, 2, 3)
                        : keyedTable(1).write(1, 2, 3).awaitSnapshots();
        Saved first = read(table).start().awaitIds(1, 2, 3).stop();
        Saved second = read(table).restoring(first).start().stop();
        assertThat(second.splits()).hasSize(1).isEqualTo(first.splits());

        ReadJob job = read(table).restoring(second).start();
        table.write(4);

        assertThat(job.awaitIds(1, 2, 3, 4).metric("numRecordsIn")).isOne();
    }

    @Test
    void latestIsResolvedOnceEvenForASplitThatNoReaderHasYet() {
        ModelTable table = partitionedLogTable().write("a", 1).write("b", 2);
        ReadJob first =
                read(table)
                        .readers(2)
                        .from(OffsetsInitializer.latest())
                        .probed(
                                probe ->
                                        probe.atEvery(
                                                Step.LIST_READERS,
                                                call -> {
                                                    Map<?, ?> readers =
                                                            new HashMap<>(
                                                                    (Map<?, ?>) call.proceed());
                                                    readers.remove(1);
                                                    return readers;
                                                }))
                        .start();
        Saved saved = first.awaitSeen(1, Step.ADD_SPLITS).stop();
        assertThat(saved.readers()).map(List::size).containsExactly(1, 0);

        table.write("a", 6).write("b", 7);

        read(table)
                .readers(2)
                .from(OffsetsInitializer.latest())
                .restoring(saved)
                .start()
                .awaitIds(6, 7);
    }

    @Test
    void aFailureInsideASnapshotResumesAtTheNextKey() {
        ModelTable table = keyedTable(1).write(ids(1, 1001)).awaitSnapshots();
        ReadJob job = read(table).restarting().startHeld().emit(400);
        job.checkpoint().assertMidSnapshot();
        table.write(1001);

        job.emit(50).failReader(0).resume().awaitIds(range(1, 1002));

        assertThat(job.output()).map(Changelog::id).isSorted();
        assertThat(job.metric("numRecordsIn")).isEqualTo(1001 + 50);
    }

    @Test
    void aLogTablesRecordsComeOnceEachAndInOrder() {
        ModelTable table = logTable(1).write(ids(0, 100));
        ReadJob job = read(table).restarting().startHeld().emit(33);
        job.checkpoint();
        table.write(ids(100, 200));

        job.emit(100).failEnumerator().resume().awaitIds(range(0, 200));

        assertThat(job.output()).map(Changelog::id).isSorted();
    }
}
