package io.flusslite.flink.source.reader;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.flink.source.state.Split;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * One reader's splits, as far as they have been fetched, and whose snapshot has its turn.
 *
 * <p>Snapshots are read one at a time, so that each is released early, and a begun one comes first.
 * It keeps its turn while it is stalled. Only a pause for watermark alignment lets the next one by.
 * Fetcher thread only.
 */
public final class FetchPlan {
    private final KeyEncoder keys;
    private final Map<BucketId, Split> splits = new HashMap<>();
    private final Deque<BucketId> snapshotOrder = new ArrayDeque<>();
    private final Set<BucketId> stalled = new HashSet<>();
    private final Set<BucketId> paused = new HashSet<>();

    public FetchPlan(KeyEncoder keys) {
        this.keys = keys;
    }

    /** Adds a split, or moves a stalled one to the position that the task thread has decided. */
    public void put(Split split) {
        BucketId bucket = split.bucket();
        boolean isNew = splits.put(bucket, split) == null;
        stalled.remove(bucket);
        if (isNew && split.lastKey().isPresent()) {
            snapshotOrder.addFirst(bucket);
        } else if (isNew && split.hasRows()) {
            snapshotOrder.addLast(bucket);
        }
    }

    public Optional<Split> find(BucketId bucket) {
        return Optional.ofNullable(splits.get(bucket));
    }

    /** The split whose snapshot is to be read now. */
    public Optional<Split> nextSnapshot() {
        return snapshotOrder.stream()
                .filter(bucket -> !paused.contains(bucket))
                .findFirst()
                .filter(bucket -> !stalled.contains(bucket))
                .map(splits::get);
    }

    /** Moves a split past rows that were fetched, and returns its new position. */
    public Split onFetched(Chunk.Rows chunk) {
        BucketId bucket = chunk.bucket();
        Split split = chunk.advance(requireNonNull(splits.get(bucket)), chunk.rows().size(), keys);
        splits.put(bucket, split);
        if (chunk instanceof Chunk.SnapshotRows page) {
            snapshotOrder.remove(bucket);
            if (!page.last()) {
                snapshotOrder.addFirst(bucket);
            }
        }
        return split;
    }

    /** Fetches nothing more of a split until it is {@link #put} again. */
    public void stall(BucketId bucket) {
        stalled.add(bucket);
    }

    public void pause(BucketId bucket) {
        paused.add(bucket);
    }

    public void resume(BucketId bucket) {
        paused.remove(bucket);
    }

    public boolean isPaused(BucketId bucket) {
        return paused.contains(bucket);
    }

    public void remove(BucketId bucket) {
        Split removed = splits.remove(bucket);
        if (removed != null && removed.hasRows()) {
            snapshotOrder.remove(bucket);
        }
        stalled.remove(bucket);
        paused.remove(bucket);
    }
}
