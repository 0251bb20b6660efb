package io.flusslite.server.kv;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.batch.BatchDecoder;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.type.Limits;
import io.flusslite.server.disk.Heap;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Semaphore;

/**
 * Bounds the memory of all writers' batches that are decoded at once. A few bytes can decode to the
 * largest batch, and only decoding tells. So each is tried as an ordinary one, of which many may be
 * at work, and one that outgrows that starts again alone.
 */
final class Decoding {
    private static final int ORDINARY_BYTES = 4 << 20;
    private static final int MAX_BYTES = Heap.scaled(Limits.MAX_BATCH_BYTES);

    /** With its keys and its changelog, a batch at work takes a few times its decoded size. */
    private static final Semaphore ORDINARY =
            new Semaphore((int) Math.max(1, Heap.BYTES / 12 / ORDINARY_BYTES));

    private static final Semaphore LARGE = new Semaphore(1, /* fair= */ true);

    /** What is done with the rows while they count. */
    interface Use {
        void accept(RowBatch rows) throws IOException;
    }

    private Decoding() {}

    static void decode(BatchDecoder decoder, Batch batch, Use use) throws IOException {
        if (!tryDecode(decoder, batch, Math.min(ORDINARY_BYTES, MAX_BYTES), ORDINARY, use)
                && !tryDecode(decoder, batch, MAX_BYTES, LARGE, use)) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A batch decodes to more than this server's limit of %d bytes. Lower 'client.writer.batch-size'%s.",
                    MAX_BYTES,
                    MAX_BYTES < Limits.MAX_BATCH_BYTES ? ", or " + Heap.ADVICE : "");
        }
    }

    private static boolean tryDecode(
            BatchDecoder decoder, Batch batch, int maxBytes, Semaphore room, Use use)
            throws IOException {
        room.acquireUninterruptibly();
        try {
            Optional<RowBatch> rows = decoder.decodeWithin(batch, maxBytes);
            if (rows.isPresent()) {
                use.accept(rows.get());
            }
            return rows.isPresent();
        } finally {
            room.release();
        }
    }
}
