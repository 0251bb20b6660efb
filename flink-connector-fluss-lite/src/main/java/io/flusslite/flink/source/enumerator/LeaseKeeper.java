package io.flusslite.flink.source.enumerator;

import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.DataMessages.BucketOffset;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.protocol.LeaseMessages.BucketSnapshot;
import io.flusslite.common.protocol.LeaseMessages.Grant;
import io.flusslite.common.protocol.LeaseMessages.Want;
import io.flusslite.common.table.BucketId;
import io.flusslite.flink.source.enumerator.Effect.Call;
import io.flusslite.flink.source.state.EnumeratorState.Run;
import io.flusslite.flink.source.state.Hold;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Keeps one run's lease in step with what the job needs, and its predecessors' alive until a
 * checkpoint no longer depends on them.
 *
 * <p>It remembers what the server has yet to be told, and forgets it only on an answer. So a failed
 * call needs no handling: the same call comes up again.
 */
final class LeaseKeeper {
    private final LeaseTerms terms;
    private final boolean leases;
    private final Map<BucketId, Hold> holds = new LinkedHashMap<>();
    private final List<Run> predecessors;

    private final Set<BucketSnapshot> toRelease = new LinkedHashSet<>();
    private final Map<BucketId, Long> toRaise = new LinkedHashMap<>();
    private final Deque<LeaseId> toRenew = new ArrayDeque<>();

    /** Set before the first acquire is sent, since its answer may be lost. */
    private boolean mayExist;

    /** Counts the times that the server may have come to hold less than {@link #holds}. */
    private long shortfalls;

    private long shortfallsMadeGood;

    /**
     * A choice was acquired since the last renewal. Had the lease been lost just before, that made
     * it anew with only the chosen entries, and a renewal would find nothing wrong.
     */
    private boolean mayBeRecreated;

    private OptionalLong durationMillis;
    private long renewAtMillis = Long.MIN_VALUE;

    /** Without {@code leases} it only keeps track of what is left to read. */
    LeaseKeeper(LeaseTerms terms, boolean leases, List<Run> predecessors, List<Hold> restored) {
        this.terms = terms;
        this.leases = leases;
        this.predecessors = new ArrayList<>(predecessors);
        durationMillis = terms.durationMillis();
        restored.forEach(this::require);
    }

    List<Hold> holds() {
        return List.copyOf(holds.values());
    }

    Optional<Hold> find(BucketId bucket) {
        return Optional.ofNullable(holds.get(bucket));
    }

    boolean needsNothing() {
        return holds.isEmpty();
    }

    /** Whether the server has been asked for everything that is needed, and has answered. */
    boolean isAcquired() {
        return shortfallsMadeGood == shortfalls || holds.isEmpty() || !leases;
    }

    /** The duration that was asked for, or else the server's default once a renewal has told it. */
    OptionalLong durationMillis() {
        return durationMillis;
    }

    /** The leases that a checkpoint depends on. */
    List<Run> runs(long checkpointId) {
        return Stream.concat(predecessors.stream(), Stream.of(new Run(terms.id(), checkpointId)))
                .toList();
    }

    /** Adds what an acquire has just granted, which may hold more log than is needed. */
    void granted(Hold hold, Grant grant) {
        holds.put(hold.bucket(), hold);
        if (grant.logOffset() < hold.logOffset()) {
            toRaise.put(hold.bucket(), hold.logOffset());
        }
    }

    /** Adds what is yet to be acquired. */
    void require(Hold hold) {
        holds.put(hold.bucket(), hold);
        shortfalls++;
    }

    /** Notes a snapshot that an acquire has put in place of a lost one. */
    void replaced(BucketId bucket, long snapshotId) {
        Hold held = holds.get(bucket);
        if (held != null && held.snapshotId().isPresent()) {
            holds.put(bucket, new Hold(bucket, OptionalLong.of(snapshotId), held.logOffset()));
        } else {
            toRelease.add(new BucketSnapshot(bucket, snapshotId));
        }
    }

