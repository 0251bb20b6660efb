package io.flusslite.client;

import io.flusslite.client.transport.Transport;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.filter.Filter;
import io.flusslite.common.filter.FilterLimits;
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

/**
 * Reads the logs of some of a table's buckets, each in order. The next fetch is under way while the
 * polling thread decodes, so a scanner holds one fetch for each node, and one more. One thread
 * polls; any may call the other methods.
 */
@PublicApi
public final class LogScanner implements AutoCloseable {

    private final TableInfo table;

    private final Optional<DirectReader> direct;
    private final ScanCursors cursors;
    private final Fetches fetches;
    private final Doorbell doorbell = new Doorbell();

    private volatile boolean closed;

    LogScanner(
            Transport transport,
            TableInfo table,
            List<Column> columns,
            Filter filter,
            Map<String, String> options,
            Optional<DirectReader> direct) {
        this.direct = direct;

        this.table = table;
        List<Integer> ids = Column.ids(columns).stream().distinct().toList();
        boolean wholeRows = Set.copyOf(ids).containsAll(Column.ids(table.schema().columns()));
        Optional<List<Integer>> columnIds = wholeRows ? Optional.empty() : Optional.of(ids);
        Optional<Filter> sentFilter = FilterLimits.loosen(filter);
        int maxBytes = ClientOptions.FETCH_MAX_BYTES.get(options).intValue();
        int maxBytesForBucket = ClientOptions.FETCH_MAX_BYTES_FOR_BUCKET.get(options).intValue();
        long waitMillis = ClientOptions.FETCH_WAIT.get(options).toMillis();
        int maxWaitMillis = (int) Math.min(waitMillis, Integer.MAX_VALUE);
        TableDecoder decoder = new TableDecoder(transport, table, columns);
        cursors = new ScanCursors(table.path(), decoder::decode);
        fetches =
                new Fetches(
                        transport,
                        cursors,
                        decoder,
                        offsets ->
                                new DataMessages.Fetch(
                                        offsets,
                                        columnIds,
                                        sentFilter,
                                        table.schema().id(),
                                        maxBytes,
                                        maxBytesForBucket,
                                        maxWaitMillis,
                                        direct.isPresent()),
                        direct,
                        doorbell::ring);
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
        refetch(bucket);
    }

    /** Stops reading a bucket. Like pause and resume, it passes over one that is not being read. */
    public synchronized void remove(BucketId bucket) {
        cursors.remove(bucket);
        fetches.onCursorChanged(bucket);
    }

    /** Returns nothing more of a bucket until {@link #resume}, which goes on where it stopped. */
    public synchronized void pause(BucketId bucket) {
        cursors.pause(bucket);
        fetches.onCursorChanged(bucket);
    }

    public synchronized void resume(BucketId bucket) {
        if (cursors.resume(bucket)) {
            refetch(bucket);
        }
    }

    /**
     * Returns as soon as there is something, and nothing after the timeout or a {@link #wakeUp}. It
     * throws if a fetch is given up, as when a bucket stays without a leader; the positions are
     * then kept.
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
        fetches.close(closedFailure());
        doorbell.wakeUp();
        direct.ifPresent(DirectReader::close);
    }

    private void refetch(BucketId bucket) {
        fetches.onCursorChanged(bucket);
        doorbell.ring();
    }

    private synchronized Optional<List<ScanResult>> look() {
        if (closed) {
            throw closedFailure();
        }
        List<ScanResult> results = new ArrayList<>(fetches.accept());
        fetches.start();
        results.addAll(cursors.take());
        return results.isEmpty() ? Optional.empty() : Optional.of(results);
    }

    private FlussLiteException closedFailure() {
        return FlussLiteException.invalid("The scanner for %s is closed.", table.path());
    }
}
