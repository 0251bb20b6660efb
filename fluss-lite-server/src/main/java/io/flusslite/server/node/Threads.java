package io.flusslite.server.node;

import java.io.Closeable;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Every thread pool of a node. Queues are bounded by the budget for requests, and by buckets. */
final class Threads implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Threads.class);
    private static final int CORES = Runtime.getRuntime().availableProcessors();
    private static final Duration IDLE = Duration.ofSeconds(30);
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(5);

    /** More than there are cores, since most wait for an fsync. */
    final ExecutorService owners = pool("bucket", 4 * CORES);

    final ExecutorService readers = pool("reader", 2 * CORES);
    final ExecutorService uploaders = pool("snapshot", Math.max(2, CORES / 2));
    final ExecutorService coordinator = pool("coordinator", 1);
    final ExecutorService janitor = pool("janitor", 1);

    private volatile boolean stopping;

    /** Runs a task again and again, with {@code interval} between an end and the next start. */
    void every(Duration interval, String what, Callable<CompletableFuture<?>> task) {
        Runnable run =
                () -> {
                    if (!stopping) {
                        start(task)
                                .whenComplete(
                                        (done, e) -> {
                                            if (e != null && !stopping) {
                                                LOG.warn("Cannot {}; will try again.", what, e);
                                            }
                                            every(interval, what, task);
                                        });
                    }
                };
        CompletableFuture.delayedExecutor(interval.toMillis(), TimeUnit.MILLISECONDS, janitor)
                .execute(run);
    }

    /** No repeating task starts after this. */
    void stopTimers() {
        stopping = true;
    }

    /** Lets queued work run, briefly. Nothing is interrupted, as that would close shared files. */
    @Override
    public void close() {
        long deadline = System.nanoTime() + STOP_TIMEOUT.toNanos();
        try {
            for (ExecutorService pool : List.of(uploaders, coordinator, janitor, readers, owners)) {
                pool.shutdown();
                if (!pool.awaitTermination(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)) {
                    LOG.warn("Stopping without waiting for background work.");
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static CompletableFuture<?> start(Callable<CompletableFuture<?>> task) {
        try {
            return task.call();
        } catch (Exception e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private static ExecutorService pool(String name, int size) {
        AtomicInteger count = new AtomicInteger();
        ThreadFactory factory =
                task -> {
                    Thread thread = new Thread(task, name + "-" + count.incrementAndGet());
                    thread.setDaemon(true);
                    return thread;
                };
        ThreadPoolExecutor pool =
                new ThreadPoolExecutor(
                        size,
                        size,
                        IDLE.toSeconds(),
                        TimeUnit.SECONDS,
                        new LinkedBlockingQueue<>(),
                        factory);
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }
}
