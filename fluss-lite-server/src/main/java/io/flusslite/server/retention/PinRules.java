package io.flusslite.server.retention;

import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.config.Parsers;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.SavepointMessages.LogNeed;
import io.flusslite.common.protocol.SavepointMessages.Need;
import io.flusslite.common.protocol.SavepointMessages.Pin;
import io.flusslite.common.protocol.SavepointMessages.PinRun;
import io.flusslite.common.protocol.SavepointMessages.Pinned;
import io.flusslite.common.table.BucketId;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;

/** What pinning a savepoint does, as {@link Pin} promises it. The ledger is only read. */
public final class PinRules {
    private static final int MAX_PATH_CHARS = 4_096;

    /** No log reaches this offset, so an entry with it holds only its snapshot. */
    private static final long PAST_ALL_LOG = Long.MAX_VALUE;

    private final Ledger ledger;
    private final Duration maxDuration;

    public PinRules(Ledger ledger, Duration maxDuration) {
        this.ledger = ledger;
        this.maxDuration = maxDuration;
    }

    /** Every run is pinned, or none is. */
    public LeaseRules.Decision<Pinned> pin(Pin call, Predicate<BucketId> exists, long nowMillis) {
        requireWithinLimits(call);
        List<Lease> runs =
                call.runs().stream().map(run -> lease(call, run, exists, nowMillis)).toList();
        LeaseRules.requireRoom(
                ledger, runs.stream().filter(run -> ledger.lease(run.id()).isEmpty()).count());
        long expiry = runs.stream().mapToLong(Lease::expiresAtMillis).min().orElseThrow();
        return new LeaseRules.Decision<>(
                new Pinned(call.name(), expiry),
                runs.stream().<Change>map(Change.PutLease::new).toList());
    }

    private void requireWithinLimits(Pin call) {
        if (call.durationMillis() > maxDuration.toMillis()) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A pin cannot last %s: the server's 'lease.pin.max-duration' is %s. Nothing was"
                            + " pinned. Ask for less and pin again before it expires, or raise that option.",
                    Parsers.formatMillis(call.durationMillis()),
                    Parsers.formatMillis(maxDuration.toMillis()));
        }
        if (call.durationMillis() < LeaseRules.MIN_DURATION.toMillis()) {
            throw FlussLiteException.invalid(
                    "A pin cannot last %d ms. Give it at least %d ms.",
                    call.durationMillis(), LeaseRules.MIN_DURATION.toMillis());
        }
        if (call.runs().isEmpty() || call.savepoint().length() > MAX_PATH_CHARS) {
            throw FlussLiteException.invalid(
                    "A pin needs a source, and a path of up to %d characters.", MAX_PATH_CHARS);
        }
    }

    private Lease lease(Pin call, PinRun run, Predicate<BucketId> exists, long nowMillis) {
        LeaseId id = new LeaseId(call.name(), run.run());
        Optional<Lease> before = ledger.lease(id);
        if (before.isPresent() && !before.get().pin()) {
            throw FlussLiteException.invalid(
                    "Lease %s is a job's, so it cannot become a pin. Use another name.", id);
        }
        Map<BucketId, Lease.Hold> holds = new LinkedHashMap<>();
        for (Need need : run.needs()) {
            if (exists.test(need.bucket())) {
                hold(need).ifPresent(hold -> holds.put(need.bucket(), hold));
            }
        }
        LeaseRules.requireSize(id, holds.size());
        return new Lease(
                        id,
                        "savepoint " + call.savepoint(),
                        before.flatMap(Lease::user).or(call::user),
                        /* pin= */ true,
                        before.map(Lease::createdAtMillis).orElse(nowMillis),
                        call.durationMillis(),
                        before.map(Lease::expiresAtMillis).orElse(nowMillis),
                        Optional.empty(),
                        holds,
                        run.newPartitions())
                .renewed(nowMillis);
    }

    /** A re-base takes the snapshot that is newest then, which always stays. It needs only log. */
    private Optional<Lease.Hold> hold(Need need) {
        BucketHistory history = ledger.history(need.bucket());
        if (need.log() == LogNeed.WHAT_REMAINS) {
            return Optional.of(
                    new Lease.Hold(
                            Math.max(need.logOffset(), history.logStart()), OptionalLong.empty()));
        }
        OptionalLong snapshotId =
                need.snapshotId().stream().filter(id -> history.find(id).isPresent()).findAny();
        boolean needsLog =
                need.log() == LogNeed.ALWAYS
                        || (need.log() == LogNeed.WITH_SNAPSHOT && snapshotId.isPresent());
        if (needsLog && need.logOffset() < history.logStart()) {
            throw FlussLiteException.of(
                    ErrorCode.OFFSET_OUT_OF_RANGE,
                    "Cannot pin bucket %s at offset %d: the earliest offset that is retained is %d."
                            + " Nothing was pinned. Pin a newer savepoint.",
                    need.bucket(),
                    need.logOffset(),
                    history.logStart());
        }
        return needsLog || snapshotId.isPresent()
                ? Optional.of(
                        new Lease.Hold(needsLog ? need.logOffset() : PAST_ALL_LOG, snapshotId))
                : Optional.empty();
    }
}
