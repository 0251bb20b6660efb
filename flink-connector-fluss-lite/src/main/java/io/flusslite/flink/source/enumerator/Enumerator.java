package io.flusslite.flink.source.enumerator;

import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.DataMessages.BucketFailure;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.protocol.LeaseMessages.Grant;
import io.flusslite.common.protocol.LeaseMessages.Want;
import io.flusslite.common.table.BucketId;
import io.flusslite.flink.source.enumerator.Effect.Attempt;
import io.flusslite.flink.source.enumerator.Effect.Call;
import io.flusslite.flink.source.state.EnumeratorState;
import io.flusslite.flink.source.state.EnumeratorState.Run;
import io.flusslite.flink.source.state.Hold;
import io.flusslite.flink.source.state.ReadErrors;
import io.flusslite.flink.source.state.Report;
import io.flusslite.flink.source.state.Split;
import io.flusslite.flink.source.state.StateFormat;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run of the source's enumerator. Events change its state, and {@link #decide} says what to do
 * about it. Any method may throw, which fails the job.
 *
 * <p>A split's life: {@link Discovery} finds its partition, {@link SplitPlanner} chooses its start,
 * {@link LeaseKeeper} holds that, and {@link Assigner} gives it to a reader. The reader reports at
 * each checkpoint, and when {@link Checkpoints} sees that one complete, the lease lets go of what
 * lies behind. Calls to the server are made one at a time, so their answers cannot cross.
 */
public final class Enumerator {
    private static final Logger LOG = LoggerFactory.getLogger(Enumerator.class);

    private final Scan scan;
    private final Discovery discovery;
    private final SplitPlanner planner;
    private final LeaseKeeper lease;
    private final Assigner assigner;
    private final Rebases rebases;
    private final Pacing pacing = new Pacing();
    private final Checkpoints checkpoints = new Checkpoints();
    private final OptionalLong restoredCheckpoint;

    /** Readers that have yet to say which splits they were restored with. */
    private final Set<Integer> unheard = new HashSet<>();

    /** A source that is restored as finished gets no reader, and must take no lease. */
    private boolean hadReader;

    private long lastCheckpointStartMillis;

    public Enumerator(
            Scan scan,
            LeaseTerms terms,
            int parallelism,
            Optional<EnumeratorState> restored,
            long nowMillis) {
        restored.ifPresent(state -> requireSameRead(state, scan));
        this.scan = scan;
        List<Run> runs = restored.map(EnumeratorState::runs).orElse(List.of());
        discovery = new Discovery(scan, restored);
        planner = new SplitPlanner(scan);
        lease =
                new LeaseKeeper(
                        terms,
                        /* leases= */ !scan.isByKey(),
                        runs,
                        restored.map(EnumeratorState::holds).orElse(List.of()));
        assigner = new Assigner(scan, parallelism);
        restoredCheckpoint = runs.stream().mapToLong(Run::checkpointId).max();
        rebases = new Rebases(scan.table().path());
        lastCheckpointStartMillis = nowMillis;
        if (restored.isPresent()) {
            restored.get().unplanned().forEach(planner::add);
            restored.get().unassigned().forEach(assigner::add);
            IntStream.range(0, parallelism).forEach(unheard::add);
        }
    }

    public void onReaderAdded(int subtask) {
        hadReader = true;
        assigner.onReaderAdded(subtask);
    }

    /** Takes back splits that were assigned after the checkpoint to which their reader returns. */
    public void onSplitsReturned(List<Split> splits) {
        for (Split split : splits) {
            if (lease.find(split.bucket()).isPresent()) {
                lease.resetTo(split.hold());
                lease.reacquire();
                assigner.add(split);
            }
        }
    }

    public void onReport(int subtask, Report report, long nowMillis) {
        if (report.recovered()) {
            onRecovered(subtask, report);
            return;
        }
        report.holds().forEach(hold -> requireIssued(hold.bucket()));
        if (report.checkpointId().isPresent()) {
            checkpoints.onReport(report).forEach(this::apply);
        } else if (takesNoCheckpoints(nowMillis)) {
            apply(report);
        }
    }

    public void onSnapshotLost(Attempt reader, Hold lost) {
        rebases.add(reader, lost);
        if (lease.find(lost.bucket()).isEmpty()) {
            rebases.onForgotten(lost.bucket());
        }
    }

    public EnumeratorState snapshot(long checkpointId, long nowMillis) {
        checkpoints.onSnapshot(checkpointId);
        lastCheckpointStartMillis = nowMillis;
        return new EnumeratorState(
                scan.table().id(),
                scan.table().path(),
                scan.bounded(),
                lease.runs(checkpointId),
                discovery.partitionIds(),
                discovery.newestId(),
                scan.laterPartitions(),
                planner.unplanned(),
                assigner.unassigned(),
                lease.holds());
    }

