package io.flusslite.server.http;

import io.flusslite.server.disk.Async;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A question that can be costly to the coordinator. Callers share one that is under way, and a slow
 * answer is used again for four times as long as it took. So however many consoles are open on a
 * node, they take about a fifth of the coordinator's time at most.
 */
final class SharedAnswer<T> {
    private static final long SLOW_MILLIS = 250;
    private static final int REST_FACTOR = 4;

    private final Supplier<CompletableFuture<T>> question;
    private final LongSupplier clockMillis;
    private final AtomicReference<@Nullable CompletableFuture<T>> current = new AtomicReference<>();

    /** The question must not throw, and must end. */
    SharedAnswer(Supplier<CompletableFuture<T>> question, LongSupplier clockMillis) {
        this.question = question;
        this.clockMillis = clockMillis;
    }

    CompletableFuture<T> get() {
        CompletableFuture<T> next = new CompletableFuture<>();
        CompletableFuture<T> shared = current.compareAndExchange(null, next);
        if (shared != null) {
            return shared.copy();
        }
        long startMillis = clockMillis.getAsLong();
        Runnable expire = () -> current.compareAndSet(next, null);
        Async.onDone(
                question.get()
                        .whenComplete(
                                (answer, e) ->
                                        afterRest(clockMillis.getAsLong() - startMillis, expire)),
                next::complete,
                next::completeExceptionally);
        return next.copy();
    }

    /** The next caller asks anew. */
    void forget() {
        current.set(null);
    }

    private static void afterRest(long tookMillis, Runnable action) {
        if (tookMillis < SLOW_MILLIS) {
            action.run();
        } else {
            CompletableFuture.delayedExecutor(
                            REST_FACTOR * tookMillis, TimeUnit.MILLISECONDS, Runnable::run)
                    .execute(action);
        }
    }
}
