package io.flusslite.client.transport;

import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.Empty;
import io.flusslite.common.table.BucketId;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Makes calls, each at the node that can answer it, and repeats those that fail for a retriable
 * reason: every {@link Api} allows that. No method blocks on the network. A call's retries stop
 * when its future is cancelled or completed.
 */
public final class Transport implements AutoCloseable {
    private final Dispatcher dispatcher;

    /** Starts no thread and opens no socket until the first call. */
    public Transport(List<ServerAddress> addresses, Timeouts timeouts, Security security) {
        dispatcher = new Dispatcher(addresses, timeouts, security);
    }

    /** A call with no payload in either direction. */
    public <Q, R> CompletableFuture<R> call(Api<Q, R> api, Q request) {
        return start(api, request, List.of(), Reply::message);
    }

    /**
     * A call with payloads. The pieces are not copied, so they must not change. The buckets of a
     * write or fetch must have one leader; {@link #divide} is for those that may not.
     */
    public <Q, R> CompletableFuture<Reply<R>> exchange(
            Api<Q, R> api, Q request, List<byte[]> payload) {
        return start(api, request, payload, reply -> reply);
    }

    /**
     * A call about buckets of any leaders, none of which waits for another. It is done when every
     * bucket has been answered, and fails when any is given up.
     */
    public <Q, R> CompletableFuture<Empty> divide(
            Api<Q, R> api, List<BucketId> buckets, Divisible<Q, R> request) {
        return start(api, buckets, request, Empty::new);
    }

    /** Where a request about a bucket would go now. */
    public ServerAddress routeTo(BucketId bucket) {
        return dispatcher.routeTo(new Target.Leader(bucket));
    }

    /** Runs a short task, which must not block, on the client's timer thread. */
    public Future<?> schedule(Runnable task, Duration delay) {
        return dispatcher.schedule(task, delay);
    }

    @Override
    public void close() {
        dispatcher.close();
    }

    private <Q, R, T> CompletableFuture<T> start(
            Api<Q, R> api, Q request, List<byte[]> payload, Function<Reply<R>, T> toResult) {
        if (request instanceof DataMessages.ListOffsets offsets) {
            OffsetsQuery query = new OffsetsQuery(offsets);
            return start(
                    Api.LIST_OFFSETS,
                    offsets.buckets(),
                    query,
                    () ->
                            toResult.apply(
                                    new Reply<>(api.response().cast(query.answer()), new byte[0])));
        }
        CompletableFuture<T> result = new CompletableFuture<>();
        Frame frame = Frame.of(api, request, payload);
        dispatcher.start(new Call.Whole<>(api, Target.of(request), frame, toResult, result));
        return result;
    }

    private <Q, R, T> CompletableFuture<T> start(
            Api<Q, R> api, List<BucketId> buckets, Divisible<Q, R> request, Supplier<T> toResult) {
        if (buckets.isEmpty()) {
            return CompletableFuture.completedFuture(toResult.get());
        }
        List<Target> targets = buckets.stream().distinct().<Target>map(Target.Leader::new).toList();
        CompletableFuture<T> result = new CompletableFuture<>();
        dispatcher.start(
                new Call.Divided<>(api, targets, request, new AtomicInteger(), toResult, result));
        return result;
    }
}
