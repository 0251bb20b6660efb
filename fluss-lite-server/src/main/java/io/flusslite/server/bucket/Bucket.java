package io.flusslite.server.bucket;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TableOptions;
import io.flusslite.server.kv.KvCloseMode;
import io.flusslite.server.kv.KvStore;
import io.flusslite.server.kv.KvWriter;
import io.flusslite.server.log.BucketState;
import io.flusslite.server.log.LocalLog;
import io.flusslite.server.log.LogView;
import io.flusslite.server.retention.BucketHistory;
import io.flusslite.server.retention.LocalRetention;
import io.flusslite.server.tiering.RemoteLog;
import io.flusslite.server.tiering.TieredLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One bucket on its leader. All that changes it runs on its {@link Owner}; readers use immutable
 * views of the log, and the store, from any thread.
 *
 * <p>A write is appended at once and then waits for a commit, which is queued behind the writes
 * that have arrived meanwhile, so that one fsync serves them all. A commit syncs the log, applies
 * it to the store, shows it to readers and acknowledges it, in that order. So nothing is seen that
 * a crash could take back, and whatever is acknowledged is seen.
 */
public final class Bucket {
    private static final Logger LOG = LoggerFactory.getLogger(Bucket.class);

    private final BucketId id;
    private final Path folder;
    private final Supplier<BucketHistory> history;
    private final RemoteLog remoteLog;
    private final BucketContext context;
    private final Owner owner;
    private final BucketStore store;
    private final Set<Runnable> watchers = ConcurrentHashMap.newKeySet();
    private final CompletableFuture<?> opened;

    private volatile TableInfo table;
    private volatile LogView committed = LogView.empty();

    /** Why the bucket serves nothing. */
    private volatile @Nullable FlussLiteException outOfService;

    private volatile boolean retriesOpening;
    private final AtomicBoolean tidyIsQueued = new AtomicBoolean();

    // The owner's alone.
    private @Nullable LocalLog log;
    private @Nullable CompletableFuture<?> nextCommit;

    /** Starts to recover the log. The store is recovered when it is first needed. */
    public Bucket(
            BucketId id,
            TableInfo table,
            Path folder,
            Supplier<BucketHistory> history,
            RemoteLog remoteLog,
            BucketContext context) {
        this.id = id;
        this.table = table;
        this.folder = folder;
        this.history = history;
        this.remoteLog = remoteLog;
        this.context = context;
        store = new BucketStore(folder.resolve("kv"));
        owner = new Owner(context.owners());
        boolean hasRemoteData =
                !history.get().equals(BucketHistory.EMPTY) || remoteLog.view().copiedEnd() > 0;
        opened = owner.submit(this::open, hasRemoteData ? context.recoverers() : context.owners());
    }

    public BucketId id() {
        return id;
    }

    public TableInfo table() {
        return table;
    }

    public RemoteLog remoteLog() {
        return remoteLog;
    }

    public BucketHistory history() {
        return history.get();
    }

    /** Completes, never exceptionally, once {@link #log} has an answer. */
    public CompletableFuture<?> opened() {
        return opened;
    }

    /** Whether it has opened, and has not failed or been closed since. */
    public boolean isInService() {
        return opened.isDone() && outOfService == null;
    }

    /** The log that readers may see. Throws if the bucket is out of service. */
    public TieredLog log() {
        requireInService();
        return new TieredLog(committed, remoteLog.view(), history().logStart());
    }

    /** Runs the watcher, which must not block, whenever {@link #log} may have a new answer. */
    public void watch(Runnable watcher) {
        watchers.add(watcher);
    }

    public void unwatch(Runnable watcher) {
        watchers.remove(watcher);
    }

    /** Writes encoded batches. Completes when they are committed, also if all were repeats. */
    public CompletableFuture<?> write(ByteBuffer batches) {
        CompletableFuture<?> ready = table.schema().hasPrimaryKey() ? store() : opened;
        return ready.thenCompose(open -> owner.submit(() -> append(batches)))
                .thenCompose(commit -> commit);
    }

