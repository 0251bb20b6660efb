package io.flusslite.server.retention;

import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.protocol.SavepointMessages.NewPartitions;
import io.flusslite.common.table.BucketId;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * One holder's claim on snapshots and log.
 *
 * @param user who took it, if authentication was on
 * @param pin whether it is a savepoint's, which no call of a job changes
 * @param closedAt present once the holder has ended
 * @param holds in the order in which they were first acquired
 * @param newPartitions those whose whole log a pin holds, without an entry for each bucket
 */
public record Lease(
        LeaseId id,
        String owner,
        Optional<String> user,
        boolean pin,
        long createdAtMillis,
        long durationMillis,
        long expiresAtMillis,
        Optional<Closed> closedAt,
        Map<BucketId, Hold> holds,
        Optional<NewPartitions> newPartitions) {
    private static final Hold WHOLE_LOG = new Hold(0, OptionalLong.empty());

    /** The log of a bucket from an offset on, and perhaps a snapshot. */
    public record Hold(long logOffset, OptionalLong snapshotId) {}

    /** The newest checkpoint that the holder completed, if it completed any. */
    public record Closed(OptionalLong lastCompletedCheckpoint) {}

    public Lease {
        holds = Collections.unmodifiableMap(holds);
    }

    /** What it holds of a bucket, by an entry or as part of a new partition. */
    public Optional<Hold> holdOn(BucketId bucket) {
        return Optional.ofNullable(holds.get(bucket))
                .or(() -> newPartitions.filter(all -> all.contains(bucket)).map(all -> WHOLE_LOG));
    }

    /** The expiry never moves back, whatever the clock does. */
    Lease renewed(long nowMillis) {
        long expiry = Math.max(expiresAtMillis, nowMillis + durationMillis);
        return new Lease(
                id,
                owner,
                user,
                pin,
                createdAtMillis,
                durationMillis,
                expiry,
                closedAt,
                holds,
                newPartitions);
    }

    Lease holding(Map<BucketId, Hold> newHolds) {
        return new Lease(
                id,
                owner,
                user,
                pin,
                createdAtMillis,
                durationMillis,
                expiresAtMillis,
                closedAt,
                newHolds,
                newPartitions);
    }

    Lease closed(OptionalLong lastCompletedCheckpoint) {
        Optional<Closed> closed = Optional.of(new Closed(lastCompletedCheckpoint));
        return new Lease(
                id,
                owner,
                user,
                pin,
                createdAtMillis,
                durationMillis,
                expiresAtMillis,
                closed,
                holds,
                newPartitions);
    }

    /** Whether the holder has ended, and completed no checkpoint after this one. */
    boolean endedBy(long checkpoint) {
        return closedAt.isPresent()
                && closedAt.get().lastCompletedCheckpoint().orElse(checkpoint) <= checkpoint;
    }
}
