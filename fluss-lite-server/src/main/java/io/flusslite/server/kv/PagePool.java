package io.flusslite.server.kv;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.Deque;

/** Pages outside the heap, made when first needed and then reused. Thread-safe. */
final class PagePool {
    static final int PAGE_BYTES = 16 << 10;

    private final long limitBytes;
    private final Deque<ByteBuffer> free = new ArrayDeque<>();
    private long usedBytes;

    /** It lends past the limit too, but leaves such pages to the collector when they come back. */
    PagePool(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    synchronized boolean isOverdrawn() {
        return usedBytes > limitBytes;
    }

    synchronized boolean hasRoomFor(long bytes) {
        return usedBytes + bytes <= limitBytes;
    }

    /** A page that may hold anything. */
    synchronized ByteBuffer take() {
        ByteBuffer page =
                free.isEmpty()
                        ? ByteBuffer.allocateDirect(PAGE_BYTES).order(ByteOrder.LITTLE_ENDIAN)
                        : free.pop();
        usedBytes += PAGE_BYTES;
        return page;
    }

    synchronized void giveBack(ByteBuffer page) {
        usedBytes -= PAGE_BYTES;
        if (usedBytes + (long) free.size() * PAGE_BYTES < limitBytes) {
            free.push(page);
        }
    }
}
