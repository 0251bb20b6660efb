package io.flusslite.common.protocol;

import io.flusslite.common.admin.Snapshot;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.DataMessages.BucketFailure;
import io.flusslite.common.protocol.DataMessages.BucketOffset;
import io.flusslite.common.table.BucketId;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Messages that tell how long a savepoint's positions stay readable, and that pin them. */
public final class SavepointMessages {
    /** Later than any other time: the last day that SQL can write, in UTC. */
    public static final long NEVER_MILLIS = 253_402_214_400_000L;

    private SavepointMessages() {}

    /** When a position depends on the log from its offset. */
    public enum LogNeed {
        /** It reads only a snapshot, or starts from what is newest when it is restored. */
        NONE,
        /** It has read nothing yet, so without its snapshot it starts over from a newer one. */
        WITH_SNAPSHOT,
        /** It has not chosen its start, and reads as much as is retained then. */
        WHAT_REMAINS,
        ALWAYS
    }

    /**
     * The partitions of a table that are newer than a given one, whether or not they exist yet. Ids
     * rise, so one number names them all.
     */
    public record NewPartitions(long tableId, long afterPartitionId) {
        public boolean contains(BucketId bucket) {
            return bucket.tableId() == tableId && bucket.partitionId() > afterPartitionId;
        }

        public boolean containsAll(NewPartitions other) {
            return other.tableId == tableId && other.afterPartitionId >= afterPartitionId;
        }
    }

    /** What a saved position reads of a bucket. */
    public record Need(BucketId bucket, OptionalLong snapshotId, long logOffset, LogNeed log) {
        public Need {
            if (logOffset < 0) {
                throw FlussLiteException.invalid("Bucket %s has no offset %d.", bucket, logOffset);
            }
        }
    }

    /**
     * Asks the coordinator what keeps these positions. It changes nothing.
     *
     * @param leaseName that of the source whose positions they are
     */
    public record DescribeRetention(
            String leaseName, List<Need> needs, Optional<NewPartitions> newPartitions) {}

    /**
     * Leaves out the buckets that are dropped.
     *
     * @param nowMillis by the clock that leases and TTLs go by
     * @param maxLogHoldMillis the server's lease.log.max-hold
     * @param newPartitionsPinnedUntilMillis what is promised for all the new partitions, or 0
     */
    public record Retention(
            long nowMillis,
            long maxLogHoldMillis,
            long newPartitionsPinnedUntilMillis,
            List<Retained> buckets) {}

    /**
     * What a bucket has, and until when leases keep a position in it. A time is 0 if none does.
     * Only pins and the source's own stopped leases promise anything.
     *
     * @param snapshots oldest first
     * @param snapshotHeldUntilMillis what is promised for the snapshot
     * @param snapshotMayStayUntilMillis how long any lease may hold it, promised or not
     * @param logLeasedUntilMillis what is promised for the log, within lease.log.max-hold
     * @param logPinnedUntilMillis what is promised for the log, whatever its age
     */
    public record Retained(
            BucketId bucket,
            long logStart,
            List<Snapshot> snapshots,
            long snapshotHeldUntilMillis,
            long snapshotMayStayUntilMillis,
            long logLeasedUntilMillis,
            long logPinnedUntilMillis) {}

    /** Asks leaders when the records at these offsets were committed. */
    public record FindCommitTimes(List<BucketOffset> buckets) {}

    /** Each bucket that was asked for is in one of the lists. */
    public record CommitTimes(List<CommitTime> buckets, List<BucketFailure> failures)
            implements DataMessages.PerBucket {}

    /**
     * The readable log is {@code [startOffset, endOffset)}.
     *
     * @param commitTimeMillis absent if the offset is not within it
     */
    public record CommitTime(
            BucketId bucket, long startOffset, long endOffset, OptionalLong commitTimeMillis) {}

    /**
     * Holds what a savepoint needs, as a lease with one run for each source. Only a drop or its
     * expiry ends it, and lease.log.max-hold does not apply. A repeat moves the expiry, never back.
     * Snapshots that are gone and buckets that are dropped are passed over. If log that is needed
     * is gone, it fails with OFFSET_OUT_OF_RANGE and holds nothing.
     */
    public record Pin(
            String name,
            String savepoint,
            long durationMillis,
            List<PinRun> runs,
            Optional<String> user) {
        /** A server that has authentication fills in the user. */
        public Pin(String name, String savepoint, long durationMillis, List<PinRun> runs) {
            this(name, savepoint, durationMillis, runs, Optional.empty());
        }

        public Pin by(String caller) {
            return new Pin(name, savepoint, durationMillis, runs, Optional.of(caller));
        }
    }

    /**
     * One source's part of a pin.
     *
     * @param newPartitions those of which all log is held, from the moment that each is created
     */
    public record PinRun(String run, List<Need> needs, Optional<NewPartitions> newPartitions) {}

    /** The lease that a pin made or extended. */
    public record Pinned(String name, long expiresAtMillis) {}
}
