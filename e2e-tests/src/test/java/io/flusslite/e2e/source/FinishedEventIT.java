package io.flusslite.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.protocol.LeaseMessages.BucketSnapshot;
import io.flusslite.e2e.Testbed;
import io.flusslite.e2e.source.Probe.Step;
import io.flusslite.flink.source.state.Report;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The end of a snapshot, placed on purpose between the steps of a checkpoint. */
class FinishedEventIT extends SourceFixture {
    @Test
    void aFinishBetweenTheEnumeratorsSnapshotAndTheReadersIsReplayedOnRestore() {
        ModelTable table = busyTable(1);
        ReadJob first = read(table).startMidSnapshot();
        // Flink sends no barrier until the enumerator's snapshot has returned.
        first.probe()
                .atNext(
                        Step.ENUMERATOR_SNAPSHOT,
                        call -> {
                            Object state = call.proceed();
                            first.assertExact();
                            return state;
                        });
        first.probe().atEvery(Step.CHECKPOINT_COMPLETE, lost -> null);
        Saved saved = first.checkpoint();
        first.cancel();
        assertThat(first.probe().enumeratorState().holds())
                .singleElement()
                .matches(hold -> hold.snapshotId().isPresent(), "holds its snapshot");
        assertThat(saved.snapshots()).as("the reader's snapshots").isEmpty();
        List<BucketSnapshot> leased = first.assertSnapshotsHeld();

        ReadJob second = read(table).restoring(saved).startHeld();

        second.awaitThat(
                () ->
                        assertThat(second.probe().reports())
                                .first()
                                .matches(report -> report.recovered() && endsTheSnapshot(report)));
        // No checkpoint has been taken since, so only the replay can have done this.
        second.awaitThat(
                () ->
                        assertThat(second.leasedBuckets())
                                .singleElement()
                                .matches(held -> held.snapshotId().isEmpty()));
        second.assertExact().assertReleasedByACheckpoint();
        outlive(table, leased);
    }

    @Test
    void aFinishInAnAbortedCheckpointReleasesNothingOnceTheReaderHasRolledBack() {
        ReadJob job = read(keyedTable(1).wide().fill().churn()).restarting().startMidSnapshot();
        Probe probe = job.probe();
        Saved before = job.checkpoint().assertMidSnapshot();
        job.assertExact().hold();
        job.assertSnapshotsHeld(); // From here on, only the lease keeps the snapshot.
        probe.atNext(
                Step.READER_SNAPSHOT,
                call -> {
                    call.proceed();
                    job.awaitThat(
                            () ->
                                    assertThat(probe.reports())
                                            .anyMatch(
                                                    report ->
                                                            report.checkpointId().isPresent()
                                                                    && endsTheSnapshot(report)));
                    return Probe.crash();
                });

        assertThat(job.beginCheckpoint()).failsWithin(Testbed.PATIENCE);
        job.awaitSeen(1, Step.CHECKPOINT_ABORTED).awaitSeen(2, Step.CREATE_READER);
        Saved after = job.checkpoint();
        job.awaitSeen(2, Step.CHECKPOINT_COMPLETE);

        assertThat(probe.seen(Step.START_ENUMERATOR)).as("enumerators").hasSize(1);
        assertThat(after.splits()).isEqualTo(before.splits());
        assertThat(job.assertSnapshotsHeld()).isEqualTo(before.snapshots());
        assertThat(job.assertExact().assertReleasedByACheckpoint().rebases()).isZero();
    }

    @Test
    void aFinishWhoseNotificationIsLostIsReleasedByTheNextCheckpoint() {
        ReadJob job = read(busyTable(1)).start().assertExact();
        job.probe().atNext(Step.CHECKPOINT_COMPLETE, lost -> null);

        job.checkpoint();
        job.awaitSeen(1, Step.CHECKPOINT_COMPLETE).assertSnapshotsHeld();

        job.assertReleasedByACheckpoint();
    }

    private static boolean endsTheSnapshot(Report report) {
        return report.holds().size() == 1 && report.holds().get(0).snapshotId().isEmpty();
    }
}
