package io.flusslite.e2e.source;

import static io.flusslite.e2e.Testbed.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.admin.HeldBucket;
import io.flusslite.common.admin.LeaseInfo;
import io.flusslite.common.protocol.LeaseMessages.BucketSnapshot;
import io.flusslite.e2e.Testbed;
import io.flusslite.e2e.source.Probe.Step;
import io.flusslite.testkit.Await;
import io.flusslite.testkit.flink.Hold;
import io.flusslite.testkit.flink.Recording;
import io.flusslite.testkit.flink.RunningJob;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** A started {@link Read}: what a test can do to it, and check about it. */
final class ReadJob implements AutoCloseable {
    private final Testbed bed;
    private final ModelTable table;
    private final RunningJob job;
    private final Hold hold;
    private final Recording<String> recording;
    private final Probe probe;

    ReadJob(
            Testbed bed,
            ModelTable table,
            RunningJob job,
            Hold hold,
            Recording<String> recording,
            Probe probe) {
        this.bed = bed;
        this.table = table;
        this.job = job;
        this.hold = hold;
        this.recording = recording;
        this.probe = probe;
    }

    RunningJob flink() {
        return job;
    }

    Probe probe() {
        return probe;
    }

    /** What an exactly-once sink would have, over all failovers and restores. */
    List<String> output() {
        return recording.rows();
    }

    long metric(String name) {
        return bed.sourceMetric(job, name);
    }

    long rebases() {
        return metric("rebases");
    }

    // Steering

    /** Lets a held job emit exactly this many more rows. */
    ReadJob emit(int rows) {
        job.awaitRunning();
        long total = metric("numRecordsIn") + rows;
        hold.allow(rows);
        job.awaitThat(() -> assertThat(metric("numRecordsIn")).isEqualTo(total));
        return this;
    }

    /** Lets a held job emit a few rows at a time, until its state is as wanted. */
    ReadJob emitUntil(Predicate<Saved> wanted) {
        for (int rounds = 0; !wanted.test(emit(7).savepoint()); rounds++) {
            assertThat(rounds).as("rounds that ended at %s", probe.readerStates()).isLessThan(100);
        }
        return this;
    }

    ReadJob hold() {
        hold.allow(0);
        return this;
    }

    ReadJob resume() {
        hold.resume();
        return this;
    }

    Saved checkpoint() {
        return new Saved(job.checkpoint(), probe.readerStates());
    }

    /** Begins a checkpoint, and does not wait for it. */
    CompletableFuture<String> beginCheckpoint() {
        return bed.cluster().triggerCheckpoint(job.awaitRunning().id());
    }

    Saved savepoint() {
        return new Saved(job.savepoint(), probe.readerStates());
    }

    /** Stops with a savepoint. */
    Saved stop() {
        Saved saved = new Saved(job.stopWithSavepoint(), probe.readerStates());
        awaitLeaseClosed();
        return saved;
    }

    void cancel() {
        job.cancel();
        awaitLeaseClosed();
    }

    /** Fails a reader, which restarts the tasks and leaves the enumerator running. */
    ReadJob failReader(int subtask) {
        return restartBy(() -> probe.crashReader(subtask), Step.CREATE_READER);
    }

    /** Fails the enumerator, which restarts the whole job. */
    ReadJob failEnumerator() {
        return restartBy(probe::crashEnumerator, Step.START_ENUMERATOR);
    }

    @Override
    public void close() {
        job.cancel();
    }

    // Checking

    void awaitThat(Await.Check assertion) {
        job.awaitThat(assertion);
    }

    /** Waits until this many calls of a kind have returned. */
    ReadJob awaitSeen(int count, Step step) {
        awaitThat(
                () ->
                        assertThat(probe.seen(step))
                                .as("%s", step)
                                .hasSizeGreaterThanOrEqualTo(count));
        return this;
    }

    /** Waits until the output is the rows of these ids, once each. */
    ReadJob awaitIds(Integer... ids) {
        awaitThat(() -> assertThat(output()).map(Changelog::id).containsExactlyInAnyOrder(ids));
        return this;
    }

    /** Waits until the output is a valid changelog that ends at these rows. */
    ReadJob awaitRows(Map<String, String> rows) {
        awaitThat(() -> assertThat(Changelog.fold(output())).isEqualTo(rows));
        return this;
    }

    /**
     * Lets the job catch up with the table, and checks its whole changelog. Every key is written
     * once more first, so that whatever was missed or repeated comes to light.
     */
    ReadJob assertExact() {
        table.whileStill(resume()::awaitRows);
        return this;
    }

    /** Lets a bounded read end, and checks that it has left no lease. */
    ReadJob finish() {
        resume().job.awaitFinished();
        awaitThat(() -> assertThat(leases()).isEmpty());
        return this;
    }

    /** Completes one checkpoint, after which the job must let go of all snapshots. */
    ReadJob assertReleasedByACheckpoint() {
        checkpoint();
        awaitThat(() -> assertThat(leases()).hasSize(1));
        awaitThat(() -> assertThat(leasedSnapshots()).isEmpty());
        return this;
    }

    /** Checks that the job's snapshots outlive newer ones, and returns them. */
    List<BucketSnapshot> assertSnapshotsHeld() {
        List<BucketSnapshot> leased = leasedSnapshots();
        assertThat(leased).isNotEmpty();
        assertThat(table.rewrite().awaitSnapshots().snapshots()).containsAll(leased);
        assertThat(leasedSnapshots()).containsAll(leased);
        return leased;
    }

    List<LeaseInfo> leases() {
        return bed.leases().stream()
                .filter(lease -> lease.owner().contains(job.id().toString()))
                .toList();
    }

    List<HeldBucket> leasedBuckets() {
        return leases().stream()
                .flatMap(lease -> lease.tables().stream())
                .flatMap(held -> held.buckets().stream())
                .toList();
    }

    List<BucketSnapshot> leasedSnapshots() {
        return leasedBuckets().stream()
                .filter(held -> held.snapshotId().isPresent())
                .map(held -> new BucketSnapshot(held.bucket(), held.snapshotId().getAsLong()))
                .toList();
    }

    private ReadJob restartBy(Runnable crash, Step sign) {
        job.awaitRunning();
        int before = probe.seen(sign).size();
        int readersBefore = probe.seen(Step.CREATE_READER).size();
        crash.run();
        awaitSeen(before + 1, sign).awaitSeen(readersBefore + 1, Step.CREATE_READER);
        job.awaitRunning();
        return this;
    }

    /** Flink closes the enumerator in the background, after the job has ended. */
    private void awaitLeaseClosed() {
        eventually().untilAsserted(() -> assertThat(leases()).allMatch(LeaseInfo::closed));
    }
}
