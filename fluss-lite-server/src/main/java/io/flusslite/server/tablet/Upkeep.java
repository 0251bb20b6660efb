package io.flusslite.server.tablet;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.bucket.Bucket;
import io.flusslite.server.bucket.OneAtATime;
import io.flusslite.server.bucket.SnapshotTaker;
import io.flusslite.server.disk.Async;
import io.flusslite.server.retention.StoredSnapshot;
import io.flusslite.server.tiering.TieredLog;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The background work on this node's buckets: snapshots, tiering and tidying. */
public final class Upkeep {
    private static final Logger LOG = LoggerFactory.getLogger(Upkeep.class);

    private final SnapshotTaker snapshotTaker;
    private final OneAtATime snapshots;
    private final OneAtATime tiering;
    private final boolean tiersLog;

    /** The two pools are separate, so that a backlog of log does not hold up a snapshot. */
    public Upkeep(
            SnapshotTaker snapshotTaker,
            Executor snapshotThreads,
            Executor tieringThreads,
            boolean tiersLog) {
        this.tiersLog = tiersLog;
        this.snapshotTaker = snapshotTaker;
        snapshots = new OneAtATime(snapshotThreads);
        tiering = new OneAtATime(tieringThreads);
    }

    /** Snapshots each primary-key bucket that has changed since its last. */
    public CompletableFuture<?> snapshotChanged(List<Bucket> buckets) {
        return forEach(
                buckets.stream()
                        .filter(b -> needsLeadersWork(b) && b.table().schema().hasPrimaryKey()),
                bucket -> snapshot(bucket, bucket.log().endOffset()));
    }

    /** Copies each bucket's sealed segments, and then deletes locally what that allows. */
    public CompletableFuture<?> tier(List<Bucket> buckets) {
        return forEach(
                buckets.stream().filter(Upkeep::needsLeadersWork),
                bucket ->
                        tiering.start(
                                bucket,
                                "tier",
                                () -> {
                                    // Up to here only, or a busy bucket would keep the thread.
                                    long end = bucket.log().endOffset();
                                    while (bucket.tier()) {
                                        tidy(List.of(bucket));
                                        if (bucket.log().backlog().stream()
                                                .allMatch(s -> s.endOffset() > end)) {
                                            break;
                                        }
                                    }
                                }));
    }

    /** For a server that copies nothing, but may have done so before. */
    public CompletableFuture<?> expireRemote(List<Bucket> buckets) {
        return forEach(
                buckets.stream().filter(Upkeep::needsLeadersWork),
                bucket -> tiering.start(bucket, "expire the remote log of", bucket::expireRemote));
    }

    public CompletableFuture<?> tidy(List<Bucket> buckets) {
        return forEach(buckets.stream().filter(bucket -> !bucket.isBlank()), Bucket::tidy);
    }

    /** Completes when the bucket has a snapshot at or past an offset that its log has reached. */
    CompletableFuture<?> snapshot(Bucket bucket, long offset) {
        long covered = bucket.history().newest().map(StoredSnapshot::logOffset).orElse(0L);
        return covered >= offset
                ? CompletableFuture.completedFuture(true)
                : take(bucket).thenCompose(taken -> snapshot(bucket, offset));
    }

    /** Completes when an offset that the log has reached has nothing but remote log before it. */
    CompletableFuture<?> tierUpTo(Bucket bucket, long offset) {
        if (!tiersLog) {
            throw FlussLiteException.invalid(
                    "Cannot tier %s: remote.log.task-interval-duration is 0, which turns tiering off. Set it to an interval.",
                    bucket.table().path());
        }
        if (isTiered(bucket, offset)) {
            return Async.done();
        }
        // The run that this joins may have begun before the segment was sealed, so it looks again.
        return bucket.seal(offset)
                .thenCompose(ended -> tiering.start(bucket, "tier", () -> copyUpTo(bucket, offset)))
                .thenCompose(ran -> tierUpTo(bucket, offset));
    }

    private void copyUpTo(Bucket bucket, long offset) throws IOException {
        while (!isTiered(bucket, offset)) {
            if (!bucket.tier() && !isTiered(bucket, offset)) {
                throw FlussLiteException.of(
                        ErrorCode.UNAVAILABLE,
                        "Its remote log takes no more for now. See the server's log.");
            }
            tidy(List.of(bucket));
        }
    }

    private static boolean isTiered(Bucket bucket, long offset) {
        TieredLog log = bucket.log();
        return Math.max(log.remote().copiedEnd(), log.startOffset()) >= offset;
    }

    /** Starts a snapshot unless one is under way, which may be of an earlier offset. */
    CompletableFuture<?> take(Bucket bucket) {
        return snapshots.start(bucket, "snapshot", () -> snapshotTaker.take(bucket));
    }

    /** Completes when nothing more is being uploaded for a bucket that is closed. */
    CompletableFuture<?> idle(BucketId bucket) {
        return CompletableFuture.allOf(snapshots.idle(bucket), tiering.idle(bucket));
    }

    private static boolean needsLeadersWork(Bucket bucket) {
        return bucket.leads() && !bucket.isBlank();
    }

    /**
     * For work that no caller waits for. A failure is logged and fails no other bucket's; being
     * dropped or stopped meanwhile is none.
     */
    static CompletableFuture<?> forEach(
            Stream<Bucket> buckets, Function<Bucket, CompletableFuture<?>> work) {
        return Async.allOf(
                buckets.map(
                                bucket ->
                                        CompletableFuture.completedFuture(bucket)
                                                .thenCompose(work::apply)
                                                .handle((done, e) -> log(bucket, e)))
                        .toList());
    }

    private static boolean log(Bucket bucket, @Nullable Throwable thrown) {
        if (thrown != null) {
            FlussLiteException e = Async.explain(thrown);
            if (bucket.isOutOfService() || e.code().isRetriable()) {
                LOG.debug("{}", e.getMessage());
            } else if (e.code() == ErrorCode.INTERNAL) {
                LOG.error("{}", e.getMessage(), e);
            } else {
                LOG.warn("{}", e.getMessage());
            }
        }
        return thrown == null;
    }
}
