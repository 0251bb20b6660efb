package io.flusslite.server.tablet;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.manifest.ManifestOwner;
import io.flusslite.common.protocol.DataMessages.ReadSnapshot;
import io.flusslite.common.protocol.DataMessages.SnapshotPage;
import io.flusslite.common.protocol.LeaseMessages.BucketSnapshot;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.time.Monotonic;
import io.flusslite.server.bucket.Bucket;
import io.flusslite.server.bucket.BucketContext;
import io.flusslite.server.bucket.OpenSnapshots;
import io.flusslite.server.control.Catalog;
import io.flusslite.server.control.Scope;
import io.flusslite.server.disk.Async;
import io.flusslite.server.disk.Blocking;
import io.flusslite.server.disk.Disk;
import io.flusslite.server.metastore.ClusterState;
import io.flusslite.server.metastore.ManifestPointers;
import io.flusslite.server.metastore.Mirror;
import io.flusslite.server.replication.Assignment;
import io.flusslite.server.replication.Member;
import io.flusslite.server.replication.Nodes;
import io.flusslite.server.response.Response;
import io.flusslite.server.retention.BucketHistory;
import io.flusslite.server.retention.StoredSnapshot;
import io.flusslite.server.rpc.Turns;
import io.flusslite.server.tiering.RemoteLog;
import io.flusslite.server.tiering.RemoteView;
import java.io.Closeable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The buckets that this node has a copy of. It follows the mirror: it opens what is assigned to it,
 * and deletes what is dropped or has moved away.
 */
