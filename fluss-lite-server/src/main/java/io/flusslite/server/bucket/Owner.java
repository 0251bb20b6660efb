package io.flusslite.server.bucket;

import io.flusslite.common.error.FlussLiteException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Runs a bucket's tasks in order, one at a time, on a shared pool. Its queue is bounded by the
 * budget for requests, since each task comes from one or from a timer that waits for it.
 */
final class Owner {
    private final Executor pool;
    private final Queue<Runnable> tasks = new ArrayDeque<>();

    Owner(Executor pool) {
        this.pool = pool;
    }

    /** A task without a result. */
    interface Task {
        void run() throws IOException;
    }

    CompletableFuture<?> run(Task task) {
        return submit(
                () -> {
                    task.run();
                    return task;
                });
    }

    synchronized <T> CompletableFuture<T> submit(Callable<T> task) {
        CompletableFuture<T> result = new CompletableFuture<>();
        if (tasks.isEmpty()) {
            pool.execute(this::runNext);
        }
        tasks.add(
                () -> {
                    try {
                        result.complete(task.call());
                    } catch (Exception | LinkageError e) {
                        result.completeExceptionally(FlussLiteException.from(e));
                    }
                });
        return result;
    }

    /** A task stays in the queue while it runs. One per turn, so a busy bucket starves no other. */
    private void runNext() {
        Runnable task;
        synchronized (this) {
            task = tasks.element();
        }
        try {
            task.run();
        } finally {
            synchronized (this) {
                tasks.remove();
                if (!tasks.isEmpty()) {
                    pool.execute(this::runNext);
                }
            }
        }
    }
}
