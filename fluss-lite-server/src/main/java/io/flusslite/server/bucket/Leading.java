package io.flusslite.server.bucket;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.time.Monotonic;
import io.flusslite.server.disk.Async;
import io.flusslite.server.kv.KvStore;
import io.flusslite.server.kv.Removal;
import io.flusslite.server.log.BucketState;
import io.flusslite.server.peer.Feed;
import io.flusslite.server.replication.Ask;
import io.flusslite.server.replication.Assignment;
import io.flusslite.server.replication.Leader;
import io.flusslite.server.replication.Member;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out what a {@link Leader} decides.
 *
 * <p>A write is appended and offered to the followers at once. The leader's own sync is queued
 * behind the writes that have arrived meanwhile, so that one serves them all. When the high
 * watermark passes a write, it is applied to the store, shown to readers and acknowledged, in that
 * order. So nothing is seen that a crash could take back, and whatever is acknowledged is seen.
 */
final class Leading implements Role {
    private static final Logger LOG = LoggerFactory.getLogger(Leading.class);
    private static final Duration TICK = Duration.ofMillis(250);

    /** Whether it can be sure that nothing is committed that it does not show. */
    private enum Certainty {
        NONE,
        WITH_A_SESSION_LEASE,
        ALWAYS
    }

    private final Replica replica;
    private final Owner owner;
    private final ClusterLink cluster;
    private final int epoch;
    private final Leader leader;
    private final Appender appender;
    private final StandingAsks asks;
    private final CommitQueue writes = new CommitQueue();

    /** The store stops at each of these offsets. */
    private final CommitQueue checkpoints = new CommitQueue();

    private volatile Certainty certainty = Certainty.NONE;
    private @Nullable FlussLiteException ending;
    private Optional<Assignment.Stored> sent = Optional.empty();
    private boolean syncIsQueued;
    private boolean tickIsQueued;

    /** The log must be synced. */
    Leading(Replica replica, Assignment.Stored assignment, Owner owner, BucketContext context) {
        this.replica = replica;
        this.owner = owner;
        cluster = context.cluster();
        epoch = assignment.value().epoch();
        leader =
                new Leader(
                        assignment,
                        cluster.rules(),
                        replica.committed().endOffset(),
                        endOffset(),
                        Monotonic.nowMillis());
        appender = new Appender(replica, context, epoch);
        asks = new StandingAsks(replica);
    }

    @Override
    public int epoch() {
        return epoch;
    }

    /** Whether no other node can have committed anything newer. Any thread may ask. */
    boolean isCurrent() {
        Certainty now = certainty;
        return now == Certainty.ALWAYS
                || (now == Certainty.WITH_A_SESSION_LEASE && cluster.hasSessionLease());
    }

    @Override
    public void onNews(Assignment.Stored assignment) {
        leader.onStored(assignment, Monotonic.nowMillis());
        step();
    }

    @Override
    public void end(FlussLiteException reason) {
        ending = reason;
        certainty = Certainty.NONE;
        asks.end();
        writes.failAll(reason);
        checkpoints.failAll(reason);
        replica.store().dropWriter();
    }

    /** Returns the commit that the caller must wait for. */
    CompletableFuture<?> write(ByteBuffer bytes) {
        try {
            return write(appender.check(bytes));
        } catch (IOException | FlussLiteException e) {
            FlussLiteException failure = FlussLiteException.from(e);
            if (failure.code() == ErrorCode.STORAGE
                    && replica.failure().isEmpty()
                    && leader.stepDown(cluster.nodes(), Monotonic.nowMillis())) {
                step();
                throw replica.forClients(failure);
            }
            throw failure;
        }
    }

    CompletableFuture<Feed.Pending> onAsk(Member follower, Ask ask) {
        Leader.Verdict verdict =
                leader.onAsk(
                        follower,
                        ask,
                        replica.log().state().epochs(),
                        replica.appended().startOffset(),
                        Monotonic.nowMillis());
        CompletableFuture<Feed.Pending> answer = asks.answer(follower.node(), ask, verdict);
        asks.sendRecords();
        step();
        return answer;
    }

    /** Appends the deletes, and returns their commit. */
    CompletableFuture<?> remove(Removal removal) throws IOException {
        requireWritable();
        try {
            appender.remove(removal);
        } finally {
            onAppended();
        }
        return awaitCommit();
    }

    /** Completes when all that is appended by now is committed. */
    CompletableFuture<?> awaitCommit() {
        CompletableFuture<?> committed = writes.add(endOffset(), Monotonic.nowMillis());
        step();
        return committed;
    }

    /** Ends the active segment if it begins below an offset. It is sealed once it is committed. */
    CompletableFuture<?> seal(long offset) throws IOException {
        replica.log().rollIfBeginsBelow(offset);
        replica.show(replica.committed().endOffset());
        return awaitCommit();
    }

    /** Makes the store take writes and lookups. While it does not, nothing is appended. */
    KvStore serveStore() throws IOException {
        Optional<KvStore> serving = replica.store().ifServing();
        if (serving.isPresent()) {
            return serving.get();
        }
        if (leader.highWatermark() < endOffset()) {
            throw replica.store().beingRecovered();
        }
        KvStore store = replica.catchUpStore();
        replica.store().serve(replica.table());
        return store;
    }

    /**
     * Links the rows into a new folder when they are those of the log's present end, and gives the
     * state there.
     */
    CompletableFuture<BucketState.Saved> checkpoint(Path target) throws IOException {
        replica.log().sync(); // A snapshot must never be ahead of the durable log.
        BucketState.Saved state = replica.log().state().save();
        CompletableFuture<BucketState.Saved> linked =
                checkpoints
                        .add(state.endOffset(), Monotonic.nowMillis())
                        .thenApply(
                                committed -> {
                                    replica.store()
                                            .ifServing()
                                            .orElseThrow(replica.store()::beingRecovered)
                                            .checkpoint(target);
                                    return state;
                                });
        sync();
        return linked;
    }

