package io.flusslite.server.bucket;

import io.flusslite.client.transport.Futures;
import io.flusslite.common.protocol.TruncateMessages.ClearRows;
import io.flusslite.common.protocol.TruncateMessages.RowsCleared;
import io.flusslite.server.kv.OldRows;
import io.flusslite.server.kv.Removal;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Expires and truncates the rows of a primary-key bucket. Each step finds keys among the committed
 * rows, off the owner, and then has the owner delete what those keys hold by then.
 */
public final class RowRemover {
    private static final byte[] BEFORE_ALL_KEYS = {};

    /** Expiry is never repeated by a caller, so its batches need no writer of their own. */
    private static final long NO_WRITER = 0;

    /** No row that the leader of this epoch has, or will have, was written before this time. */
    private record Floor(int epoch, long millis) {}

    private final Bucket bucket;
    private final Replica replica;
    private final Owner owner;
    private final Supplier<Leading> leading;
    private final InstantSource clock;
    private volatile @Nullable Floor floor;

    RowRemover(
            Bucket bucket,
            Replica replica,
            Owner owner,
            Supplier<Leading> leading,
            InstantSource clock) {
        this.bucket = bucket;
        this.replica = replica;
        this.owner = owner;
        this.leading = leading;
        this.clock = clock;
    }

    /** False if the table has no TTL, or the last search showed that nothing is due yet. */
    public boolean mayHaveExpiredRows() {
        Floor known = floor;
        return ttl().filter(
                        ttl ->
                                known == null
                                        || known.epoch() != bucket.assignment().epoch()
                                        || known.millis() <= clock.millis() - ttl.toMillis())
                .isPresent();
    }

    /** Goes through all rows once, and blocks meanwhile. For one thread at a time. */
    public void expire() {
        Optional<Duration> ttl = ttl();
        if (ttl.isEmpty() || Futures.await(bucket.rowCount()) == 0) {
            return;
        }
        // Commit times never fall, so this bounds every write that the search may miss.
        Floor start =
                Futures.await(
                        owner.submit(this::floorOfLaterWrites).thenCompose(committed -> committed));
        long oldest = start.millis();
        Optional<byte[]> after = Optional.of(BEFORE_ALL_KEYS);
        while (after.isPresent()) {
            long due = clock.millis() - ttl.get().toMillis();
            OldRows found = OldRows.find(Futures.await(bucket.store()), after.get(), due);
            Removal removal = new Removal(found.keys(), due, NO_WRITER, 0);
            if (!found.keys().isEmpty()
                    && !Futures.await(removeIf(() -> ttl().equals(ttl), removal))) {
                return; // The next search goes by the new TTL.
            }
            oldest = Math.min(oldest, found.oldestOtherMillis());
            after = found.continueAfterKey();
        }
        floor = new Floor(start.epoch(), oldest);
    }

    /** One step of a truncation. The search runs on {@code readers}. */
    public CompletableFuture<RowsCleared> clear(ClearRows call, Executor readers) {
        bucket.table().requireDeletes();
        return bucket.rowCount()
                .thenCompose(
                        rows ->
                                rows == 0
                                        ? CompletableFuture.completedFuture(
                                                new RowsCleared(Optional.empty()))
                                        : bucket.store()
                                                .thenApplyAsync(
                                                        store ->
                                                                OldRows.find(
                                                                        store,
                                                                        call.afterKey(),
                                                                        Long.MAX_VALUE),
                                                        readers)
                                                .thenCompose(found -> clear(call, found)));
    }

    /** A repeat cannot tell how far the first try got, so the next step begins at the same key. */
    private CompletableFuture<RowsCleared> clear(ClearRows call, OldRows found) {
        return removeIf(
                        () -> replica.log().state().sequenceOf(call.token()) < call.step(),
                        new Removal(found.keys(), Long.MAX_VALUE, call.token(), call.step()))
                .thenApply(
                        isNew ->
                                new RowsCleared(
                                        isNew
                                                ? found.continueAfterKey()
                                                : Optional.of(call.afterKey())));
    }

    /** Completes with what the condition said on the owner, once any deletes are committed. */
    private CompletableFuture<Boolean> removeIf(BooleanSupplier condition, Removal removal) {
        return owner.submit(
                        () ->
                                condition.getAsBoolean()
                                        ? leading.get().remove(removal).thenApply(committed -> true)
                                        : CompletableFuture.completedFuture(false))
                .thenCompose(committed -> committed);
    }

    private CompletableFuture<Floor> floorOfLaterWrites() {
        Leading now = leading.get();
        Floor later = new Floor(now.epoch(), replica.log().state().nextCommitTime(0));
        return now.awaitCommit().thenApply(committed -> later);
    }

    private Optional<Duration> ttl() {
        return replica.table().definition().rowTtl();
    }
}
