package io.flusslite.server.disk;

import io.flusslite.client.transport.Futures;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;

/** The server's ways to combine futures. */
public final class Async {
    private Async() {}

    public static CompletableFuture<?> done() {
        return CompletableFuture.completedFuture(true);
    }

    public static CompletableFuture<Void> allOf(
            Collection<? extends CompletableFuture<?>> futures) {
        return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
    }

    /** The results of those that succeed, once all have ended. */
    public static <T> CompletableFuture<List<T>> successes(List<CompletableFuture<T>> futures) {
        return allOf(futures)
                .handle(
                        (all, e) ->
                                futures.stream()
                                        .filter(f -> !f.isCompletedExceptionally())
                                        .map(CompletableFuture::join)
                                        .toList());
    }

    /** {@link Futures#handle}, with the failure as {@link #explain} gives it. */
    public static <T> void onDone(
            CompletableFuture<T> future,
            Consumer<T> onValue,
            Consumer<FlussLiteException> onFailure) {
        Futures.handle(future, onValue, failure -> onFailure.accept(explain(failure)));
    }

    /** A future's failure. A pool refuses work only when the server is stopping. */
    public static FlussLiteException explain(Throwable thrown) {
        FlussLiteException failure = FlussLiteException.from(thrown);
        return failure.getCause() instanceof RejectedExecutionException
                ? new FlussLiteException(ErrorCode.UNAVAILABLE, "The server is stopping.")
                : failure;
    }
}
