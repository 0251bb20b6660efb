package io.flusslite.common.protocol;

import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.filter.Filter;
import io.flusslite.common.filter.FilterLimits;
import io.flusslite.common.manifest.RemoteSegment;
import io.flusslite.common.table.BucketId;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Messages that write and read buckets. Where one names several buckets, each succeeds or fails on
 * its own, and the payload holds their bytes end to end, in the order of the list. A bucket of a
 * dropped table fails with TABLE_NOT_FOUND, and one of a dropped partition with
 * PARTITION_NOT_FOUND.
 */
public final class DataMessages {
    private DataMessages() {}

    /**
     * Appends to a log table, or upserts into and deletes from a primary-key table. The answer
     * comes when the rows are durable and visible.
     *
     * <p>The server skips rows that it has from this writer already, by the batches' sequences. For
     * that a writer keeps at most one request in flight for each bucket, and after a failure sends
     * the same batches again, first.
     *
     * @param staged if present, the payload holds {@link TransactionMessages.StagedRun}s of this
     *     transaction in place of batches
     */
    public record Write(
            List<BucketBytes> buckets, Optional<TransactionMessages.TransactionId> staged) {
        public Write(List<BucketBytes> buckets) {
            this(buckets, Optional.empty());
        }

        /** Cuts the payload into each bucket's share. */
        public List<ByteBuffer> shares(ByteBuffer payload) {
            if (buckets.stream().anyMatch(share -> share.bytes() < 0)
                    || buckets.stream().mapToLong(BucketBytes::bytes).sum()
                            != payload.remaining()) {
                throw FlussLiteException.invalid("A write's shares do not add up to its payload.");
            }
            List<ByteBuffer> shares = new ArrayList<>();
            int at = 0;
            for (BucketBytes share : buckets) {
                shares.add(payload.slice(at, share.bytes()));
                at += share.bytes();
            }
            return shares;
        }
    }

    /** A bucket's share of a payload: one or more whole batches. */
    public record BucketBytes(BucketId bucket, int bytes) {}

    /** The buckets that failed. All the others are written. */
    public record Written(List<BucketFailure> failures) implements PerBucket {}

    /** An answer in which each bucket succeeds or fails on its own. */
    public interface PerBucket {
        List<BucketFailure> failures();
    }

    /** Why one bucket of a request failed. */
    public record BucketFailure(BucketId bucket, Failure failure) {}

    /**
     * Reads the log. If no bucket has rows or a failure, the answer waits for an append, up to
     * {@code maxWaitMillis}. Buckets are served in order until {@code maxBytes} is reached, so the
     * caller rotates them. The first batch is delivered whatever its size.
     *
     * @param columnIds the columns to return, of one table; all if absent
     * @param filter a batch in which no row can match comes as its header alone, marked as skipped
     * @param schemaId the schema that the filter was bound to
     * @param directRead whether the caller reads the remote tier itself
     */
    public record Fetch(
            List<BucketOffset> buckets,
            Optional<List<Integer>> columnIds,
            Optional<Filter> filter,
            int schemaId,
            int maxBytes,
            int maxBytesForBucket,
            int maxWaitMillis,
            boolean directRead) {
        public Fetch {
            filter.ifPresent(FilterLimits::require);
        }
    }

    /** A position in a bucket's log. */
    public record BucketOffset(BucketId bucket, long offset) {}

    /** A bucket is in at most one of the lists, and in none if it has nothing yet. */
    public record Fetched(
            List<FetchedBucket> buckets, List<RemoteBucket> remote, List<BucketFailure> failures)
            implements PerBucket {}

    /**
     * For a direct read: where the offset that was asked for lies in the remote tier. The objects
     * stay for the server's remote.log.delete-delay at least.
     *
     * @param base the folder of the segments' objects
     * @param segments the first holds the offset, and each begins where the one before it ends
     * @param endOffset the end of the bucket's visible log
     */
    public record RemoteBucket(
            BucketId bucket, URI base, List<RemoteSegment> segments, long endOffset) {}

    /**
     * Whole batches, the first of which holds the offset asked for and may begin before it.
     *
     * @param cutAt present if the last batch counts only up to this offset
     * @param endOffset the end of the bucket's visible log
     */
    public record FetchedBucket(BucketId bucket, int bytes, OptionalLong cutAt, long endOffset) {}

    /** Asks for the bounds of each log, and for the offset at a commit time if one is given. */
    public record ListOffsets(List<BucketId> buckets, OptionalLong timestampMillis) {}

    /** Each bucket that was asked for is in one of the lists. */
    public record Offsets(List<LogBounds> buckets, List<BucketFailure> failures)
            implements PerBucket {}

    /**
     * Reads a page of a snapshot, in key order. Fails with SNAPSHOT_NOT_FOUND once it is retired.
     *
     * @param afterKey the page begins after this encoded primary key; at the first if absent
     * @param maxBytes the page ends with the row that takes its decoded size past this
     */
    public record ReadSnapshot(
            BucketId bucket,
            long snapshotId,
            Optional<byte[]> afterKey,
            List<Integer> columnIds,
            int maxBytes) {}

    /**
     * The payload is one batch of inserts, or nothing if no row is left.
     *
     * @param continueAfterKey this page's last key; absent exactly if no row follows
     */
    public record SnapshotPage(Optional<byte[]> continueAfterKey) {}

    /**
     * Finds rows by primary key, seeing every acknowledged write. The payload is the encoded keys,
     * each after its length as a big-endian int32.
     */
    public record Lookup(BucketId bucket, List<Integer> columnIds) {}

    /**
     * The payload is one batch with the rows that were found, in the order of their keys, or
     * nothing if none was.
     *
     * @param answeredKeys how many keys this answers. If their rows filled a batch it is not all of
     *     them, and the caller asks again for the rest.
     * @param found bit i says whether key i has a row, as {@link java.util.BitSet#toByteArray}
     */
    public record LookedUp(int answeredKeys, byte[] found) {}

    /**
     * Finds the rows whose encoded key begins with a prefix, seeing every acknowledged write. The
     * payload is the prefixes, laid out as the keys of a {@link Lookup}.
     *
     * @param afterKey the first prefix's rows begin after this key
     */
    public record PrefixLookup(
            BucketId bucket, List<Integer> columnIds, Optional<byte[]> afterKey) {}

    /**
     * The payload is one batch with the rows of each prefix in turn, in key order, or nothing if
     * there are none.
     *
     * @param rowCounts for each of the first prefixes, and at least for one
     * @param continueAfterKey the page's last key, if the last of those prefixes has more rows
     */
    public record PrefixRows(List<Integer> rowCounts, Optional<byte[]> continueAfterKey) {}
}
