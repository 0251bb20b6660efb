package io.flusslite.server.bucket;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Scheduler;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.DataMessages.ReadSnapshot;
import io.flusslite.common.protocol.DataMessages.SnapshotPage;
import io.flusslite.common.protocol.LeaseMessages.BucketSnapshot;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TableInfo;
import io.flusslite.server.disk.Disk;
import io.flusslite.server.kv.KvEngine;
import io.flusslite.server.kv.KvReads;
import io.flusslite.server.kv.KvStore;
import io.flusslite.server.response.Response;
import io.flusslite.server.retention.BucketHistory;
import io.flusslite.server.retention.StoredSnapshot;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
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
    private static final Duration MAX_IDLE = Duration.ofSeconds(30);

    private record Open(KvStore store, Path folder) {}

    private final KvEngine engine;
    private final SnapshotFiles files;
    private final Cache<BucketSnapshot, Open> open;

    /** Snapshots are closed on {@code closers}, since closing waits for a running read. */
    public OpenSnapshots(KvEngine engine, SnapshotFiles files, Executor closers) {
        this.engine = engine;
        this.files = files;
        open =
                Caffeine.newBuilder()
                        .maximumSize(MAX_OPEN)
                        .expireAfterAccess(MAX_IDLE)
                        .scheduler(Scheduler.systemScheduler())
                        .executor(closers)
                        .<BucketSnapshot, Open>removalListener((key, gone, cause) -> close(gone))
                        .build();
    }

    /** Reads a page. It blocks on the disk, and on the remote store for the first. */
    public Response<SnapshotPage> read(
            TableInfo table, ReadSnapshot request, Supplier<BucketHistory> history) {
        BucketSnapshot key = new BucketSnapshot(request.bucket(), request.snapshotId());
        StoredSnapshot snapshot = find(table, key, history.get());
        try {
            return KvReads.page(
                    open.get(key, k -> open(snapshot)).store(), table.schema(), request);
        } catch (RuntimeException e) {
            open.invalidate(key);
            find(table, key, history.get()); // Being retired meanwhile would explain it.
            throw FlussLiteException.from(e)
                    .during(
                            "Cannot read snapshot %d of %s"
                                    .formatted(
                                            key.snapshotId(), key.bucket().describe(table.path())));
        }
    }

    /** Closes a snapshot that is retired, so that its disk space is freed now. */
    public void evict(BucketId bucket, long snapshotId) {
        open.invalidate(new BucketSnapshot(bucket, snapshotId));
    }

    @Override
    public void close() {
        open.asMap().values().forEach(OpenSnapshots::close);
    }

    private static StoredSnapshot find(TableInfo table, BucketSnapshot key, BucketHistory history) {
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

    private Open open(StoredSnapshot snapshot) {
        try {
            Path folder = files.checkOut(snapshot);
            try {
                return new Open(engine.openReadOnly(folder), folder);
            } catch (IOException | RuntimeException e) {
                Disk.deleteTree(folder);
                throw e;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void close(@Nullable Open snapshot) {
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
