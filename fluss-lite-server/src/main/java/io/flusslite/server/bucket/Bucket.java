package io.flusslite.server.bucket;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TableInfo;
import io.flusslite.server.disk.Async;
import io.flusslite.server.kv.KvStore;
import io.flusslite.server.log.BucketState;
import io.flusslite.server.log.LocalLog;
import io.flusslite.server.peer.Feed;
import io.flusslite.server.replication.Ask;
import io.flusslite.server.replication.Assignment;
import io.flusslite.server.replication.LogEnd;
import io.flusslite.server.replication.Member;
import io.flusslite.server.replication.Nodes;
import io.flusslite.server.retention.BucketHistory;
import io.flusslite.server.tiering.RemoteLog;
import io.flusslite.server.tiering.TieredLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One bucket on one node: its {@link Replica}, in the {@link Role} that its latest assignment gives
 * the node. All that changes it runs on its {@link Owner}. Readers use immutable views of the log,
 * and the store, from any thread.
 */
public final class Bucket {
    private static final Logger LOG = LoggerFactory.getLogger(Bucket.class);
    private static final Duration RESIGN_RETRY = Duration.ofSeconds(1);

    private final Replica replica;
    private final BucketContext context;
    private final Member self;
    private final Owner owner;
    private final RowRemover remover;
    private final AtomicBoolean tidyIsQueued = new AtomicBoolean();
    private final CompletableFuture<?> opened;

    /** Set as soon as it is heard of. The role follows on the owner. */
    private volatile Assignment.Stored assignment;

    private volatile CompletableFuture<?> settled;
    private volatile @Nullable Role role;

    /** Whether the replica failed before it took a role, so that opening it again is safe. */
    private volatile boolean failedToOpen;

    private boolean closed;

    /** Starts to recover the log. The store is recovered when it is first needed. */
    public Bucket(
            BucketId id,
            TableInfo table,
            Assignment.Stored assignment,
            Path folder,
            Supplier<BucketHistory> history,
            RemoteLog remoteLog,
            BucketContext context) {
        this.assignment = assignment;
        this.context = context;
        self = context.cluster().self();
        replica =
                new Replica(
                        id,
                        table,
                        folder,
                        history,
                        remoteLog,
                        context,
                        () -> assignment().inSync().size() > 1);
        owner = new Owner(context.owners());
        remover = new RowRemover(this, replica, owner, this::leading, context.clock());
        opened = owner.run(this::open);
        settled = queueRoleChange();
        watch(
                () -> {
                    if (role != null && replica.failure().isPresent()) {
                        onNodesChanged();
                    }
                });
    }

    public BucketId id() {
        return replica.id();
    }

    public TableInfo table() {
        return replica.table();
    }

    public Assignment assignment() {
        return assignment.value();
    }

    public RowRemover remover() {
        return remover;
    }

    public RemoteLog remoteLog() {
        return replica.remoteLog();
    }

    public BucketHistory history() {
        return replica.history();
    }

    /** Completes, never exceptionally, once it has acted on the latest assignment. */
    public CompletableFuture<?> settled() {
        return settled;
    }

    /** Whether it has opened, and has not failed or been closed since. */
    public boolean isInService() {
        return opened.isDone() && replica.failure().isEmpty();
    }

    /** Whether it has failed, or been closed. */
    public boolean isOutOfService() {
        return replica.failure().isPresent();
    }

    /** Whether this node leads it, as far as it has heard. */
    public boolean leads() {
        return role instanceof Leading leading
                && leading.epoch() == assignment().epoch()
                && isInService();
    }

    /** Whether it has never had a record, so that it needs no upkeep. */
    public boolean isBlank() {
        return replica.appended().endOffset() == 0 && !failedToOpen;
    }

    /**
     * The log that readers may see. Throws unless this node leads it, or if it is out of service.
     */
    public TieredLog log() {
        if (!assignment().isLedBy(self)) {
            throw notLeader(id(), table(), self);
        }
        return replica.readable();
    }

    /**
     * Throws unless all that has been acknowledged, by any node, is in {@link #log} and the store.
     */
    public void requireCurrent() {
        if (!leading().isCurrent()) {
            throw Leading.unsure(replica, self);
        }
    }

    /** The error for a call that reached another node than the leader. */
    public static FlussLiteException notLeader(BucketId id, TableInfo table, Member node) {
        return FlussLiteException.of(
                ErrorCode.NOT_LEADER,
                "Node %d does not lead %s. If no node does, see `fluss-lite cluster status`.",
                node.node(),
                id.describe(table.path()));
    }

    /** Runs the watcher, which must not block, whenever {@link #log} may have a new answer. */
    public void watch(Runnable watcher) {
        replica.watchers().add(watcher);
    }

    public void unwatch(Runnable watcher) {
        replica.watchers().remove(watcher);
    }

