package io.flusslite.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.admin.HeldBucket;
import io.flusslite.common.admin.LeaseInfo;
import io.flusslite.common.protocol.Api;
import io.flusslite.e2e.TcpProxy;
import io.flusslite.e2e.source.Probe.Step;
import java.io.IOException;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionJobVertex;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.api.Test;

/** Any checkpoint or savepoint restores exactly, with its snapshots or without them. */
class RestoreIT extends SourceFixture {
    @Test
    void aJobStoppedMidSnapshotGoesOnFromItsLeasedSnapshot() {
        ModelTable table = busyTable(2);
        ReadJob first = read(table).startMidSnapshot();
        Saved saved = first.stop().assertMidSnapshot();
        assertThat(first.assertSnapshotsHeld()).hasSameElementsAs(saved.snapshots());

        ReadJob second = read(table).restoring(saved).start().assertExact();

        assertThat(second.rebases()).isZero();
        assertTakesOver(second, first);
        outlive(table, saved.snapshots());
    }

    @Test
    void aRetainedCheckpointRestoresAfterACancel() {
        ModelTable table = busyTable(2);
        ReadJob first = read(table).startMidSnapshot();
        Saved saved = first.checkpoint().assertMidSnapshot();
        first.assertExact().cancel();
        assertThat(first.assertSnapshotsHeld()).hasSameElementsAs(saved.snapshots());

        ReadJob second = read(table).restoring(saved).start().assertExact();

        assertThat(second.rebases()).isZero();
        assertTakesOver(second, first);
    }

    @Test
    void aSavepointOfAJobWithoutCheckpointsKeepsItsLeaseThroughACancel() {
        ModelTable table = busyTable(2);
        ReadJob first = read(table).withoutCheckpoints().startMidSnapshot();
        Saved saved = first.savepoint().assertMidSnapshot();
        first.cancel();
        assertThat(first.probe().seen(Step.CHECKPOINT_COMPLETE)).isEmpty();
        assertThat(first.assertSnapshotsHeld()).hasSameElementsAs(saved.snapshots());

        ReadJob second = read(table).withoutCheckpoints().restoring(saved).start().assertExact();

        assertThat(second.rebases()).isZero();
    }

    @Test
    void anOlderSavepointWhoseSnapshotsWereReleasedRebases() {
        ModelTable table = busyTable(2);
        ReadJob first = read(table).startMidSnapshot();
        Saved older = first.savepoint().assertMidSnapshot();
        first.assertExact().assertReleasedByACheckpoint().cancel();
        outlive(table, older.snapshots());

        ReadJob second = read(table).restoring(older).start().assertExact();

        assertThat(second.rebases()).isEqualTo(2);
        second.assertReleasedByACheckpoint();
    }

    @Test
    void aRebasedReadThatLosesItsNewSnapshotTooRebasesAgainWithoutItsKeyProjected() {
        ModelTable table = busyTable(1);
        Read read = read(table).fields("label");
        Saved saved = read.startMidSnapshot().stop().assertMidSnapshot();
        for (int losses = 1; losses <= 2; losses++) {
            dropLeases();
            outlive(table, saved.snapshots());
            ReadJob job = read.restoring(saved).startHeld().emit(10);
            saved = job.stop().assertMidSnapshot();
            assertThat(job.rebases()).isOne();
            assertThat(saved.splits().get(0).floors()).hasSize(losses);
        }

        // Its log is under three floors when it is stopped for the last time.
        saved = read.restoring(saved).startHeld().emitUntil(state -> !state.isMidSnapshot()).stop();
        assertThat(saved.splits().get(0).floors()).hasSize(3);
        ReadJob last = read.restoring(saved).start().assertExact().assertReleasedByACheckpoint();

        assertThat(last.savepoint().splits().get(0).floors()).isEmpty();
    }

    @Test
    void aBoundedReadThatLostItsSnapshotStillHasEachKeyOnce() {
        ModelTable table = keyedTable(1).fill();
        Saved saved = read(table).bounded().startMidSnapshot().stop().assertMidSnapshot();
        dropLeases();
        outlive(table, saved.snapshots());

        ReadJob job = read(table).bounded().restoring(saved).start().finish();

        job.awaitIds(range(0, ModelTable.KEYS));
        assertThat(job.rebases()).isOne();
    }

    @Test
    void aSourceThatHadFinishedTakesNoLeaseOnRestore() throws IOException {
        ModelTable endless = logTable(1);
        TcpProxy proxy = proxy();
        Read read =
                read(keyedTable(2).fill())
                        .bounded()
                        .through(proxy)
                        .pipeline(
                                rows -> {
                                    DataStream<RowData> others =
                                            rows.getExecutionEnvironment()
                                                    .fromSource(
                                                            read(endless).source(),
                                                            WatermarkStrategy.noWatermarks(),
                                                            "endless")
                                                    .uid("endless");
                                    return Read.changes(rows).union(Read.changes(others));
                                });
        ReadJob first = read.start().awaitIds(range(0, ModelTable.KEYS));
        first.awaitThat(
                () -> {
                    first.beginCheckpoint(); // A task that has read everything ends with a
                    // checkpoint.
                    assertThat(first.flink().graph().getAllVertices().values())
                            .extracting(AccessExecutionJobVertex::getAggregateState)
                            .contains(ExecutionState.FINISHED);
                });
        Saved saved = first.stop();
        int acquires = proxy.requests(Api.ACQUIRE_LEASE);

        ReadJob second = read.restoring(saved).start();
        endless.write(ModelTable.KEYS);
        second.awaitIds(range(0, ModelTable.KEYS + 1)).checkpoint();

        assertThat(second.probe().seen(Step.START_ENUMERATOR)).hasSize(1);
        assertThat(proxy.requests(Api.ACQUIRE_LEASE)).isPositive().isEqualTo(acquires);
        assertThat(second.leasedBuckets())
                .extracting(HeldBucket::bucket)
                .isEqualTo(endless.buckets());
    }

    /** The lease of the job before stays until the new job's first checkpoint, and no longer. */
    private static void assertTakesOver(ReadJob job, ReadJob before) {
        LeaseInfo old = before.leases().get(0);
        assertThat(job.leases())
                .singleElement()
                .satisfies(
                        lease -> {
                            assertThat(lease.id().name()).isEqualTo(old.id().name());
                            assertThat(lease.id().run()).isNotEqualTo(old.id().run());
                        });
        job.assertReleasedByACheckpoint().awaitThat(() -> assertThat(before.leases()).isEmpty());
    }
}
