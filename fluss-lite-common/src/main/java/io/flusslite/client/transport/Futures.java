package io.flusslite.client.transport;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;

/** The client's ways to wait for a future, all of which fail with a {@link FlussLiteException}. */
public final class Futures {
    private Futures() {}

    /** Blocks. An interrupt cancels the call, and the thread stays interrupted. */
    public static <T> T await(CompletableFuture<T> call) {
        try {
            return call.get();
        } catch (InterruptedException e) {
            call.cancel(false);
            throw interrupted(e);
        } catch (ExecutionException e) {
            throw here(FlussLiteException.from(e));
        }
    }

    /** Hands on the value. A failure, of the call or of {@code onValue}, goes to the other. */
    @SuppressWarnings("FutureReturnValueIgnored") // The stage has nothing left to report.
    public static <T> void handle(
            CompletableFuture<T> call,
            Consumer<T> onValue,
            Consumer<FlussLiteException> onFailure) {
        call.thenAccept(onValue)
                .whenComplete(
                        (nothing, failure) -> {
                            if (failure != null) {
                                onFailure.accept(FlussLiteException.from(failure));
                            }
                        });
    }

    /** Runs the action however the call ends. */
    @SuppressWarnings("FutureReturnValueIgnored") // Whoever holds the call learns of its failure.
    public static void onDone(CompletableFuture<?> call, Runnable action) {
        call.whenComplete((value, failure) -> action.run());
    }

    /** Another thread's failure, with this thread's stack. */
    public static FlussLiteException here(FlussLiteException failure) {
        return new FlussLiteException(
                failure.code(), String.valueOf(failure.getMessage()), failure.getCause());
    }

    /** Sets the thread's interrupt flag again, and returns what to throw. */
    public static FlussLiteException interrupted(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new FlussLiteException(
                ErrorCode.UNAVAILABLE, "Interrupted while waiting for the server.", cause);
    }
}
