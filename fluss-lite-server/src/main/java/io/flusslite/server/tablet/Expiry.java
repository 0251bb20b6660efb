package io.flusslite.server.tablet;

import io.flusslite.server.bucket.Bucket;
import io.flusslite.server.bucket.OneAtATime;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Applies {@code table.kv.ttl} to the buckets that this node leads. */
public final class Expiry {
    private final OneAtATime searches;

    /** The threads block, on the stores and on commits. */
    public Expiry(Executor threads) {
        searches = new OneAtATime(threads);
    }

    public CompletableFuture<?> run(List<Bucket> buckets) {
        return Upkeep.forEach(
                buckets.stream()
                        .filter(b -> b.leads() && !b.isBlank() && b.remover().mayHaveExpiredRows()),
                bucket -> searches.start(bucket, "expire the rows of", bucket.remover()::expire));
    }
}
