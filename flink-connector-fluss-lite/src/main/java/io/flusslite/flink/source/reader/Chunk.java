package io.flusslite.flink.source.reader;

import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.flink.source.state.Key;
import io.flusslite.flink.source.state.Split;

/**
 * One step of one split, on its way from the fetcher to the task thread. Trouble travels in the
 * same queue as rows, so by the time it is handled every row fetched before it has been emitted.
 */
public sealed interface Chunk {
    BucketId bucket();

    /** Rows to emit. */
    sealed interface Rows extends Chunk {
        RowBatch rows();

        /** The rows before this one were read before, or are not wanted. */
        int firstRow();

        /** Where {@code split} is once the rows before {@code nextRow} are dealt with. */
        Split advance(Split split, int nextRow, KeyEncoder keys);
    }

    /** Rows of a snapshot, perhaps none. */
    record SnapshotRows(BucketId bucket, RowBatch rows, boolean last) implements Rows {
        @Override
        public int firstRow() {
            return 0;
        }

        @Override
        public Split advance(Split split, int nextRow, KeyEncoder keys) {
            if (last && nextRow == rows.size()) {
                return split.afterSnapshot();
            }
            return nextRow == 0 ? split : split.afterKey(new Key(keys.encode(rows, nextRow - 1)));
        }
    }

    /** A batch of the log, whose row 0 is at {@code baseOffset}. */
    record LogRows(
            BucketId bucket,
            RowBatch rows,
            long baseOffset,
            int firstRow,
            long commitTimeMillis,
            long logEndOffset)
            implements Rows {
        @Override
        public Split advance(Split split, int nextRow, KeyEncoder keys) {
            return split.atOffset(baseOffset + nextRow);
        }
    }

    /** The split's snapshot is gone. The fetcher waits to be given the split again. */
    record SnapshotLost(BucketId bucket) implements Chunk {}

    /** The log does not have the split's offset. The fetcher waits to be given the split again. */
    record LogLost(BucketId bucket, LogBounds bounds) implements Chunk {}

    /** The split's partition is dropped. */
    record Dropped(BucketId bucket) implements Chunk {}
}
