package io.flusslite.client;

import io.flusslite.common.api.PublicApi;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Column;
import java.util.List;

/** What a {@link LogScanner} found in one bucket. */
@PublicApi
public sealed interface ScanResult {
    BucketId bucket();

    /**
     * One batch of the log. Row i has the offset {@code baseOffset + i}.
     *
     * @param firstRow the rows before it lie before the offset that was sought; skip them. In a
     *     batch that the scanner's filter has skipped it is the size of {@code rows}, which then
     *     has no columns.
     * @param logEndOffset the end of the bucket's log when the batch was fetched
     */
    @PublicApi
    record Rows(
            BucketId bucket,
            RowBatch rows,
            long baseOffset,
            int firstRow,
            long commitTimeMillis,
            long logEndOffset,
            int encodedBytes)
            implements ScanResult {
        /** The offset to seek to in order to go on after this batch. */
        public long nextOffset() {
            return baseOffset + rows.size();
        }

        /** The rows from {@code firstRow} on, given the scanner's columns. */
        public List<TableRow> asRows(List<Column> columns) {
            return TableRow.from(columns, rows, firstRow);
        }
    }

    /** The bucket cannot be read further, and is no longer fetched until it is sought again. */
    @PublicApi
    record Failed(BucketId bucket, FlussLiteException failure) implements ScanResult {}
}
