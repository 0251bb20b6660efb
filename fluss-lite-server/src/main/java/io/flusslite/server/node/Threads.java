package io.flusslite.server.node;

import io.flusslite.common.error.FlussLiteException;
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
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Every thread pool of a node. Queues are bounded by the budget for requests, and by buckets. */
final class Threads implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Threads.class);
    private static final int CORES = Runtime.getRuntime().availableProcessors();
    private static final Duration IDLE = Duration.ofSeconds(30);
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(2);

    /** More than there are cores, since most wait for an fsync. */
    final ExecutorService owners = pool("bucket", 4 * CORES);

    final ExecutorService readers = pool("reader", 2 * CORES);

    /** Never shut down, as a bucket that closes may be waiting for one. */
    final ExecutorService drainers = pool("drain", CORES);

    final ExecutorService coordinator = pool("coordinator", 1);
    final ExecutorService mirror = pool("mirror", 1);
    final ExecutorService session = pool("session", 1);
    final ExecutorService closer = pool("closer", 1);
    final ExecutorService expiry = pool("expiry", 2);

    /** For operators' questions, so that those never take a thread from a client. */
    final ExecutorService inspectors = pool("inspector", 2);

    final ExecutorService hasher = pool("hasher", 1);
    final ExecutorService accounts = pool("accounts", 1);
    final ExecutorService handshakes = pool("handshake", Math.max(1, CORES / 2));
    private final ExecutorService timer = pool("timer", 1);

    // Only these wait on the remote store, so that its being slow holds up nothing else.
    final ExecutorService remoteReaders = pool("remote-reader", 16);
    final ExecutorService recoverers = pool("recovery", 4 * CORES);
    final ExecutorService downloaders = pool("download", 2 * CORES);
    final ExecutorService snapshots = pool("snapshot", Math.max(2, CORES / 2));
    final ExecutorService tiering = pool("tiering", Math.max(2, CORES / 2));
    final ExecutorService stagers = pool("stager", 16);
    final ExecutorService janitor = pool("janitor", 1);
    final ExecutorService sweeper = pool("sweeper", 1);

    final ExecutorService verifiers = pool("verifier", 2);
    private volatile boolean stopping;

    /** Runs a task again and again, with {@code interval} between an end and the next start. */
    void every(Duration interval, String what, Callable<CompletableFuture<?>> task) {
        every(interval, interval, what, task);
    }

    void every(
            Duration first, Duration interval, String what, Callable<CompletableFuture<?>> task) {
        Runnable run =
                () -> {
                    if (!stopping) {
                        start(task)
                                .whenComplete(
                                        (done, e) -> {
                                            if (e != null && !stopping) {
                                                LOG.warn(
                                                        "Cannot {}, and will try again. {}",
                                                        what,
                                                        FlussLiteException.from(e).getMessage());
                                            }
                                            every(interval, what, task);
                                        });
                    }
                };
        CompletableFuture.delayedExecutor(first.toMillis(), TimeUnit.MILLISECONDS, timer)
                .execute(run);
    }

    /** No repeating task starts after this, and uploads are interrupted, so they commit nothing. */
    void stopBackgroundWork() {
        stopping = true;
        Stream.of(
                        timer,
                        expiry,
                        inspectors,
                        remoteReaders,
                        downloaders,
                        snapshots,
                        tiering,
                        stagers,
                        janitor,
                        sweeper,
                        verifiers)
                .forEach(ExecutorService::shutdownNow);
    }

    /** Lets what is under way end, briefly. Nothing that is cut short by the exit is needed. */
    @Override
    public void close() {
        stopBackgroundWork();
        long deadline = System.nanoTime() + STOP_TIMEOUT.toNanos();
        try {
            for (ExecutorService pool :
                    List.of(
                            coordinator,
                            readers,
                            recoverers,
                            owners,
                            snapshots,
                            tiering,
                            janitor)) {
                pool.shutdown();
                pool.awaitTermination(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    static CompletableFuture<?> start(Callable<CompletableFuture<?>> task) {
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
