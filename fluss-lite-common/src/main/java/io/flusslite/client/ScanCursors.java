package io.flusslite.client;

import static java.util.Objects.requireNonNull;

import io.flusslite.client.transport.Reply;
import io.flusslite.common.batch.Batch;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.DataMessages.BucketOffset;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TablePath;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Where a scanner stands in each bucket, and the fetched batches that it has yet to decode. No I/O,
 * and not thread-safe.
 *
 * <p>Seeking, pausing or removing a bucket replaces its cursor. Whatever was fetched for a cursor
 * that is no longer the bucket's own is dropped.
 */
final class ScanCursors {
    /** One take ends with the batch that brings its decoded size to this. */
    static final long MAX_DECODED_BYTES = 2 << 20;

    /** The buckets of one fetch, and the cursors that its answer is for. */
    record Plan(List<BucketOffset> offsets, Map<BucketId, Cursor> cursors) {
        /** The part for some of its buckets. */
        Plan only(List<BucketId> buckets) {
            if (buckets.size() == offsets.size()) {
                return this;
            }
            Map<BucketId, Cursor> kept = new HashMap<>(cursors);
            kept.keySet().retainAll(Set.copyOf(buckets));
            return new Plan(
                    offsets.stream().filter(at -> kept.containsKey(at.bucket())).toList(), kept);
        }
    }

    /** A run of reading in one bucket. */
    static final class Cursor {
        private final BucketId bucket;
        private long nextToReturn;
        private long nextToFetch;
        private long logEndOffset;
        private ByteBuffer fetched = ByteBuffer.allocate(0);

        private Cursor(BucketId bucket, long offset) {
            this.bucket = bucket;
            nextToReturn = offset;
            nextToFetch = offset;
        }
    }

    private final TablePath table;
    private final Function<Batch, RowBatch> decoder;

    /** In the order of the next fetch: a bucket that was served goes to the back. */
    private final Map<BucketId, Cursor> active = new LinkedHashMap<>();

    private final Map<BucketId, Long> paused = new HashMap<>();
    private final ArrayDeque<Cursor> undecoded = new ArrayDeque<>();

    ScanCursors(TablePath table, Function<Batch, RowBatch> decoder) {
        this.table = table;
        this.decoder = decoder;
    }

    void seek(BucketId bucket, long offset) {
        if (paused.replace(bucket, offset) == null) {
            active.put(bucket, new Cursor(bucket, offset));
        }
    }

    void remove(BucketId bucket) {
        active.remove(bucket);
        paused.remove(bucket);
    }

    void pause(BucketId bucket) {
        Cursor cursor = active.remove(bucket);
        if (cursor != null) {
            paused.put(bucket, cursor.nextToReturn);
        }
    }

    /** Whether the bucket was paused. */
    boolean resume(BucketId bucket) {
        Long offset = paused.remove(bucket);
        if (offset != null) {
            seek(bucket, offset);
        }
        return offset != null;
    }

    /** In the order in which to ask for them. */
    List<BucketId> activeBuckets() {
        return List.copyOf(active.keySet());
    }

    boolean hasUndecoded() {
        while (!undecoded.isEmpty() && !isCurrent(undecoded.element())) {
            undecoded.remove();
        }
        return !undecoded.isEmpty();
    }

    /** A fetch of some of the active buckets. */
    Plan plan(List<BucketId> buckets) {
        List<BucketOffset> offsets = new ArrayList<>(buckets.size());
        Map<BucketId, Cursor> cursors = new HashMap<>();
        for (BucketId bucket : buckets) {
            Cursor cursor = requireNonNull(active.get(bucket));
            offsets.add(new BucketOffset(bucket, cursor.nextToFetch));
            cursors.put(bucket, cursor);
        }
        return new Plan(offsets, cursors);
    }

