package io.flusslite.client;

import io.flusslite.common.api.PublicApi;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.error.FlussLiteException;
import java.util.concurrent.CompletableFuture;

/** What a {@link TableWriter} and a {@link TransactionWriter} have in common. */
@PublicApi
public sealed interface RowWriter extends AutoCloseable permits TableWriter, TransactionWriter {
    /**
     * Waits only while the buffer is full. If it throws because of its row, it has written nothing.
     */
    <T> void write(ChangeKind kind, T value, RowEncoder<T> encoder);

    /** Waits until every row written so far is durable. */
    void flush();

    /**
     * Completes, with the reason, when the writer has failed for good. Every later write and flush
     * throws that reason. Closing or aborting does not complete it.
     */
    CompletableFuture<FlussLiteException> failure();

    /** The encoded bytes that the server has acknowledged. */
    long bytesSent();

    /** About how many rows are written and not yet acknowledged. Never waits for a write. */
    long pendingRows();

    /**
     * Ends the writer without waiting for a dead server. Rows that were not flushed may be lost.
     */
    void abort();

    @Override
    void close();
}
