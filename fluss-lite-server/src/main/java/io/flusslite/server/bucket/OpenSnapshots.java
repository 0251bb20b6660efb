package io.flusslite.server.bucket;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.AsyncCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Scheduler;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.DataMessages.ReadSnapshot;
import io.flusslite.common.protocol.DataMessages.SnapshotPage;
import io.flusslite.common.protocol.LeaseMessages.BucketSnapshot;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TableInfo;
import io.flusslite.server.disk.Blocking;
import io.flusslite.server.disk.Disk;
import io.flusslite.server.kv.KvReads;
import io.flusslite.server.kv.KvStore;
import io.flusslite.server.response.Response;
import io.flusslite.server.retention.BucketHistory;
import io.flusslite.server.retention.StoredSnapshot;
import io.flusslite.server.rpc.Turns;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The snapshots that are being read, each opened as a database. A page names its own position, so
 * closing one costs its readers only the time to open it again.
 */
public final class OpenSnapshots implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(OpenSnapshots.class);
    private static final int MAX_OPEN = 256;
    private static final Duration MAX_IDLE = Duration.ofMinutes(5);

    private record Open(KvStore store, Path folder) {}

    /** Either, so that the cache does not log as a fault of its own what the reader is told. */
    private record Attempt(@Nullable Open open, @Nullable Throwable failure) {}

    private final BucketContext context;
    private final Executor readers;
    private final Executor downloaders;
    private final AsyncCache<BucketSnapshot, Attempt> cache;

    /**
     * Pages are read, and snapshots closed, on {@code readers}, which the remote store never holds.
     */
    public OpenSnapshots(BucketContext context, Executor readers, Executor downloaders) {
        this.context = context;
        this.readers = readers;
        this.downloaders = downloaders;
        cache =
                Caffeine.newBuilder()
                        .maximumSize(MAX_OPEN)
                        .expireAfterAccess(MAX_IDLE)
                        .scheduler(Scheduler.systemScheduler())
                        .executor(readers)
                        .<BucketSnapshot, Attempt>removalListener((key, gone, cause) -> close(gone))
                        .buildAsync();
    }

    public CompletableFuture<Response<SnapshotPage>> read(
            TableInfo table, ReadSnapshot request, BucketHistory history, Turns turns) {
        BucketSnapshot key = new BucketSnapshot(request.bucket(), request.snapshotId());
        StoredSnapshot snapshot = find(table, key, history);
        CompletableFuture<Attempt> opening =
                cache.get(
                        key,
                        (absent, unused) ->
                                Blocking.supply(() -> open(snapshot), downloaders)
                                        .handle(Attempt::new));
        return opening.thenCompose(
                attempt ->
                        turns.supply(() -> page(key, opening, snapshot, table, request), readers));
    }

    private Response<SnapshotPage> page(
            BucketSnapshot key,
            CompletableFuture<Attempt> opened,
            StoredSnapshot snapshot,
            TableInfo table,
            ReadSnapshot request) {
        try {
            return KvReads.page(store(opened.join()), table.definition(), request);
        } catch (RuntimeException e) {
            cache.asMap().remove(key, opened); // Not one that was opened since.
            throw context.snapshots()
                    .explain(snapshot, FlussLiteException.from(e))
                    .during(
                            "Cannot read snapshot %d of %s"
                                    .formatted(
                                            key.snapshotId(), key.bucket().describe(table.path())));
        }
    }

    /**
     * Closes the snapshots that are retired, so that their disk space is freed now. Never blocks.
     */
    public void retain(Function<BucketId, BucketHistory> histories) {
        cache.asMap()
                .keySet()
                .removeIf(key -> histories.apply(key.bucket()).find(key.snapshotId()).isEmpty());
    }

    @Override
    public void close() {
        cache.asMap().values().forEach(attempt -> attempt.thenAccept(OpenSnapshots::close));
    }

    private static KvStore store(Attempt attempt) {
        if (attempt.open() == null) {
            throw FlussLiteException.from(requireNonNull(attempt.failure()));
        }
        return attempt.open().store();
    }

    /** Throws unless the history has the snapshot. */
    public static StoredSnapshot find(TableInfo table, BucketSnapshot key, BucketHistory history) {
        return history.find(key.snapshotId())
                .orElseThrow(
                        () ->
                                FlussLiteException.of(
                                        ErrorCode.SNAPSHOT_NOT_FOUND,
                                        "Snapshot %d of %s is not retained. Hold a lease on a"
                                                + " snapshot while you read it.",
                                        key.snapshotId(),
                                        key.bucket().describe(table.path())));
    }

    private Open open(StoredSnapshot snapshot) throws IOException {
        Path folder = context.snapshots().checkOut(snapshot);
        try {
            return new Open(context.kv().openReadOnly(folder), folder);
        } catch (RuntimeException e) {
            Disk.deleteTree(folder);
            throw e;
        }
    }

    private static void close(@Nullable Attempt attempt) {
        Open snapshot = attempt == null ? null : attempt.open();
        if (snapshot != null) {
            snapshot.store().close();
            try {
                Disk.deleteTree(snapshot.folder());
            } catch (IOException e) {
                LOG.warn(
                        "Cannot delete {}; the next start will. {}",
                        snapshot.folder(),
                        e.toString());
            }
        }
    }
}
