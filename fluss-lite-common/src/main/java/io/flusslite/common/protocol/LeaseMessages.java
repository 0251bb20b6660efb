package io.flusslite.common.protocol;

import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.admin.LeaseInfo;
import io.flusslite.common.admin.Snapshot;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Messages about leases, which keep snapshots and log from retention. A lease has at most one entry
 * for each bucket: a log offset, and perhaps a snapshot. Each call is durable before it is
 * answered. A renewal, and an acquire that changes anything, move the expiry to one duration from
 * now, and nothing moves it back.
 */
public final class LeaseMessages {
    private LeaseMessages() {}

    /**
     * Chooses and holds in one step. It creates the lease if need be, and leaves its other entries.
     *
     * @param owner tells an operator whose it is
     * @param durationMillis by default the server's kv.snapshot.lease.default-duration
     * @param user filled in by a server that has authentication, whatever the caller has put there
     */
    public record Acquire(
            LeaseId lease,
            String owner,
            OptionalLong durationMillis,
            List<Want> wants,
            Optional<String> user) {
        public Acquire(LeaseId lease, String owner, OptionalLong durationMillis, List<Want> wants) {
            this(lease, owner, durationMillis, wants, Optional.empty());
        }

        public Acquire by(String caller) {
            return new Acquire(lease, owner, durationMillis, wants, Optional.of(caller));
        }
    }

    /** Which snapshot to hold. */
    public enum Choice {
        /** None. A snapshot that the entry holds already stays held. */
        LOG_ONLY,
        /**
         * The newest, with the log from its offset; if there is none, the log from its start. If
         * the lease has an entry for the bucket already, that is the answer.
         */
        LATEST,
        /**
         * One whose offset is at or past the wanted offset: the one that the entry holds, or else
         * the newest. If neither is, only the log is held.
         */
        CURRENT,
        /** The one with the given id, in place of any other. */
        NAMED
    }

    /**
     * What to hold of a bucket. Except with LATEST, the log is held from {@code logOffset}, or from
     * where the entry holds it already if that is lower, or from the log's start if that is higher.
     * It is held whatever becomes of the snapshot.
     */
    public record Want(BucketId bucket, Choice choice, long logOffset, OptionalLong snapshotId) {
        public Want {
            if (logOffset < 0 || snapshotId.isPresent() != (choice == Choice.NAMED)) {
                throw FlussLiteException.invalid(
                        "Cannot lease %s at offset %d with snapshot %s.",
                        choice, logOffset, snapshotId);
            }
        }

        public static Want log(BucketId bucket, long offset) {
            return new Want(bucket, Choice.LOG_ONLY, offset, OptionalLong.empty());
        }

        public static Want latest(BucketId bucket) {
            return new Want(bucket, Choice.LATEST, 0, OptionalLong.empty());
        }

        public static Want current(BucketId bucket, long endOffset) {
            return new Want(bucket, Choice.CURRENT, endOffset, OptionalLong.empty());
        }

        public static Want named(BucketId bucket, long snapshotId, long offset) {
            return new Want(bucket, Choice.NAMED, offset, OptionalLong.of(snapshotId));
        }
    }

    /** How a want was met. */
    public enum Outcome {
        HELD,

        /** The log is held, but the named snapshot is retired. */
        SNAPSHOT_GONE,
        /** The table or partition is dropped. Nothing is held. */
        BUCKET_GONE
    }

    /**
     * The answer to a want.
     *
     * @param snapshot the snapshot that was wanted, if it is held
     * @param logOffset from where the entry holds the log
     */
    public record Grant(
            BucketId bucket, Outcome outcome, Optional<Snapshot> snapshot, long logOffset) {}

    /** One grant for each want, in their order. */
    public record Grants(List<Grant> grants) {}

    /** Moves the expiry, and raises the log offsets of the given entries. None is ever lowered. */
    public record Renew(LeaseId lease, List<DataMessages.BucketOffset> offsets) {}

    /**
     * The answer to a renewal.
     *
     * @param known false if the lease has expired or was dropped; its holder then acquires again
     * @param durationMillis the lease's duration, or the server's default if it is not known
     */
    public record Renewed(boolean known, long durationMillis) {}

    /** One snapshot of one bucket. */
    public record BucketSnapshot(BucketId bucket, long snapshotId) {}

    /** Gives up snapshots, and keeps their entries' log. What is not held is passed over. */
    public record Release(LeaseId lease, List<BucketSnapshot> snapshots) {}

    /**
     * Notes that the holder has ended. The lease goes on holding, for a restore.
     *
     * @param lastCompletedCheckpoint the newest that the holder saw complete or was restored from
     */
    public record Close(LeaseId lease, OptionalLong lastCompletedCheckpoint) {}

    /**
     * Says that a successor no longer needs the lease. It is dropped only if it is closed, and
     * {@code restoredCheckpoint} is not older than the last that its holder completed.
     */
    public record LetGo(LeaseId lease, long restoredCheckpoint) {}

    /** Removes one run of a name, or all of them. */
    public record Drop(String name, Optional<String> run) {}

    /** How many leases a drop removed. */
    public record Dropped(int count) {}

    /** Every lease, oldest first. */
    public record Listing(List<LeaseInfo> leases) {}

    /** Asks for a bucket's snapshots, without holding any. */
    public record ListSnapshots(BucketId bucket) {}

    /** The snapshots that are not retired, oldest first. */
    public record Snapshots(List<Snapshot> snapshots) {}
}