    /** Gives up what a split no longer needs. A report that is behind changes nothing. */
    void advanceTo(Hold need) {
        Hold held = holds.get(need.bucket());
        if (held != null) {
            OptionalLong snapshotId =
                    held.snapshotId().isPresent() ? newerSnapshot(held, need) : held.snapshotId();
            long offset = Math.max(held.logOffset(), need.logOffset());
            change(held, new Hold(need.bucket(), snapshotId, offset));
        }
    }

    /** Holds what a split needs that has been rolled back, even if that was given up before. */
    void resetTo(Hold need) {
        Hold held = holds.get(need.bucket());
        if (held != null) {
            change(held, new Hold(need.bucket(), newerSnapshot(held, need), need.logOffset()));
        }
    }

    /** Asks for everything once more. */
    void reacquire() {
        shortfalls++;
    }

    /** Stops asking for a bucket that is finished or dropped. */
    void forget(BucketId bucket) {
        holds.remove(bucket);
    }

    /** A call that chooses snapshots or offsets, and holds them. */
    Call<?, ?> choose(List<Want> wants, Consumer<List<Grant>> onGrants) {
        mayBeRecreated |= !holds.isEmpty();
        return acquire(wants, onGrants);
    }

    /** Acquires every hold after a restore, a rollback or the loss of the lease. */
    Optional<Call<?, ?>> nextAcquire(Consumer<BucketId> onBucketGone) {
        if (isAcquired()) {
            return Optional.empty();
        }
        long shortfallsAsked = shortfalls;
        return Optional.of(
                acquire(
                        holds.values().stream().map(LeaseKeeper::want).toList(),
                        grants -> {
                            shortfallsMadeGood = shortfallsAsked;
                            for (Grant grant : grants) {
                                if (grant.outcome() == LeaseMessages.Outcome.BUCKET_GONE) {
                                    onBucketGone.accept(grant.bucket());
                                }
                            }
                        }));
    }

    /** Renews this run and then each predecessor, once every interval. */
    Optional<Call<?, ?>> nextRenewal(long nowMillis) {
        if (toRenew.isEmpty() && nowMillis >= renewAtMillis) {
            if (mayExist) {
                toRenew.add(terms.id());
            }
            predecessors.forEach(run -> toRenew.add(run.lease()));
        }
        return Optional.ofNullable(toRenew.peek()).map(lease -> renew(lease, nowMillis));
    }

    Optional<Call<?, ?>> nextRelease() {
        if (toRelease.isEmpty()) {
            return Optional.empty();
        }
        List<BucketSnapshot> snapshots = List.copyOf(toRelease);
        return Optional.of(
                new Call<>(
                        Api.RELEASE_SNAPSHOTS,
                        new LeaseMessages.Release(terms.id(), snapshots),
                        done -> snapshots.forEach(toRelease::remove)));
    }

    /** One call for each predecessor. Right only once this run holds all that the job needs. */
    Stream<Call<?, ?>> letGoOfPredecessors() {
        return List.copyOf(predecessors).stream()
                .map(
                        run ->
                                new Call<>(
                                        Api.LET_GO_OF_LEASE,
                                        new LeaseMessages.LetGo(run.lease(), run.checkpointId()),
                                        done -> predecessors.remove(run)));
    }

    /** Stops keeping the predecessor that a call was about. False if it was about none. */
    boolean abandonPredecessor(Call<?, ?> call) {
        LeaseId lease;
        if (call.request() instanceof LeaseMessages.LetGo letGo) {
            lease = letGo.lease();
        } else if (call.request() instanceof LeaseMessages.Renew renew) {
            lease = renew.lease();
        } else {
            return false;
        }
        if (lease.equals(terms.id())) {
            return false;
        }
        toRenew.remove(lease);
        predecessors.removeIf(run -> run.lease().equals(lease));
        return true;
    }

