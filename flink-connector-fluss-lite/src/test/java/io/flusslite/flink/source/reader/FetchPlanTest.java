package io.flusslite.flink.source.reader;

import static io.flusslite.flink.source.TestTables.bucket;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.admin.Snapshot;
import io.flusslite.common.column.RowBatch;
import io.flusslite.flink.source.TestTables;
import io.flusslite.flink.source.state.Split;
import java.util.List;
import org.junit.jupiter.api.Test;

class FetchPlanTest {
    private final FetchPlan plan = new FetchPlan(TestTables.keys());

    @Test
    void aBegunSnapshotComesFirstAndKeepsItsTurnWhileStalled() {
        Split begun = split(1).afterKey(TestTables.key(4));
        plan.put(split(0));
        plan.put(begun);
        assertThat(plan.nextSnapshot()).contains(begun);

        plan.stall(bucket(1));
        assertThat(plan.nextSnapshot()).isEmpty();

        Split rebased = begun.rebasedOnto(new Snapshot(1, 20, 0));
        plan.put(rebased);
        assertThat(plan.nextSnapshot()).contains(rebased);
    }

    @Test
    void aPausedSnapshotYieldsAndLaterResumesAfterWhatWasFetched() {
        plan.put(split(0));
        plan.put(split(1));
        RowBatch page = TestTables.batch(List.of(TestTables.Change.insert(4, 0)));
        plan.onFetched(new Chunk.SnapshotRows(bucket(0), page, false));

        plan.pause(bucket(0));
        assertThat(plan.nextSnapshot()).contains(split(1));

        plan.onFetched(new Chunk.SnapshotRows(bucket(1), page, true));
        assertThat(plan.nextSnapshot()).isEmpty();

        plan.resume(bucket(0));
        assertThat(plan.nextSnapshot()).contains(split(0).afterKey(TestTables.key(4)));
    }

    private static Split split(int number) {
        return Split.fromSnapshot(bucket(number), new Snapshot(0, 10, 0));
    }
}
