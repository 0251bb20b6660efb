package io.flusslite.server.tablet;

import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.manifest.ManifestJson;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.DataMessages.BucketBytes;
import io.flusslite.common.protocol.DataMessages.BucketFailure;
import io.flusslite.common.protocol.DataMessages.BucketOffset;
import io.flusslite.common.protocol.DataMessages.Fetch;
import io.flusslite.common.protocol.DataMessages.Fetched;
import io.flusslite.common.protocol.DataMessages.ListOffsets;
import io.flusslite.common.protocol.DataMessages.LookedUp;
import io.flusslite.common.protocol.DataMessages.Lookup;
import io.flusslite.common.protocol.DataMessages.Offsets;
import io.flusslite.common.protocol.DataMessages.PrefixLookup;
import io.flusslite.common.protocol.DataMessages.PrefixRows;
import io.flusslite.common.protocol.DataMessages.ReadSnapshot;
import io.flusslite.common.protocol.DataMessages.SnapshotPage;
import io.flusslite.common.protocol.DataMessages.Write;
import io.flusslite.common.protocol.DataMessages.Written;
import io.flusslite.common.protocol.Empty;
import io.flusslite.common.protocol.Failure;
import io.flusslite.common.protocol.RowMessages;
import io.flusslite.common.protocol.RowMessages.CloseView;
import io.flusslite.common.protocol.RowMessages.CountRows;
import io.flusslite.common.protocol.RowMessages.ReadRows;
import io.flusslite.common.protocol.RowMessages.RowCount;
import io.flusslite.common.protocol.RowMessages.RowCounts;
import io.flusslite.common.protocol.RowMessages.RowPage;
import io.flusslite.common.protocol.SavepointMessages.CommitTime;
import io.flusslite.common.protocol.SavepointMessages.CommitTimes;
import io.flusslite.common.protocol.SavepointMessages.FindCommitTimes;
import io.flusslite.common.protocol.TruncateMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.type.Limits;
import io.flusslite.server.bucket.Bucket;
import io.flusslite.server.control.Capacity;
import io.flusslite.server.disk.Async;
import io.flusslite.server.disk.Blocking;
import io.flusslite.server.disk.Heap;
import io.flusslite.server.kv.KvReads;
import io.flusslite.server.kv.KvStore;
import io.flusslite.server.kv.OpenViews;
import io.flusslite.server.response.Response;
import io.flusslite.server.rpc.Turns;
import io.flusslite.server.tiering.TieredLog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Answers the calls of {@link DataMessages} and {@link RowMessages}. It never blocks its caller.
 */
public final class DataDesk {

    private static final long MAX_NAMED_BUCKETS = new Capacity(Heap.BYTES).maxBuckets();

    /** The keys of a longer lookup are not even parsed on the caller's thread. */
    private static final int SHORT_LOOKUP_BYTES = 1 << 10;

    /** Must not block. */
    private interface StoreRead<T> {
        CompletableFuture<T> start(KvStore store, TableDefinition table);
    }

    private final Tablet tablet;
    private final Executor readers;
    private final Executor remoteReaders;
    private final ReadAhead readAhead;
    private final OpenViews views;

    /**
     * {@code readers} block on the disk alone, and {@code remoteReaders} on the remote store too.
     */
    public DataDesk(Tablet tablet, Executor readers, Executor remoteReaders) {
        this.tablet = tablet;
        this.readers = readers;
        views = new OpenViews(readers);
        this.remoteReaders = remoteReaders;
        readAhead = new ReadAhead(remoteReaders, Heap.BYTES / 6);
    }

    public CompletableFuture<Response<Written>> write(Write request, ByteBuffer payload) {
        return write(request.buckets(), request.shares(payload));
    }

