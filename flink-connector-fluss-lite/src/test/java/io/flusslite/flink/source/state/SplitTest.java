package io.flusslite.flink.source.state;

import static io.flusslite.flink.source.TestTables.key;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.admin.Snapshot;
import io.flusslite.common.table.BucketId;
import io.flusslite.flink.source.TestTables;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SplitTest {
    private static final BucketId BUCKET = TestTables.bucket(0);
    private static final Snapshot AT_10 = new Snapshot(0, 10, 0);
    private static final Snapshot AT_16 = new Snapshot(1, 16, 0);
    private static final Snapshot AT_30 = new Snapshot(2, 30, 0);
    private static final Split FRESH = Split.fromSnapshot(BUCKET, AT_10);

    @Test
    void aSplitThatEmittedNothingStartsOverWithoutFloors() {
        assertThat(FRESH.rebasedOnto(AT_16)).isEqualTo(Split.fromSnapshot(BUCKET, AT_16));
    }

    @Test
    void eachLossAddsAFloor() {
        Split split =
                FRESH.afterKey(key(2))
                        .rebasedOnto(AT_16)
                        .afterKey(key(5))
                        .rebasedOnto(AT_30)
                        .afterSnapshot();

        assertThat(split.logOffset()).isEqualTo(10);
        assertThat(LongStream.of(-1, 2, 3, 5, 6).map(k -> split.floorOf(key(k))))
                .containsExactly(10L, 10L, 16L, 16L, 30L);
    }

    @Test
    void aFloorThatCoversNoKeyIsLeftOut() {
        Split begun = FRESH.afterKey(key(2));

        assertThat(begun.rebasedOnto(AT_16).rebasedOnto(AT_30)).isEqualTo(begun.rebasedOnto(AT_30));
    }

    @Test
    void floorsGoOnceTheReadHasPassedTheHighest() {
        Split split = FRESH.afterKey(key(2)).rebasedOnto(AT_16).afterSnapshot();

        assertThat(split.atOffset(15).floors()).hasSize(2);
        assertThat(split.atOffset(16).floors()).isEmpty();
        assertThat(FRESH.afterSnapshot().floors()).isEmpty();
    }

    @Test
    void aBoundedSnapshotIsNeverFollowedByChanges() {
        Split rebased = Split.ofSnapshot(BUCKET, AT_10).afterKey(key(2)).continuedInView();

        assertThat(rebased.lastKey()).contains(key(2));
        assertThat(rebased.needsLog()).isFalse();
        assertThat(rebased.afterSnapshot().isFinished()).isTrue();
    }

    @Test
    void anEmptyRangeIsFinishedFromTheStart() {
        assertThat(Split.ofLog(BUCKET, 0, OptionalLong.of(0)).isFinished()).isTrue();
        assertThat(Split.ofLog(BUCKET, 0, OptionalLong.of(1)).isFinished()).isFalse();
    }
}
