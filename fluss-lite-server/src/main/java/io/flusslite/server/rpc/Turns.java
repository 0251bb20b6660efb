package io.flusslite.server.rpc;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets one connection's work into a shared queue a little at a time, so that nobody waits behind
 * all of it, and not at all while the client leaves its responses unread. What waits here is
 * bounded by the budget for requests. Thread-safe.
 */
public final class Turns {
    private record Waiting<T>(Supplier<CompletableFuture<T>> work, CompletableFuture<T> result) {}

    private final int maxAtOnce;
    private final BooleanSupplier isCongested;
    private final Queue<Waiting<?>> waiting = new ArrayDeque<>();
    private int running;
    private boolean isStarting;
    private boolean closed;

    /** Call {@link #resume} when {@code isCongested} may have turned false. */
    Turns(int maxAtOnce, BooleanSupplier isCongested) {
        this.maxAtOnce = maxAtOnce;
        this.isCongested = isCongested;
    }

    /** For the calls that a node makes to itself. */
    public static Turns unlimited() {
        return new Turns(Integer.MAX_VALUE, () -> false);
    }

    /** Runs blocking work on a pool, in its turn. */
    public <T> CompletableFuture<T> supply(Supplier<T> work, Executor pool) {
        return take(() -> CompletableFuture.supplyAsync(work, pool));
    }

    /** The turn lasts until the work's future has completed, and all that depends on it has run. */
    public <T> CompletableFuture<T> take(Supplier<CompletableFuture<T>> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        synchronized (this) {
            waiting.add(new Waiting<>(work, result));
        }
        resume();
        return result;
    }

    /**
     * One thread at a time starts work, in a loop, since work that ends at once comes back here.
     */
    void resume() {
        synchronized (this) {
            if (isStarting || waiting.isEmpty()) {
                return;
            }
            isStarting = true;
        }
        for (Waiting<?> next = next(); next != null; next = next()) {
            start(next);
        }
    }

    /** Fails what has not started, now or later: nobody would get the answer. */
    void close() {
        synchronized (this) {
            closed = true;
        }
        resume();
    }

    private synchronized @Nullable Waiting<?> next() {
        if (waiting.isEmpty()
                || (!closed && (running >= maxAtOnce || isCongested.getAsBoolean()))) {
            isStarting = false;
            return null;
        }
        running++;
        return waiting.remove();
    }

    private <T> void start(Waiting<T> next) {
        attempt(next.work())
                .whenComplete(
                        (value, failure) -> {
                            if (failure == null) {
                                next.result().complete(value);
                            } else {
                                next.result().completeExceptionally(failure);
                            }
                            synchronized (this) {
                                running--;
                            }
                            resume();
                        });
    }

    private <T> CompletableFuture<T> attempt(Supplier<CompletableFuture<T>> work) {
        try {
            synchronized (this) {
                if (closed) {
                    throw new FlussLiteException(
                            ErrorCode.UNAVAILABLE, "The connection is closed.");
                }
            }
            return work.get();
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }
}
