package io.flusslite.server.tablet;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.DataMessages.BucketFailure;
import io.flusslite.common.protocol.DataMessages.BucketOffset;
import io.flusslite.common.protocol.DataMessages.Fetch;
import io.flusslite.common.protocol.DataMessages.Fetched;
import io.flusslite.common.protocol.DataMessages.FetchedBucket;
import io.flusslite.common.protocol.Failure;
import io.flusslite.server.bucket.Bucket;
import io.flusslite.server.log.LogView;
import io.flusslite.server.response.Response;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** One fetch. If it finds nothing, it waits until a commit wakes it or its time is up. */
final class LogFetcher {
    static final int MAX_BYTES = 16 << 20;
    static final Duration MAX_WAIT = Duration.ofSeconds(60);

    private record Position(Bucket bucket, long offset) {
        /** Whether a read would give rows or a failure. */
        boolean hasNews() {
            return !bucket.isInService() || bucket.log().endOffset() != offset;
        }
    }

    private final Fetch request;
    private final List<Position> positions = new ArrayList<>();
    private final List<BucketFailure> failures = new ArrayList<>();

    LogFetcher(Tablet tablet, Fetch request) {
        this.request = request;
        for (BucketOffset wanted : request.buckets()) {
            try {
                positions.add(new Position(tablet.bucket(wanted.bucket()), wanted.offset()));
            } catch (FlussLiteException e) {
                failures.add(new BucketFailure(wanted.bucket(), Failure.of(e)));
            }
        }
    }

    CompletableFuture<Response<Fetched>> run(Executor readers) {
        return Tablet.allOf(positions.stream().map(p -> p.bucket().opened()).toList())
                .thenCompose(opened -> news())
                .thenApplyAsync(woken -> read(), readers);
    }

    static FlussLiteException outOfRange(Bucket bucket, long offset) {
        LogView log = bucket.log();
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
        positions.forEach(position -> position.bucket().watch(wake));
        news.thenRun(() -> positions.forEach(position -> position.bucket().unwatch(wake)));
        if (!failures.isEmpty() || positions.stream().anyMatch(Position::hasNews)) {
            wake.run();
        }
        long waitMillis = Math.min(request.maxWaitMillis(), MAX_WAIT.toMillis());
        return news.completeOnTimeout(false, waitMillis, TimeUnit.MILLISECONDS);
    }

    private Response<Fetched> read() {
        Optional<Set<Integer>> columnIds = request.columnIds().map(Set::copyOf);
        List<FetchedBucket> fetched = new ArrayList<>();
        List<ByteBuffer> payload = new ArrayList<>();
        int room = Math.min(request.maxBytes(), MAX_BYTES);
        for (Position position : positions) {
            try {
                LogView log = logAround(position);
                if (position.offset() == log.endOffset() || (room <= 0 && !payload.isEmpty())) {
                    continue;
                }
                LogView.ReadLimit limit =
                        new LogView.ReadLimit(
                                columnIds,
                                Math.min(room, request.maxBytesForBucket()),
                                payload.isEmpty() ? Integer.MAX_VALUE : room);
                List<ByteBuffer> batches = read(position, log, limit);
                int bytes = batches.stream().mapToInt(ByteBuffer::remaining).sum();
                if (bytes > 0) {
                    fetched.add(new FetchedBucket(position.bucket().id(), bytes, log.endOffset()));
                    payload.addAll(batches);
                    room -= bytes;
                }
            } catch (IOException | FlussLiteException e) {
                failures.add(new BucketFailure(position.bucket().id(), Failure.of(e)));
            }
        }
        return new Response<>(new Fetched(fetched, failures), payload);
    }

    private static List<ByteBuffer> read(Position position, LogView log, LogView.ReadLimit limit)
            throws IOException {
        try {
            return log.read(position.offset(), limit);
        } catch (NoSuchFileException e) {
            logAround(position); // Retention or a drop since the view was taken would explain it.
            throw e;
        }
    }

    private static LogView logAround(Position position) {
        LogView log = position.bucket().log();
        if (position.offset() < log.startOffset() || position.offset() > log.endOffset()) {
            throw outOfRange(position.bucket(), position.offset());
        }
        return log;
    }
}
