package io.flusslite.client;

import static java.util.Objects.requireNonNull;

import io.flusslite.client.transport.CallGroup;
import io.flusslite.client.transport.Divisible;
import io.flusslite.client.transport.Futures;
import io.flusslite.client.transport.Reply;
import io.flusslite.client.transport.ServerAddress;
import io.flusslite.client.transport.Transport;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.DataMessages.BucketOffset;
import io.flusslite.common.protocol.DataMessages.Fetched;
import io.flusslite.common.protocol.Empty;
import io.flusslite.common.table.BucketId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A scanner's fetches: one for each node, with each bucket in at most one. A bucket that is refused
 * or moves stays behind in its old fetch until some node answers for it, so it holds up no other.
 *
 * <p>Not thread-safe, but for {@link #close}. The client's threads touch only the concurrent
 * fields.
 */
final class Fetches {
    /**
     * A fetch that is replaced still waits at the server, which stops reading a connection that has
     * too many. At this number a new bucket waits for one of them to end.
     */
    private static final int MAX_REPLACED = 8;

    /**
     * The reply is done once what the server left to a direct read has been read, and its schemas
     * are known.
     */
    private record Answer(
            Fetch fetch, List<BucketId> buckets, CompletableFuture<Reply<Fetched>> reply) {}

    private final Transport transport;
    private final ScanCursors cursors;
    private final TableDecoder decoder;
    private final Function<List<BucketOffset>, DataMessages.Fetch> requests;
    private final Duration maxWait;
    private final Optional<DirectReader> direct;
    private final Runnable onNews;
    private final CallGroup calls = new CallGroup();

    /** In the order of arrival, so that every node has its turn. */
    private final Queue<Answer> answers = new ConcurrentLinkedQueue<>();

    private final Map<BucketId, Fetch> byBucket = new HashMap<>();

    /** Until its first answer is taken in. */
    private final Map<ServerAddress, Fetch> byNode = new HashMap<>();

    /** How many fetches that were replaced may still wait at a server. */
    private final AtomicInteger replacedCount = new AtomicInteger();

    private boolean mayLackBuckets;

    Fetches(
            Transport transport,
            ScanCursors cursors,
            TableDecoder decoder,
            Function<List<BucketOffset>, DataMessages.Fetch> requests,
            Optional<DirectReader> direct,
            Runnable onNews) {
        this.transport = transport;
        this.cursors = cursors;
        this.decoder = decoder;
        this.requests = requests;
        this.direct = direct;
        this.onNews = onNews;
        maxWait = Duration.ofMillis(requests.apply(List.of()).maxWaitMillis());
    }

    /** A bucket's cursor is new or gone, so whatever was asked for it no longer counts. */
    void onCursorChanged(BucketId bucket) {
        byBucket.remove(bucket);
        mayLackBuckets = true;
    }

    /**
     * Hands answers to the cursors until one brings batches, and returns their failures. Throws if
     * a fetch was given up; its buckets are then asked for again.
     */
    List<ScanResult> accept() {
        List<ScanResult> failures = new ArrayList<>();
        for (Iterator<Answer> waiting = answers.iterator();
                waiting.hasNext() && failures.isEmpty() && !cursors.hasUndecoded(); ) {
            Answer answer = waiting.next();
            if (answer.reply().isDone()) {
                waiting.remove();
                List<BucketId> awaited = release(answer.fetch(), answer.buckets());
                if (!awaited.isEmpty()) {
                    ScanCursors.Plan plan = answer.fetch().plan.only(awaited);
                    failures.addAll(cursors.accept(plan, Futures.await(answer.reply())));
                }
            }
        }
        return failures;
    }

    /** Asks for the buckets that are in no fetch, in place of a fetch that waits at their node. */
    void start() {
        if (!mayLackBuckets) {
            return;
        }
        mayLackBuckets = false;
        Map<ServerAddress, List<BucketId>> lacking = lacking();
        boolean replaced = false;
        for (ServerAddress node : lacking.keySet()) {
            replaced |= withdrawIfWaiting(node);
        }
        (replaced ? lacking() : lacking)
                .forEach(
                        (node, buckets) -> {
                            if (!byNode.containsKey(node)) {
                                start(node, buckets);
                            }
                        });
    }

    void close(FlussLiteException reason) {
        calls.end(reason);
    }

    private void start(ServerAddress node, List<BucketId> buckets) {
        Fetch fetch = new Fetch(node, cursors.plan(buckets));
        byNode.put(node, fetch);
        buckets.forEach(bucket -> byBucket.put(bucket, fetch));
        CompletableFuture<Empty> call = calls.add(transport.divide(Api.FETCH, buckets, fetch));
        fetch.call = call;
        Futures.handle(
                call,
                done -> {},
                failure -> fetch.deliver(buckets, CompletableFuture.failedFuture(failure)));
    }

    private Map<ServerAddress, List<BucketId>> lacking() {
        Map<ServerAddress, List<BucketId>> lacking = new LinkedHashMap<>();
        for (BucketId bucket : cursors.activeBuckets()) {
            if (!byBucket.containsKey(bucket)) {
                lacking.computeIfAbsent(transport.routeTo(bucket), node -> new ArrayList<>())
                        .add(bucket);
            }
        }
        return lacking;
    }

    @SuppressWarnings(
            "FutureReturnValueIgnored") // The count matters only while the client is open.
    private boolean withdrawIfWaiting(ServerAddress node) {
        Fetch fetch = byNode.get(node);
        if (fetch == null || fetch.answered) {
            return false;
        }
        if (replacedCount.get() >= MAX_REPLACED) {
            mayLackBuckets = true;
            return false;
        }
        replacedCount.incrementAndGet();
        transport.schedule(
                () -> {
                    replacedCount.decrementAndGet();
                    onNews.run();
                },
                maxWait);
        release(fetch, fetch.plan.cursors().keySet());
        requireNonNull(fetch.call).cancel(false);
        return true;
    }

    /** Frees the fetch's node and some of its buckets. Returns those that were still its own. */
    private List<BucketId> release(Fetch fetch, Collection<BucketId> buckets) {
        mayLackBuckets = true;
        byNode.remove(fetch.node, fetch);
        List<BucketId> released = new ArrayList<>();
        for (BucketId bucket : buckets) {
            if (byBucket.remove(bucket, fetch)) {
                released.add(bucket);
            }
        }
        return released;
    }

    private final class Fetch implements Divisible<DataMessages.Fetch, Fetched> {
        final ServerAddress node;
        final ScanCursors.Plan plan;
        @Nullable CompletableFuture<Empty> call;
        volatile boolean answered;

        Fetch(ServerAddress node, ScanCursors.Plan plan) {
            this.node = node;
            this.plan = plan;
        }

        @Override
        public Part<DataMessages.Fetch> part(List<BucketId> buckets) {
            return Part.of(requests.apply(plan.only(buckets).offsets()));
        }

        @Override
        public void onAnswer(List<BucketId> buckets, Reply<Fetched> reply) {
            CompletableFuture<Reply<Fetched>> whole =
                    direct.isPresent()
                            ? direct.get()
                                    .complete(
                                            requests.apply(plan.offsets()), reply, decoder.newest())
                            : CompletableFuture.completedFuture(reply);
            deliver(buckets, whole.thenCompose(answer -> decoder.prepare(answer, calls)));
        }

        void deliver(List<BucketId> buckets, CompletableFuture<Reply<Fetched>> reply) {
            answered = true;
            answers.add(new Answer(this, buckets, reply));
            Futures.onDone(reply, onNews);
        }
    }
}
