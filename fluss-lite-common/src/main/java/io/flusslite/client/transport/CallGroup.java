package io.flusslite.client.transport;

import io.flusslite.common.error.FlussLiteException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Unfinished calls that end together, such as those of one writer. Thread-safe. */
public final class CallGroup {
    private final Set<CompletableFuture<?>> unfinished = ConcurrentHashMap.newKeySet();
    private volatile @Nullable FlussLiteException ending;

    /** Adds a call until it is done. If the group has ended, so does the call. */
    @SuppressWarnings("CollectionUndefinedEquality") // A call is equal only to itself.
    public <T> CompletableFuture<T> add(CompletableFuture<T> call) {
        unfinished.add(call);
        Futures.onDone(call, () -> unfinished.remove(call));
        FlussLiteException reason = ending;
        if (reason != null) {
            call.completeExceptionally(reason);
        }
        return call;
    }

    /** Fails every call, which stops its retries. */
    public void end(FlussLiteException reason) {
        ending = reason;
        unfinished.forEach(call -> call.completeExceptionally(reason));
    }
}
