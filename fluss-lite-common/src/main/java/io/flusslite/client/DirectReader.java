package io.flusslite.client;

import io.flusslite.client.transport.ClientThreads;
import io.flusslite.client.transport.Futures;
import io.flusslite.client.transport.Reply;
import io.flusslite.client.transport.Transport;
import io.flusslite.common.batch.BatchFilter;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.DataMessages.BucketFailure;
import io.flusslite.common.protocol.DataMessages.BucketOffset;
import io.flusslite.common.protocol.DataMessages.Fetched;
import io.flusslite.common.protocol.DataMessages.FetchedBucket;
import io.flusslite.common.protocol.DataMessages.RemoteBucket;
import io.flusslite.common.protocol.Failure;
import io.flusslite.common.segment.LogSlice;
import io.flusslite.common.segment.RemoteLogReader;
import io.flusslite.common.segment.SegmentKeys;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TableDefinition;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Turns an answer that says where the log lies in the remote tier into one that holds the batches,
 * as if the server had read them. The buckets are read side by side, on threads of its own.
 */
final class DirectReader implements AutoCloseable {
    /**
     * Also the most buckets that are read for one answer, since each may bring a whole stripe. The
     * others come first in the next fetch.
     */
    private static final int THREADS = 4;

    private static final Duration MAX_IDLE = Duration.ofSeconds(10);

    /** What the read of one bucket adds to an answer. */
    private sealed interface Outcome {}

    private record Read(RemoteBucket where, LogSlice slice) implements Outcome {}

    private record Unreadable(BucketFailure failure) implements Outcome {}

    /** The bucket is left out, so the next fetch asks for the same offset. */
    private record AskAgain() implements Outcome {}

    private final Transport transport;
    private final RemoteLogReader reader;
    private final Duration patience;
    private final ClientThreads threads = new ClientThreads();
    private final ThreadPoolExecutor pool;

    /** For a bucket whose last read found an object gone, the id of that segment. */
    private final Map<BucketId, String> missed = new ConcurrentHashMap<>();

    DirectReader(Transport transport, UriOpener opener, Map<String, String> options) {
        this.transport = transport;
        reader = new RemoteLogReader(new UriFiles(opener));
        patience =
                ClientOptions.REQUEST_TIMEOUT
                        .get(options)
                        .plus(ClientOptions.RETRY_TIMEOUT.get(options));
        // The queue is short: a scanner has one answer of each node read at a time.
        pool =
                new ThreadPoolExecutor(
                        THREADS,
                        THREADS,
                        MAX_IDLE.toMillis(),
                        TimeUnit.MILLISECONDS,
                        new LinkedBlockingQueue<>(),
                        work -> threads.create("remote", work),
                        new ThreadPoolExecutor.DiscardPolicy());
        pool.allowCoreThreadTimeOut(true);
    }

    /** Does not block. A bucket that cannot be read becomes one of the answer's failures. */
    CompletableFuture<Reply<Fetched>> complete(
            DataMessages.Fetch request, Reply<Fetched> answer, TableDefinition table) {
        if (answer.message().remote().isEmpty()) {
            return CompletableFuture.completedFuture(answer);
        }
        BatchFilter filter = BatchFilter.of(request.filter(), request.schemaId(), table);
        List<CompletableFuture<Outcome>> reads =
                answer.message().remote().stream()
                        .limit(THREADS)
                        .map(where -> start(request, filter, where))
                        .toList();
        return CompletableFuture.allOf(reads.toArray(CompletableFuture<?>[]::new))
                .thenApply(
                        done -> join(answer, reads.stream().map(CompletableFuture::join).toList()));
    }

    @Override
    public void close() {
        pool.shutdownNow();
        threads.join();
    }

    private CompletableFuture<Outcome> start(
            DataMessages.Fetch request, BatchFilter filter, RemoteBucket where) {
        CompletableFuture<Outcome> outcome = new CompletableFuture<>();
        Future<?> task = pool.submit(() -> outcome.complete(read(request, filter, where)));
        Future<?> alarm =
                transport.schedule(
                        () -> {
                            outcome.complete(unreadable(where, stalled(where)));
                            task.cancel(true);
                        },
                        patience);
        Futures.onDone(outcome, () -> alarm.cancel(false));
        return outcome;
    }

    private Outcome read(DataMessages.Fetch request, BatchFilter filter, RemoteBucket where) {
        String missedBefore = missed.remove(where.bucket());
        try {
            BucketOffset from =
                    request.buckets().stream()
                            .filter(at -> at.bucket().equals(where.bucket()))
                            .findFirst()
                            .orElseThrow();
            return new Read(
                    where,
                    reader.read(
                            where.base().toString(),
                            where.segments(),
                            from.offset(),
                            request.columnIds().map(Set::copyOf),
                            filter,
                            request.maxBytesForBucket()));
        } catch (NoSuchFileException e) {
            // An object is deleted only after it has left the manifest. So if the server names it
            // again, it has not expired or been replaced.
            String segment = where.segments().get(0).id();
            if (segment.equals(missedBefore)) {
                return unreadable(where, missing(e));
            }
            missed.put(where.bucket(), segment);
            return new AskAgain();
        } catch (IOException | RuntimeException | Error e) {
            return unreadable(where, e);
        }
    }

    private static Reply<Fetched> join(Reply<Fetched> answer, List<Outcome> outcomes) {
        List<FetchedBucket> buckets = new ArrayList<>(answer.message().buckets());
        List<BucketFailure> failures = new ArrayList<>(answer.message().failures());
        List<ByteBuffer> parts = new ArrayList<>(List.of(ByteBuffer.wrap(answer.payload())));
        for (Outcome outcome : outcomes) {
            if (outcome instanceof Read read) {
                LogSlice slice = read.slice();
                buckets.add(
                        new FetchedBucket(
                                read.where().bucket(),
                                slice.bytes(),
                                slice.cutAt(),
                                read.where().endOffset()));
                parts.addAll(slice.batches());
            } else if (outcome instanceof Unreadable unreadable) {
                failures.add(unreadable.failure());
            }
        }
        ByteBuffer payload =
                ByteBuffer.allocate(parts.stream().mapToInt(ByteBuffer::remaining).sum());
        parts.forEach(payload::put);
        return new Reply<>(new Fetched(buckets, List.of(), failures), payload.array());
    }

    private static Outcome unreadable(RemoteBucket where, Throwable cause) {
        return new Unreadable(new BucketFailure(where.bucket(), Failure.of(cause)));
    }

    private static FlussLiteException missing(NoSuchFileException e) {
        return FlussLiteException.of(
                ErrorCode.STORAGE,
                "The server lists the remote object %s, but this process cannot find it (%s). To read directly, it must see the server's 'remote.data.dir' at the same address. If it does, restore the object from a backup.",
                e.getFile(),
                e.getCause());
    }

    private FlussLiteException stalled(RemoteBucket where) {
        return FlussLiteException.of(
                ErrorCode.STORAGE,
                "The remote store did not deliver %s within %d ms. Check the store, or raise 'client.retry-timeout'.",
                new SegmentKeys(where.base().toString(), where.segments().get(0).id()).data(),
                patience.toMillis());
    }
}
