package io.flusslite.client;

import io.flusslite.client.transport.CallGroup;
import io.flusslite.client.transport.Futures;
import io.flusslite.client.transport.Reply;
import io.flusslite.client.transport.Transport;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.TableInfo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Reads the logs of some of a table's buckets, each in order. The next fetch is under way while the
 * polling thread decodes, so a scanner holds up to two fetches. One thread polls; any may call the
 * other methods.
 */
public final class LogScanner implements AutoCloseable {
    /**
     * A fetch that is replaced still waits at the server, which stops reading a connection that has
     * too many. At this number a new bucket waits for one of them to end.
     */
    private static final int MAX_UNANSWERED_FETCHES = 8;

    /** The reply is the server's answer, once what that left to a direct read has been read. */
    private record Fetch(
            ScanCursors.Plan plan,
            CompletableFuture<?> answer,
            CompletableFuture<Reply<DataMessages.Fetched>> reply) {}

    private final Transport transport;
    private final TableInfo table;
    private final Optional<List<Integer>> columnIds;
    private final int maxBytes;
    private final int maxBytesForBucket;
    private final int maxWaitMillis;
    private final Optional<DirectReader> direct;
    private final ScanCursors cursors;
    private final CallGroup calls = new CallGroup();
    private final Doorbell doorbell = new Doorbell();
    private @Nullable Fetch fetch;
    private boolean fetchLacksBuckets;
    private volatile boolean closed;

    LogScanner(
            Transport transport,
            TableInfo table,
            List<Column> columns,
            Map<String, String> options,
            Optional<DirectReader> direct) {
        this.direct = direct;
        this.transport = transport;
        this.table = table;
        List<Integer> ids = Column.ids(columns).stream().distinct().toList();
        boolean wholeRows = Set.copyOf(ids).containsAll(Column.ids(table.schema().columns()));
        columnIds = wholeRows ? Optional.empty() : Optional.of(ids);
        maxBytes = ClientOptions.FETCH_MAX_BYTES.get(options).intValue();
        maxBytesForBucket = ClientOptions.FETCH_MAX_BYTES_FOR_BUCKET.get(options).intValue();
        long waitMillis = ClientOptions.FETCH_WAIT.get(options).toMillis();
        maxWaitMillis = (int) Math.min(waitMillis, Integer.MAX_VALUE);
        cursors = new ScanCursors(table.path(), columns);
    }

    /** Adds a bucket, or moves within one. A paused bucket stays paused. */
    public synchronized void seek(BucketId bucket, long offset) {
        if (bucket.tableId() != table.id() || offset < 0) {
            throw FlussLiteException.invalid(
                    "Cannot seek to offset %d of bucket %s: give a bucket of %s (id %d) and an"
                            + " offset of 0 or more.",
                    offset, bucket, table.path(), table.id());
        }
        cursors.seek(bucket, offset);
        refetch();
    }

    /** Stops reading a bucket. Like pause and resume, it passes over one that is not being read. */
    public synchronized void remove(BucketId bucket) {
        cursors.remove(bucket);
    }

    /** Returns nothing more of a bucket until {@link #resume}, which goes on where it stopped. */
    public synchronized void pause(BucketId bucket) {
        cursors.pause(bucket);
    }

    public synchronized void resume(BucketId bucket) {
        if (cursors.resume(bucket)) {
            refetch();
        }
    }

    /**
     * Returns as soon as there is something, and nothing after the timeout or a {@link #wakeUp}. It
     * throws if a whole fetch fails, as when the server stays away; the positions are then kept.
     */
    public List<ScanResult> poll(Duration timeout) {
        return doorbell.poll(timeout, this::look).orElse(List.of());
    }

    /** Ends the wait of the current poll, or else of the next that would wait. */
    public void wakeUp() {
        doorbell.wakeUp();
    }

    @Override
    public void close() {
        closed = true;
        calls.end(closedFailure());
        doorbell.wakeUp();
        direct.ifPresent(DirectReader::close);
    }

    private void refetch() {
        fetchLacksBuckets = true;
        doorbell.ring();
    }

    private synchronized Optional<List<ScanResult>> look() {
        if (closed) {
            throw closedFailure();
        }
        List<ScanResult> results = new ArrayList<>();
        if (fetch != null && fetch.reply().isDone() && !cursors.hasUndecoded()) {
            Fetch answered = fetch;
            fetch = null;
            results.addAll(cursors.accept(answered.plan(), Futures.await(answered.reply())));
        }
        if (cursors.hasActiveBuckets() && (fetch == null || shouldReplace(fetch))) {
            startFetch();
        }
        results.addAll(cursors.take());
        return results.isEmpty() ? Optional.empty() : Optional.of(results);
    }

    private boolean shouldReplace(Fetch current) {
        return fetchLacksBuckets
                && !current.answer().isDone()
                && calls.countUnfinished() < MAX_UNANSWERED_FETCHES;
    }

    private void startFetch() {
        if (fetch != null) {
            fetch.reply().cancel(false); // Nothing is read for a fetch that is replaced.
        }
        ScanCursors.Plan plan = cursors.plan();
        DataMessages.Fetch request =
                new DataMessages.Fetch(
                        plan.offsets(),
                        columnIds,
                        maxBytes,
                        maxBytesForBucket,
                        maxWaitMillis,
                        direct.isPresent());
        CompletableFuture<Reply<DataMessages.Fetched>> answer =
                calls.add(transport.exchange(Api.FETCH, request, List.of()));
        fetch =
                new Fetch(
                        plan,
                        answer,
                        answer.thenCompose(answered -> readRemote(request, answered)));
        fetchLacksBuckets = false;
        Futures.onDone(fetch.reply(), doorbell::ring);
    }

    private CompletableFuture<Reply<DataMessages.Fetched>> readRemote(
            DataMessages.Fetch request, Reply<DataMessages.Fetched> answer) {
        return direct.isPresent()
                ? direct.get().complete(request, answer)
                : CompletableFuture.completedFuture(answer);
    }

    private FlussLiteException closedFailure() {
        return FlussLiteException.invalid("The scanner for %s is closed.", table.path());
    }
}