    /** The committed rows of a primary-key bucket. */
    public CompletableFuture<KvStore> store() {
        return store.ifOpen()
                .filter(open -> outOfService == null)
                .map(CompletableFuture::completedFuture)
                .orElseGet(() -> owner.submit(this::openStore, context.recoverers()));
    }

    /** Takes up the table's new options. If they are the store's, it is reopened with them. */
    public CompletableFuture<?> alter(TableInfo altered) {
        return owner.submit(
                () -> {
                    TableInfo before = table;
                    table = altered;
                    if (store.ifOpen().isEmpty()) {
                        return Optional.empty();
                    }
                    commit();
                    store.alter(before, altered);
                    return Optional.of(openStore());
                },
                context.recoverers());
    }

    /** Blocks while it copies to the remote tier. Returns whether there may be more to copy. */
    public boolean tier() throws IOException {
        requireInService();
        return remoteLog.round(committed, history().logStart());
    }

    /** Like {@link #tier}, but it only lets go of what has expired. */
    public void expireRemote() throws IOException {
        requireInService();
        remoteLog.round(committed.from(Long.MAX_VALUE), history().logStart());
    }

    /**
     * Deletes and rolls local segments as they are due, and bounds the next recovery's work. It
     * does nothing if that is queued already.
     */
    public CompletableFuture<?> tidy() {
        if (tidyIsQueued.getAndSet(true)) {
            return CompletableFuture.completedFuture(true);
        }
        if (retriesOpening) {
            owner.submit(() -> retriesOpening && open(), context.recoverers());
        }
        return owner.run(
                () -> {
                    tidyIsQueued.set(false);
                    if (outOfService == null) {
                        commit();
                        tidy(localLog());
                    }
                });
    }

    /** Commits what is appended and frees everything. Later calls fail with {@code reason}. */
    public CompletableFuture<?> close(FlussLiteException reason) {
        return owner.run(
                () -> {
                    LocalLog closing = log;
                    try (closing) {
                        if (outOfService == null) {
                            commit();
                        }
                    } finally {
                        log = null;
                        retriesOpening = false;
                        takeOutOfService(reason);
                        store.close(KvCloseMode.DISCARD_UNPERSISTED_STATE);
                    }
                });
    }

    Path storeFolder() {
        return store.folder();
    }

    /** Links the committed rows into a new folder, and returns the state that goes with them. */
    CompletableFuture<BucketState.Saved> checkpoint(Path target) {
        return owner.submit(
                () -> {
                    commit();
                    localLog().sync(); // A snapshot must never be ahead of the durable log.
                    store.require().store().checkpoint(target);
                    return localLog().state().save();
                });
    }

    /** Notes that a store, if it is still the one that is open, is where a snapshot came from. */
    CompletableFuture<?> noteLineage(KvStore origin, long snapshotId) {
        return owner.run(
                () -> {
                    if (store.ifOpen().equals(Optional.of(origin))) {
                        new Lineage(snapshotId).write(store.folder());
                    }
                });
    }

    private boolean open() {
        try {
            log = LocalLog.open(folder.resolve("log"), context.log().segmentBytes());
            Path aside = folder.resolve("log.before-epoch-" + context.leaderEpoch());
            LostLog.catchUp(log, history(), remoteLog.view(), context, aside);
            committed = log.view();
            retriesOpening = false;
            outOfService = null;
        } catch (IOException | RuntimeException e) {
            retriesOpening =
                    fail(e).code() == ErrorCode.STORAGE; // A full disk or an outage passes.
        }
        return outOfService == null;
    }

