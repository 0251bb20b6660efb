package io.flusslite.server.tablet;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.manifest.ManifestOwner;
import io.flusslite.common.protocol.DataMessages.ReadSnapshot;
import io.flusslite.common.protocol.DataMessages.SnapshotPage;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.server.bucket.Bucket;
import io.flusslite.server.bucket.BucketContext;
import io.flusslite.server.bucket.OpenSnapshots;
import io.flusslite.server.control.Catalog;
import io.flusslite.server.control.Scope;
import io.flusslite.server.coordinator.Tablets;
import io.flusslite.server.disk.Blocking;
import io.flusslite.server.disk.Disk;
import io.flusslite.server.metastore.ManifestPointers;
import io.flusslite.server.response.Response;
import io.flusslite.server.retention.BucketHistory;
import io.flusslite.server.tiering.RemoteKeys;
import io.flusslite.server.tiering.RemoteLog;
import io.flusslite.server.tiering.TieredLog;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * The buckets that this node serves, as the coordinator tells it. A bucket is opened at the start
 * if it has files, local or remote, and otherwise when it is first used.
 */
public final class Tablet implements Tablets, Closeable {
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(15);

    private record Served(TableInfo table, Map<Long, Partition> partitions) {}

    private final Path root;
    private final BucketContext context;
    private final Upkeep upkeep;
    private final OpenSnapshots openSnapshots;
    private final Executor deleters;
    private final Map<Long, Served> tables = new ConcurrentHashMap<>();
    private final Map<BucketId, BucketHistory> histories = new ConcurrentHashMap<>();

    /** As they were at the start, for the buckets that are not open yet. */
    private final Map<BucketId, ManifestPointers.Current> pointers;

    /** Changed under this object's lock, so that no bucket is opened after its drop. */
    private final Map<BucketId, Bucket> buckets = new ConcurrentHashMap<>();

    /** Buckets keep their files in {@code root/TABLE/PARTITION/BUCKET}. */
    public Tablet(
            Path root,
            BucketContext context,
            Map<BucketId, ManifestPointers.Current> pointers,
            Upkeep upkeep,
            OpenSnapshots openSnapshots,
            Executor deleters) {
        this.root = root;
        this.context = context;
        this.pointers = new ConcurrentHashMap<>(pointers);
        this.upkeep = upkeep;
        this.openSnapshots = openSnapshots;
        this.deleters = deleters;
    }

    @Override
    public synchronized void serve(TableInfo table) {
        Served before = tables.get(table.id());
        tables.put(
                table.id(),
                new Served(
                        table, before == null ? new ConcurrentHashMap<>() : before.partitions()));
        if (before != null && !before.table().equals(table)) {
            Upkeep.forEach(within(Scope.table(table.id())).stream(), bucket -> bucket.alter(table));
        }
    }

    @Override
    public void serve(long tableId, Partition partition) {
        Served served = requireNonNull(tables.get(tableId));
        served.partitions().put(partition.id(), partition);
        boolean hasFolder =
                Files.exists(root.resolve(Scope.partition(tableId, partition.id()).path()));
        for (BucketId id : served.table().buckets(partition.id())) {
            if (pointers.containsKey(id)
                    || histories.containsKey(id)
                    || (hasFolder && Files.exists(folder(id)))) {
                bucket(id);
            }
        }
    }

    @Override
    public void publish(BucketId id, BucketHistory history) {
        BucketHistory before =
                Objects.requireNonNullElse(histories.put(id, history), BucketHistory.EMPTY);
        evictSnapshots(id, before, history);
        upkeep.tidy(Stream.ofNullable(buckets.get(id)).toList());
    }

    @Override
    public synchronized CompletableFuture<?> drop(Scope scope) {
        Served served = tables.get(scope.tableId());
        if (scope.partitionId().isEmpty()) {
            tables.remove(scope.tableId());
        } else if (served != null) {
            served.partitions().remove(scope.partitionId().getAsLong());
        }
        List<Bucket> dropped = within(scope);
        dropped.forEach(bucket -> buckets.remove(bucket.id()));
        for (BucketId id : histories.keySet().stream().filter(scope::contains).toList()) {
            evictSnapshots(id, requireNonNull(histories.remove(id)), BucketHistory.EMPTY);
        }
        // The local files go first, and whatever the remote store does: a drop must free the disk.
        return Upkeep.forEach(dropped.stream(), bucket -> bucket.close(dropped(bucket.id())))
                .thenCompose(closed -> Blocking.supply(() -> deleteLocal(scope), context.owners()))
                .thenCompose(
                        deleted ->
                                Upkeep.forEach(
                                        dropped.stream(), bucket -> upkeep.idle(bucket.id())))
                .thenCompose(idle -> Blocking.supply(() -> deleteRemote(scope), deleters));
    }

