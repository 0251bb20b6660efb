package io.flusslite.flink.source.reader;

import static io.flusslite.common.column.ChangeKind.DELETE;
import static io.flusslite.common.column.ChangeKind.UPDATE_AFTER;
import static io.flusslite.common.column.ChangeKind.UPDATE_BEFORE;
import static io.flusslite.flink.source.TestTables.Change.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.admin.Snapshot;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.table.BucketId;
import io.flusslite.flink.source.TestTables;
import io.flusslite.flink.source.TestTables.Change;
import io.flusslite.flink.source.state.Replacement;
import io.flusslite.flink.source.state.Report;
import io.flusslite.flink.source.state.Split;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class ReaderStateTest {
    private static final BucketId BUCKET = TestTables.bucket(0);
    private static final Split FRESH = Split.fromSnapshot(BUCKET, new Snapshot(0, 10, 0));
    private static final Optional<Snapshot> NEWER = Optional.of(new Snapshot(1, 16, 0));

    private ReaderState state = newState(DataLossPolicy.FAIL);

    @Test
    void aRebasedReadEmitsEachChangeOnce() {
        state.add(FRESH);
        List<Change> first = List.of(insert(1, 1), insert(2, 1));
        emit(new Chunk.SnapshotRows(BUCKET, TestTables.batch(first), false));
        state.onReplacement(new Replacement(state.onSnapshotLost(BUCKET), NEWER));
        List<Change> rest = List.of(insert(3, 2), insert(4, 1));
        emit(new Chunk.SnapshotRows(BUCKET, TestTables.batch(rest), true));

        List<String> changes =
                emit(
                        log(
                                10,
                                new Change(UPDATE_BEFORE, 1, 1),
                                new Change(UPDATE_AFTER, 1, 2),
                                new Change(UPDATE_BEFORE, 3, 1),
                                new Change(UPDATE_AFTER, 3, 2),
                                new Change(DELETE, 2, 1),
                                insert(4, 1),
                                new Change(DELETE, 4, 1)));

        assertThat(changes).containsExactly("-U 1=1", "+U 1=2", "-D 2=1", "-D 4=1");
        assertThat(state.positions())
                .containsExactly(Split.ofLog(BUCKET, 17, OptionalLong.empty()));
    }

    @Test
    void thePositionIsExactToTheRowAndFinishesWithTheLast() {
        state.add(FRESH);
        RowBatch page = TestTables.batch(List.of(insert(1, 0), insert(2, 0)));
        Cursor cursor = state.open(new Chunk.SnapshotRows(BUCKET, page, true));

        assertThat(state.position(BUCKET)).isEqualTo(FRESH);
        cursor.advance();
        assertThat(state.position(BUCKET).lastKey()).contains(TestTables.key(1));
        cursor.advance();
        assertThat(state.position(BUCKET).phase()).isEqualTo(new Split.InLog());
    }

    @Test
    void anEmptySnapshotFinishesToo() {
        state.add(FRESH);
        emit(new Chunk.SnapshotRows(BUCKET, TestTables.batch(List.of()), true));

        assertThat(state.position(BUCKET).hold().snapshotId()).isEmpty();
    }

    @Test
    void aSplitStopsInsideABatchAndStaysInTheState() {
        state.add(Split.ofLog(BUCKET, 5, OptionalLong.of(6)));

        assertThat(emit(log(5, insert(1, 5), insert(2, 6)))).containsExactly("+I 1=5");
        assertThat(Report.onRecovery(state.positions()).finished()).containsExactly(BUCKET);
    }

    @Test
    void ignoresAReplacementThatItDidNotAskFor() {
        state.add(FRESH);

        assertThat(state.onReplacement(new Replacement(FRESH.hold(), NEWER))).isEmpty();
        assertThat(state.positions()).containsExactly(FRESH);
    }

    @Test
    void expiredLogNamesTheOffsetsAndTheWaysOut() {
        state.add(FRESH);

        assertThatThrownBy(() -> state.onLogLost(bounds(25, 40)))
                .hasMessageContainingAll(
                        "bucket 0 of partition 1 of db.t",
                        "at offset 10",
                        "retained is 25",
                        "15 records",
                        "'scan.on-data-loss' = 'skip'");
    }

    @Test
    void skippingCountsOnlyWhatWouldHaveBeenRead() {
        state = newState(DataLossPolicy.SKIP);
        state.add(Split.ofLog(BUCKET, 10, OptionalLong.of(20)));

        ReaderState.Skip skip = state.onLogLost(bounds(25, 40));

        assertThat(skip.lostRecords()).isEqualTo(10);
        assertThat(skip.split().isFinished()).isTrue();
    }

    @Test
    void anOffsetPastTheEndIsNeverSkipped() {
        state = newState(DataLossPolicy.SKIP);
        state.add(FRESH);

        assertThatThrownBy(() -> state.onLogLost(bounds(0, 4)))
                .hasMessageContaining("its log ends at offset 4");
    }

    @Test
    void refusesASplitOfAnotherTable() {
        Split foreign = Split.ofLog(new BucketId(99, 1, 0), 0, OptionalLong.empty());

        assertThatThrownBy(() -> state.add(foreign))
                .hasMessageContainingAll("table id 99", "db.t has table id 7");
    }

    private List<String> emit(Chunk.Rows chunk) {
        List<String> emitted = new ArrayList<>();
        for (Cursor cursor = state.open(chunk); cursor.advance(); ) {
            emitted.add(Change.at(chunk.rows(), cursor.row()).toString());
        }
        return emitted;
    }

    private static Chunk.Rows log(long baseOffset, Change... changes) {
        return new Chunk.LogRows(BUCKET, TestTables.batch(List.of(changes)), baseOffset, 0, 0, 99);
    }

    private static LogBounds bounds(long start, long end) {
        return new LogBounds(BUCKET, start, end, OptionalLong.empty());
    }

    private static ReaderState newState(DataLossPolicy policy) {
        return new ReaderState(TestTables.keyed(1), TestTables.keys(), policy);
    }
}
