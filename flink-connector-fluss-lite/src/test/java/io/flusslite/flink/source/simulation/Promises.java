package io.flusslite.flink.source.simulation;

import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.table.BucketId;
import io.flusslite.flink.source.enumerator.Scan;
import io.flusslite.flink.source.state.Split;
import io.flusslite.server.retention.Lease;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Checks one job against the server, knowing only what Flink and an operator could see. */
final class Promises {
    private final SimServer server;
    private final SimJob job;
    private final Set<LeaseId> runs = new LinkedHashSet<>();

    /**
     * Something that the promises leave out has happened, and the job has had no time to mend it.
     */
    private boolean excused;

    /** The run began with an excuse, which ends once it has acquired what it needs. */
    private boolean acquiring;

    private OptionalLong predecessorRenewedAtMillis = OptionalLong.empty();

    /** States up to this checkpoint were let go because the job took none for a whole duration. */
    private long unprotectedUpTo = -1;

    Promises(SimServer server, SimJob job) {
        this.server = server;
        this.job = job;
    }

    void excuse() {
        excused = true;
    }

    boolean dependsOn(LeaseId lease) {
        return runs.contains(lease);
    }

    void onRunStarted() {
        acquiring |= excused;
        excused = false;
        runs.clear();
        if (job.recovery != null) {
            job.recovery.enumerator.runs().forEach(run -> runs.add(run.lease()));
        }
        runs.add(job.run.lease);
    }

    /** The run has heard from every reader, and has nothing more to ask of the server. */
    void onAcquired() {
        acquiring = false;
        requireHeld();
    }

    void onRenewal(LeaseId lease) {
        if (!lease.equals(job.run.lease)) {
            predecessorRenewedAtMillis = OptionalLong.of(server.nowMillis);
        }
    }

    void onUncheckpointedRelease() {
        unprotectedUpTo = job.lastTriggered;
    }

    void beforeRollback() {
        excused |= !protectsRecovery();
    }

    /** A run that no completed checkpoint names is not there for its successor. */
    void beforeGlobalFailover() {
        beforeRollback();
        excused |=
                job.recovery == null
                        || job.recovery.enumerator.runs().stream()
                                .noneMatch(run -> run.lease().equals(job.run.lease));
    }

    /** P3: a run that nothing can be restored from leaves no lease. */
    void onClosed() {
        if (!job.run.snapshottedAny && server.lease(job.run.lease).isPresent()) {
            throw new Broken("P3: %s outlived a run without checkpoints", job.run.lease);
        }
    }

    /** P2 and P5: whatever the job may yet read, and the server still has, its own leases hold. */
    void requireHeld() {
        if (excused || acquiring) {
            return;
        }
        job.run.readers.forEach(reader -> reader.positions().forEach(this::requireHeld));
        if (protectsRecovery()) {
            job.run.assignments.forEach(assignment -> requireHeld(assignment.split()));
            if (job.recovery != null) {
                job.recovery.splits().forEach(this::requireHeld);
            }
        }
    }

    /** After a calm spell the job has mended its lease, and P3: it has let go of the rest. */
    void requireSettled() {
        excused = false;
        onAcquired();
        if (job.run.known != null) {
            job.run.known.splits().forEach(this::requireReleased);
        }
    }

    /** P3, for a job that takes no checkpoints. */
    void requireReleasedAsRead() {
        long lateMillis = server.nowMillis - SimServer.LEASE_MILLIS / 2;
        if (predecessorRenewedAtMillis.stream().anyMatch(at -> at > lateMillis)) {
            throw new Broken("P3: %s still renews a predecessor", job.run.lease);
        }
        job.run.readers.forEach(reader -> reader.positions().forEach(this::requireReleased));
    }

    /** P1, and P4: the job has come to the end of the table. */
    void requireExact(Scan scan) {
        Map<BucketId, Output> outputs = new TreeMap<>();
        job.run.readers.forEach(reader -> outputs.putAll(reader.outputs()));
        for (BucketId bucket : server.buckets()) {
            long end = server.bounds(bucket).endOffset();
            long from = scan.bounded() ? job.endsAtStart.getOrDefault(bucket, 0L) : end;
            outputs.getOrDefault(bucket, new Output(bucket, 0)).requireAsOf(server, from);
        }
        if (scan.bounded() && !job.run.readers.stream().allMatch(SimReader::isFinishing)) {
            throw new Broken("P4: a bounded read has stalled");
        }
    }

    private boolean protectsRecovery() {
        return (job.recovery == null ? 0 : job.recovery.id) > unprotectedUpTo;
    }

    private void requireHeld(Split split) {
        BucketId bucket = split.bucket();
        if (!server.exists(bucket) || split.isFinished()) {
            return;
        }
        OptionalLong snapshotId = split.hold().snapshotId();
        if (snapshotId.isPresent()
                && server.hasSnapshot(bucket, snapshotId.getAsLong())
                && holds(bucket).noneMatch(hold -> hold.snapshotId().equals(snapshotId))) {
            throw new Broken("P2: the snapshot of %s is not held by %s", split, runs);
        }
        long offset = Math.max(split.logOffset(), server.bounds(bucket).startOffset());
        if (split.needsLog() && holds(bucket).noneMatch(hold -> hold.logOffset() <= offset)) {
            throw new Broken("P2: the log of %s is not held by %s", split, runs);
        }
    }

    private void requireReleased(Split split) {
        Lease.Hold hold =
                server.lease(job.run.lease)
                        .map(own -> own.holds().get(split.bucket()))
                        .orElse(null);
        if (hold != null && split.snapshot().isEmpty() && hold.snapshotId().isPresent()) {
            throw new Broken("P3: the snapshot of %s is finished, but not released", split);
        }
        if (hold != null && !split.isFinished() && hold.logOffset() < split.logOffset()) {
            throw new Broken("P3: the log is held from %d for %s", hold.logOffset(), split);
        }
    }

    private Stream<Lease.Hold> holds(BucketId bucket) {
        return runs.stream()
                .flatMap(run -> server.lease(run).stream())
                .map(lease -> lease.holds().get(bucket))
                .filter(Objects::nonNull);
    }
}