    /** Returns the commit that the caller must wait for. */
    private CompletableFuture<?> append(ByteBuffer bytes) throws IOException {
        LocalLog local = localLog();
        context.disk().requireRoom(bytes.remaining());
        List<Batch> batches = Batch.readAll(bytes);
        batches.forEach(this::requireFitsTable);

        // Queued first, so that what is appended before a failure is committed too.
        if (nextCommit == null) {
            nextCommit = owner.run(this::groupCommit);
        }
        long now = local.state().nextCommitTime(context.clock().millis());
        KvWriter.Changelog changelog = batch -> local.append(batch, now, context.leaderEpoch());
        for (Batch batch : batches) {
            int firstNewRow = local.state().rowsAlreadyWritten(batch);
            if (firstNewRow == batch.rowCount()) {
                continue;
            }
            if (table.schema().hasPrimaryKey()) {
                store.require().writer().write(batch, firstNewRow, now, changelog);
                if (store.require().writer().isFull()) {
                    commit();
                }
            } else if (firstNewRow == 0) {
                changelog.append(batch);
            } else {
                throw FlussLiteException.invalid(
                        "A batch for %s overlaps an earlier one. Resend batches unchanged.",
                        table.path());
            }
        }
        return nextCommit;
    }

    private void requireFitsTable(Batch batch) {
        Schema schema = table.schema();
        if (batch.schemaId() != schema.id()
                || !batch.columnIds().equals(Column.ids(schema.columns()))
                || batch.sequence() < batch.rowCount()
                || (batch.hasKinds() && !schema.hasPrimaryKey())) {
            throw FlussLiteException.invalid(
                    "A batch does not fit %s: it needs schema %d with all its columns and a"
                            + " sequence, and for a log table only inserts. Write it with the"
                            + " fluss-lite client.",
                    table.path(), schema.id());
        }
    }

    private void groupCommit() {
        nextCommit = null;
        commit();
    }

    private void commit() {
        LocalLog local = localLog();
        if (local.state().endOffset() == committed.endOffset()) {
            return;
        }
        try {
            if (context.log().durability() == Durability.FSYNC) {
                local.sync();
            }
        } catch (IOException | RuntimeException e) {
            throw fail(e); // What the disk holds is now unknown, and only recovery can tell.
        }
        store.commit(local.state().endOffset());
        committed = local.view();
        watchers.forEach(Runnable::run);
    }

    private void tidy(LocalLog local) throws IOException {
        Map<String, String> options = table.definition().options();
        long deleteBelow =
                LocalRetention.deleteBelow(
                        local.view().segmentStarts(),
                        TableOptions.LOCAL_SEGMENTS.get(options),
                        remoteLog.view().copiedEnd(),
                        history(),
                        table.schema().hasPrimaryKey());
        committed = local.view().from(deleteBelow); // Readers must know before a file is gone.
        local.deleteBelow(deleteBelow); // First, as all else here needs room on the disk.
        Optional<Duration> rollAge = context.log().rollAge();
        if (rollAge.isPresent()) {
            long ageMillis =
                    Math.min(
                            rollAge.get().toMillis(), TableOptions.LOG_TTL.get(options).toMillis());
            local.rollIfBegunBefore(context.clock().millis() - ageMillis);
        }
        committed = local.view();
        local.checkpointIfDue();
    }

    private KvStore openStore() throws IOException {
        LocalLog local = localLog();
        return store.open(
                table,
                () ->
                        new KvRecovery(
                                context, table, store.folder(), log(), local.state(), history()));
    }

    private LocalLog localLog() {
        requireInService();
        return requireNonNull(log);
    }

    private void requireInService() {
        FlussLiteException reason = outOfService;
        if (reason != null) {
            throw reason;
        }
    }

    private FlussLiteException fail(Exception cause) {
        FlussLiteException failure =
                FlussLiteException.from(cause)
                        .during(id.describe(table.path()) + " is out of service");
        LOG.error("{}", failure.getMessage(), failure.getCause());
        takeOutOfService(failure);
        return failure;
    }

    private void takeOutOfService(FlussLiteException reason) {
        outOfService = reason;
        watchers.forEach(Runnable::run);
    }
}