    CompletableFuture<Response<Written>> write(List<BucketBytes> buckets, List<ByteBuffer> shares) {
        requireFew(buckets);
        Queue<BucketFailure> failures = new ConcurrentLinkedQueue<>();
        List<CompletableFuture<?>> writes = new ArrayList<>();
        for (int i = 0; i < shares.size(); i++) {
            ByteBuffer batches = shares.get(i);
            writes.add(
                    onBucket(
                            buckets.get(i).bucket(),
                            failures,
                            bucket ->
                                    bucket.write(batches.duplicate())
                                            .thenRun(() -> traffic(bucket.id()).wrote(batches))));
        }
        return Async.allOf(writes)
                .thenApply(done -> Response.of(new Written(List.copyOf(failures))));
    }

    public CompletableFuture<Response<Fetched>> fetch(Fetch request, Turns turns) {
        requireFew(request.buckets());
        return tablet.knowing(
                request.buckets().stream().map(BucketOffset::bucket),
                () ->
                        new LogFetcher(tablet, readAhead, remoteReaders, request)
                                .run(turns, readers));
    }

    public CompletableFuture<Offsets> offsets(ListOffsets request) {
        requireFew(request.buckets());
        Queue<BucketFailure> failures = new ConcurrentLinkedQueue<>();
        Map<BucketId, LogBounds> bounds = new ConcurrentHashMap<>();
        OptionalLong time = request.timestampMillis();
        Function<Bucket, CompletableFuture<?>> find =
                bucket ->
                        bucket.settled()
                                .thenCompose(
                                        opened ->
                                                CompletableFuture.runAsync(
                                                        () ->
                                                                bounds.put(
                                                                        bucket.id(),
                                                                        bounds(bucket, time)),
                                                        poolFor(bucket.log(), time)));
        return Async.allOf(
                        request.buckets().stream().map(id -> onBucket(id, failures, find)).toList())
                .thenApply(
                        done ->
                                new Offsets(
                                        request.buckets().stream()
                                                .flatMap(id -> Stream.ofNullable(bounds.get(id)))
                                                .toList(),
                                        List.copyOf(failures)));
    }

    public CompletableFuture<CommitTimes> commitTimes(FindCommitTimes request) {
        requireFew(request.buckets());
        Queue<BucketFailure> failures = new ConcurrentLinkedQueue<>();
        Queue<CommitTime> found = new ConcurrentLinkedQueue<>();
        List<CompletableFuture<?>> reads = new ArrayList<>();
        for (BucketOffset at : request.buckets()) {
            reads.add(
                    onBucket(
                            at.bucket(),
                            failures,
                            bucket -> commitTime(bucket, at.offset()).thenAccept(found::add)));
        }
        return Async.allOf(reads)
                .thenApply(done -> new CommitTimes(List.copyOf(found), List.copyOf(failures)));
    }

    public CompletableFuture<Response<SnapshotPage>> readSnapshot(
            ReadSnapshot request, Turns turns) {
        return tablet.readSnapshot(request, turns)
                .thenApply(page -> traffic(request.bucket()).read(page));
    }

    public CompletableFuture<Response<RowPage>> readRows(ReadRows request, Turns turns) {
        return tablet.knowing(
                        Stream.of(request.bucket()),
                        () -> readRows(tablet.bucket(request.bucket()), request, turns))
                .thenApply(page -> traffic(request.bucket()).read(page));
    }

    private CompletableFuture<Response<RowPage>> readRows(
            Bucket bucket, ReadRows request, Turns turns) {
        if (!bucket.table().schema().hasPrimaryKey()) {
            throw FlussLiteException.invalid(
                    "%s is a log table, so it has no rows by key. Scan its log instead.",
                    bucket.table().path());
        }
        Response<RowPage> neverWritten =
                Response.of(new RowPage(Optional.empty(), /* fromNewView= */ true));
        return bucket.settled()
                .thenRun(bucket::requireCurrent)
                .thenCompose(
                        current ->
                                bucket.log().endOffset() == 0
                                        ? CompletableFuture.completedFuture(neverWritten)
                                        : inTurn(
                                                bucket,
                                                turns,
                                                (store, table) ->
                                                        CompletableFuture.supplyAsync(
                                                                () ->
                                                                        views.read(
                                                                                store, table,
                                                                                request),
                                                                readers)));
    }

