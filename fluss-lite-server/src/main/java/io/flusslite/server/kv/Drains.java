package io.flusslite.server.kv;

import io.flusslite.server.disk.Heap;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Keeps the row buffers of all stores within their share of the budget. Near it the fullest is
 * drained in the background, and past it writers wait for that. Thread-safe.
 */
final class Drains {
    /** Bounds the time that one drain takes, and the heap for its sort. */
    private static final long MAX_BUFFER_BYTES = Heap.scaled(128 << 20);

    /**
     * A restart replays overwritten rows too, so they count in part, though they take no memory.
     */
    private static final int WRITTEN_BYTES_FOR_BYTE = 4;

    /** Bounds the time that a stop takes, whatever the budget. */
    private static final long MAX_PARKED_BYTES = 1L << 30;

    private final AtomicLong parkedBytes = new AtomicLong();
    private final PagePool pool;
    private final WriteBuffers sizes;
    private final Executor threads;
    private final Queue<CompletableFuture<?>> underWay = new ConcurrentLinkedQueue<>();

    Drains(long limitBytes, Executor threads) {
        this.threads = threads;
        pool = new PagePool(limitBytes);
        sizes = new WriteBuffers(limitBytes / 8 * 7);
    }

    RowBuffer newBuffer() {
        return new RowBuffer(pool);
    }

    /** One whose content is to be filled in, unless the budget has no room for it. */
    Optional<RowBuffer> newBuffer(RowBuffer.Shape shape) {
        return pool.hasRoomFor(shape.contentBytes())
                ? Optional.of(new RowBuffer(pool, shape))
                : Optional.empty();
    }

    /** Whether a stop can still afford to write this buffer to a file. */
    boolean mayPark(RowBuffer buffer) {
        return parkedBytes.addAndGet(buffer.memoryBytes()) <= MAX_PARKED_BYTES;
    }

    /** What a buffer counts as. */
    static long weight(RowBuffer buffer) {
        return Math.max(buffer.memoryBytes(), buffer.writtenBytes() / WRITTEN_BYTES_FOR_BYTE);
    }

    /** Notes the weight of a store's open buffer. It may wait for any store, so hold no lock. */
    void note(KvStore store, long weight) {
        if (weight >= MAX_BUFFER_BYTES) {
            start(store);
        } else {
            sizes.note(store, weight).ifPresent(this::start);
        }
        for (CompletableFuture<?> oldest = underWay.peek();
                oldest != null && (oldest.isDone() || pool.isOverdrawn());
                oldest = underWay.peek()) {
            try {
                oldest.join();
            } finally {
                underWay.removeIf(CompletableFuture::isDone);
            }
        }
    }

    void forget(KvStore store) {
        sizes.forget(store);
    }

    private void start(KvStore store) {
        store.seal();
        underWay.add(CompletableFuture.runAsync(store::drainOrNoteFailure, threads));
    }
}
