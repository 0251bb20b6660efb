package io.flusslite.server.retention;

import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.DataMessages.BucketOffset;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.protocol.LeaseMessages.Acquire;
import io.flusslite.common.protocol.LeaseMessages.BucketSnapshot;
import io.flusslite.common.protocol.LeaseMessages.Choice;
import io.flusslite.common.protocol.LeaseMessages.Close;
import io.flusslite.common.protocol.LeaseMessages.Drop;
import io.flusslite.common.protocol.LeaseMessages.Dropped;
import io.flusslite.common.protocol.LeaseMessages.Grant;
import io.flusslite.common.protocol.LeaseMessages.Grants;
import io.flusslite.common.protocol.LeaseMessages.LetGo;
import io.flusslite.common.protocol.LeaseMessages.Outcome;
import io.flusslite.common.protocol.LeaseMessages.Release;
import io.flusslite.common.protocol.LeaseMessages.Renew;
import io.flusslite.common.protocol.LeaseMessages.Renewed;
import io.flusslite.common.protocol.LeaseMessages.Want;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.type.Limits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What each lease call does, as {@link LeaseMessages} promises it. The ledger is only read. */
public final class LeaseRules {
    public static final int MAX_LEASES = 10_000;
    public static final Duration MIN_DURATION = Duration.ofMillis(100);
    public static final Duration MAX_DURATION = Duration.ofDays(3_650);

    private static final int MAX_OWNER_CHARS = 500;

    private final Ledger ledger;
    private final Duration defaultDuration;

    /** An answer, which may be given once the changes are durable. */
    public record Decision<R>(R answer, List<Change> changes) {}

    public LeaseRules(Ledger ledger, Duration defaultDuration) {
        this.ledger = ledger;
        this.defaultDuration = defaultDuration;
    }

    public Decision<Grants> acquire(Acquire call, Predicate<BucketId> exists, long nowMillis) {
        Lease lease = ledger.lease(call.lease()).orElseGet(() -> create(call, nowMillis));
        if (lease.pin()) {
            throw FlussLiteException.invalid(
                    "Lease %s is a pin, so no job can acquire it. Use another name.", lease.id());
        }
        Map<BucketId, Lease.Hold> holds = new LinkedHashMap<>(lease.holds());
        List<Grant> grants = new ArrayList<>();
        for (Want want : call.wants()) {
            grants.add(
                    exists.test(want.bucket())
                            ? grant(want, holds)
                            : new Grant(want.bucket(), Outcome.BUCKET_GONE, Optional.empty(), 0));
        }
        requireSize(lease.id(), holds.size());
        // Callers poll with this, and a large lease is costly to store.
        boolean repeat = ledger.lease(lease.id()).isPresent() && holds.equals(lease.holds());
        return new Decision<>(
                new Grants(grants),
                repeat ? List.of() : put(lease.holding(holds).renewed(nowMillis)));
    }

    public Decision<Renewed> renew(Renew call, long nowMillis) {
        Lease lease = ofJob(call.lease()).orElse(null);
        if (lease == null) {
            return new Decision<>(new Renewed(false, defaultDuration.toMillis()), List.of());
        }
        Map<BucketId, Lease.Hold> holds = new LinkedHashMap<>(lease.holds());
        for (BucketOffset position : call.offsets()) {
            holds.computeIfPresent(
                    position.bucket(),
                    (bucket, hold) ->
                            new Lease.Hold(
                                    Math.max(hold.logOffset(), position.offset()),
                                    hold.snapshotId()));
        }
        return new Decision<>(
                new Renewed(true, lease.durationMillis()),
                put(lease.holding(holds).renewed(nowMillis)));
    }

    public List<Change> release(Release call) {
        Lease lease = ofJob(call.lease()).orElse(null);
        if (lease == null) {
            return List.of();
        }
        Map<BucketId, Lease.Hold> holds = new LinkedHashMap<>(lease.holds());
        for (BucketSnapshot released : call.snapshots()) {
            Lease.Hold hold = holds.get(released.bucket());
            if (hold != null && hold.snapshotId().equals(OptionalLong.of(released.snapshotId()))) {
                holds.put(
                        released.bucket(), new Lease.Hold(hold.logOffset(), OptionalLong.empty()));
            }
        }
        return put(lease.holding(holds));
    }

    public List<Change> close(Close call) {
        return ofJob(call.lease())
                .map(lease -> put(lease.closed(call.lastCompletedCheckpoint())))
                .orElse(List.of());
    }

    /** A lease that is not closed may belong to a job that still runs, so it is left to expire. */
    public List<Change> letGo(LetGo call) {
        return remove(
                ledger.lease(call.lease()).stream()
                        .filter(lease -> lease.endedBy(call.restoredCheckpoint()))
                        .map(Lease::id));
    }

