package io.flusslite.server.tiering;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.server.disk.Blocking;
import io.flusslite.server.remote.RemoteStore;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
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

    private record Deletion(String what, Supplier<CompletableFuture<?>> start) {}

    private final RemoteStore remote;
    private final Duration delay;
    private final InstantSource clock;
    private final Executor thread;
    private final BlockingQueue<Delayed> delayed = new LinkedBlockingQueue<>(MAX_WAITING);
    private final BlockingQueue<Deletion> failed = new LinkedBlockingQueue<>(MAX_WAITING);
    private final AtomicLong failures = new AtomicLong();
    private volatile Instant heldUntil = Instant.MIN;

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

    /**
     * Puts off all deletions for a while, for a backup. Completes when those under way have ended.
     */
    public synchronized CompletableFuture<?> hold(Duration time) {
        extendHold(time);
        return CompletableFuture.runAsync(() -> {}, thread);
    }

    public void extendHold(Duration time) {
        heldUntil = clock.instant().plus(time);
    }

    /** What was put off is deleted at the next {@link #tick}. */
    public void release() {
        heldUntil = Instant.MIN;
    }

    /** Local logs keep their segments too while this holds. */
    public boolean isHeld() {
        return clock.instant().isBefore(heldUntil);
    }

    /** For objects that nobody can be reading. */
    public void delete(Collection<String> keys) {
        if (!keys.isEmpty()) {
            persist(
                    keys.size() + " remote objects",
                    () -> Blocking.supply(() -> deleteNow(keys), thread));
        }
    }

    /** Tries once to delete all that lies below the prefixes. */
    public CompletableFuture<?> deleteAll(List<String> prefixes) {
        return Blocking.supply(
                () -> {
                    for (String prefix : prefixes) {
                        remote.deleteAll(prefix);
                    }
                    return prefixes;
                },
                thread);
    }

    /** Tries once, on this thread. It is for clearing up after a failure, which may well last. */
    void tryDelete(Collection<String> keys) {
        try {
            deleteNow(keys);
        } catch (IOException e) {
            failures.incrementAndGet();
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

    /** Starts a deletion, and tries it again at a later {@link #tick} until it succeeds. */
    public void persist(String what, Supplier<CompletableFuture<?>> deletion) {
        attempt(new Deletion(what, deletion));
    }

    /** Starts what is due, and tries again what has failed, up to the first that fails anew. */
    public CompletableFuture<?> tick() {
        int waiting = failed.size();
        while (!delayed.isEmpty() && !delayed.element().due().isAfter(clock.instant())) {
            delete(delayed.remove().keys());
        }
        CompletableFuture<Boolean> succeeding = CompletableFuture.supplyAsync(() -> true, thread);
        for (int i = 0; i < waiting; i++) {
            succeeding =
                    succeeding.thenCompose(
                            goOn ->
                                    goOn
                                            ? attempt(failed.remove())
                                            : CompletableFuture.completedFuture(false));
        }
        return succeeding;
    }

    private synchronized CompletableFuture<Boolean> attempt(Deletion deletion) {
        if (isHeld()) {
            if (!failed.offer(deletion)) {
                LOG.warn(
                        "Too many deletions wait for a backup. {} are left to the sweep.",
                        deletion.what());
            }
            return CompletableFuture.completedFuture(false);
        }
        return deletion.start()
                .get()
                .handle(
                        (done, e) -> {
                            if (e != null) {
                                failures.incrementAndGet();
                                boolean queued = failed.offer(deletion);
                                LOG.warn(
                                        "Cannot delete {}{}. {}",
                                        deletion.what(),
                                        queued ? " yet" : "",
                                        FlussLiteException.from(e).getMessage());
                            }
                            return e == null;
                        });
    }

    private int deleteNow(Collection<String> keys) throws IOException {
        for (String key : keys) {
            remote.delete(key);
        }
        return keys.size();
    }
}
