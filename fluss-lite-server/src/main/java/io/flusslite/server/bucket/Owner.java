package io.flusslite.server.bucket;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.server.disk.Async;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Runs a bucket's tasks in order, one at a time, on a shared pool. Its queue is bounded by the
 * budget for requests, since each task comes from one, from a change in the cluster, or is a chore
 * that is queued only once.
 */
final class Owner {
    /**
     * Enough that a write's commit follows it at once, and few enough to starve no other bucket.
     */
    private static final int MAX_TASKS_FOR_TURN = 8;

    private static final Logger LOG = LoggerFactory.getLogger(Owner.class);

    private record Queued(Runnable work, Executor where) {}

    private final Executor pool;
    private final Queue<Queued> tasks = new ArrayDeque<>();

    Owner(Executor pool) {
        this.pool = pool;
    }

    /** A task without a result. */
    interface Task {
        void run() throws IOException;
    }

    CompletableFuture<?> run(Task task) {
        return run(task, pool);
    }

    /** Queues a task that nobody waits for. */
    void start(Task task) {
        start(task, pool);
    }

    void start(Task task, Executor where) {
        Async.onDone(
                run(task, where),
                done -> {},
                e ->
                        LOG.atLevel(e.code() == ErrorCode.INTERNAL ? Level.ERROR : Level.DEBUG)
                                .setCause(e)
                                .log("A bucket's task failed."));
    }

    void startAfter(Duration delay, Task task) {
        CompletableFuture.delayedExecutor(delay.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
                .execute(() -> start(task));
    }

    private CompletableFuture<?> run(Task task, Executor where) {
        return submit(
                () -> {
                    task.run();
                    return task;
                },
                where);
    }

    <T> CompletableFuture<T> submit(Callable<T> task) {
        return submit(task, pool);
    }

    /** Runs a task in its turn, but on another pool, because it may block for long. */
    synchronized <T> CompletableFuture<T> submit(Callable<T> task, Executor where) {
        CompletableFuture<T> result = new CompletableFuture<>();
        Runnable work =
                () -> {
                    try {
                        result.complete(task.call());
                    } catch (Throwable e) {
                        result.completeExceptionally(FlussLiteException.from(e));
                    }
                };
        if (tasks.isEmpty()) {
            where.execute(this::takeTurn);
        }
        tasks.add(new Queued(work, where));
        return result;
    }

    /** A task stays in the queue while it runs, so that nobody starts a second turn. */
    private void takeTurn() {
        for (int ran = 1; ; ran++) {
            Queued task;
            synchronized (this) {
                task = tasks.element();
            }
            task.work().run();
            synchronized (this) {
                tasks.remove();
                Queued next = tasks.peek();
                if (next == null) {
                    return;
                }
                if (ran == MAX_TASKS_FOR_TURN || !next.where().equals(task.where())) {
                    next.where().execute(this::takeTurn);
                    return;
                }
            }
        }
    }
}