    /** Removes this run, if it was ever acquired. */
    Optional<Call<?, ?>> drop() {
        if (!mayExist) {
            return Optional.empty();
        }
        return Optional.of(
                new Call<>(
                        Api.DROP_LEASE,
                        new LeaseMessages.Drop(terms.id().name(), Optional.of(terms.id().run())),
                        dropped -> {
                            mayExist = false;
                            toRenew.remove(terms.id());
                        }));
    }

    /** Leaves this run in place for a restore, up to date and good for one whole duration. */
    List<Call<?, ?>> leave(OptionalLong lastCompletedCheckpoint, long nowMillis) {
        List<Call<?, ?>> calls = new ArrayList<>();
        if (mayExist) {
            nextRelease().ifPresent(calls::add);
            calls.add(renew(terms.id(), nowMillis));
            calls.add(
                    new Call<>(
                            Api.CLOSE_LEASE,
                            new LeaseMessages.Close(terms.id(), lastCompletedCheckpoint),
                            done -> {}));
        }
        return calls;
    }

    private Call<?, ?> acquire(List<Want> wants, Consumer<List<Grant>> onGrants) {
        if (!mayExist) {
            mayExist = true;
            renewAtMillis = Long.MIN_VALUE; // The first renewal tells the duration.
        }
        return new Call<>(
                Api.ACQUIRE_LEASE,
                new LeaseMessages.Acquire(terms.id(), terms.owner(), terms.durationMillis(), wants),
                answer -> onGrants.accept(answer.grants()));
    }

    private Call<?, ?> renew(LeaseId lease, long nowMillis) {
        boolean isOwn = lease.equals(terms.id());
        List<BucketOffset> offsets = new ArrayList<>();
        if (isOwn) {
            toRaise.forEach((bucket, offset) -> offsets.add(new BucketOffset(bucket, offset)));
        }
        return new Call<>(
                Api.RENEW_LEASE,
                new LeaseMessages.Renew(lease, offsets),
                answer -> {
                    toRenew.remove(lease);
                    if (isOwn) {
                        offsets.forEach(sent -> toRaise.remove(sent.bucket(), sent.offset()));
                        onRenewed(answer);
                    } else if (!answer.known()) {
                        predecessors.removeIf(run -> run.lease().equals(lease));
                    }
                    long duration = durationMillis.orElse(answer.durationMillis());
                    renewAtMillis = nowMillis + LeaseTerms.renewalIntervalMillis(duration);
                });
    }

    private void onRenewed(LeaseMessages.Renewed answer) {
        durationMillis = OptionalLong.of(terms.durationMillis().orElse(answer.durationMillis()));
        if (!answer.known() || mayBeRecreated) {
            mayBeRecreated = false;
            reacquire();
        }
    }

    private void change(Hold held, Hold next) {
        BucketId bucket = held.bucket();
        holds.put(bucket, next);
        if (next.snapshotId().isEmpty()) {
            held.snapshotId().ifPresent(id -> toRelease.add(new BucketSnapshot(bucket, id)));
        } else if (!next.snapshotId().equals(held.snapshotId())) {
            toRelease.remove(new BucketSnapshot(bucket, next.snapshotId().getAsLong()));
            reacquire();
        }
        if (next.logOffset() != held.logOffset()) {
            toRaise.put(bucket, next.logOffset());
        }
        if (next.logOffset() < held.logOffset()) {
            reacquire();
        }
    }

    /** A split only ever moves to a newer snapshot, and only because the older one is gone. */
    private static OptionalLong newerSnapshot(Hold held, Hold need) {
        if (need.snapshotId().isEmpty() || held.snapshotId().isEmpty()) {
            return need.snapshotId();
        }
        return OptionalLong.of(
                Math.max(held.snapshotId().getAsLong(), need.snapshotId().getAsLong()));
    }

    private static Want want(Hold hold) {
        return hold.snapshotId().isPresent()
                ? Want.named(hold.bucket(), hold.snapshotId().getAsLong(), hold.logOffset())
                : Want.log(hold.bucket(), hold.logOffset());
    }
}
