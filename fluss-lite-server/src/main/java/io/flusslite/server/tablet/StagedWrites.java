package io.flusslite.server.tablet;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.TransactionMessages;
import io.flusslite.common.type.Limits;
import io.flusslite.server.disk.Async;
import io.flusslite.server.disk.Blocking;
import io.flusslite.server.response.Response;
import io.flusslite.server.tiering.StagedRows;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;

/** Answers a write whose payload refers to staged rows: it reads them, and then writes as usual. */
public final class StagedWrites {
    private final StagedRows staged;
    private final DataDesk data;
    private final Executor stagers;

    /** The budget for requests sees only the references, so the rows have their own. */
    private final long maxBytes = Runtime.getRuntime().maxMemory() / 8;

    private final AtomicLong heldBytes = new AtomicLong();

    public StagedWrites(StagedRows staged, DataDesk data, Executor stagers) {
        this.staged = staged;
        this.data = data;
        this.stagers = stagers;
    }

    public CompletableFuture<Response<DataMessages.Written>> write(
            DataMessages.Write request, ByteBuffer payload) {
        TransactionMessages.TransactionId transaction = request.staged().orElseThrow();
        if (request.buckets().stream()
                .anyMatch(share -> share.bucket().tableId() != transaction.tableId())) {
            throw FlussLiteException.invalid(
                    "Rows can be committed only to the table that they were staged for.");
        }
        List<List<TransactionMessages.StagedRun>> runs =
                request.shares(payload).stream()
                        .map(TransactionMessages.StagedRun::decodeAll)
                        .toList();
        long bytes =
                runs.stream()
                        .flatMap(List::stream)
                        .mapToLong(TransactionMessages.StagedRun::bytes)
                        .sum();
        if (bytes > Limits.MAX_FRAME_BYTES) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A write refers to %d staged bytes; the limit is %d.",
                    bytes,
                    Limits.MAX_FRAME_BYTES);
        }
        long others = heldBytes.getAndAdd(bytes);
        CompletableFuture<List<ByteBuffer>> shares =
                others > 0 && others + bytes > maxBytes
                        ? CompletableFuture.failedFuture(
                                FlussLiteException.of(
                                        ErrorCode.BUSY,
                                        "The server has no memory for more commits. If this lasts, give it a larger heap."))
                        : Async.done()
                                .thenCompose(
                                        go ->
                                                Blocking.supply(
                                                        () -> staged.read(transaction, runs),
                                                        stagers));
        return shares.thenCompose(rows -> data.write(request.buckets(), rows))
                .whenComplete((written, e) -> heldBytes.addAndGet(-bytes));
    }
}
