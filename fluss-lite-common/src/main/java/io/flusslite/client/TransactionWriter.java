package io.flusslite.client;

import io.flusslite.client.transport.CallGroup;
import io.flusslite.client.transport.Futures;
import io.flusslite.client.transport.Transport;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.batch.Batch;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.Empty;
import io.flusslite.common.protocol.TransactionMessages.EndTransaction;
import io.flusslite.common.protocol.TransactionMessages.Stage;
import io.flusslite.common.protocol.TransactionMessages.TransactionId;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.table.WrittenColumns;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Writes rows that become visible only when their {@link Transaction} is committed. Until then they
 * are in the server's remote store, so a writer that dies holds up no reader and no other writer.
 *
 * <p>One thread writes. Commit its transactions in the order in which they were prepared.
 */
@PublicApi
public final class TransactionWriter implements RowWriter {
    /** By {@link SealedBatch#weight}, which also bounds what a commit sends at once. */
    private static final long PART_WEIGHT = 16 << 20;

    private static final Duration ABORT_WAIT = Duration.ofMillis(500);

    private record Upload(CompletableFuture<Transaction.Part> part, long weight) {}

    private final Transport transport;
    private final TablePath path;
    private final Staging staging;
    private final long partWeight;
    private final long maxUploadWeight;
    private final CallGroup calls = new CallGroup();
    private final CompletableFuture<FlussLiteException> failure = new CompletableFuture<>();
    private final AtomicLong bytesSent = new AtomicLong();
    private final AtomicLong sealedRowsUnsent = new AtomicLong();
    private final AtomicInteger unsealedRows = new AtomicInteger();

    private final List<SealedBatch> nextPart = new ArrayList<>();
    private final Queue<Upload> uploads = new ArrayDeque<>();
    private final List<Transaction.Part> parts = new ArrayList<>();
    private TransactionId open;
    private long rows;
    private volatile boolean aborted;

    TransactionWriter(Transport transport, WrittenColumns written, Map<String, String> options) {
        TableInfo table = written.table();
        long bufferBytes = ClientOptions.WRITER_BUFFER_SIZE.get(options);
        this.transport = transport;
        path = table.path();
        open = new TransactionId(table.id(), Batch.transactional(Tokens.next()), 1);
        partWeight = Math.min(PART_WEIGHT, bufferBytes / 4);
        maxUploadWeight = bufferBytes / 2;
        staging =
                new Staging(
                        written,
                        open.writerId(),
                        Math.min(ClientOptions.WRITER_BATCH_SIZE.get(options), partWeight));
    }

    @Override
    public <T> void write(ChangeKind kind, T value, RowEncoder<T> encoder) {
        requireOpen();
        staging.add(kind, value, encoder);
        unsealedRows.setRelease(staging.size());
        if (staging.isFull()) {
            seal();
            if (weight(nextPart) >= partWeight) {
                upload();
                awaitUploadsAbove(maxUploadWeight);
            }
        }
    }

    /** The rows are then staged, and still not visible. */
    @Override
    public void flush() {
        requireOpen();
        seal();
        upload();
        awaitUploadsAbove(0);
    }

    /** Flushes, and ends the transaction, if it has a row. Later rows belong to the next. */
    public Optional<Transaction> prepare() {
        flush();
        if (parts.isEmpty()) {
            return Optional.empty();
        }
        Transaction prepared = new Transaction(open, path, rows, List.copyOf(parts));
        open = new TransactionId(open.tableId(), open.writerId(), open.number() + 1);
        parts.clear();
        rows = 0;
        return Optional.of(prepared);
    }

    @Override
    public CompletableFuture<FlussLiteException> failure() {
        return failure.copy();
    }

    @Override
    public long bytesSent() {
        return bytesSent.get();
    }

    @Override
    public long pendingRows() {
        return unsealedRows.get() + sealedRowsUnsent.get();
    }

    /**
     * Deletes what the open transaction has staged, if the server answers at once. Otherwise that
     * expires.
     */
    @Override
    public void abort() {
        aborted = true;
        calls.end(closed());
        if (!parts.isEmpty() || !uploads.isEmpty()) {
            transport
                    .call(Api.END_TRANSACTION, new EndTransaction(open, /* committed= */ false))
                    .orTimeout(ABORT_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                    .exceptionally(leftToExpire -> new Empty())
                    .join();
        }
    }

    /** The same as {@link #abort}: what is prepared can still be committed. */
    @Override
    public void close() {
        abort();
    }

    private void seal() {
        rows += staging.size();
        sealedRowsUnsent.addAndGet(staging.size());
        nextPart.addAll(staging.seal());
        unsealedRows.setRelease(0);
    }

    private void upload() {
        if (nextPart.isEmpty()) {
            return;
        }
        List<byte[]> payload = PartFormat.write(nextPart);
        int checksum = PartFormat.checksum(payload.subList(0, 1));
        int directoryBytes = payload.get(0).length;
        long bytes = payload.stream().mapToLong(piece -> piece.length).sum();
        long partRows = nextPart.stream().mapToLong(SealedBatch::rows).sum();
        CompletableFuture<Transaction.Part> part =
                calls.add(transport.exchange(Api.STAGE, new Stage(open), payload))
                        .thenApply(
                                reply -> {
                                    bytesSent.addAndGet(bytes);
                                    sealedRowsUnsent.addAndGet(-partRows);
                                    return new Transaction.Part(
                                            reply.message().part(), directoryBytes, checksum);
                                });
        Futures.handle(part, staged -> {}, this::fail);
        uploads.add(new Upload(part, weight(nextPart)));
        nextPart.clear();
    }

    private void awaitUploadsAbove(long weight) {
        while (uploads.stream().mapToLong(Upload::weight).sum() > weight) {
            try {
                parts.add(Futures.await(uploads.element().part()));
            } catch (FlussLiteException e) {
                fail(e); // A transaction with a hole must never be prepared.
                requireOpen();
            }
            uploads.remove();
        }
    }

    private void fail(FlussLiteException cause) {
        if (!aborted) {
            failure.complete(cause.during("Cannot stage rows for " + path));
        }
    }

    private void requireOpen() {
        if (aborted) {
            throw closed();
        } else if (failure.isDone()) {
            throw Futures.here(failure.join());
        }
    }

    private FlussLiteException closed() {
        return FlussLiteException.invalid("The writer for %s is closed.", path);
    }

    private static long weight(List<SealedBatch> batches) {
        return batches.stream().mapToLong(SealedBatch::weight).sum();
    }
}
