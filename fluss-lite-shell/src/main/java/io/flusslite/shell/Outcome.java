package io.flusslite.shell;

import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jline.utils.Signals;

/**
 * How a command ends: by its work, a failure or a signal, whichever is first. The main thread opens
 * everything, waits here and closes everything, so each of them ends it the same orderly way.
 */
final class Outcome {
    private static final Map<String, Integer> SIGNALS = Map.of("HUP", 1, "INT", 2, "TERM", 15);
    private static final int SIGNALLED = 128;

    private final CompletableFuture<Integer> status = new CompletableFuture<>();

    void listenToSignals() {
        SIGNALS.forEach(
                (name, number) ->
                        Signals.register(name, () -> status.complete(SIGNALLED + number)));
    }

    boolean isKnown() {
        return status.isDone();
    }

    void fail(Throwable failure) {
        status.completeExceptionally(failure);
    }

    /** Runs work on a thread of its own, and returns the exit status or throws the failure. */
    int await(Callable<Integer> work) {
        Thread worker =
                new Thread(
                        () -> {
                            try {
                                status.complete(work.call());
                            } catch (Throwable e) {
                                fail(e);
                            }
                        },
                        "command");
        if (!isKnown()) {
            worker.start();
        }
        return status.join();
    }
}
