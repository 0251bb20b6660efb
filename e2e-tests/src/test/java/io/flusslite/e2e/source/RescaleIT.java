package io.flusslite.e2e.source;

import static io.flusslite.e2e.Testbed.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.flink.sink.FlussLiteSerializationSchema;
import io.flusslite.flink.sink.FlussLiteSink;
import io.flusslite.flink.source.state.Split;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.api.Test;

/** From one reader to four and then to two, in each state that a split can be in. */
class RescaleIT extends SourceFixture {
    private static final int BUCKETS = 8;

    @Test
    void midSnapshot() {
        Read read = read(busyTable(BUCKETS));
        Saved saved =
                read.startHeld()
                        .emitUntil(
                                state ->
                                        state.isMidSnapshot() && state.snapshots().size() < BUCKETS)
                        .stop();

        ReadJob job = rescale(read, saved, Saved::isMidSnapshot).assertExact();

        assertThat(job.assertReleasedByACheckpoint().rebases()).isZero();
        job.awaitThat(() -> assertThat(bed.leases()).hasSize(1));
    }

    @Test
    void midRebase() {
        ModelTable table = busyTable(BUCKETS);
        Read read = read(table);
        Saved lost = read.startHeld().emit(1).stop().assertMidSnapshot();
        dropLeases();
        outlive(table, lost.snapshots());
        Predicate<Saved> rebasing = state -> state.has(split -> !split.floors().isEmpty());
        Saved saved = read.restoring(lost).startHeld().emit(1).stop();
        assertThat(saved).matches(rebasing);

        rescale(read, saved, rebasing).assertExact().assertReleasedByACheckpoint();
    }

    @Test
    void withFinishedSplits() {
        ModelTable table = keyedTable(BUCKETS).fill();
        Map<String, String> rows = table.rows();
        Read read = read(table).bounded();
        Predicate<Saved> partlyFinished =
                state -> state.isMidSnapshot() && state.has(Split::isFinished);
        Saved saved = read.startHeld().emitUntil(partlyFinished).stop();
        table.churn();

        rescale(read, saved, partlyFinished).finish().awaitRows(rows);

        eventually().untilAsserted(() -> assertThat(bed.leases()).isEmpty());
    }

    @Test
    void inTheLog() {
        ModelTable table = logTable(4).write(ids(1, 9));
        Saved atFour = read(table).readers(4).start().awaitIds(range(1, 9)).stop();
        table.write(ids(9, 17));
        Saved atTwo =
                read(table).readers(2).restoring(atFour).start().awaitIds(range(1, 17)).stop();
        table.write(ids(17, 25));

        read(table).readers(3).restoring(atTwo).start().awaitIds(range(1, 25));
    }

    @Test
    void aSinkGainsWriters() {
        ModelTable table = logTable(3).write(ids(0, 10));
        ModelTable copy = logTable(3);
        Read read =
                read(table)
                        .pipeline(
                                rows -> {
                                    rows.sinkTo(
                                                    FlussLiteSink.<RowData>builder()
                                                            .setBootstrapServers(
                                                                    bed.bootstrapServers())
                                                            .setDatabase(bed.database())
                                                            .setTable(copy.info().path().table())
                                                            .setSerializationSchema(
                                                                    FlussLiteSerializationSchema
                                                                            .rowData())
                                                            .build())
                                            .uid("copy");
                                    return Read.changes(rows);
                                });
        Saved saved = read.start().awaitIds(range(0, 10)).stop();
        table.write(ids(10, 30));

        read.readers(3).restoring(saved).start().awaitIds(range(0, 30)).stop();

        read(copy).bounded().start().finish().awaitIds(range(0, 30));
    }

    /** Reads a little with four readers, and returns a held job with two. */
    private static ReadJob rescale(Read read, Saved atOne, Predicate<Saved> situation) {
        Saved atFour = read.readers(4).restoring(atOne).startHeld().emit(5).stop();
        assertThat(atFour).matches(situation);
        assertThat(atFour.readers()).map(List::size).containsExactly(2, 2, 2, 2);

        ReadJob job = read.readers(2).restoring(atFour).startHeld();
        assertThat(job.savepoint().readers()).map(List::size).containsExactly(4, 4);
        return job;
    }
}
