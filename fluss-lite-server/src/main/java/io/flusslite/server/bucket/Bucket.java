package io.flusslite.server.bucket;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableInfo;
import io.flusslite.server.kv.KvStore;
import io.flusslite.server.kv.KvWriter;
import io.flusslite.server.log.BucketState;
import io.flusslite.server.log.LocalLog;
import io.flusslite.server.log.LogView;
import io.flusslite.server.retention.BucketHistory;
import io.flusslite.server.retention.StoredSnapshot;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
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
    private final TableInfo table;
    private final Path folder;
    private final Supplier<BucketHistory> history;
    private final BucketContext context;
    private final Owner owner;
    private final Set<Runnable> watchers = ConcurrentHashMap.newKeySet();
    private final CompletableFuture<?> opened;

    private volatile LogView committed = LogView.empty();
    private volatile @Nullable KvStore store;

    /** Why the bucket serves nothing. Set once. */
    private volatile @Nullable FlussLiteException outOfService;

    // The owner's alone.
    private @Nullable LocalLog log;
    private @Nullable KvWriter kvWriter;
    private @Nullable CompletableFuture<?> nextCommit;

    /** Starts to recover the log. The store is recovered when it is first needed. */
    public Bucket(
            BucketId id,
            TableInfo table,
            Path folder,
            Supplier<BucketHistory> history,
            BucketContext context) {
        this.id = id;
        this.table = table;
        this.folder = folder;
        this.history = history;
        this.context = context;
        owner = new Owner(context.owners());
        opened = owner.submit(this::open);
    }

    public BucketId id() {
        return id;
    }

    public TableInfo table() {
        return table;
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
    public LogView log() {
        requireInService();
        return committed.from(history.get().logStart());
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
        return owner.submit(() -> append(batches)).thenCompose(commit -> commit);
    }

    /** The committed rows of a primary-key bucket. */
    public CompletableFuture<KvStore> store() {
        KvStore open = store;
        return open != null && outOfService == null
                ? CompletableFuture.completedFuture(open)
                : owner.submit(this::openStore);
    }

    /** Deletes the log below its start, and bounds the work of the next recovery. */
    public CompletableFuture<?> tidy() {
        return owner.submit(
                () -> {
                    if (outOfService == null) {
                        commit();
                        localLog().deleteBelow(history.get().logStart());
                        localLog().checkpointIfDue();
                        committed = localLog().view();
                    }
                    return true;
                });
    }

    /** Commits what is appended and frees everything. Later calls fail with {@code reason}. */
    public CompletableFuture<?> close(FlussLiteException reason) {
        return owner.submit(
                () -> {
                    LocalLog closingLog = log;
                    KvStore closingStore = store;
                    try (closingLog;
                            closingStore) {
                        try {
                            if (outOfService == null) {
                                commit();
                            }
                        } finally {
                            log = null;
                            takeOutOfService(reason);
                        }
                    }
                    return true;
                });
    }

    BucketHistory history() {
        return history.get();
    }

    Path storeFolder() {
        return folder.resolve("kv");
    }

    /** Links the committed rows into a new folder, and returns the state that goes with them. */
    CompletableFuture<BucketState.Saved> checkpoint(Path target) {
        return owner.submit(
                () -> {
                    KvStore rows = openStore();
                    commit();
                    localLog().sync(); // A snapshot must never be ahead of the durable log.
                    rows.checkpoint(target);
                    return localLog().state().save();
                });
    }

    /** Notes that the store is the one from which a snapshot was taken. */
    CompletableFuture<?> descendsFrom(long snapshotId) {
        return owner.submit(
                () -> {
                    requireInService();
                    new Lineage(snapshotId).write(storeFolder());
                    return true;
                });
    }

    private boolean open() {
        try {
            log = LocalLog.open(folder.resolve("log"), context.segmentBytes());
            catchUpWithHistory(log);
            committed = log.view();
        } catch (IOException | RuntimeException e) {
            fail(e);
        }
        return true;
    }

    /**
     * A log that ends before what was retained of it has lost its files or its tail. Readers have
     * seen those offsets, so they must never be given to other rows.
     */
    private void catchUpWithHistory(LocalLog recovered) throws IOException {
        long end = recovered.state().endOffset();
        Optional<StoredSnapshot> newer = history.get().newest().filter(s -> s.logOffset() > end);
        if (newer.isEmpty() && history.get().logStart() <= end) {
            return;
        }
        BucketState.Saved later =
                newer.isPresent()
                        ? context.snapshots().readState(newer.get())
                        : BucketState.Saved.blank(history.get().logStart());
        Path aside = folder.resolve("log.ended-at-" + end + "-epoch-" + context.leaderEpoch());
        LOG.warn(
                "The log of {} ends at offset {}, but once reached {}. It goes on from there, and"
                        + " what was left of it is moved to {}.",
                id.describe(table.path()),
                end,
                later.endOffset(),
                aside);
        recovered.restartFrom(later, aside);
    }

    /** Returns the commit that the caller must wait for. */
    private CompletableFuture<?> append(ByteBuffer bytes) throws IOException {
        LocalLog local = localLog();
        List<Batch> batches = Batch.readAll(bytes);
        batches.forEach(this::requireFitsTable);
        if (table.schema().hasPrimaryKey()) {
            openStore();
        }
        // Queued first, so that what is appended before a failure is committed too.
        if (nextCommit == null) {
            nextCommit = owner.submit(this::groupCommit);
        }
        long now = local.state().nextCommitTime(context.clock().millis());
        for (Batch batch : batches) {
            int firstNewRow = local.state().rowsAlreadyWritten(batch);
            if (firstNewRow == batch.rowCount()) {
                continue;
            }
            if (kvWriter != null) {
                kvWriter.write(
                        batch, firstNewRow, now, b -> local.append(b, now, context.leaderEpoch()));
            } else if (firstNewRow == 0) {
                local.append(batch, now, context.leaderEpoch());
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

    private boolean groupCommit() {
        nextCommit = null;
        commit();
        return true;
    }

    private void commit() {
        LocalLog local = localLog();
        if (local.state().endOffset() == committed.endOffset()) {
            return;
        }
        try {
            if (context.durability() == Durability.FSYNC) {
                local.sync();
            }
            if (kvWriter != null) {
                kvWriter.commit(local.state().endOffset());
            }
        } catch (IOException | RuntimeException e) {
            throw fail(e);
        }
        committed = local.view();
        watchers.forEach(Runnable::run);
    }

    private KvStore openStore() throws IOException {
        LocalLog local = localLog();
        KvStore open = store;
        if (open == null) {
            open = new KvRecovery(context, table, storeFolder(), local).recover(history.get());
            kvWriter = new KvWriter(table, open);
            store = open;
        }
        return open;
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

    /** Memory and disk may now disagree, and only recovery can settle that. */
    private FlussLiteException fail(Exception cause) {
        FlussLiteException failure =
                FlussLiteException.from(cause)
                        .during(
                                "Until the server is restarted, %s is out of service"
                                        .formatted(id.describe(table.path())));
        LOG.error("{}", failure.getMessage(), failure.getCause());
        takeOutOfService(failure);
        return failure;
    }

    private void takeOutOfService(FlussLiteException reason) {
        outOfService = reason;
        watchers.forEach(Runnable::run);
    }
}
