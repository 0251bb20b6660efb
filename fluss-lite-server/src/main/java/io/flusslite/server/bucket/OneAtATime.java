package io.flusslite.server.bucket;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Background work of which each bucket has at most one run, queued or going. */
public final class OneAtATime {
    /** The work on one bucket. */
    public interface Work {
        void run() throws IOException;
    }

    private final Executor pool;
    private final Map<BucketId, CompletableFuture<?>> running = new HashMap<>();

    public OneAtATime(Executor pool) {
        this.pool = pool;
    }

    /** Starts the work unless the bucket has a run already, and completes when either ends. */
    public synchronized CompletableFuture<?> start(Bucket bucket, String action, Work work) {
        Runnable run =
                () -> {
                    try {
                        work.run();
                    } catch (IOException | RuntimeException e) {
                        throw FlussLiteException.from(e)
                                .during(
                                        "Cannot "
                                                + action
                                                + " "
                                                + bucket.id().describe(bucket.table().path()));
                    } finally {
                        finish(bucket.id());
                    }
                };
        return running.computeIfAbsent(bucket.id(), id -> CompletableFuture.runAsync(run, pool));
    }

    /** Completes, never exceptionally, when the bucket's present run, if any, has ended. */
    public synchronized CompletableFuture<?> idle(BucketId bucket) {
        return running.getOrDefault(bucket, CompletableFuture.completedFuture(true))
                .handle((done, e) -> true);
    }

    private synchronized void finish(BucketId bucket) {
        running.remove(bucket);
    }
}
