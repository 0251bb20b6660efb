package io.flusslite.common.segment;

import io.flusslite.common.batch.Batch;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.OptionalLong;

/**
 * Consecutive batches of a log. The first may begin before the offset that was asked for.
 *
 * @param endOffset where the slice ends. If that is inside the last batch, the rest of that batch
 *     is no part of the log, and must be dropped.
 */
public record LogSlice(List<ByteBuffer> batches, long endOffset) {
    /** Batches that count to their end. There must be one. */
    public static LogSlice of(List<ByteBuffer> batches) {
        return new LogSlice(batches, Batch.header(batches.get(batches.size() - 1)).endOffset());
    }

    public int bytes() {
        return batches.stream().mapToInt(ByteBuffer::remaining).sum();
    }

    /** The end offset, if it lies inside the last batch. */
    public OptionalLong cutAt() {
        return endOffset < of(batches).endOffset
                ? OptionalLong.of(endOffset)
                : OptionalLong.empty();
    }
}
