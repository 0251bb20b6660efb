package io.flusslite.server.retention;

import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.table.BucketId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The leases and histories that are durable. {@link LeaseRules} and {@link RetentionRules} both
 * decide from this one state, on one thread, so acquiring cannot race with retiring.
 */
public final class Ledger {
    private final Map<LeaseId, Lease> leases = new LinkedHashMap<>();
    private final Set<LeaseId> unreadableLeases = new LinkedHashSet<>();
    private final Map<BucketId, BucketHistory> histories = new HashMap<>();

    /** Takes in a change that is durable. */
    public void apply(Change change) {
        if (change instanceof Change.PutLease put) {
            leases.put(put.lease().id(), put.lease());
            unreadableLeases.remove(put.lease().id());
        } else if (change instanceof Change.RemoveLease remove) {
            leases.remove(remove.id());
            unreadableLeases.remove(remove.id());
        } else if (change instanceof Change.PutHistory put) {
            histories.put(put.bucket(), put.history());
        }
    }

    /** Notes a lease that could be holding anything. Until it is dropped, nothing is retired. */
    public void addUnreadable(LeaseId id) {
        unreadableLeases.add(id);
    }

    /** Forgets the histories of buckets that are dropped. */
    public void forget(Predicate<BucketId> dropped) {
        histories.keySet().removeIf(dropped);
    }

    public Optional<Lease> lease(LeaseId id) {
        return Optional.ofNullable(leases.get(id));
    }

    public Collection<Lease> leases() {
        return Collections.unmodifiableCollection(leases.values());
    }

    public Set<LeaseId> unreadableLeases() {
        return Collections.unmodifiableSet(unreadableLeases);
    }

    public BucketHistory history(BucketId bucket) {
        return histories.getOrDefault(bucket, BucketHistory.EMPTY);
    }

    /** The buckets of which {@code change}, not yet applied, lets go of a snapshot. */
    public List<BucketId> freedBy(Change change) {
        if (change instanceof Change.PutLease put) {
            return freed(put.lease().id(), put.lease().holds());
        }
        return change instanceof Change.RemoveLease remove
                ? freed(remove.id(), Map.of())
                : List.of();
    }

    private List<BucketId> freed(LeaseId id, Map<BucketId, Lease.Hold> next) {
        List<BucketId> freed = new ArrayList<>();
        for (var entry : lease(id).map(Lease::holds).orElse(Map.of()).entrySet()) {
            OptionalLong snapshotId = entry.getValue().snapshotId();
            Lease.Hold after = next.get(entry.getKey());
            if (snapshotId.isPresent()
                    && (after == null || !after.snapshotId().equals(snapshotId))) {
                freed.add(entry.getKey());
            }
        }
        return freed;
    }
}
