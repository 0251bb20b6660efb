package io.flusslite.server.disk;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Runs work that blocks on files on a pool. */
public final class Blocking {
    /** Work with a result. */
    public interface Work<T> {
        T run() throws IOException;
    }

    private Blocking() {}

    public static <T> CompletableFuture<T> supply(Work<T> work, Executor pool) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return work.run();
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                pool);
    }
}
