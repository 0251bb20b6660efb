package io.flusslite.testkit;

import io.flusslite.common.api.PublicApi;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/** Waits on a condition. Running out of time is an {@link AssertionError}. */
public record Await(Duration limit) {
    /** Long enough for a loaded build machine. */
    public static final Await USUAL = new Await(Duration.ofSeconds(90));

    private static final long FIRST_PAUSE_MILLIS = 2;
    private static final long LONGEST_PAUSE_MILLIS = 50;

    /** Throws an {@link AssertionError} while its condition does not hold. */
    @FunctionalInterface
    @PublicApi
    public interface Check {
        void run() throws Exception;
    }

    /** Waits for {@code what}, which continues the sentence "Waited for". */
    public void until(String what, BooleanSupplier condition) {
        untilAsserted(
                () -> {
                    if (!condition.getAsBoolean()) {
                        throw new AssertionError("Waited for " + what + ".");
                    }
                });
    }

    /**
     * Repeats a check until it passes. Anything but an assertion's failure ends the wait at once.
     */
    public void untilAsserted(Check check) {
        long deadlineNanos = System.nanoTime() + limit.toNanos();
        try {
            for (long pause = FIRST_PAUSE_MILLIS;
                    ;
                    pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
                try {
                    check.run();
                    return;
                } catch (AssertionError notYet) {
                    if (System.nanoTime() - deadlineNanos >= 0) {
                        throw new AssertionError(
                                "%s%n(Gave up after %d ms.)"
                                        .formatted(notYet.getMessage(), limit.toMillis()),
                                notYet);
                    }
                }
                Thread.sleep(pause);
            }
        } catch (Exception e) {
            throw unchecked(e);
        }
    }

    /** The result of {@code what}, which continues the sentence "Waited for". */
    public <T> T result(String what, Future<T> future) {
        try {
            return future.get(limit.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            throw new AssertionError("Waited %d ms for %s.".formatted(limit.toMillis(), what), e);
        } catch (ExecutionException e) {
            throw new CompletionException(e.getCause());
        } catch (InterruptedException e) {
            throw unchecked(e);
        }
    }

    private static RuntimeException unchecked(Exception failure) {
        if (failure instanceof InterruptedException) {
            Thread.currentThread().interrupt();
        }
        return failure instanceof RuntimeException plain ? plain : new CompletionException(failure);
    }
}