    @Override
    public CompletableFuture<?> snapshot(BucketId id, long offset) {
        return reached(id, offset).thenCompose(upkeep::take);
    }

    @Override
    public Map<BucketId, TieredLog> logs() {
        Map<BucketId, TieredLog> logs = new HashMap<>();
        for (Bucket bucket : buckets.values()) {
            if (bucket.isInService()) {
                logs.put(bucket.id(), bucket.log());
            }
        }
        return logs;
    }

    /** The buckets that are open or opening. */
    public List<Bucket> buckets() {
        return List.copyOf(buckets.values());
    }

    /** Closes all buckets at once. */
    @Override
    public void close() {
        FlussLiteException stopping =
                FlussLiteException.of(ErrorCode.UNAVAILABLE, "The server is stopping.");
        Upkeep.allOf(buckets().stream().map(bucket -> bucket.close(stopping)).toList())
                .orTimeout(CLOSE_TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                .whenComplete((closed, e) -> openSnapshots.close())
                .join();
    }

    /** The bucket, which may still be opening. Throws if it is not served. */
    Bucket bucket(BucketId id) {
        Bucket bucket = buckets.get(id);
        if (bucket != null) {
            return bucket;
        }
        synchronized (this) {
            return buckets.computeIfAbsent(id, this::open);
        }
    }

    /** Completes when the bucket has a snapshot at or past an offset. */
    CompletableFuture<?> snapshotUpTo(BucketId id, long offset) {
        return reached(id, offset).thenCompose(bucket -> upkeep.snapshot(bucket, offset));
    }

    /** A snapshot does not need its bucket to be in service. */
    CompletableFuture<Response<SnapshotPage>> readSnapshot(ReadSnapshot request) {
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

    private Bucket open(BucketId id) {
        TableInfo table = table(id);
        Partition partition =
                requireNonNull(
                        requireNonNull(tables.get(id.tableId()))
                                .partitions()
                                .get(id.partitionId()));
        boolean partitioned = table.definition().isPartitioned();
        ManifestOwner owner =
                new ManifestOwner(
                        table.path().database(),
                        table.path().table(),
                        partitioned
                                ? Optional.of(String.join("$", partition.values()))
                                : Optional.empty(),
                        table.id(),
                        Scope.around(id).partitionId(),
                        id.bucket());
        RemoteLog remote =
                new RemoteLog(
                        id, owner, Optional.ofNullable(pointers.remove(id)), context.remote());
        return new Bucket(id, table, folder(id), () -> history(id), remote, context);
    }

    /** A primary-key bucket, once it is open, if its log has come so far. */
    private CompletableFuture<Bucket> reached(BucketId id, long offset) {
        Bucket bucket = bucket(id);
        return bucket.opened()
                .thenApply(
                        opened -> {
                            if (!bucket.table().schema().hasPrimaryKey()) {
                                throw Catalog.noSnapshots(bucket.table());
                            }
                            if (offset > bucket.log().endOffset()) {
                                throw LogFetcher.outOfRange(bucket, offset);
                            }
                            return bucket;
                        });
    }

    private List<Bucket> within(Scope scope) {
        return buckets.values().stream().filter(bucket -> scope.contains(bucket.id())).toList();
    }

    private TableInfo table(BucketId id) {
        Served served = tables.get(id.tableId());
        if (served == null || !served.partitions().containsKey(id.partitionId())) {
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

    private Scope deleteLocal(Scope scope) throws IOException {
        Disk.deleteTree(root.resolve(scope.path()));
        return scope;
    }

    private Scope deleteRemote(Scope scope) throws IOException {
        for (String prefix : RemoteKeys.all(scope)) {
            context.remote().store().deleteAll(prefix);
        }
        return scope;
    }

    private Path folder(BucketId id) {
        return root.resolve(Scope.path(id));
    }
}
