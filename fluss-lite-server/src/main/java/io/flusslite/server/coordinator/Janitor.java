package io.flusslite.server.coordinator;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.server.remote.RemoteStore;
import io.flusslite.server.retention.StoredSnapshot;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes in the background what a durable change has left out, and tries again after a failure. It
 * keeps its list in memory: files that a crash makes it forget stay, unreferenced.
 */
public final class Janitor {
    private static final Logger LOG = LoggerFactory.getLogger(Janitor.class);
    private static final int MAX_AWAITING_RETRY = 100_000;

    private final RemoteStore remote;
    private final Executor thread;
    private final BlockingQueue<Runnable> awaitingRetry =
            new LinkedBlockingQueue<>(MAX_AWAITING_RETRY);
    private final AtomicLong failures = new AtomicLong();

    public Janitor(RemoteStore remote, Executor thread) {
        this.remote = remote;
        this.thread = thread;
    }

    /** How many deletions have failed since the start, each attempt counted. */
    public long failures() {
        return failures.get();
    }

    void delete(StoredSnapshot.File file) {
        Runnable delete =
                () -> {
                    try {
                        remote.delete(file.key());
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                };
        persist(file.key(), () -> CompletableFuture.runAsync(delete, thread));
    }

    /** Starts a deletion, and starts it again at each {@link #retry} until it succeeds. */
    void persist(String what, Supplier<CompletableFuture<?>> deletion) {
        deletion.get()
                .exceptionally(
                        e -> {
                            failures.incrementAndGet();
                            boolean queued = awaitingRetry.offer(() -> persist(what, deletion));
                            LOG.warn(
                                    "Cannot delete {}{}. {}",
                                    what,
                                    queued ? " yet" : "",
                                    FlussLiteException.from(e).getMessage());
                            return null;
                        });
    }

    void retry() {
        List<Runnable> due = new ArrayList<>();
        awaitingRetry.drainTo(due);
        due.forEach(Runnable::run);
    }
}
