package io.flusslite.server.bucket;

import io.flusslite.common.error.FlussLiteException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;

/**
 * Those who wait for a leader's log to be committed up to some offset, in the order of those
 * offsets.
 */
final class CommitQueue {
    private record Waiter(long offset, long sinceMillis, CompletableFuture<Boolean> committed) {}

    private final Deque<Waiter> waiters = new ArrayDeque<>();

    CompletableFuture<Boolean> add(long offset, long nowMillis) {
        waiters.add(new Waiter(offset, nowMillis, new CompletableFuture<>()));
        return waiters.getLast().committed();
    }

    boolean isEmpty() {
        return waiters.isEmpty();
    }

    /** The lowest offset that is awaited, or the limit if that is lower. */
    long nextStop(long limit) {
        return waiters.isEmpty() ? limit : Math.min(limit, waiters.getFirst().offset());
    }

    boolean hasWaitedSince(long timeMillis) {
        return !waiters.isEmpty() && waiters.getFirst().sinceMillis() < timeMillis;
    }

    /** What depends on them runs now, on this thread. */
    void completeUpTo(long offset) {
        while (!waiters.isEmpty() && waiters.getFirst().offset() <= offset) {
            waiters.removeFirst().committed().complete(true);
        }
    }

    void failAll(FlussLiteException reason) {
        while (!waiters.isEmpty()) {
            waiters.removeFirst().committed().completeExceptionally(reason);
        }
    }
}
