package io.flusslite.server.retention;

import io.flusslite.common.admin.Snapshot;
import io.flusslite.common.table.BucketId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;

/**
 * The one decision on what a bucket may lose. The ledger is only read.
 *
 * <ul>
 *   <li>The newest few snapshots stay, and so does each that is leased.
 *   <li>The log's start moves up to what is within its TTL, but not past a lease's offset, until
 *       that is past the limit on holding too. A pin has no such limit.
 *   <li>It stays where it is in a partition that is new to a pin, also one created after that.
 *   <li>In a primary-key bucket it never passes the newest snapshot, and with none it stays.
 *   <li>An older snapshot that nothing holds goes with the log that follows it.
 * </ul>
 */
public final class RetentionRules {
    private final Ledger ledger;
    private final int retainedSnapshots;

    /**
     * How far age alone would cut a bucket's log.
     *
     * @param pastTtlBelow records below this offset are older than the table's TTL
     * @param pastHoldBelow those below this are so much older that no lease keeps them
     * @param keyed whether the table has a primary key, so that its rows depend on the log
     */
    public record LogAge(long pastTtlBelow, long pastHoldBelow, boolean keyed) {
        /** For a decision about snapshots alone. */
        public static final LogAge YOUNG = new LogAge(0, 0, true);
    }

    public RetentionRules(Ledger ledger, int retainedSnapshots) {
        this.ledger = ledger;
        this.retainedSnapshots = retainedSnapshots;
    }

    /** Adds a snapshot under the next id, and retires what it makes needless. */
    public Change.PutHistory add(
            BucketId bucket, long logOffset, long rowCount, List<StoredSnapshot.File> files) {
        BucketHistory history = ledger.history(bucket);
        long id = history.newest().map(newest -> newest.id() + 1).orElse(0L);
        List<StoredSnapshot> snapshots = new ArrayList<>(history.snapshots());
        snapshots.add(new StoredSnapshot(new Snapshot(id, logOffset, rowCount), files));
        BucketHistory grown = new BucketHistory(history.logStart(), snapshots);
        return new Change.PutHistory(
                bucket, retained(bucket, grown, LogAge.YOUNG, ledger.leases()));
    }

    /** Retires what may go now, if anything. */
    public List<Change> retire(BucketId bucket, LogAge age) {
        BucketHistory next = retainedUnder(bucket, age, ledger.leases());
        return next.equals(ledger.history(bucket))
                ? List.of()
                : List.of(new Change.PutHistory(bucket, next));
    }

    /** What the bucket would retain if only these leases existed. */
    public BucketHistory retainedUnder(BucketId bucket, LogAge age, Collection<Lease> leases) {
        return retained(bucket, ledger.history(bucket), age, leases);
    }

    /**
     * The few of a bucket's holders that stand for all, also with any one lease left out: the two
     * lowest pins, the two lowest others, and two holders of each snapshot.
     */
    public static List<Lease> decisive(BucketId bucket, List<Lease> holders) {
        Map<Boolean, Integer> byKind = new HashMap<>();
        Map<Long, Integer> bySnapshot = new HashMap<>();
        List<Lease> decisive = new ArrayList<>();
        Comparator<Lease> lowestFirst =
                Comparator.comparingLong(lease -> lease.holdOn(bucket).orElseThrow().logOffset());
        for (Lease lease : holders.stream().sorted(lowestFirst).toList()) {
            OptionalLong snapshotId = lease.holdOn(bucket).orElseThrow().snapshotId();
            boolean forTheLog = byKind.merge(lease.pin(), 1, Integer::sum) <= 2;
            boolean forASnapshot =
                    snapshotId.isPresent()
                            && bySnapshot.merge(snapshotId.getAsLong(), 1, Integer::sum) <= 2;
            if (forTheLog || forASnapshot) {
                decisive.add(lease);
            }
        }
        return decisive;
    }

    private BucketHistory retained(
            BucketId bucket, BucketHistory history, LogAge age, Collection<Lease> leases) {
        if (!ledger.unreadableLeases().isEmpty()) {
            return history;
        }
        Set<Long> leased = new HashSet<>();
        long start = age.pastTtlBelow();
        for (Lease lease : leases) {
            Lease.Hold hold = lease.holdOn(bucket).orElse(null);
            if (hold != null) {
                hold.snapshotId().ifPresent(leased::add);
                long tooOldBelow = lease.pin() ? 0 : age.pastHoldBelow();
                start = Math.min(start, Math.max(hold.logOffset(), tooOldBelow));
            }
        }
        if (age.keyed()) {
            start = Math.min(start, history.newest().map(StoredSnapshot::logOffset).orElse(0L));
        }
        start = Math.max(start, history.logStart());

        List<StoredSnapshot> kept = new ArrayList<>();
        int younger = history.snapshots().size();
        for (StoredSnapshot snapshot : history.snapshots()) {
            younger--;
            boolean recent = younger < retainedSnapshots && snapshot.logOffset() >= start;
            if (younger == 0 || recent || leased.contains(snapshot.id())) {
                kept.add(snapshot);
            }
        }
        return new BucketHistory(start, kept);
    }
}