    public CompletableFuture<TruncateMessages.RowsCleared> clearRows(
            TruncateMessages.ClearRows request) {
        return tablet.knowing(
                Stream.of(request.bucket()),
                () -> tablet.bucket(request.bucket()).remover().clear(request, readers));
    }

    public CompletableFuture<Empty> closeView(CloseView request) {
        views.close(request.bucket(), request.view());
        return CompletableFuture.completedFuture(new Empty());
    }

    public CompletableFuture<RowCounts> rowCounts(CountRows request) {
        requireFew(request.buckets());
        Queue<BucketFailure> failures = new ConcurrentLinkedQueue<>();
        Queue<RowCount> counts = new ConcurrentLinkedQueue<>();
        Function<Bucket, CompletableFuture<?>> count =
                bucket ->
                        bucket.rowCount()
                                .thenAccept(rows -> counts.add(new RowCount(bucket.id(), rows)));
        return Async.allOf(
                        request.buckets().stream()
                                .map(id -> onBucket(id, failures, count))
                                .toList())
                .thenApply(done -> new RowCounts(List.copyOf(counts), List.copyOf(failures)));
    }

    public CompletableFuture<Response<Empty>> manifest(BucketId bucket) {
        return tablet.remoteView(bucket)
                .thenCompose(remote -> remote.load(remoteReaders))
                .thenApplyAsync(ManifestJson::write, readers)
                .thenApply(json -> new Response<>(new Empty(), List.of(ByteBuffer.wrap(json))));
    }

    public CompletableFuture<Response<LookedUp>> lookup(
            Lookup request, ByteBuffer payload, Turns turns) {
        return readStore(
                        request.bucket(),
                        turns,
                        (store, table) -> lookup(store, table, request, payload))
                .thenApply(
                        found ->
                                traffic(request.bucket())
                                        .lookedUp(found.message().answeredKeys(), found));
    }

    public CompletableFuture<Response<PrefixRows>> lookupPrefixes(
            PrefixLookup request, ByteBuffer payload, Turns turns) {
        return readStore(
                        request.bucket(),
                        turns,
                        (store, table) ->
                                CompletableFuture.supplyAsync(
                                        () ->
                                                KvReads.lookupPrefixes(
                                                        store, table, request, keys(payload)),
                                        readers))
                .thenApply(
                        found ->
                                traffic(request.bucket())
                                        .lookedUp(found.message().rowCounts().size(), found));
    }

    /** Waking a reader and being woken by it takes longer than a few rows from memory do. */
    private CompletableFuture<Response<LookedUp>> lookup(
            KvStore store, TableDefinition table, Lookup request, ByteBuffer payload) {
        Optional<Response<LookedUp>> atHand =
                payload.remaining() <= SHORT_LOOKUP_BYTES
                        ? KvReads.lookupAtHand(
                                store, table, request.columnIds(), keys(payload.duplicate()))
                        : Optional.empty();
        return atHand.map(CompletableFuture::completedFuture)
                .orElseGet(
                        () ->
                                CompletableFuture.supplyAsync(
                                        () ->
                                                KvReads.lookup(
                                                        store,
                                                        table,
                                                        request.columnIds(),
                                                        keys(payload)),
                                        readers));
    }