    /**
     * Takes in the answer to its buckets' latest plan, once all is decoded. Returns its failures.
     */
    List<ScanResult> accept(Plan plan, Reply<DataMessages.Fetched> reply) {
        ByteBuffer payload = ByteBuffer.wrap(reply.payload());
        for (DataMessages.FetchedBucket share : reply.message().buckets()) {
            ByteBuffer batches = payload.slice(payload.position(), share.bytes());
            payload.position(payload.position() + share.bytes());
            Cursor cursor = plan.cursors().get(share.bucket());
            if (cursor != null && isCurrent(cursor) && batches.hasRemaining()) {
                cursor.fetched = batches;
                cursor.logEndOffset = share.endOffset();
                cursor.nextToFetch =
                        share.cutAt()
                                .orElseGet(
                                        () -> endOffset(batches.duplicate(), cursor.nextToFetch));
                undecoded.add(cursor);
                active.remove(cursor.bucket);
                active.put(cursor.bucket, cursor);
            }
        }
        List<ScanResult> failures = new ArrayList<>();
        for (DataMessages.BucketFailure failed : reply.message().failures()) {
            Cursor cursor = plan.cursors().get(failed.bucket());
            if (cursor != null && isCurrent(cursor)) {
                failures.add(fail(cursor, failed.failure().toException()));
            }
        }
        return failures;
    }

    /** Decodes a batch of each bucket in turn, up to {@link #MAX_DECODED_BYTES}. */
    List<ScanResult> take() {
        List<ScanResult> results = new ArrayList<>();
        long bytes = 0;
        while (bytes < MAX_DECODED_BYTES && hasUndecoded()) {
            Cursor cursor = undecoded.remove();
            try {
                ScanResult.Rows next = decodeNext(cursor);
                results.add(next);
                bytes += next.rows().memoryBytes() + next.rows().kinds().memoryBytes();
            } catch (FlussLiteException e) {
                results.add(fail(cursor, e));
            }
            if (cursor.fetched.hasRemaining()) {
                undecoded.add(cursor);
            } else {
                cursor.fetched = ByteBuffer.allocate(0); // Or it would keep the whole answer.
            }
        }
        return results;
    }

    private ScanResult.Rows decodeNext(Cursor cursor) {
        Batch batch = Batch.read(cursor.fetched);
        if (cursor.nextToReturn < batch.baseOffset() || cursor.nextToReturn >= batch.endOffset()) {
            throw FlussLiteException.of(
                    ErrorCode.CORRUPT,
                    "The server sent offsets %d to %d instead.",
                    batch.baseOffset(),
                    batch.endOffset() - 1);
        }
        RowBatch decoded = decoder.apply(batch);
        if (cursor.nextToFetch < batch.endOffset()) { // A remote segment's logical end.
            decoded.truncate((int) (cursor.nextToFetch - batch.baseOffset()));
        }
        ScanResult.Rows rows =
                new ScanResult.Rows(
                        cursor.bucket,
                        decoded,
                        batch.baseOffset(),
                        batch.isSkipped()
                                ? decoded.size()
                                : (int) (cursor.nextToReturn - batch.baseOffset()),
                        batch.commitTimeMillis(),
                        cursor.logEndOffset,
                        batch.length());
        cursor.nextToReturn = rows.nextOffset();
        return rows;
    }

    /** Where the batches end, from their headers alone, so that the next fetch need not wait. */
    private static long endOffset(ByteBuffer batches, long start) {
        long end = start;
        try {
            while (batches.hasRemaining()) {
                Batch batch = Batch.header(batches);
                end = batch.endOffset();
                batches.position(Math.min(batches.limit(), batches.position() + batch.length()));
            }
            return end;
        } catch (FlussLiteException damaged) {
            return end; // Decoding meets the same fault, after the sound batches, and reports it.
        }
    }

    private ScanResult fail(Cursor cursor, FlussLiteException cause) {
        active.remove(cursor.bucket);
        String action =
                "Cannot read "
                        + cursor.bucket.describe(table)
                        + " at offset "
                        + cursor.nextToReturn;
        FlussLiteException failure = cause.during(action);
        if (failure.code() == ErrorCode.CORRUPT) {
            failure =
                    new FlussLiteException(
                            ErrorCode.CORRUPT,
                            "%s Restore the bucket's folder, buckets/%s, or its remote segment from a backup, or go on from a later offset."
                                    .formatted(failure.getMessage(), cursor.bucket),
                            failure.getCause());
        }
        return new ScanResult.Failed(cursor.bucket, failure);
    }

    private boolean isCurrent(Cursor cursor) {
        return cursor.equals(active.get(cursor.bucket));
    }
}
