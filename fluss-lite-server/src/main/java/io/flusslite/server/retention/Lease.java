package io.flusslite.server.retention;

import io.flusslite.common.protocol.LeaseMessages.LeaseId;
import io.flusslite.common.table.BucketId;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * One holder's claim on snapshots and log.
 *
 * @param pin whether it is a savepoint's, which no call of a job changes
 * @param closedAt present once the holder has ended
 * @param holds in the order in which they were first acquired
 */
public record Lease(
        LeaseId id,
        String owner,
        boolean pin,
        long createdAtMillis,
        long durationMillis,
        long expiresAtMillis,
        Optional<Closed> closedAt,
        Map<BucketId, Hold> holds) {

    /** The log of a bucket from an offset on, and perhaps a snapshot. */
    public record Hold(long logOffset, OptionalLong snapshotId) {}

    /** The newest checkpoint that the holder completed, if it completed any. */
    public record Closed(OptionalLong lastCompletedCheckpoint) {}

    public Lease {
        holds = Collections.unmodifiableMap(holds);
    }

    /** The expiry never moves back, whatever the clock does. */
    Lease renewed(long nowMillis) {
        long expiry = Math.max(expiresAtMillis, nowMillis + durationMillis);
        return new Lease(id, owner, pin, createdAtMillis, durationMillis, expiry, closedAt, holds);
    }

    Lease holding(Map<BucketId, Hold> newHolds) {
        return new Lease(
                id,
                owner,
                pin,
                createdAtMillis,
                durationMillis,
                expiresAtMillis,
                closedAt,
                newHolds);
    }

    Lease closed(OptionalLong lastCompletedCheckpoint) {
        Optional<Closed> closed = Optional.of(new Closed(lastCompletedCheckpoint));
        return new Lease(
                id, owner, pin, createdAtMillis, durationMillis, expiresAtMillis, closed, holds);
    }

    /** Whether the holder has ended, and completed no checkpoint after this one. */
    boolean endedBy(long checkpoint) {
        return closedAt.isPresent()
                && closedAt.get().lastCompletedCheckpoint().orElse(checkpoint) <= checkpoint;
    }
}
