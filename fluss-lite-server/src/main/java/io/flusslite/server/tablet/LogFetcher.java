package io.flusslite.server.tablet;

import io.flusslite.common.batch.BatchFilter;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.DataMessages.BucketFailure;
import io.flusslite.common.protocol.DataMessages.BucketOffset;
import io.flusslite.common.protocol.DataMessages.Fetch;
import io.flusslite.common.protocol.DataMessages.Fetched;
import io.flusslite.common.protocol.DataMessages.FetchedBucket;
import io.flusslite.common.protocol.DataMessages.RemoteBucket;
import io.flusslite.common.protocol.Failure;
import io.flusslite.common.segment.LogSlice;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.bucket.Bucket;
import io.flusslite.server.disk.Async;
import io.flusslite.server.disk.Blocking;
import io.flusslite.server.disk.Heap;
import io.flusslite.server.log.LogView;
import io.flusslite.server.response.Response;
import io.flusslite.server.rpc.Turns;
import io.flusslite.server.tiering.TieredLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/**
 * One fetch. If it finds nothing, it waits until a commit or a remote read wakes it, or its time is
 * up.
 */
final class LogFetcher {
    static final int MAX_BYTES = Heap.scaled(16 << 20);
    static final Duration MAX_WAIT = Duration.ofSeconds(60);

    /** How soon a reader asks again that found no room to read ahead. */
    private static final long NO_ROOM_WAIT_MILLIS = 10;

    private record Position(Bucket bucket, ReadAhead.Wanted wanted) {
        long offset() {
            return wanted.offset();
        }
    }

    private final Tablet tablet;
    private final Fetch request;
    private final ReadAhead readAhead;
    private final Executor remoteReaders;
    private final List<Position> positions = new ArrayList<>();
    private final List<BucketFailure> failures = new ArrayList<>();
    private final List<FetchedBucket> fetched = new ArrayList<>();
    private final List<ByteBuffer> payload = new ArrayList<>();
    private final Map<BucketId, CompletableFuture<RemoteBucket>> descriptions =
            new LinkedHashMap<>();
    private long waitMillis;

    LogFetcher(Tablet tablet, ReadAhead readAhead, Executor remoteReaders, Fetch request) {
        this.tablet = tablet;
        this.request = request;
        this.readAhead = readAhead;
        this.remoteReaders = remoteReaders;
        waitMillis = Math.min(request.maxWaitMillis(), MAX_WAIT.toMillis());
        Optional<Set<Integer>> columnIds = request.columnIds().map(Set::copyOf);
        Map<Long, BatchFilter> filters = new HashMap<>();
        for (BucketOffset at : request.buckets()) {
            try {
                Bucket bucket = tablet.bucket(at.bucket());
                BatchFilter filter =
                        filters.computeIfAbsent(
                                at.bucket().tableId(),
                                id ->
                                        BatchFilter.of(
                                                request.filter(),
                                                request.schemaId(),
                                                bucket.table().definition()));
                positions.add(
                        new Position(
                                bucket,
                                new ReadAhead.Wanted(at.bucket(), at.offset(), columnIds, filter)));
            } catch (FlussLiteException e) {
                failures.add(new BucketFailure(at.bucket(), Failure.of(e)));
            }
        }
    }

    CompletableFuture<Response<Fetched>> run(Turns turns, Executor readers) {
        return Async.allOf(positions.stream().map(p -> p.bucket().settled()).toList())
                .thenCompose(opened -> news())
                .thenCompose(woken -> turns.supply(() -> read(woken), readers));
    }

    private static FlussLiteException outOfRange(Bucket bucket, long offset) {
        TieredLog log = bucket.log();
        return FlussLiteException.of(
                ErrorCode.OFFSET_OUT_OF_RANGE,
                "Offset %d is not in %s, whose earliest offset is %d and whose end is %d. %s",
                offset,
                bucket.id().describe(bucket.table().path()),
                log.startOffset(),
                log.endOffset(),
                offset < log.startOffset()
                        ? "Retention has removed it: read from the earliest, and raise 'table.log.ttl'."
                        : "The server has lost its newest writes, or the offset is of another table.");
    }

    /** Watches first and looks second, so that no commit can fall between the two. */
    private CompletableFuture<Boolean> news() {
        CompletableFuture<Boolean> news = new CompletableFuture<>();
        Runnable wake = () -> news.complete(true);
        for (Position position : positions) {
            if (!watch(position, wake)) {
                wake.run();
            }
        }
        if (!failures.isEmpty()) {
            wake.run();
        }
        news.thenRun(() -> positions.forEach(position -> position.bucket().unwatch(wake)));
        return news.completeOnTimeout(false, waitMillis, TimeUnit.MILLISECONDS);
    }

