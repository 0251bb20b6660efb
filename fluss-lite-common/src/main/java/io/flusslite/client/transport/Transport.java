package io.flusslite.client.transport;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.DataMessages.BucketFailure;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Makes calls, and repeats those that fail for a retriable reason: every {@link Api} allows that.
 * No method blocks on the network. A call's retries stop when its future is cancelled or completed.
 */
public final class Transport implements AutoCloseable {
    private static final long FIRST_BACKOFF_MILLIS = 10;
    private static final long MAX_BACKOFF_MILLIS = 250;

    /** One periodic check, since a timer for each request would wake a thread for each. */
    private static final long TIMEOUT_CHECK_MILLIS = 200;

    private final Timeouts timeouts;
    private final Dialer dialer;
    private final ClientThreads threads = new ClientThreads();
    private final CallGroup calls = new CallGroup();
    private final ScheduledThreadPoolExecutor timer;
    private @Nullable ServerConnection connection;
    private boolean closed;

    /** Starts no thread and opens no socket until the first call. */
    public Transport(List<ServerAddress> addresses, Timeouts timeouts) {
        this.timeouts = timeouts;
        dialer = new Dialer(addresses, timeouts);
        // Tasks that come after close() are dropped: it has failed the calls that they are for.
        timer =
                new ScheduledThreadPoolExecutor(
                        1,
                        work -> threads.create("timer", work),
                        new ThreadPoolExecutor.DiscardPolicy());
        timer.setRemoveOnCancelPolicy(true);
    }

    /** A call with no payload in either direction. */
    public <Q, R> CompletableFuture<R> call(Api<Q, R> api, Q request) {
        return start(api, request, List.of(), Reply::message);
    }

    /** A call with payloads. The pieces are not copied, so they must not change. */
    public <Q, R> CompletableFuture<Reply<R>> exchange(
            Api<Q, R> api, Q request, List<byte[]> payload) {
        return start(api, request, payload, reply -> reply);
    }

    /** Runs a short task, which must not block, on the client's timer thread. */
    public Future<?> schedule(Runnable task, Duration delay) {
        return timer.schedule(task, delay.toNanos(), TimeUnit.NANOSECONDS);
    }

    @Override
    public void close() {
        ServerConnection last;
        synchronized (this) {
            closed = true;
            last = connection;
        }
        calls.end(closedFailure());
        if (last != null) {
            last.end(closedFailure());
        }
        timer.shutdownNow();
        threads.join();
    }

    private <Q, R, T> CompletableFuture<T> start(
            Api<Q, R> api, Q request, List<byte[]> payload, Function<Reply<R>, T> toResult) {
        Duration timeout =
                request instanceof DataMessages.Fetch fetch
                        ? timeouts.request().plusMillis(fetch.maxWaitMillis())
                        : timeouts.request();
        Frame frame = new Frame(api.id(), Json.write(request), payload);
        Call<T> call = new Call<>(frame, timeout, reply -> toResult.apply(parse(api, reply)));
        call.attempt();
        return call.result;
    }

    /** The one place that says which connection serves a request. One server has every bucket. */
    @SuppressWarnings("FutureReturnValueIgnored") // The check runs until the timer is shut down.
    private synchronized ServerConnection connection() {
        if (closed) {
            throw closedFailure();
        }
        if (connection == null) {
            timer.scheduleWithFixedDelay(
                    this::checkTimeouts,
                    TIMEOUT_CHECK_MILLIS,
                    TIMEOUT_CHECK_MILLIS,
                    TimeUnit.MILLISECONDS);
        }
        if (connection == null || connection.hasEnded()) {
            connection = ServerConnection.open(dialer, threads);
        }
        return connection;
    }

    private void checkTimeouts() {
        ServerConnection current;
        synchronized (this) {
            current = connection;
        }
        if (current != null) {
            current.checkTimeouts();
        }
    }

    /** Throws if any one bucket failed for a retriable reason, so that the call is repeated. */
    private static <R> Reply<R> parse(Api<?, R> api, Reply<byte[]> reply) {
        R message = Json.read(reply.message(), api.response(), "The server's answer");
        for (BucketFailure bucket : bucketFailures(message)) {
            if (bucket.failure().code().isRetriable()) {
                throw bucket.failure().toException();
            }
        }
        return new Reply<>(message, reply.payload());
    }

    private static List<BucketFailure> bucketFailures(Object message) {
        if (message instanceof DataMessages.Written written) {
            return written.failures();
        }
        if (message instanceof DataMessages.Fetched fetched) {
            return fetched.failures();
        }
        return message instanceof DataMessages.Offsets offsets ? offsets.failures() : List.of();
    }

    private static FlussLiteException closedFailure() {
        return FlussLiteException.invalid("The client is closed.");
    }

    /** The attempts of one call. Each begins after the last has ended. */
    private final class Call<T> {
        private final Frame frame;
        private final Duration timeout;
        private final Function<Reply<byte[]>, T> toResult;
        private final CompletableFuture<T> result = calls.add(new CompletableFuture<>());
        private final long startNanos = System.nanoTime();
        private long backoffMillis = FIRST_BACKOFF_MILLIS;
        private volatile @Nullable Future<?> inFlight;

        Call(Frame frame, Duration timeout, Function<Reply<byte[]>, T> toResult) {
            this.frame = frame;
            this.timeout = timeout;
            this.toResult = toResult;
            Futures.onDone(result, this::withdraw);
        }

        void attempt() {
            if (result.isDone()) {
                return;
            }
            try {
                CompletableFuture<Reply<byte[]>> answer = connection().send(frame, timeout);
                inFlight = answer;
                Futures.handle(
                        answer, reply -> result.complete(toResult.apply(reply)), this::onFailure);
            } catch (RuntimeException | Error e) {
                onFailure(FlussLiteException.from(e));
            }
        }

        private void withdraw() {
            Future<?> attempt = inFlight;
            if (attempt != null) {
                attempt.cancel(false);
            }
        }

        @SuppressWarnings("FutureReturnValueIgnored") // An attempt reports through the result.
        private void onFailure(FlussLiteException failure) {
            Duration limit = dialer.hasReachedServer() ? timeouts.retry() : timeouts.connect();
            if (!failure.code().isRetriable()) {
                result.completeExceptionally(failure);
            } else if (System.nanoTime() - startNanos >= limit.toNanos()) {
                result.completeExceptionally(gaveUp(failure, limit));
            } else {
                Duration backoff = Duration.ofMillis(backoffMillis);
                backoffMillis = Math.min(2 * backoffMillis, MAX_BACKOFF_MILLIS);
                schedule(this::attempt, backoff);
            }
        }

        private FlussLiteException gaveUp(FlussLiteException last, Duration limit) {
            if (dialer.hasReachedServer()) {
                return FlussLiteException.of(
                        last.code(),
                        "%s Gave up after %d ms. Check the server, or raise"
                                + " 'client.retry-timeout'.",
                        last.getMessage(),
                        limit.toMillis());
            }
            return FlussLiteException.of(
                    last.code(),
                    "Cannot reach a fluss-lite server: %s Start one with 'bin/fluss-lite server',"
                            + " or correct 'bootstrap.servers'. (Tried for %d ms, as set by"
                            + " 'client.connect-timeout'.)",
                    last.getMessage(),
                    limit.toMillis());
        }
    }
}
