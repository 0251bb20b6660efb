package io.flusslite.server.retention;

import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What all leases together may hold, and one user's. Only growth is refused, so a job can always
 * renew and release what it has.
 *
 * @param maxHolds buckets in all leases, each counted once for every lease that has it
 */
public record LeaseQuota(int maxLeases, long maxHolds) {
    private static final int HEAP_BYTES_FOR_HOLD = 1 << 10;

    public static LeaseQuota of(long heapBytes) {
        return new LeaseQuota(LeaseRules.MAX_LEASES, heapBytes / HEAP_BYTES_FOR_HOLD);
    }

    /** Throws unless the ledger has room for the changes. */
    public void require(Ledger ledger, List<Change> changes) {
        Map<LeaseId, Lease> next = new LinkedHashMap<>();
        Set<String> users = new LinkedHashSet<>();
        boolean addsLease = false;
        boolean addsHold = false;
        for (Change change : changes) {
            if (change instanceof Change.PutLease put) {
                Optional<Lease> before = ledger.lease(put.lease().id());
                addsLease |= before.isEmpty();
                addsHold |=
                        put.lease().holds().size()
                                > before.map(old -> old.holds().size()).orElse(0);
                next.put(put.lease().id(), put.lease());
                put.lease().user().ifPresent(users::add);
            }
        }
        if (!addsLease && !addsHold) {
            return;
        }
        ledger.leases().forEach(lease -> next.putIfAbsent(lease.id(), lease));
        for (String user : users) {
            List<Lease> own =
                    next.values().stream()
                            .filter(lease -> lease.user().equals(Optional.of(user)))
                            .toList();
            if (addsLease) {
                requireAtMost(
                        "The user " + user + " would have %d leases", own.size(), maxLeases / 2);
            }
            if (addsHold) {
                requireAtMost(
                        "The leases of " + user + " would hold %d buckets",
                        holds(own),
                        maxHolds / 2);
            }
        }
        if (addsHold) {
            requireAtMost(
                    "All leases together would hold %d buckets", holds(next.values()), maxHolds);
        }
    }

    private static long holds(Collection<Lease> leases) {
        return leases.stream().mapToLong(lease -> lease.holds().size()).sum();
    }

    private static void requireAtMost(String what, long count, long limit) {
        if (count > limit) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    what
                            + "; the limit is %d. Find those of jobs that are gone with `fluss-lite lease list`, and drop them.",
                    count,
                    limit);
        }
    }
}
