package io.flusslite.server.tablet;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.DataMessages.BucketOffset;
import io.flusslite.common.protocol.Empty;
import io.flusslite.common.protocol.TierMessages.TierLogs;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TableOptions;
import io.flusslite.server.bucket.Bucket;
import io.flusslite.server.control.Catalog;
import io.flusslite.server.control.Scope;
import io.flusslite.server.disk.Async;
import io.flusslite.server.peer.Feed;
import io.flusslite.server.peer.PeerApi;
import io.flusslite.server.peer.PeerMessages.BucketEnd;
import io.flusslite.server.peer.PeerMessages.Ends;
import io.flusslite.server.peer.PeerMessages.FindEnds;
import io.flusslite.server.peer.PeerMessages.LogSummary;
import io.flusslite.server.peer.PeerMessages.MakeSnapshots;
import io.flusslite.server.peer.PeerMessages.Marks;
import io.flusslite.server.peer.PeerMessages.Poll;
import io.flusslite.server.peer.PeerMessages.Polled;
import io.flusslite.server.peer.PeerMessages.Summaries;
import io.flusslite.server.peer.PeerMessages.Summarize;
import io.flusslite.server.replication.Member;
import io.flusslite.server.replication.Nodes;
import io.flusslite.server.response.Response;
import io.flusslite.server.retention.RetentionRules;
import io.flusslite.server.tiering.TieredLog;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers the calls of {@link PeerApi} that concern this node's buckets. It never blocks its
 * caller.
 */
public final class PeerDesk {
    private static final Logger LOG = LoggerFactory.getLogger(PeerDesk.class);

    private final Member self;
    private final Tablet tablet;
    private final Upkeep upkeep;
    private final Executor readers;
    private final Map<Member, Feed> feeds = new ConcurrentHashMap<>();

    public PeerDesk(Member self, Tablet tablet, Upkeep upkeep, Executor readers) {
        this.self = self;
        this.tablet = tablet;
        this.upkeep = upkeep;
        this.readers = readers;
    }

    public CompletableFuture<Response<Polled>> replicate(Poll poll) {
        return feeds.computeIfAbsent(poll.follower(), run -> new Feed())
                .poll(
                        poll,
                        ask ->
                                tablet.knowing(
                                        ask.bucket(),
                                        ask.ask().epoch(),
                                        bucket -> bucket.answer(poll.follower(), ask.ask())),
                        readers);
    }

    /** Forgets the feeds of runs that a later one has replaced. */
    public void onNodesChanged(Nodes nodes) {
        feeds.keySet()
                .removeIf(
                        run ->
                                nodes.find(run.node())
                                        .filter(node -> node.run().start() > run.start())
                                        .isPresent());
    }

    public CompletableFuture<Ends> logEnds(FindEnds call) {
        return Async.successes(
                        call.buckets().stream()
                                .map(
                                        id ->
                                                tablet.knowing(id, 0, Bucket::logEnd)
                                                        .thenApply(end -> new BucketEnd(id, end)))
                                .toList())
                .thenApply(ends -> new Ends(self, ends));
    }

    public CompletableFuture<Summaries> summarize(Summarize call) {
        return CompletableFuture.supplyAsync(
                () -> {
                    Map<BucketId, List<Long>> marks =
                            call.sized().orElse(List.of()).stream()
                                    .collect(Collectors.toMap(Marks::bucket, Marks::offsets));
                    return new Summaries(
                            tablet.buckets().stream()
                                    .filter(
                                            bucket ->
                                                    bucket.leads()
                                                            && !bucket.isBlank()
                                                            && (call.sized().isEmpty()
                                                                    || marks.containsKey(
                                                                            bucket.id())))
                                    .flatMap(
                                            bucket ->
                                                    summarize(
                                                            bucket,
                                                            call,
                                                            Optional.ofNullable(
                                                                    marks.get(bucket.id())))
                                                            .stream())
                                    .toList());
                },
                readers);
    }

    public CompletableFuture<Empty> makeSnapshots(MakeSnapshots call) {
        return onEach(
                call.buckets(),
                (bucket, offset) -> {
                    if (!bucket.table().schema().hasPrimaryKey()) {
                        throw Catalog.noSnapshots(bucket.table());
                    }
                    return call.once() ? upkeep.take(bucket) : upkeep.snapshot(bucket, offset);
                });
    }

    public CompletableFuture<Empty> copyLogs(TierLogs call) {
        return onEach(call.buckets(), upkeep::tierUpTo);
    }

    public CompletableFuture<Empty> finishDrop(Scope scope) {
        return tablet.finishDrop(scope).thenApply(finished -> new Empty());
    }

    /** Does the work on each bucket, if its log has come as far as the offset. */
    private CompletableFuture<Empty> onEach(
            List<BucketOffset> buckets, BiFunction<Bucket, Long, CompletableFuture<?>> work) {
        Function<BucketOffset, CompletableFuture<?>> start =
                at ->
                        reached(at)
                                .thenCompose(
                                        bucket ->
                                                work.apply(bucket, at.offset())
                                                        .thenApply(done -> true));
        return tablet.knowing(
                buckets.stream().map(BucketOffset::bucket),
                () ->
                        Async.allOf(buckets.stream().map(start).toList())
                                .thenApply(done -> new Empty()));
    }

    private CompletableFuture<Bucket> reached(BucketOffset at) {
        Bucket bucket = tablet.bucket(at.bucket());
        return bucket.settled()
                .thenApply(
                        settled -> {
                            if (at.offset() > bucket.log().endOffset()) {
                                LogFetcher.logAround(bucket, at.offset());
                            }
                            return bucket;
                        });
    }

    private static Optional<LogSummary> summarize(
            Bucket bucket, Summarize call, Optional<List<Long>> marks) {
        TableInfo table = bucket.table();
        long ttlCut =
                call.nowMillis()
                        - TableOptions.LOG_TTL.get(table.definition().options()).toMillis();
        try {
            TieredLog log = bucket.log();
            RetentionRules.LogAge age =
                    new RetentionRules.LogAge(
                            log.olderThan(ttlCut),
                            log.olderThan(ttlCut - call.maxLogHoldMillis()),
                            table.schema().hasPrimaryKey());
            Map<Long, Long> bytesBelow = new HashMap<>();
            if (marks.isPresent()) {
                Stream.concat(
                                marks.get().stream(),
                                Stream.of(age.pastTtlBelow(), age.pastHoldBelow()))
                        .distinct()
                        .forEach(offset -> bytesBelow.put(offset, bytesBelow(log, offset)));
            }
            return Optional.of(new LogSummary(bucket.id(), log.endOffset(), age, bytesBelow));
        } catch (IOException | FlussLiteException e) {
            if (bucket.leads()) {
                LOG.warn(
                        "Cannot tell the age of {}. {}",
                        bucket.id().describe(table.path()),
                        e.toString());
            }
            return Optional.empty();
        }
    }

    /** A report must not fail because a segment has just gone, or is damaged. */
    private static long bytesBelow(TieredLog log, long offset) {
        try {
            return log.bytesBetween(0, offset);
        } catch (IOException | FlussLiteException e) {
            return 0;
        }
    }
}