    /** Arranges for {@code wake} to run when a position has something; false if it has already. */
    private boolean watch(Position position, Runnable wake) {
        try {
            TieredLog log = logAround(position);
            if (!log.isRemote(position.offset())) {
                position.bucket().watch(wake);
                return logAround(position).endOffset() == position.offset();
            }
            Optional<? extends CompletableFuture<?>> remote =
                    request.directRead()
                            ? describe(position, log)
                            : readAhead.want(position.wanted(), log);
            remote.ifPresent(read -> read.whenComplete((done, e) -> wake.run()));
            if (remote.isEmpty()) {
                waitMillis = Math.min(waitMillis, NO_ROOM_WAIT_MILLIS);
            }
            return true;
        } catch (FlussLiteException reportedByTheRead) {
            return false;
        }
    }

    /** The client reads all that it is told of, so it is told of about one fetch's worth. */
    private Optional<CompletableFuture<RemoteBucket>> describe(Position position, TieredLog log) {
        if ((long) descriptions.size() * request.maxBytesForBucket()
                >= Math.max(1, request.maxBytes())) {
            return Optional.empty();
        }
        CompletableFuture<RemoteBucket> description =
                log.remote()
                        .load(remoteReaders)
                        .thenCompose(
                                loaded ->
                                        Blocking.supply(
                                                () -> log.describe(position.offset()),
                                                Runnable::run));
        descriptions.put(position.bucket().id(), description);
        return Optional.of(description);
    }

    private Response<Fetched> read(boolean woken) {
        List<RemoteBucket> described = new ArrayList<>();
        int room = Math.min(request.maxBytes(), MAX_BYTES);
        for (Position position : positions) {
            BucketId id = position.bucket().id();
            try {
                TieredLog log = logAround(position);
                CompletableFuture<RemoteBucket> description = descriptions.get(id);
                if (description != null && description.isDone()) {
                    described.add(description.join());
                } else if (position.offset() < log.endOffset() && (room > 0 || payload.isEmpty())) {
                    room -= add(position, log, room);
                } else if (position.offset() == log.endOffset() && !woken) {
                    position.bucket()
                            .requireCurrent(); // Or the reader would wait here while another node
                    // leads.
                }
            } catch (IOException | FlussLiteException | CompletionException e) {
                noteFailure(position, e);
            }
        }
        return new Response<>(new Fetched(fetched, described, failures), payload);
    }

    /** Adds what one bucket has ready, and returns how much of the room that takes. */
    private int add(Position position, TieredLog log, int room) throws IOException {
        LogView.ReadLimit limit =
                new LogView.ReadLimit(
                        position.wanted().columnIds(),
                        position.wanted().filter(),
                        Math.min(room, request.maxBytesForBucket()),
                        payload.isEmpty() ? Integer.MAX_VALUE : room);
        Optional<LogSlice> slice =
                log.isRemote(position.offset())
                        ? readAhead.take(position.wanted(), log, limit)
                        : Optional.of(log.local().read(position.offset(), limit))
                                .filter(b -> !b.isEmpty())
                                .map(LogSlice::of);
        if (slice.isEmpty()) {
            // A local batch that does not fit ends the answer, or every other file would be opened
            // in vain.
            return log.isRemote(position.offset()) ? 0 : room;
        }
        fetched.add(
                new FetchedBucket(
                        position.bucket().id(),
                        slice.get().bytes(),
                        slice.get().cutAt(),
                        log.endOffset()));
        payload.addAll(slice.get().batches());
        tablet.traffic(position.bucket().id().tableId()).read(slice.get().batches());
        return slice.get().batches().stream()
                .mapToInt(batch -> limit.filter().weigh(batch.remaining()))
                .sum();
    }

    /** A file may have gone since the log was looked at: expired, dropped, or moved to remote. */
    private void noteFailure(Position position, Exception cause) {
        try {
            boolean moved =
                    logAround(position).isRemote(position.offset())
                            && cause instanceof NoSuchFileException;
            if (!moved) {
                failures.add(new BucketFailure(position.bucket().id(), Failure.of(cause)));
            }
        } catch (FlussLiteException gone) {
            failures.add(new BucketFailure(position.bucket().id(), Failure.of(gone)));
        }
    }

    /** The bucket's log, if the offset is within it or at its end. */
    static TieredLog logAround(Bucket bucket, long offset) {
        if (offset > bucket.log().endOffset()) {
            bucket.requireCurrent(); // A reader may have seen more on the last leader than this
            // one has committed yet.
        }
        TieredLog log = bucket.log();
        if (offset < log.startOffset() || offset > log.endOffset()) {
            throw outOfRange(bucket, offset);
        }
        return log;
    }

    private static TieredLog logAround(Position position) {
        return logAround(position.bucket(), position.offset());
    }
}