    public Decision<Dropped> drop(Drop call) {
        List<Change> changes =
                remove(
                        Stream.concat(
                                        ledger.leases().stream().map(Lease::id),
                                        ledger.unreadableLeases().stream())
                                .filter(id -> id.name().equals(call.name()))
                                .filter(id -> call.run().orElse(id.run()).equals(id.run())));
        return new Decision<>(new Dropped(changes.size()), changes);
    }

    public List<Change> expire(long nowMillis) {
        return remove(
                ledger.leases().stream()
                        .filter(lease -> lease.expiresAtMillis() <= nowMillis)
                        .map(Lease::id));
    }

    /**
     * Removes the entries of dropped buckets. An open lease stays, as its holder may add others.
     */
    public List<Change> forget(Predicate<BucketId> dropped) {
        List<Change> changes = new ArrayList<>();
        for (Lease lease : ledger.leases()) {
            Map<BucketId, Lease.Hold> holds = new LinkedHashMap<>(lease.holds());
            if (holds.keySet().removeIf(dropped)) {
                changes.addAll(put(lease.holding(holds)));
            }
        }
        return changes;
    }

    static void requireRoom(Ledger ledger, long newLeases) {
        if (ledger.leases().size() + newLeases > MAX_LEASES) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "There are %d leases already, and the limit is %d. Find those of jobs that are"
                            + " gone with `fluss-lite lease list`, and drop them.",
                    ledger.leases().size(),
                    MAX_LEASES);
        }
    }

    static void requireSize(LeaseId lease, int buckets) {
        if (buckets > Limits.MAX_BUCKETS) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "Lease %s would hold %d buckets; the limit is %d. Use several leases.",
                    lease,
                    buckets,
                    Limits.MAX_BUCKETS);
        }
    }

    private Optional<Lease> ofJob(LeaseId id) {
        return ledger.lease(id).filter(lease -> !lease.pin());
    }

    private Lease create(Acquire call, long nowMillis) {
        long duration = call.durationMillis().orElse(defaultDuration.toMillis());
        if (duration < MIN_DURATION.toMillis() || duration > MAX_DURATION.toMillis()) {
            throw FlussLiteException.invalid(
                    "A lease cannot last %d ms. Give it from %d ms to %d days.",
                    duration, MIN_DURATION.toMillis(), MAX_DURATION.toDays());
        }
        requireRoom(ledger, 1);
        String owner = call.owner().substring(0, Math.min(call.owner().length(), MAX_OWNER_CHARS));
        return new Lease(
                call.lease(),
                owner,
                call.user(),
                /* pin= */ false,
                nowMillis,
                duration,
                nowMillis,
                Optional.empty(),
                Map.of(),
                Optional.empty());
    }

    /** Meets one want, and records it in {@code holds}. */
    private Grant grant(Want want, Map<BucketId, Lease.Hold> holds) {
        BucketHistory history = ledger.history(want.bucket());
        Lease.Hold before = holds.get(want.bucket());
        OptionalLong heldId = before == null ? OptionalLong.empty() : before.snapshotId();
        Optional<StoredSnapshot> held =
                heldId.isPresent() ? history.find(heldId.getAsLong()) : Optional.empty();
        Predicate<StoredSnapshot> newEnough = s -> s.logOffset() >= want.logOffset();
        Optional<StoredSnapshot> chosen =
                switch (want.choice()) {
                    case LOG_ONLY -> Optional.empty();
                    case LATEST -> before == null ? history.newest() : held;
                    case CURRENT ->
                            held.filter(newEnough).or(() -> history.newest().filter(newEnough));
                    case NAMED -> history.find(want.snapshotId().orElseThrow());
                };

        long offset;
        if (want.choice() != Choice.LATEST) {
            offset =
                    Math.min(
                            want.logOffset(), before == null ? Long.MAX_VALUE : before.logOffset());
        } else {
            offset =
                    before == null
                            ? chosen.map(StoredSnapshot::logOffset).orElse(0L)
                            : before.logOffset();
        }
        offset = Math.max(offset, history.logStart());
        holds.put(
                want.bucket(),
                new Lease.Hold(
                        offset, chosen.isPresent() ? OptionalLong.of(chosen.get().id()) : heldId));

        Outcome outcome =
                switch (want.choice()) {
                    case LOG_ONLY, LATEST, CURRENT -> Outcome.HELD;

                    case NAMED -> chosen.isPresent() ? Outcome.HELD : Outcome.SNAPSHOT_GONE;
                };
        return new Grant(want.bucket(), outcome, chosen.map(StoredSnapshot::summary), offset);
    }

    /** A closed lease that holds nothing will never hold anything again, so it goes. */
    private List<Change> put(Lease lease) {
        if (lease.closedAt().isPresent() && lease.holds().isEmpty()) {
            return remove(Stream.of(lease.id()));
        }
        return ledger.lease(lease.id()).equals(Optional.of(lease))
                ? List.of()
                : List.of(new Change.PutLease(lease));
    }

    private static List<Change> remove(Stream<LeaseId> ids) {
        return ids.<Change>map(Change.RemoveLease::new).toList();
    }
}