    /** Syncs what is appended, which on a bucket's only replica commits it. */
    void sync() {
        syncIsQueued = false;
        if (ending == null) {
            replica.sync();
            leader.onSynced();
            step();
        }
    }

    /** The error for a call that needs {@link #isCurrent}. */
    static FlussLiteException unsure(Replica replica, Member self) {
        return FlussLiteException.of(
                ErrorCode.NOT_LEADER,
                "Node %d cannot be sure that it has the latest of %s: it is taking over, handing over, or out of touch with ZooKeeper. See `fluss-lite cluster status`.",
                self.node(),
                replica.name());
    }

    private CompletableFuture<?> write(List<Batch> batches) throws IOException {
        requireWritable();
        long endBefore = endOffset();
        for (int i = 0; i < batches.size(); i++) {
            if (appender.isFull()) {
                sync();
            }
            if (appender.isFull()) {
                List<Batch> rest = batches.subList(i, batches.size());
                return awaitCommit()
                        .thenCompose(room -> owner.submit(() -> write(rest)))
                        .thenCompose(commit -> commit);
            }
            try {
                appender.append(batches.get(i));
            } finally {
                onAppended(); // What was appended before a failure is committed too.
            }
        }
        // With no record to commit, no follower would confirm that this is still the leader.
        if (endOffset() == endBefore && !isCurrent()) {
            throw unsure(replica, cluster.self());
        }
        return awaitCommit();
    }

    private void onAppended() {
        leader.onAppended(endOffset(), Monotonic.nowMillis());
        replica.show(replica.committed().endOffset());
        asks.sendRecords();
        if (!syncIsQueued) {
            syncIsQueued = true;
            owner.start(this::sync);
        }
    }

    private void requireWritable() {
        if (ending != null) {
            throw ending;
        }
        if (lacksMembers()) {
            throw tooFewMembers();
        }
        if (certainty == Certainty.NONE) {
            throw unsure(replica, cluster.self());
        }
    }

    private void step() {
        long now = Monotonic.nowMillis();
        Optional<Assignment.Stored> proposal = leader.decide(cluster.nodes(), now);
        commitUpTo(leader.highWatermark());
        // Before the proposal is sent, as it may end the certainty.
        if (!leader.isEstablished() || leader.isHandingOver()) {
            certainty = Certainty.NONE;
        } else {
            certainty = leader.isAlone() ? Certainty.ALWAYS : Certainty.WITH_A_SESSION_LEASE;
        }
        if (proposal.isPresent() && !proposal.equals(sent)) {
            propose(proposal.get());
        }
        if (!writes.isEmpty() || !checkpoints.isEmpty()) {
            giveUpIfStuck(now);
        }
        boolean awaitsOthers =
                !leader.isAlone()
                        && (!writes.isEmpty()
                                || !checkpoints.isEmpty()
                                || leader.awaitsTime(cluster.nodes(), now));
        if (awaitsOthers || asks.owesWatermark()) {
            queueTick();
        }
    }

    private void commitUpTo(long highWatermark) {
        long stop;
        do {
            stop = checkpoints.nextStop(highWatermark);
            if (stop > replica.committed().endOffset()) {
                replica.store().commit(stop);
                replica.show(stop);
            }
            checkpoints.completeUpTo(stop);
        } while (stop < highWatermark);
        writes.completeUpTo(highWatermark);
    }

    /**
     * The records stay, and may yet be committed. A writer that sends them again is deduplicated.
     */
    private void giveUpIfStuck(long now) {
        long patience = now - 2 * cluster.rules().maxLagMillis();
        if (lacksMembers()
                || writes.hasWaitedSince(patience)
                || checkpoints.hasWaitedSince(patience)) {
            FlussLiteException reason =
                    lacksMembers()
                            ? tooFewMembers()
                            : FlussLiteException.of(
                                    ErrorCode.UNAVAILABLE,
                                    "A replica of %s does not keep up, and cannot be taken out of the in-sync set. Check ZooKeeper.",
                                    replica.name());
            writes.failAll(reason);
            checkpoints.failAll(reason);
        }
    }

    private void propose(Assignment.Stored next) {
        LOG.debug("Proposing {} for {}.", next, replica.name());
        sent = Optional.of(next);
        Async.onDone(
                cluster.propose(replica.id(), next),
                answered -> {},
                unknown ->
                        owner.startAfter(
                                TICK,
                                () -> {
                                    sent = Optional.empty();
                                    stepUnlessEnded();
                                }));
    }

    private void queueTick() {
        if (!tickIsQueued) {
            tickIsQueued = true;
            owner.startAfter(
                    TICK,
                    () -> {
                        tickIsQueued = false;
                        asks.sendWatermark();
                        stepUnlessEnded();
                    });
        }
    }

    private void stepUnlessEnded() {
        if (ending == null) {
            step();
        }
    }

    private boolean lacksMembers() {
        return leader.healthyMembers(cluster.nodes(), Monotonic.nowMillis())
                < leader.requiredMembers();
    }

    private FlussLiteException tooFewMembers() {
        return FlussLiteException.of(
                ErrorCode.NOT_ENOUGH_REPLICAS,
                "Too few replicas of %s are in sync: it has %d, and a write needs %d (log.replica.min-in-sync-replicas-number). Start the nodes that `fluss-lite cluster status` shows as down.",
                replica.name(),
                leader.healthyMembers(cluster.nodes(), Monotonic.nowMillis()),
                leader.requiredMembers());
    }

    private long endOffset() {
        return replica.log().state().endOffset();
    }
}