    /** Takes up an assignment, if it is a new one. */
    public void assign(Assignment.Stored latest) {
        if (!latest.equals(assignment)) {
            assignment = latest;
            settled = queueRoleChange();
        }
    }

    public void onNodesChanged() {
        settled = queueRoleChange();
    }

    /** Writes encoded batches. Completes when they are committed, also if all were repeats. */
    public CompletableFuture<?> write(ByteBuffer batches) {
        CompletableFuture<?> ready = table().schema().hasPrimaryKey() ? store() : settled;
        return ready.thenCompose(open -> owner.submit(() -> leading().write(batches)))
                .thenCompose(commit -> commit);
    }

    /** The committed rows of a primary-key bucket that this node leads. */
    public CompletableFuture<KvStore> store() {
        return replica.store()
                .ifServing()
                .filter(serving -> leads())
                .map(CompletableFuture::completedFuture)
                .orElseGet(
                        () ->
                                settled.thenCompose(
                                                acted ->
                                                        owner.submit(() -> leading().awaitCommit()))
                                        .thenCompose(commit -> commit)
                                        .thenCompose(
                                                committed -> owner.submit(replica::poolForStore))
                                        .thenCompose(
                                                pool ->
                                                        owner.submit(
                                                                () -> leading().serveStore(),
                                                                pool)));
    }

    /** The committed rows of a bucket that this node leads: the live ones, or a log's records. */
    public CompletableFuture<Long> rowCount() {
        return settled.thenCompose(
                acted ->
                        owner.submit(
                                () -> {
                                    requireCurrent();
                                    TieredLog log = log();
                                    return table().schema().hasPrimaryKey()
                                            ? replica.committedRowCount()
                                            : log.endOffset() - log.startOffset();
                                }));
    }

    /** Completes when there is something to tell the follower. */
    public CompletableFuture<Feed.Pending> answer(Member follower, Ask ask) {
        return settled.thenCompose(acted -> owner.submit(() -> leading().onAsk(follower, ask)))
                .thenCompose(answer -> answer);
    }

    /** Where the local log ends, committed or not. */
    public CompletableFuture<LogEnd> logEnd() {
        return owner.submit(
                () -> isDamaged() ? LogEnd.DAMAGED : replica.log().state().epochs().end());
    }

    /** Takes up the table's new options. If they are the store's, it is reopened with them. */
    public CompletableFuture<?> alter(TableInfo altered) {
        return owner.submit(
                        () -> {
                            boolean wasServing = replica.store().ifServing().isPresent();
                            replica.alter(altered);
                            return wasServing;
                        })
                .thenCompose(
                        wasServing ->
                                wasServing
                                        ? store().thenApply(store -> true)
                                        : CompletableFuture.completedFuture(true));
    }

    /** Completes when all below an offset is in sealed segments, which {@link #tier} copies. */
    public CompletableFuture<?> seal(long offset) {
        return owner.submit(() -> leading().seal(offset)).thenCompose(commit -> commit);
    }

    /** Blocks while it copies to the remote tier. Returns whether there may be more to copy. */
    public boolean tier() throws IOException {
        int epoch = leading().epoch();
        return remoteLog().round(replica.committed(), history().logStart(), epoch);
    }

    /** Like {@link #tier}, but it only lets go of what has expired. */
    public void expireRemote() throws IOException {
        int epoch = leading().epoch();
        remoteLog().round(replica.committed().from(Long.MAX_VALUE), history().logStart(), epoch);
    }

    /** See {@link Replica#tidy}. It does nothing if that is queued already. */
    public CompletableFuture<?> tidy() {
        if (tidyIsQueued.getAndSet(true)) {
            return Async.done();
        }
        return owner.run(
                () -> {
                    tidyIsQueued.set(false);
                    Optional<FlussLiteException> failure = replica.failure();
                    if (failure.isEmpty()) {
                        replica.tidy();
                    } else if (failedToOpen && failure.get().code() == ErrorCode.STORAGE) {
                        open(); // A full disk or an outage passes.
                        onNodesChanged();
                    }
                });
    }

    /** Syncs what is appended and frees everything. Later calls fail with {@code reason}. */
    public CompletableFuture<?> close(FlussLiteException reason) {
        return close(reason, store -> {});
    }

    /** Closes a bucket that the next start will open again. */
    public CompletableFuture<?> closeForRestart(FlussLiteException reason) {
        return close(reason, KvStore::park);
    }

    private CompletableFuture<?> close(FlussLiteException reason, Consumer<KvStore> lastUse) {
        return owner.run(
                () -> {
                    closed = true;
                    failedToOpen = false;
                    try {
                        if (role instanceof Leading leading && replica.failure().isEmpty()) {
                            leading.sync();
                        }
                        replica.store().ifOpen().ifPresent(lastUse);
                    } finally {
                        endRole(reason);
                        replica.close(reason);
                    }
                });
    }

    /** See {@link LocalLog#files}. */
    public CompletableFuture<Map<Path, Long>> logFiles() {
        return owner.submit(() -> replica.log().files());
    }

