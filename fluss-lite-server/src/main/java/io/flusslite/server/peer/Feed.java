package io.flusslite.server.peer;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.disk.Async;
import io.flusslite.server.peer.PeerMessages.Answer;
import io.flusslite.server.peer.PeerMessages.BucketAsk;
import io.flusslite.server.peer.PeerMessages.News;
import io.flusslite.server.peer.PeerMessages.Poll;
import io.flusslite.server.peer.PeerMessages.Polled;
import io.flusslite.server.response.Response;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The answers that are due to one following run. Their bytes are read only when a poll takes them,
 * so that they are as fresh as can be, and a slow follower holds no memory here.
 */
public final class Feed {
    private static final Logger LOG = LoggerFactory.getLogger(Feed.class);
    private static final int MAX_BYTES = 8 << 20;

    /** Well below the follower's timeout, by which it finds that a link is dead. */
    private static final Duration MAX_WAIT = Duration.ofSeconds(4);

    /** An answer that has yet to be read. */
    public interface Pending {
        Pending REFUSAL = () -> Response.of(News.REFUSED);

        Response<News> read() throws IOException;
    }

    private record Due(BucketId bucket, long number, Pending answer) {}

    private final Map<BucketId, Due> due = new LinkedHashMap<>();
    private final Set<BucketId> unreadable = ConcurrentHashMap.newKeySet();
    private long latestPoll = Long.MIN_VALUE;
    private CompletableFuture<Boolean> waiting = CompletableFuture.completedFuture(true);

    /** Has each new ask answered by {@code leaders}, and completes when any answer is due. */
    public CompletableFuture<Response<Polled>> poll(
            Poll poll, Function<BucketAsk, CompletableFuture<Pending>> leaders, Executor readers) {
        CompletableFuture<Boolean> woken = new CompletableFuture<>();
        synchronized (this) {
            if (poll.number() < latestPoll) {
                return CompletableFuture.completedFuture(Response.of(new Polled(List.of())));
            }
            latestPoll = poll.number();
            waiting.complete(true);
            waiting = woken;
            if (!due.isEmpty()) {
                woken.complete(true);
            }
        }
        for (BucketAsk ask : poll.asks()) {
            Async.onDone(
                    leaders.apply(ask),
                    answer -> offer(ask, answer),
                    e -> offer(ask, Pending.REFUSAL));
        }
        return woken.completeOnTimeout(false, MAX_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                .thenApplyAsync(any -> read(poll.number()), readers);
    }

    private synchronized void offer(BucketAsk ask, Pending answer) {
        due.merge(
                ask.bucket(),
                new Due(ask.bucket(), ask.number(), answer),
                (a, b) -> a.number() > b.number() ? a : b);
        waiting.complete(true);
    }

    private Response<Polled> read(long poll) {
        List<Answer> answers = new ArrayList<>();
        List<ByteBuffer> payload = new ArrayList<>();
        long total = 0;
        for (Due next = take(poll); next != null; next = total < MAX_BYTES ? take(poll) : null) {
            Response<News> news = read(next);
            int bytes = news.payload().stream().mapToInt(ByteBuffer::remaining).sum();
            answers.add(new Answer(next.bucket(), next.number(), news.message(), bytes));
            payload.addAll(news.payload());
            total += bytes;
        }
        return new Response<>(new Polled(answers), payload);
    }

    /** Only the latest poll takes any: an earlier one's connection may be dead. */
    private synchronized @Nullable Due take(long poll) {
        return poll == latestPoll && !due.isEmpty()
                ? due.remove(due.keySet().iterator().next())
                : null;
    }

    private Response<News> read(Due next) {
        try {
            return next.answer().read();
        } catch (IOException | FlussLiteException e) {
            // A segment may just have been deleted, which the next ask finds out.
            if (!(e instanceof NoSuchFileException) && unreadable.add(next.bucket())) {
                LOG.warn(
                        "Cannot read bucket {} for a follower, which will keep asking. {}",
                        next.bucket(),
                        FlussLiteException.from(e).getMessage());
            }
            return Response.of(News.REFUSED);
        }
    }
}
