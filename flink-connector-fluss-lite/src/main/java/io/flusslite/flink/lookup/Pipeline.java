package io.flusslite.flink.lookup;

import io.flusslite.client.ClientOptions;
import io.flusslite.client.TableRow;
import io.flusslite.client.transport.ClientThreads;
import io.flusslite.client.transport.Futures;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.flink.job.JobFailures;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * A subtask's lookups that are under way. Completing one runs the join's condition and projection,
 * with any function of the user's, so that happens on a thread of its own and never on the
 * client's. Thread-safe.
 */
final class Pipeline implements AutoCloseable {
    private record Request(RowData wanted, CompletableFuture<Collection<RowData>> result) {}

    private final RowFinder finder;
    private final Retries retries;

    /** One for each place in the client's queue. It bounds the completer's queue too. */
    private final Semaphore places;

    private final ClientThreads threads = new ClientThreads();
    private final ScheduledExecutorService completer;

    /**
     * Flink's retry on a miss takes a failed lookup for one without rows. So after a failure every
     * call throws, and the task fails all the same.
     */
    private volatile @Nullable RuntimeException failure;

    Pipeline(LookupPlan plan) {
        finder = new RowFinder(plan);
        retries = Retries.of(plan.options());
        places = new Semaphore(ClientOptions.LOOKUP_QUEUE_SIZE.get(plan.options()));
        ClassLoader userCode = Thread.currentThread().getContextClassLoader();
        completer =
                new ScheduledThreadPoolExecutor(
                        1,
                        work -> {
                            Thread thread = threads.create("lookup-join", work);
                            thread.setContextClassLoader(userCode);
                            return thread;
                        },
                        new ThreadPoolExecutor.DiscardPolicy()); // After the close, nobody waits.
    }

    /** Blocks while the client's queue is full. */
    CompletableFuture<Collection<RowData>> lookup(RowData given) {
        RuntimeException earlier = failure;
        if (earlier != null) {
            throw earlier;
        }
        Optional<RowData> wanted = finder.fit(given);
        if (wanted.isEmpty()) {
            return CompletableFuture.completedFuture(List.of());
        }
        try {
            places.acquire();
        } catch (InterruptedException e) {
            throw Futures.interrupted(e);
        }
        Request request = new Request(wanted.get(), new CompletableFuture<>());
        attempt(request, 0);
        return request.result();
    }

    @Override
    public void close() {
        failure = FlussLiteException.invalid("The lookup join is closed.");
        completer.shutdownNow();
        finder.close();
        places.release(places.getQueueLength()); // For Flink's retries, which no task interrupts.
        threads.join();
    }

    private void attempt(Request request, int retriesSoFar) {
        try {
            Futures.handle(
                    finder.ask(request.wanted()),
                    answer -> completer.execute(() -> complete(request, answer)),
                    cause -> completer.execute(() -> retryOrFail(request, retriesSoFar, cause)));
        } catch (RuntimeException e) {
            fail(request, e);
        }
    }

    private void complete(Request request, List<TableRow> answer) {
        List<RowData> rows;
        try {
            rows = finder.take(request.wanted(), answer);
        } catch (RuntimeException | Error e) { // The executor would swallow it, and the join stall.
            fail(request, e);
            return;
        }
        places.release();
        request.result().complete(rows);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // An attempt reports to its request.
    private void retryOrFail(Request request, int retriesSoFar, FlussLiteException cause) {
        Optional<Duration> pause = retries.pauseAfter(cause, retriesSoFar);
        if (pause.isPresent()) {
            completer.schedule(
                    () -> attempt(request, retriesSoFar + 1),
                    pause.get().toMillis(),
                    TimeUnit.MILLISECONDS);
        } else {
            fail(request, cause);
        }
    }

    private void fail(Request request, Throwable cause) {
        RuntimeException reason = JobFailures.ofRow(FlussLiteException.from(cause));
        failure = reason;
        places.release();
        request.result().completeExceptionally(reason);
    }
}