    /** Each entry costs a task and a part of the answer, however short it is. */
    private static void requireFew(List<?> buckets) {
        if (buckets.size() > MAX_NAMED_BUCKETS) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A call names %d buckets, and this server can have only %d.",
                    buckets.size(),
                    MAX_NAMED_BUCKETS);
        }
    }

    private TableTraffic traffic(BucketId bucket) {
        return tablet.traffic(bucket.tableId());
    }

    private <T> CompletableFuture<T> readStore(BucketId id, Turns turns, StoreRead<T> read) {
        return tablet.knowing(Stream.of(id), () -> readStore(tablet.bucket(id), turns, read));
    }

    private <T> CompletableFuture<T> readStore(Bucket bucket, Turns turns, StoreRead<T> read) {
        if (!bucket.table().schema().hasPrimaryKey()) {
            throw FlussLiteException.invalid(
                    "%s is a log table, so it has no key to look up. Scan it instead.",
                    bucket.table().path());
        }
        // First, so that the store that comes next has at least all that was acknowledged by then.
        return bucket.settled()
                .thenRun(bucket::requireCurrent)
                .thenCompose(current -> inTurn(bucket, turns, read));
    }

    private <T> CompletableFuture<T> inTurn(Bucket bucket, Turns turns, StoreRead<T> read) {
        return bucket.store()
                .thenCompose(
                        store -> turns.take(() -> read.start(store, bucket.table().definition())));
    }

    /** Runs work on one bucket of a request. Its failure is noted, and fails no other. */
    private CompletableFuture<?> onBucket(
            BucketId id,
            Queue<BucketFailure> failures,
            Function<Bucket, CompletableFuture<?>> work) {
        return tablet.knowing(
                        Stream.of(id), () -> work.apply(tablet.bucket(id)).thenApply(done -> id))
                .exceptionally(
                        e -> {
                            failures.add(new BucketFailure(id, Failure.of(e)));
                            return null;
                        });
    }

    private CompletableFuture<CommitTime> commitTime(Bucket bucket, long offset) {
        return bucket.settled()
                .thenCompose(
                        opened ->
                                Blocking.supply(
                                        () -> readCommitTime(bucket, offset),
                                        bucket.log().isRemote(offset) ? remoteReaders : readers));
    }

    private static CommitTime readCommitTime(Bucket bucket, long offset) throws IOException {
        bucket.requireCurrent();
        TieredLog log = bucket.log();
        try {
            return new CommitTime(
                    bucket.id(), log.startOffset(), log.endOffset(), log.commitTimeAt(offset));
        } catch (IOException e) {
            TieredLog now = bucket.log();
            if (now.local().startOffset() > log.local().startOffset()
                    || now.startOffset() > log.startOffset()) {
                return readCommitTime(bucket, offset); // A segment has just gone.
            }
            throw e;
        }
    }

    private Executor poolFor(TieredLog log, OptionalLong timestampMillis) {
        return timestampMillis.isPresent() && log.isRemote(log.startOffset())
                ? remoteReaders
                : readers;
    }

    private static LogBounds bounds(Bucket bucket, OptionalLong timestampMillis) {
        bucket.requireCurrent();
        TieredLog log = bucket.log();
        try {
            return new LogBounds(
                    bucket.id(),
                    log.startOffset(),
                    log.endOffset(),
                    timestampMillis.isEmpty()
                            ? OptionalLong.empty()
                            : OptionalLong.of(log.offsetAt(timestampMillis.getAsLong())));
        } catch (IOException e) {
            if (bucket.log().local().startOffset()
                    > log.local().startOffset()) { // A segment has just gone.
                return bounds(bucket, timestampMillis);
            }
            throw new UncheckedIOException(e);
        }
    }

    private static List<byte[]> keys(ByteBuffer payload) {
        List<byte[]> keys = new ArrayList<>();
        while (payload.hasRemaining()) {
            int length = payload.remaining() < Integer.BYTES ? 0 : payload.getInt();
            if (length < 1
                    || length > payload.remaining()
                    || keys.size() == Limits.MAX_LOOKUP_KEYS) {
                throw FlussLiteException.invalid(
                        "A lookup's payload must be up to %d keys, each after its length.",
                        Limits.MAX_LOOKUP_KEYS);
            }
            byte[] key = new byte[length];
            payload.get(key);
            keys.add(key);
        }
        return keys;
    }
}