    public void onCheckpointComplete(long checkpointId) {
        checkpoints.onComplete(checkpointId).forEach(this::apply);
    }

    public void onCheckpointAborted(long checkpointId) {
        checkpoints.onAbort(checkpointId);
    }

    public <R> void onAnswer(Call<?, R> call, R answer) {
        pacing.onAnswer();
        call.continuation().accept(answer);
    }

    /** Lets the call come up again, unless that is hopeless and a read depends on it. */
    public void onFailure(Call<?, ?> call, FlussLiteException failure, long nowMillis) {
        if (failure.code() == ErrorCode.FORBIDDEN && lease.abandonPredecessor(call)) {
            LOG.info(
                    "The restored state's lease on {} is another user's, so it is left to expire.",
                    scan.table().path());
            pacing.onAnswer();
            return;
        }
        long failingMillis = pacing.onFailure(nowMillis);
        boolean readersWait = awaitsChoices() || unassignedCount() > 0 || !discovery.isCurrent();
        boolean mayPass = failure.code().isRetriable() || failure.code() == ErrorCode.STORAGE;
        boolean plansReads =
                call.api().equals(Api.ACQUIRE_LEASE)
                        || call.api().equals(Api.LIST_PARTITIONS)
                        || call.api().equals(Api.LIST_OFFSETS);
        if ((plansReads && !mayPass) || failure.code().deniesAccess()) {
            throw cannotRead(failure);
        }
        if (readersWait && failingMillis >= scan.patienceMillis()) {
            throw cannotRead(ReadErrors.gaveUp(failure, failingMillis));
        }
    }

    /** What to do now. Call it after each event, and now and then for the sake of time. */
    public List<Effect> decide(Set<Integer> registered, long nowMillis) {
        List<Effect> effects = new ArrayList<>(rebases.takeAnswers());
        if (isSettled()) {
            effects.addAll(assigner.assign(registered));
        }
        if (hadReader && pacing.mayCall(nowMillis)) {
            Optional<Call<?, ?>> call = nextCall(nowMillis);
            call.ifPresent(next -> pacing.onCall(next.api()));
            call.ifPresent(effects::add);
        }
        return effects;
    }

    /**
     * The last calls, to be made in order once no other is under way. Their answers are not used.
     */
    public List<Call<?, ?>> close(long nowMillis) {
        List<Call<?, ?>> calls = new ArrayList<>();
        if (isOver() || !checkpoints.mayBeRestored()) {
            lease.drop().ifPresent(calls::add);
        } else {
            OptionalLong completed = checkpoints.lastCompleted();
            calls.addAll(
                    lease.leave(completed.isPresent() ? completed : restoredCheckpoint, nowMillis));
        }
        letGo(nowMillis).forEach(calls::add);
        return calls;
    }

    public int unassignedCount() {
        return assigner.unassignedCount();
    }

    private Optional<Call<?, ?>> nextCall(long nowMillis) {
        if (isOver()) {
            return lease.drop().or(() -> letGo(nowMillis).findFirst());
        }
        // Renewals that are slow or fail are always due, so they take turns with the rest.
        return pacing.renewedLast()
                ? nextBesidesRenewal(nowMillis).or(() -> lease.nextRenewal(nowMillis))
                : lease.nextRenewal(nowMillis).or(() -> nextBesidesRenewal(nowMillis));
    }

    private Optional<Call<?, ?>> nextBesidesRenewal(long nowMillis) {
        return lease.nextAcquire(this::onBucketGone)
                .or(() -> discovery.isCurrent() ? Optional.empty() : nextListing(nowMillis))
                .or(this::nextChoice)
                .or(lease::nextRelease)
                .or(() -> letGo(nowMillis).findFirst())
                .or(() -> nextListing(nowMillis));
    }

    private Optional<Call<?, ?>> nextListing(long nowMillis) {
        if (!discovery.isDue(nowMillis)) {
            return Optional.empty();
        }
        return Optional.of(
                new Call<>(
                        Api.LIST_PARTITIONS,
                        new CatalogMessages.ListPartitions(scan.table().id()),
                        answer -> onChanges(discovery.onListed(answer.partitions(), nowMillis))));
    }

    /** Asks for what a re-base or a new split waits for. */
    private Optional<Call<?, ?>> nextChoice() {
        if (!awaitsChoices()) {
            return Optional.empty();
        }
        if (!rebases.isEmpty() || planner.hasWants()) {
            Stream<Want> wants = Stream.concat(rebases.ask(lease), planner.wants());
            return Optional.of(
                    lease.choose(wants.toList(), grants -> grants.forEach(this::onGrant)));
        }
        return Optional.of(new Call<>(Api.LIST_OFFSETS, planner.nextQuestion(), this::onOffsets));
    }

