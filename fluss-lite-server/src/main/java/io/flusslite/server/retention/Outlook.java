package io.flusslite.server.retention;

import io.flusslite.common.protocol.SavepointMessages;
import io.flusslite.common.protocol.SavepointMessages.Need;
import io.flusslite.common.protocol.SavepointMessages.NewPartitions;
import io.flusslite.common.protocol.SavepointMessages.Retained;

/**
 * Until when leases keep one source's saved positions from {@link RetentionRules}.
 *
 * <p>A pin promises its expiry. So does a lease that the source closed, unless a later run of it is
 * open, which is about to let that one go. An open lease promises nothing, as its job releases what
 * it has read. Nor does another source's, which goes whenever that one is restored.
 */
public final class Outlook {
    private final Ledger ledger;
    private final String leaseName;
    private final long newestOpenRunMillis;

    public Outlook(Ledger ledger, String leaseName) {
        this.ledger = ledger;
        this.leaseName = leaseName;
        newestOpenRunMillis =
                ledger.leases().stream()
                        .filter(lease -> isOwn(lease) && lease.closedAt().isEmpty())
                        .mapToLong(Lease::createdAtMillis)
                        .max()
                        .orElse(Long.MIN_VALUE);
    }

    public Retained of(Need need) {
        long snapshotHeld = 0;
        long snapshotMayStay = 0;
        long logLeased = 0;
        long logPinned = 0;
        for (Lease lease : ledger.leases()) {
            Lease.Hold hold = lease.holdOn(need.bucket()).orElse(null);
            if (hold == null) {
                continue;
            }
            long promised = promises(lease) ? lease.expiresAtMillis() : 0;
            if (hold.snapshotId().isPresent() && hold.snapshotId().equals(need.snapshotId())) {
                snapshotHeld = Math.max(snapshotHeld, promised);
                boolean renewed = !lease.pin() && lease.closedAt().isEmpty();
                snapshotMayStay =
                        Math.max(
                                snapshotMayStay,
                                renewed ? SavepointMessages.NEVER_MILLIS : lease.expiresAtMillis());
            }
            if (hold.logOffset() <= need.logOffset()) {
                if (lease.pin()) {
                    logPinned = Math.max(logPinned, promised);
                } else {
                    logLeased = Math.max(logLeased, promised);
                }
            }
        }
        BucketHistory history = ledger.history(need.bucket());
        return new Retained(
                need.bucket(),
                history.logStart(),
                history.snapshots().stream().map(StoredSnapshot::summary).toList(),
                snapshotHeld,
                snapshotMayStay,
                logLeased,
                logPinned);
    }

    /** Until when a pin keeps the log of all these partitions, or 0. */
    public long pinnedUntilMillis(NewPartitions wanted) {
        return ledger.leases().stream()
                .filter(
                        lease ->
                                lease.newPartitions()
                                        .filter(held -> held.containsAll(wanted))
                                        .isPresent())
                .mapToLong(Lease::expiresAtMillis)
                .max()
                .orElse(0);
    }

    private boolean promises(Lease lease) {
        return lease.pin()
                || (isOwn(lease)
                        && lease.closedAt().isPresent()
                        && lease.createdAtMillis() > newestOpenRunMillis);
    }

    private boolean isOwn(Lease lease) {
        return !lease.pin() && lease.id().name().equals(leaseName);
    }
}
