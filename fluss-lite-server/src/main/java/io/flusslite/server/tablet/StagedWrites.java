package io.flusslite.server.tablet;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.TransactionMessages;
import io.flusslite.common.type.Limits;
import io.flusslite.server.disk.Async;
import io.flusslite.server.disk.Blocking;
import io.flusslite.server.disk.Heap;
import io.flusslite.server.response.Response;
import io.flusslite.server.tiering.StagedRows;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Answers a write whose payload refers to staged rows: it reads them, and then writes as usual. */
public final class StagedWrites {
    /** The budget for requests sees only the references, so the rows have their own. */
    private static final long MAX_HELD_BYTES = Heap.BYTES / 8;

    /** As much as the request that staged them could have. */
    private static final long MAX_CALL_BYTES = Math.min(Limits.MAX_FRAME_BYTES, Heap.BYTES / 6);

    private final StagedRows staged;
    private final DataDesk data;
    private final Executor stagers;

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
        return holding(
                bytes,
                () ->
                        Blocking.supply(() -> staged.read(transaction, runs), stagers)
                                .thenCompose(rows -> data.write(request.buckets(), rows)));
    }

    /** Gives a part back to its writer. */
    public CompletableFuture<Response<TransactionMessages.StagedPart>> read(
            TransactionMessages.ReadStaged request) {
        return holding(request.bytes(), () -> Blocking.supply(() -> staged.read(request), stagers));
    }

    private <T> CompletableFuture<T> holding(long bytes, Supplier<CompletableFuture<T>> work) {
        if (bytes < 0 || bytes > MAX_CALL_BYTES) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A call refers to %d staged bytes; this server's limit is %d.",
                    bytes,
                    MAX_CALL_BYTES);
        }
        long others = heldBytes.getAndAdd(bytes);
        CompletableFuture<?> room =
                others > 0 && others + bytes > MAX_HELD_BYTES
                        ? CompletableFuture.failedFuture(
                                FlussLiteException.of(
                                        ErrorCode.BUSY,
                                        "The server has no memory for more commits. If this lasts, give it a larger heap."))
                        : Async.done();
        return room.thenCompose(go -> work.get())
                .whenComplete((done, e) -> heldBytes.addAndGet(-bytes));
    }
}
