package io.flusslite.common.protocol;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.type.Limits;
import java.util.List;
import java.util.Optional;

/** Messages about the rows that buckets hold now. Only a bucket's leader answers them. */
public final class RowMessages {
    private RowMessages() {}

    /**
     * Reads a page of a primary-key bucket's rows, in key order, from a point-in-time view. If the
     * leader has no view by that name it opens one, which has every acknowledged write. It keeps
     * the view only while rows follow.
     *
     * @param view a name that the reader has made up
     * @param keyPrefixes only rows whose encoded primary key begins with one of these
     * @param afterKey the page begins after this encoded primary key; at the first if absent
     * @param maxBytes the page ends with the row that takes its decoded size past this
     */
    public record ReadRows(
            BucketId bucket,
            long view,
            List<byte[]> keyPrefixes,
            Optional<byte[]> afterKey,
            List<Integer> columnIds,
            int maxBytes) {
        public ReadRows {
            if (keyPrefixes.size() > Limits.MAX_LOOKUP_KEYS) {
                throw FlussLiteException.of(
                        ErrorCode.LIMIT_EXCEEDED,
                        "A read has %d key prefixes; the limit is %d. Use several readers.",
                        keyPrefixes.size(),
                        Limits.MAX_LOOKUP_KEYS);
            }
        }
    }

    /**
     * The payload is one batch of inserts, or nothing if no row is left.
     *
     * @param continueAfterKey this page's last key; absent exactly if no row follows
     * @param fromNewView whether the view was opened for this page
     */
    public record RowPage(Optional<byte[]> continueAfterKey, boolean fromNewView) {}

    /** Ends a view before its last page. One that is not open is passed over. */
    public record CloseView(BucketId bucket, long view) {}

    /** Asks how many committed rows each bucket has. Nothing is scanned. */
    public record CountRows(List<BucketId> buckets) {}

    /** A primary-key bucket's live rows, or a log bucket's retained records. */
    public record RowCount(BucketId bucket, long rows) {}

    /** Each bucket that was asked for is in one of the lists. */
    public record RowCounts(List<RowCount> buckets, List<DataMessages.BucketFailure> failures)
            implements DataMessages.PerBucket {}
}