public final class Tablet implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Tablet.class);
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(15);

    private final Path root;
    private final BucketContext context;
    private final Mirror mirror;
    private final ClusterState state;
    private final Upkeep upkeep;
    private final OpenSnapshots openSnapshots;
    private final Map<BucketId, Bucket> buckets = new ConcurrentHashMap<>();
    private final Map<Long, TableTraffic> traffic = new ConcurrentHashMap<>();

    // Guarded by this, as are changes to the buckets.
    private final Map<BucketId, Seen> seen = new HashMap<>();
    private final Set<BucketId> removing = new HashSet<>();
    private final Map<Scope, CompletableFuture<?>> dropping = new HashMap<>();
    private boolean hasStarted;
    private boolean closed;

    /** What a bucket has been told, besides its assignment. */
    private record Seen(
            TableInfo table,
            long logStart,
            Optional<Long> snapshotId,
            Optional<ManifestPointers.Current> pointer) {}

    /** Buckets keep their files in {@code root/TABLE/PARTITION/BUCKET}. */
    public Tablet(
            Path root,
            BucketContext context,
            Mirror mirror,
            Upkeep upkeep,
            OpenSnapshots openSnapshots) {
        this.root = root;
        this.context = context;
        this.mirror = mirror;
        this.upkeep = upkeep;
        this.openSnapshots = openSnapshots;
        state = mirror.state();
    }

    /** The mirror's listener. */
    public synchronized void onChanges(ClusterState.Changes changes) {
        if (closed) {
            return;
        }
        changes.drops().forEach(this::drop);
        if (changes.nodes()) {
            buckets.values().forEach(Bucket::onNodesChanged);
        }
        changes.buckets().forEach(this::refresh);
        openSnapshots.retain(state::history);
        hasStarted = true;
    }

    /** Completes when the node has no file of what was dropped, and uploads no more of it. */
    public CompletableFuture<?> finishDrop(Scope scope) {
        return mirror.catchUp()
                .thenCompose(heard -> takeDropping(scope))
                .thenCompose(idle -> delete(scope.path()));
    }

    /** The buckets that are open or opening. */
    public List<Bucket> buckets() {
        return List.copyOf(buckets.values());
    }

    /** Moves on the window of each table's rates, and forgets the tables that are gone. */
    public CompletableFuture<?> sampleTraffic() {
        traffic.keySet().removeIf(id -> state.table(id).isEmpty());
        traffic.values().forEach(table -> table.sample(Monotonic.nowMillis()));
        return Async.done();
    }

    /** Whether it leads a bucket that another node could take over at once. */
    public boolean hasBucketToHandOver() {
        Member self = context.cluster().self();
        Nodes nodes = state.nodes();
        return buckets.values().stream()
                .map(Bucket::assignment)
                .anyMatch(
                        now ->
                                now.isLedBy(self)
                                        && now.inSync().stream()
                                                .anyMatch(
                                                        m ->
                                                                !m.equals(self)
                                                                        && now.replicas()
                                                                                .contains(m.node())
                                                                        && nodes.isSteady(m)));
    }

    /** Closes all buckets at once. Throws unless every log was sound, and is now synced. */
    @Override
    public void close() {
        FlussLiteException stopping =
                FlussLiteException.of(ErrorCode.UNAVAILABLE, "The server is stopping.");
        synchronized (this) {
            closed = true;
        }
        Async.allOf(buckets().stream().map(bucket -> bucket.closeForRestart(stopping)).toList())
                .orTimeout(CLOSE_TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                .whenComplete((done, e) -> openSnapshots.close())
                .join();
    }

    /**
     * Runs a call once this node has heard of its buckets, or can be sure that they do not exist.
     * Another node may have learnt of a new table first.
     */
    <R> CompletableFuture<R> knowing(Stream<BucketId> ids, Supplier<CompletableFuture<R>> call) {
        return after(
                ids.allMatch(id -> buckets.containsKey(id) || state.assignment(id).isPresent()),
                call);
    }

    /** Like {@link #knowing}, for a bucket in an epoch. */
    <R> CompletableFuture<R> knowing(
            BucketId id, int epoch, Function<Bucket, CompletableFuture<R>> call) {
        Bucket known = buckets.get(id);
        return after(
                known != null && known.assignment().epoch() >= epoch, () -> call.apply(bucket(id)));
    }

    Optional<Bucket> find(BucketId id) {
        return Optional.ofNullable(buckets.get(id));
    }

    /** The bucket, which may still be opening. Throws if this node has no copy. */
    Bucket bucket(BucketId id) {
        Bucket bucket = buckets.get(id);
        if (bucket == null) {
            throw Bucket.notLeader(id, table(id), context.cluster().self());
        }
        return bucket;
    }

    /**
     * It is kept by table, so that no count falls when a partition is dropped or a bucket moves.
     */
    TableTraffic traffic(long tableId) {
        return traffic.computeIfAbsent(tableId, id -> new TableTraffic(Monotonic.nowMillis()));
    }

    /** Blocks on the disk. */
    long localBytes(long tableId) {
        return Disk.bytesBelow(root.resolve(Scope.table(tableId).path()).toFile());
    }

    /** Any node can read a snapshot, as it is in the remote store. */
    CompletableFuture<Response<SnapshotPage>> readSnapshot(ReadSnapshot request, Turns turns) {
        BucketId id = request.bucket();
        BucketSnapshot key = new BucketSnapshot(id, request.snapshotId());
        return after(
                state.history(id).find(key.snapshotId()).isPresent(),
                () -> {
                    BucketHistory history = state.history(id);
                    // Being dropped or retired meanwhile would explain a failure.
                    return openSnapshots
                            .read(table(id), request, history, turns)
                            .exceptionallyCompose(
                                    e ->
                                            mirror.catchUp()
                                                    .thenApply(
                                                            heard -> {
                                                                OpenSnapshots.find(
                                                                        table(id),
                                                                        key,
                                                                        state.history(id));
                                                                throw FlussLiteException.from(e);
                                                            }));
                });
    }

    /** A bucket's remote log as it is now, on any node. */
    CompletableFuture<RemoteView> remoteView(BucketId id) {
        return mirror.catchUp()
                .thenApply(
                        heard ->
                                Optional.ofNullable(buckets.get(id))
                                        .map(Bucket::remoteLog)
                                        .orElseGet(() -> remoteLog(id, table(id)))
                                        .view());
    }

    /** Throws unless the bucket exists. */
    TableInfo table(BucketId id) {
        TableInfo table =
                state.table(id.tableId()).orElseThrow(() -> Catalog.tableDropped(id.tableId()));
        if (state.partition(id).isEmpty()) {
            throw partitionDropped(id, table);
        }
        if (id.bucket() < 0 || id.bucket() >= table.bucketCount()) {
            throw FlussLiteException.invalid(
                    "%s has buckets 0 to %d, and no bucket %d.",
                    table.path(), table.bucketCount() - 1, id.bucket());
        }
        return table;
    }

    private <R> CompletableFuture<R> after(boolean isKnown, Supplier<CompletableFuture<R>> call) {
        return (isKnown ? Async.done() : mirror.catchUp()).thenCompose(heard -> call.get());
    }

    private synchronized void refresh(BucketId id) {
        Optional<Assignment.Stored> assignment = state.assignment(id);
        if (closed || assignment.isEmpty() || removing.contains(id)) {
            return;
        }
        if (!assignment.get().value().isHostedBy(context.cluster().self().node())) {
            if (buckets.containsKey(id)
                    || (!hasStarted && Files.exists(root.resolve(Scope.path(id))))) {
                remove(id);
            }
            return;
        }
        TableInfo table = table(id);
        BucketHistory history = state.history(id);
        Seen now =
                new Seen(
                        table,
                        history.logStart(),
                        history.newest().map(StoredSnapshot::id),
                        state.pointer(id));
        Seen before = seen.put(id, now);
        if (before == null) {
            buckets.put(
                    id,
                    new Bucket(
                            id,
                            table,
                            assignment.get(),
                            root.resolve(Scope.path(id)),
                            () -> state.history(id),
                            remoteLog(id, table),
                            context));
            return;
        }
        Bucket bucket = bucket(id);
        now.pointer().ifPresent(bucket.remoteLog()::learn);
        bucket.assign(assignment.get());
        if (!before.table().equals(table)) {
            Upkeep.forEach(Stream.of(bucket), altered -> altered.alter(table));
        }
        if (!before.equals(now)) {
            upkeep.tidy(List.of(bucket));
        }
    }

    /** Deletes a copy that has moved away. Should it be assigned here again, it waits for that. */
    private void remove(BucketId id) {
        FlussLiteException moved = Bucket.notLeader(id, table(id), context.cluster().self());
        removing.add(id);
        CompletableFuture<?> deleted =
                retire(Stream.of(id), bucket -> moved)
                        .thenCompose(closed -> delete(Scope.path(id)));
        Async.onDone(
                deleted,
                done -> onRemoved(id),
                e -> {
                    LOG.warn(
                            "Cannot delete the files of bucket {}, which has moved away. The next start will. {}",
                            id,
                            e.getMessage());
                    onRemoved(id);
                });
    }

    private synchronized void onRemoved(BucketId id) {
        removing.remove(id);
        if (state.assignment(id)
                .filter(now -> now.value().isHostedBy(context.cluster().self().node()))
                .isPresent()) {
            refresh(id);
        }
    }

    /**
     * The local files go at once, whatever the coordinator and the remote store do: a drop must
     * free the disk.
     */
    private void drop(Scope scope) {
        List<BucketId> ids = buckets.keySet().stream().filter(scope::contains).toList();
        CompletableFuture<?> closed =
                retire(
                        ids.stream(),
                        bucket ->
                                scope.partitionId().isEmpty()
                                        ? Catalog.tableDropped(scope.tableId())
                                        : partitionDropped(bucket.id(), bucket.table()));
        dropping.putIfAbsent(
                scope,
                closed.thenCompose(done -> delete(scope.path()))
                        .handle((deleted, triedAgainAtTheFinish) -> ids)
                        .thenCompose(all -> Async.allOf(all.stream().map(upkeep::idle).toList())));
    }

    private synchronized CompletableFuture<Boolean> takeDropping(Scope scope) {
        return dropping.getOrDefault(scope, Async.done()).thenApply(idle -> forgetDropping(scope));
    }

    private synchronized boolean forgetDropping(Scope scope) {
        return dropping.remove(scope) != null;
    }

    private CompletableFuture<?> retire(
            Stream<BucketId> ids, Function<Bucket, FlussLiteException> reason) {
        List<Bucket> retired = ids.flatMap(id -> Stream.ofNullable(buckets.remove(id))).toList();
        retired.forEach(bucket -> seen.remove(bucket.id()));
        return Upkeep.forEach(retired.stream(), bucket -> bucket.close(reason.apply(bucket)));
    }

    private CompletableFuture<Path> delete(String path) {
        return Blocking.supply(
                () -> {
                    Disk.deleteTree(root.resolve(path));
                    return root;
                },
                context.owners());
    }

    private RemoteLog remoteLog(BucketId id, TableInfo table) {
        ManifestOwner owner =
                new ManifestOwner(
                        table.path().database(),
                        table.path().table(),
                        state.partition(id)
                                .filter(any -> table.definition().isPartitioned())
                                .map(partition -> String.join("$", partition.values())),
                        table.id(),
                        Scope.around(id).partitionId(),
                        id.bucket());
        return new RemoteLog(id, owner, state.pointer(id), context.remote());
    }

    private static FlussLiteException partitionDropped(BucketId id, TableInfo table) {
        return FlussLiteException.of(
                ErrorCode.PARTITION_NOT_FOUND,
                "Partition %d of %s has been dropped.",
                id.partitionId(),
                table.path());
    }
}