    /** Only the readers know of a re-base that came after the enumerator's own snapshot. */
    private Stream<Call<?, ?>> letGo(long nowMillis) {
        boolean holdsAll = unheard.isEmpty() && lease.isAcquired();
        boolean movedOn = checkpoints.lastCompleted().isPresent() || takesNoCheckpoints(nowMillis);
        return movedOn && holdsAll ? lease.letGoOfPredecessors() : Stream.empty();
    }

    private void onChanges(Discovery.Changes changes) {
        changes.removed().forEach(id -> scan.table().buckets(id).forEach(this::forget));
        changes.added().forEach(planner::add);
        changes.ready().forEach(this::onUnheld);
    }

    private void onOffsets(DataMessages.Offsets offsets) {
        for (LogBounds bounds : offsets.buckets()) {
            planner.onBounds(bounds).ifPresent(this::onUnheld);
        }
        for (BucketFailure failed : offsets.failures()) {
            if (failed.failure().code() != ErrorCode.PARTITION_NOT_FOUND) {
                throw cannotRead(failed.failure().toException());
            }
            onBucketGone(failed.bucket());
        }
    }

    private void onUnheld(Split split) {
        lease.require(split.hold());
        assigner.add(split);
    }

    private void onGrant(Grant grant) {
        if (grant.outcome() == LeaseMessages.Outcome.BUCKET_GONE) {
            onBucketGone(grant.bucket());
        } else if (planner.contains(grant.bucket())) {
            planner.onGrant(grant)
                    .ifPresent(
                            split -> {
                                lease.granted(split.hold(), grant);
                                assigner.add(split);
                            });
        } else {
            grant.snapshot().ifPresent(snapshot -> lease.replaced(grant.bucket(), snapshot.id()));
            rebases.onGrant(grant);
        }
    }

    private void onRecovered(int subtask, Report report) {
        unheard.remove(subtask);
        for (Hold hold : report.holds()) {
            BucketId bucket = hold.bucket();
            if (lease.find(bucket).isPresent()) {
                lease.resetTo(hold);
                assigner.setOwner(bucket, subtask);
            } else {
                LOG.debug("A reader recovered {}, which is finished or dropped.", bucket);
                discovery.onRecoveredStranger(bucket.partitionId());
            }
        }
        report.finished().forEach(this::forget);
    }

    private void apply(Report report) {
        report.holds().forEach(lease::advanceTo);
        report.finished().forEach(this::forget);
    }

    private void onBucketGone(BucketId bucket) {
        discovery.onBucketGone();
        forget(bucket);
    }

    private void forget(BucketId bucket) {
        planner.remove(bucket);
        lease.forget(bucket);
        assigner.remove(bucket);
        rebases.onForgotten(bucket);
    }

    /**
     * Whether every split is planned and held. Until then none is assigned, so a reader learns of
     * all its splits at once, and the first cannot run the watermark ahead of the others.
     */
    private boolean isSettled() {
        return discovery.isCurrent()
                && planner.isEmpty()
                && lease.isAcquired()
                && unheard.isEmpty();
    }

    private boolean awaitsChoices() {
        return !planner.isEmpty() || !rebases.isEmpty();
    }

    private boolean isOver() {
        return scan.bounded() && discovery.isCurrent() && planner.isEmpty() && lease.needsNothing();
    }

    private boolean takesNoCheckpoints(long nowMillis) {
        long quietMillis = nowMillis - lastCheckpointStartMillis;
        return !scan.bounded() && quietMillis >= lease.durationMillis().orElse(Long.MAX_VALUE);
    }

    private void requireIssued(BucketId bucket) {
        if (bucket.tableId() != scan.table().id()
                || bucket.bucket() >= scan.table().bucketCount()
                || !discovery.wasEverKnown(bucket.partitionId())
                || planner.contains(bucket)) {
            throw FlussLiteException.of(
                    ErrorCode.INTERNAL,
                    "A reader reports on %s, for which no split was issued. This is a bug.",
                    bucket.describe(scan.table().path()));
        }
    }

    private FlussLiteException cannotRead(FlussLiteException failure) {
        return ReadErrors.explain(failure, scan.table());
    }

    private static void requireSameRead(EnumeratorState state, Scan scan) {
        StateFormat.requireTable(state.tableId(), scan.table());
        if (state.bounded() != scan.bounded()) {
            throw FlussLiteException.invalid(
                    "The saved state is of %s read of %s, and this one is not. Make the two agree,"
                            + " or start the job without this state.",
                    state.bounded() ? "a bounded" : "an unbounded", state.table());
        }
    }
}
