package io.flusslite.bench.process;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Every wait of the harness, with the one limit that they share. */
public final class Patience {
    public static final Duration LIMIT = Duration.ofMinutes(3);

    private static final Duration PAUSE = Duration.ofMillis(20);

    private Patience() {}

    /** Waits for something that is not being timed. */
    public static void until(String what, BooleanSupplier condition) {
        until(what, PAUSE, condition);
    }

    public static void until(String what, Duration pause, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > LIMIT.toNanos()) {
                throw new IllegalStateException(
                        "Waited %d s in vain for %s.".formatted(LIMIT.toSeconds(), what));
            }
            LockSupport.parkNanos(pause.toNanos());
        }
    }

    /** For where the time itself is what is wanted. */
    public static void letPass(Duration time) {
        long end = System.nanoTime() + time.toNanos();
        for (long left = time.toNanos(); left > 0; left = end - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
    }

    /** For a client that answers "not yet" with exceptions of many kinds. */
    public static boolean holdsYet(BooleanSupplier condition) {
        try {
            return condition.getAsBoolean();
        } catch (RuntimeException notYet) {
            return false;
        }
    }

    /** Starts work on a new thread, so that {@link #join} can give up on it. */
    public static CompletableFuture<Void> begin(Runnable work) {
        return CompletableFuture.runAsync(work, task -> new Thread(task).start());
    }

    public static <T> T join(CompletableFuture<T> future) {
        try {
            // Unlike orTimeout, this wakes no timer thread, which would show in a latency.
            return future.get(LIMIT.toSeconds(), TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CompletionException(e);
        } catch (ExecutionException e) {
            throw new CompletionException(e.getCause());
        } catch (TimeoutException e) {
            throw new CompletionException(e);
        }
    }
}
