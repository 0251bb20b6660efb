package io.flusslite.server.metastore;

import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.protocol.SavepointMessages.NewPartitions;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.retention.Lease;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** A {@link Lease} as its znode holds it. Its id is the znode's name. */
record StoredLease(
        String owner,
        Optional<String> user,
        boolean pin,
        long createdAtMillis,
        long durationMillis,
        long expiresAtMillis,
        Optional<Lease.Closed> closedAt,
        List<Hold> holds,
        Optional<NewPartitions> newPartitions) {
    record Hold(BucketId bucket, long logOffset, OptionalLong snapshotId) {}

    static StoredLease of(Lease lease) {
        List<Hold> holds = new ArrayList<>();
        lease.holds()
                .forEach(
                        (bucket, hold) ->
                                holds.add(new Hold(bucket, hold.logOffset(), hold.snapshotId())));
        return new StoredLease(
                lease.owner(),
                lease.user(),
                lease.pin(),
                lease.createdAtMillis(),
                lease.durationMillis(),
                lease.expiresAtMillis(),
                lease.closedAt(),
                holds,
                lease.newPartitions());
    }

    Lease named(LeaseId id) {
        Map<BucketId, Lease.Hold> byBucket = new LinkedHashMap<>();
        holds.forEach(
                hold ->
                        byBucket.put(
                                hold.bucket(),
                                new Lease.Hold(hold.logOffset(), hold.snapshotId())));
        return new Lease(
                id,
                owner,
                user,
                pin,
                createdAtMillis,
                durationMillis,
                expiresAtMillis,
                closedAt,
                byBucket,
                newPartitions);
    }
}
