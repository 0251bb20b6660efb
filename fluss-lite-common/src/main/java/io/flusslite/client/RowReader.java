package io.flusslite.client;

import io.flusslite.client.transport.CallGroup;
import io.flusslite.client.transport.Futures;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.batch.Batch;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Column;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Reads one snapshot of a bucket, or a view of its live rows, page by page, in key order. The next
 * page is under way while the polling thread decodes. One thread polls; any may wake or close it.
 */
@PublicApi
public final class RowReader implements AutoCloseable {
    static final int PAGE_BYTES = 1 << 20;

    /**
     * Some rows, all inserts, and perhaps none.
     *
     * @param last whether the snapshot ends here
     */
    @PublicApi
    public record Page(RowBatch rows, boolean last, int encodedBytes) {
        /** The rows, given the reader's columns. */
        public List<TableRow> asRows(List<Column> columns) {
            return TableRow.from(columns, rows, 0);
        }
    }

    private final Pages pages;
    private final List<Column> columns;
    private final String name;
    private final TableDecoder decoder;
    private final CallGroup calls = new CallGroup();
    private final Doorbell doorbell = new Doorbell();

    /** After the last page or a failure it stays, so that no poll can pass over either. */
    private CompletableFuture<Pages.Encoded> next;

    RowReader(
            Pages pages,
            String name,
            Optional<byte[]> afterKey,
            List<Column> columns,
            TableDecoder decoder) {
        this.pages = pages;
        this.name = name;
        this.columns = List.copyOf(columns);
        this.decoder = decoder;
        next = request(afterKey);
    }

    /**
     * The next page, or nothing after the timeout or a {@link #wakeUp}. After the last page, every
     * page is empty and last. Throws SNAPSHOT_NOT_FOUND once the snapshot is retired. A reader that
     * has failed keeps failing.
     */
    public Optional<Page> poll(Duration timeout) {
        return doorbell.poll(timeout, () -> next.isDone() ? Optional.of(take()) : Optional.empty());
    }

    /** Ends the wait of the current poll, or else of the next that would wait. */
    public void wakeUp() {
        doorbell.wakeUp();
    }

    @Override
    public void close() {
        calls.end(FlussLiteException.invalid("The reader is closed."));
        pages.close();
    }

    private Page take() {
        Pages.Encoded reply;
        try {
            reply = Futures.await(next);
        } catch (FlussLiteException e) {
            throw e.during("Cannot read " + name);
        }
        Optional<byte[]> lastKey = reply.continueAfterKey();
        next =
                lastKey.isPresent()
                        ? request(lastKey)
                        : CompletableFuture.completedFuture(
                                new Pages.Encoded(new byte[0], lastKey));
        return new Page(decode(reply.batch()), lastKey.isEmpty(), reply.batch().length);
    }

    private RowBatch decode(byte[] payload) {
        try {
            return payload.length == 0
                    ? new RowBatch(Column.types(columns))
                    : decoder.decode(Batch.read(ByteBuffer.wrap(payload)));
        } catch (FlussLiteException e) {
            next = CompletableFuture.failedFuture(e);
            throw e.during("Cannot read " + name);
        }
    }

    private CompletableFuture<Pages.Encoded> request(Optional<byte[]> afterKey) {
        CompletableFuture<Pages.Encoded> reply =
                pages.request(afterKey, calls)
                        .thenCompose(page -> decoder.prepare(page, page.batch(), calls));
        Futures.onDone(reply, doorbell::ring);
        return reply;
    }
}
