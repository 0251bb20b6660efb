package io.flusslite.server.bucket;

import io.flusslite.common.json.SealedJson;
import io.flusslite.server.log.BucketState;
import io.flusslite.server.log.LogView;
import io.flusslite.server.peer.Feed;
import io.flusslite.server.peer.PeerMessages.News;
import io.flusslite.server.replication.Ask;
import io.flusslite.server.replication.Leader;
import io.flusslite.server.response.Response;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** The asks that a leader has no answer to yet: at most one from each node. */
final class StandingAsks {
    private static final int READ_BYTES = 2 << 20;

    private record Standing(Ask ask, CompletableFuture<Feed.Pending> answer) {}

    private final Replica replica;
    private final Map<Integer, Standing> byNode = new HashMap<>();
    private volatile boolean ended;

    StandingAsks(Replica replica) {
        this.replica = replica;
    }

    /** The answer to an ask, which for a log that the leader's continues waits for news. */
    CompletableFuture<Feed.Pending> answer(int node, Ask ask, Leader.Verdict verdict) {
        if (verdict instanceof Leader.Continue) {
            Standing standing = new Standing(ask, new CompletableFuture<>());
            Optional.ofNullable(byNode.put(node, standing))
                    .ifPresent(earlier -> earlier.answer().complete(Feed.Pending.REFUSAL));
            return standing.answer();
        }
        if (verdict instanceof Leader.Diverged diverged) {
            return CompletableFuture.completedFuture(
                    () ->
                            Response.of(
                                    new News(News.Kind.DIVERGED, 0, Optional.of(diverged.end()))));
        }
        return CompletableFuture.completedFuture(
                verdict instanceof Leader.Restart ? this::readState : Feed.Pending.REFUSAL);
    }

    /** Answers those for whom there are records, and those who wait only to be confirmed. */
    void sendRecords() {
        send(ask -> !ask.reconciled() || ask.end().offset() < replica.appended().endOffset());
    }

    void sendWatermark() {
        send(this::lacksWatermark);
    }

    boolean owesWatermark() {
        return byNode.values().stream().map(Standing::ask).anyMatch(this::lacksWatermark);
    }

    void end() {
        ended = true;
        send(ask -> true);
    }

    private boolean lacksWatermark(Ask ask) {
        return ask.highWatermark() < replica.committed().endOffset();
    }

    private void send(Predicate<Ask> isDue) {
        byNode.values()
                .removeIf(
                        standing ->
                                isDue.test(standing.ask())
                                        && standing.answer()
                                                .complete(
                                                        () ->
                                                                readRecords(
                                                                        standing.ask()
                                                                                .end()
                                                                                .offset())));
    }

    private Response<News> readRecords(long offset) throws IOException {
        long highWatermark = replica.committed().endOffset();
        LogView log = replica.appended();
        return offset < log.startOffset()
                ? readState()
                : unlessEnded(
                        new News(News.Kind.CONTINUED, highWatermark, Optional.empty()),
                        log.read(offset, LogView.ReadLimit.about(READ_BYTES)));
    }

    private Response<News> readState() throws IOException {
        byte[] state = SealedJson.write(replica.appended().stateAtStart(), BucketState.VERSION);
        return unlessEnded(
                new News(News.Kind.RESTART, 0, Optional.empty()), List.of(ByteBuffer.wrap(state)));
    }

    /** Reads run beside the owner. Once the epoch has ended, the log may be another leader's. */
    private Response<News> unlessEnded(News news, List<ByteBuffer> bytes) {
        return ended ? Response.of(News.REFUSED) : new Response<>(news, bytes);
    }
}
