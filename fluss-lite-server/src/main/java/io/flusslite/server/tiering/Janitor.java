package io.flusslite.server.tiering;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.server.remote.RemoteStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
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
 * Deletes in the background what a durable change has left out, and tries again after a failure.
 * Its lists are in memory and bounded: what it forgets is an orphan, for the {@link OrphanSweep}.
 */
public final class Janitor {
    private static final Logger LOG = LoggerFactory.getLogger(Janitor.class);
    private static final int MAX_WAITING = 100_000;

    private record Delayed(Collection<String> keys, Instant due) {}

    private final RemoteStore remote;
    private final Duration delay;
    private final InstantSource clock;
    private final Executor thread;
    private final BlockingQueue<Delayed> delayed = new LinkedBlockingQueue<>(MAX_WAITING);
    private final BlockingQueue<Runnable> failed = new LinkedBlockingQueue<>(MAX_WAITING);
    private final AtomicLong failures = new AtomicLong();

    /** {@code delay} is for {@link #deleteLater}. */
    public Janitor(RemoteStore remote, Duration delay, InstantSource clock, Executor thread) {
        this.remote = remote;
        this.delay = delay;
        this.clock = clock;
        this.thread = thread;
    }

    /** How many deletions have failed since the start, each attempt counted. */
    public long failures() {
        return failures.get();
    }

    /** For objects that nobody can be reading. */
    public void delete(Collection<String> keys) {
        Runnable delete =
                () -> {
                    try {
                        for (String key : keys) {
                            remote.delete(key);
                        }
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                };
        if (!keys.isEmpty()) {
            persist(
                    keys.size() + " remote objects",
                    () -> CompletableFuture.runAsync(delete, thread));
        }
    }

    /** For objects that a reader may have been told of a moment ago. */
    public void deleteLater(Collection<String> keys) {
        if (!keys.isEmpty() && !delayed.offer(new Delayed(keys, clock.instant().plus(delay)))) {
            LOG.warn(
                    "Too many deletions are waiting. {} objects are left to the sweep.",
                    keys.size());
        }
    }

    /** Starts a deletion, and starts it again at each {@link #tick} until it succeeds. */
    public void persist(String what, Supplier<CompletableFuture<?>> deletion) {
        deletion.get()
                .exceptionally(
                        e -> {
                            failures.incrementAndGet();
                            boolean queued = failed.offer(() -> persist(what, deletion));
                            LOG.warn(
                                    "Cannot delete {}{}. {}",
                                    what,
                                    queued ? " yet" : "",
                                    FlussLiteException.from(e).getMessage());
                            return null;
                        });
    }

    /** Starts what is due, and completes when its thread has come through that. One at a time. */
    public CompletableFuture<?> tick() {
        List<Runnable> retries = new ArrayList<>();
        failed.drainTo(retries);
        retries.forEach(Runnable::run);
        while (!delayed.isEmpty() && !delayed.element().due().isAfter(clock.instant())) {
            delete(delayed.remove().keys());
        }
        return CompletableFuture.runAsync(() -> {}, thread);
    }
}