    /** A leader's store, which this opens, or a follower's if it keeps one. */
    CompletableFuture<Optional<KvStore>> storeInUse() {
        return leads()
                ? store().thenApply(Optional::of)
                : owner.submit(() -> replica.store().ifOpen());
    }

    Replica replica() {
        return replica;
    }

    Path storeFolder() {
        return replica.store().folder();
    }

    /** The epoch in which this node leads it. Throws if it does not. */
    int leaderEpoch() {
        return leading().epoch();
    }

    /** See {@link Leading#checkpoint}. */
    CompletableFuture<BucketState.Saved> checkpoint(Path target) {
        return owner.submit(() -> leading().checkpoint(target)).thenCompose(linked -> linked);
    }

    /** Notes that a store, if it is still the one that is served, is where a snapshot came from. */
    CompletableFuture<?> noteLineage(KvStore origin, long snapshotId) {
        return owner.run(
                () -> {
                    if (replica.store().ifServing().equals(Optional.of(origin))) {
                        new Lineage(snapshotId).write(storeFolder());
                    }
                });
    }

    private Leading leading() {
        log();
        if (role instanceof Leading leading && leading.epoch() == assignment().epoch()) {
            return leading;
        }
        throw Leading.unsure(replica, self);
    }

    private boolean isDamaged() {
        return failedToOpen
                && replica.failure()
                        .filter(failure -> failure.code() == ErrorCode.CORRUPT)
                        .isPresent();
    }

    private void open() {
        replica.open();
        failedToOpen = replica.failure().isPresent();
    }

    /**
     * Only to go on after a lost log does a role need the remote store, which may block for long.
     */
    private CompletableFuture<?> queueRoleChange() {
        return owner.submit(() -> changeRole(false))
                .thenCompose(
                        done ->
                                done
                                        ? CompletableFuture.completedFuture(true)
                                        : owner.submit(
                                                () -> changeRole(true), context.recoverers()))
                .exceptionally(
                        e -> {
                            LOG.warn(
                                    "Cannot take up the new role for {}. {}",
                                    replica.name(),
                                    FlussLiteException.from(e).getMessage());
                            return true;
                        });
    }

    /** Returns false if it has to be run again where it may block. */
    private boolean changeRole(boolean mayBlock) throws IOException {
        Assignment.Stored latest = assignment;
        Role current = role;
        if (closed) {
            return true;
        }
        if (replica.failure().isPresent()) {
            endRole(replica.forClients(replica.failure().get()));
            standAside(latest);
        } else if (current != null && current.epoch() == latest.value().epoch()) {
            current.onNews(latest);
            return true;
        } else if (current != null) {
            replica.sync();
            endRole(notLeader(id(), table(), self));
        }
        if (replica.failure().isPresent()) {
            return true;
        }
        if (latest.value().isLedBy(self)) {
            return lead(latest, mayBlock);
        }
        if (latest.value().leader().filter(leader -> leader.node() != self.node()).isPresent()) {
            role = new Following(replica, latest.value(), owner, context);
        }
        return true;
    }

    private boolean lead(Assignment.Stored latest, boolean mayBlock) throws IOException {
        if (LostLog.isLost(replica)) {
            if (!mayBlock) {
                return false;
            }
            try {
                LostLog.catchUp(replica, context, latest.value().epoch());
            } catch (IOException | RuntimeException e) {
                failedToOpen = true;
                replica.fail(e);
                standAside(latest);
                return true;
            }
        }
        Leading leading = new Leading(replica, latest, owner, context);
        role = leading;
        leading.onNews(latest);
        return true;
    }

    private void endRole(FlussLiteException reason) {
        Role ending = role;
        role = null;
        if (ending != null) {
            ending.end(reason);
            replica.wakeWatchers();
        }
    }

    /**
     * A replica that is out of service lets another lead, and replaces a damaged log that nobody
     * counts on.
     */
    private void standAside(Assignment.Stored latest) throws IOException {
        Assignment now = latest.value();
        Nodes nodes = context.cluster().nodes();
        if (now.isLedBy(self) && now.inSync().size() > 1) {
            Async.onDone(
                    context.cluster()
                            .propose(id(), new Assignment.Stored(now.resigned(), latest.version())),
                    answered -> {},
                    unknown -> owner.startAfter(RESIGN_RETRY, this::onNodesChanged));
        } else if (isDamaged()
                && now.leader()
                        .filter(leader -> leader.node() != self.node() && nodes.isLive(leader))
                        .isPresent()
                && now.inSync().stream()
                        .noneMatch(
                                member -> member.node() == self.node() && nodes.isWhole(member))) {
            LOG.warn(
                    "The damaged log of {} is moved aside, and copied anew from the leader.",
                    replica.name());
            replica.setAside("damaged");
            failedToOpen = replica.failure().isPresent();
        }
    }
}
