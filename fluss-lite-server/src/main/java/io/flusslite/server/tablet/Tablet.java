package io.flusslite.server.tablet;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.DataMessages.ReadSnapshot;
import io.flusslite.common.protocol.DataMessages.SnapshotPage;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.server.bucket.Bucket;
import io.flusslite.server.bucket.BucketContext;
import io.flusslite.server.bucket.OpenSnapshots;
import io.flusslite.server.bucket.SnapshotFiles;
import io.flusslite.server.bucket.SnapshotTaker;
import io.flusslite.server.control.Catalog;
import io.flusslite.server.control.Scope;
import io.flusslite.server.coordinator.Tablets;
import io.flusslite.server.disk.Disk;
import io.flusslite.server.log.LogView;
import io.flusslite.server.remote.RemoteStore;
import io.flusslite.server.response.Response;
import io.flusslite.server.retention.BucketHistory;
import io.flusslite.server.retention.StoredSnapshot;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The buckets that this node serves, as the coordinator tells it. A bucket is opened at the start
 * if it has files, and otherwise when it is first used.
 */
public final class Tablet implements Tablets, Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Tablet.class);
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(60);

    private record Served(TableInfo table, Set<Long> partitionIds) {}

    private final Path root;
    private final BucketContext context;
    private final RemoteStore remote;
    private final SnapshotTaker snapshotTaker;
    private final OpenSnapshots openSnapshots;
    private final Executor background;
    private final Map<Long, Served> tables = new ConcurrentHashMap<>();
    private final Map<BucketId, BucketHistory> histories = new ConcurrentHashMap<>();

    /** Changed under this object's lock, so that no bucket is opened after its drop. */
    private final Map<BucketId, Bucket> buckets = new ConcurrentHashMap<>();

    /** Buckets keep their files in {@code root/TABLE/PARTITION/BUCKET}. */
    public Tablet(
            Path root,
            BucketContext context,
            RemoteStore remote,
            SnapshotTaker snapshotTaker,
            Executor background) {
        this.root = root;
        this.context = context;
        this.remote = remote;
        this.snapshotTaker = snapshotTaker;
        this.background = background;
        openSnapshots = new OpenSnapshots(context.kv(), context.snapshots(), background);
    }

    @Override
    public void serve(TableInfo table) {
        tables.putIfAbsent(table.id(), new Served(table, ConcurrentHashMap.newKeySet()));
    }

    @Override
    public void serve(long tableId, Partition partition) {
        Served served = requireNonNull(tables.get(tableId));
        served.partitionIds().add(partition.id());
        if (Files.exists(folder(Scope.partition(tableId, partition.id())))) {
            served.table().buckets(partition.id()).stream()
                    .filter(id -> Files.exists(folder(id)))
                    .forEach(this::bucket);
        }
    }

    @Override
    public void publish(BucketId id, BucketHistory history) {
        BucketHistory before =
                Objects.requireNonNullElse(histories.put(id, history), BucketHistory.EMPTY);
        evictSnapshots(id, before, history);
        Bucket bucket = buckets.get(id);
        if (bucket != null && history.logStart() > before.logStart()) {
            logFailure(bucket.tidy());
        }
    }

    @Override
    public synchronized CompletableFuture<?> drop(Scope scope) {
        Served served = tables.get(scope.tableId());
        if (scope.partitionId().isEmpty()) {
            tables.remove(scope.tableId());
        } else if (served != null) {
            served.partitionIds().remove(scope.partitionId().getAsLong());
        }
        List<CompletableFuture<?>> closing = new ArrayList<>();
        for (Bucket bucket : List.copyOf(buckets.values())) {
            if (scope.contains(bucket.id())) {
                buckets.remove(bucket.id());
                closing.add(logFailure(bucket.close(dropped(bucket.id()))));
            }
        }
        for (BucketId id : histories.keySet().stream().filter(scope::contains).toList()) {
            evictSnapshots(id, requireNonNull(histories.remove(id)), BucketHistory.EMPTY);
        }
        return allOf(closing).thenRunAsync(() -> deleteFiles(scope), background);
    }

    @Override
    public CompletableFuture<?> snapshot(BucketId id, long offset) {
        Bucket bucket = bucket(id);
        return bucket.opened()
                .thenCompose(
                        opened -> {
                            if (offset > bucket.log().endOffset()) {
                                throw LogFetcher.outOfRange(bucket, offset);
                            }
                            return snapshotTaker.take(bucket);
                        });
    }

    @Override
    public Map<BucketId, LogView> logs() {
        Map<BucketId, LogView> logs = new HashMap<>();
        for (Bucket bucket : buckets.values()) {
            if (bucket.isInService()) {
                logs.put(bucket.id(), bucket.log());
            }
        }
        return logs;
    }

    /** How many buckets failed to open, or lost their disk since. */
    public long bucketsOutOfService() {
        return buckets.values().stream()
                .filter(b -> b.opened().isDone() && !b.isInService())
                .count();
    }

    /** Snapshots each primary-key bucket that has changed since its last. */
    public CompletableFuture<?> snapshotChanged() {
        List<CompletableFuture<?>> taking = new ArrayList<>();
        for (Bucket bucket : buckets.values()) {
            long covered = history(bucket.id()).newest().map(StoredSnapshot::logOffset).orElse(0L);
            if (bucket.table().schema().hasPrimaryKey()
                    && bucket.isInService()
                    && bucket.log().endOffset() > covered) {
                taking.add(logFailure(snapshotTaker.take(bucket)));
            }
        }
        return allOf(taking);
    }

    public CompletableFuture<?> tidy() {
        return allOf(buckets.values().stream().map(bucket -> logFailure(bucket.tidy())).toList());
    }

    /** Closes all buckets at once. */
    @Override
    public void close() {
        FlussLiteException stopping =
                FlussLiteException.of(ErrorCode.UNAVAILABLE, "The server is stopping.");
        allOf(buckets.values().stream().map(bucket -> logFailure(bucket.close(stopping))).toList())
                .orTimeout(CLOSE_TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                .join();
        openSnapshots.close();
    }

    /** The bucket, which may still be opening. Throws if it is not served. */
    Bucket bucket(BucketId id) {
        Bucket bucket = buckets.get(id);
        if (bucket != null) {
            return bucket;
        }
        synchronized (this) {
            return buckets.computeIfAbsent(
                    id,
                    absent -> new Bucket(id, table(id), folder(id), () -> history(id), context));
        }
    }

    /** Blocks on the disk. A snapshot does not need its bucket to be in service. */
    Response<SnapshotPage> readSnapshot(ReadSnapshot request) {
        BucketId id = request.bucket();
        return openSnapshots.read(
                table(id),
                request,
                () -> {
                    BucketHistory history = history(id);
                    table(id); // A drop is then told as such, not as a missing snapshot.
                    return history;
                });
    }

    static CompletableFuture<Void> allOf(List<? extends CompletableFuture<?>> futures) {
        return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
    }

    private TableInfo table(BucketId id) {
        Served served = tables.get(id.tableId());
        if (served == null || !served.partitionIds().contains(id.partitionId())) {
            throw dropped(id);
        }
        TableInfo table = served.table();
        if (id.bucket() < 0 || id.bucket() >= table.bucketCount()) {
            throw FlussLiteException.invalid(
                    "%s has buckets 0 to %d, and no bucket %d.",
                    table.path(), table.bucketCount() - 1, id.bucket());
        }
        return table;
    }

    private FlussLiteException dropped(BucketId id) {
        Served served = tables.get(id.tableId());
        return served == null
                ? Catalog.tableDropped(id.tableId())
                : FlussLiteException.of(
                        ErrorCode.PARTITION_NOT_FOUND,
                        "Partition %d of %s has been dropped.",
                        id.partitionId(),
                        served.table().path());
    }

    private BucketHistory history(BucketId id) {
        return histories.getOrDefault(id, BucketHistory.EMPTY);
    }

    private void evictSnapshots(BucketId id, BucketHistory before, BucketHistory after) {
        before.snapshots().stream()
                .filter(snapshot -> after.find(snapshot.id()).isEmpty())
                .forEach(snapshot -> openSnapshots.evict(id, snapshot.id()));
    }

    private void deleteFiles(Scope scope) {
        try {
            Disk.deleteTree(folder(scope));
            remote.deleteAll(
                    scope.partitionId().isEmpty()
                            ? SnapshotFiles.prefix(scope.tableId())
                            : SnapshotFiles.prefix(
                                    scope.tableId(), scope.partitionId().getAsLong()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Path folder(Scope scope) {
        Path table = root.resolve(Long.toString(scope.tableId()));
        return scope.partitionId().isEmpty()
                ? table
                : table.resolve(Long.toString(scope.partitionId().getAsLong()));
    }

    private Path folder(BucketId id) {
        return folder(Scope.partition(id.tableId(), id.partitionId()))
                .resolve(Integer.toString(id.bucket()));
    }

    /** For work that no caller waits for. Being dropped or stopped meanwhile is no failure. */
    private static CompletableFuture<?> logFailure(CompletableFuture<?> work) {
        return work.exceptionally(
                thrown -> {
                    FlussLiteException e = FlussLiteException.from(thrown);
                    switch (e.code()) {
                        case TABLE_NOT_FOUND, PARTITION_NOT_FOUND, UNAVAILABLE ->
                                LOG.debug("{}", e.getMessage());
                        default -> LOG.warn("{}", e.getMessage(), e.getCause());
                    }
                    return null;
                });
    }
}
