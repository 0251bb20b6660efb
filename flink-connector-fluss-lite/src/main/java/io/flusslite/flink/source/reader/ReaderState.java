package io.flusslite.flink.source.reader;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.table.TableInfo;
import io.flusslite.flink.source.state.Hold;
import io.flusslite.flink.source.state.Replacement;
import io.flusslite.flink.source.state.Split;
import io.flusslite.flink.source.state.StateFormat;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One reader's splits, as far as their rows have been emitted, which is what a checkpoint stores. A
 * finished split stays, so that a restored reader can report it again. Task thread only.
 */
public final class ReaderState {
    private final TableInfo table;
    private final KeyEncoder keys;
    private final DataLossPolicy onDataLoss;
    private final Map<BucketId, Split> splits = new LinkedHashMap<>();
    private final Set<Hold> awaitingReplacement = new HashSet<>();

    /** Ahead of its split's entry in {@link #splits}. Only one chunk is emitted at a time. */
    private @Nullable Cursor cursor;

    /** The state of a reader of {@code table}, whose chunks' keys {@code keys} encodes. */
    public ReaderState(TableInfo table, KeyEncoder keys, DataLossPolicy onDataLoss) {
        this.table = table;
        this.keys = keys;
        this.onDataLoss = onDataLoss;
    }

    /**
     * A gap in the log that was passed over.
     *
     * @param split where to go on
     */
    public record Skip(Split split, long lostRecords) {}

    public void add(Split split) {
        StateFormat.requireTable(split.bucket().tableId(), table);
        if (splits.putIfAbsent(split.bucket(), split) != null) {
            throw FlussLiteException.of(
                    ErrorCode.INTERNAL, "A reader was given %s twice.", describe(split.bucket()));
        }
    }

    /** Every split's position, exact to the row. */
    public List<Split> positions() {
        storePosition();
        return List.copyOf(splits.values());
    }

    public Split position(BucketId bucket) {
        storePosition();
        return requireNonNull(splits.get(bucket));
    }

    /** Begins to emit a chunk. The one before it must be at its end. */
    public Cursor open(Chunk.Rows chunk) {
        Cursor opened = new Cursor(settled(chunk.bucket()), chunk, keys);
        cursor = opened;
        return opened;
    }

    /**
     * The split to fetch from now on, if it is bounded and so needs no snapshot in place of its
     * lost one.
     */
    public Optional<Split> continueInView(BucketId bucket) {
        Optional<Split> split =
                Optional.of(settled(bucket))
                        .filter(lost -> lost.stopOffset().isPresent())
                        .map(Split::continuedInView);
        split.ifPresent(inView -> splits.put(bucket, inView));
        return split;
    }

    /** Ends every split of a bounded read that has emitted enough. */
    public void abandonAll() {
        cursor = null;
        splits.replaceAll((bucket, split) -> split.abandoned());
    }

    /** Notes that a split's snapshot is gone, and returns what to name to the enumerator. */
    public Hold onSnapshotLost(BucketId bucket) {
        Hold lost = settled(bucket).hold();
        awaitingReplacement.add(lost);
        return lost;
    }

    /**
     * The split to fetch from now on, unless the answer was meant for an earlier attempt. Without a
     * snapshot the split is unchanged, and fetching it tells what was dropped.
     */
    public Optional<Split> onReplacement(Replacement replacement) {
        if (!awaitingReplacement.remove(replacement.lost())) {
            return Optional.empty();
        }
        // A waiting split has no rows under way, so the cursor is another's.
        Split lost = requireNonNull(splits.get(replacement.lost().bucket()));
        Split rebased = replacement.snapshot().map(lost::rebasedOnto).orElse(lost);
        splits.put(rebased.bucket(), rebased);
        return Optional.of(rebased);
    }

    /** Passes over log that is gone if that is allowed, and otherwise throws. */
    public Skip onLogLost(LogBounds bounds) {
        Split split = settled(bounds.bucket());
        if (split.logOffset() > bounds.endOffset()) {
            throw pastTheEnd(split, bounds);
        }
        long resumeAt = Math.min(bounds.startOffset(), split.stopOffset().orElse(Long.MAX_VALUE));
        if (resumeAt <= split.logOffset()) {
            return new Skip(split, 0);
        }
        if (onDataLoss == DataLossPolicy.FAIL) {
            throw expired(split, bounds);
        }
        Split skipped = split.atOffset(resumeAt);
        splits.put(skipped.bucket(), skipped);
        return new Skip(skipped, resumeAt - split.logOffset());
    }

    /** Ends a split whose partition is dropped. */
    public void onDropped(BucketId bucket) {
        Split split = settled(bucket);
        if (split.stopOffset().isPresent()) {
            // A bounded read lists partitions only once, so it must hear of this as a finish.
            splits.put(bucket, split.abandoned());
        } else {
            splits.remove(bucket);
        }
    }

    private Split settled(BucketId bucket) {
        Split split = position(bucket);
        cursor = null;
        return split;
    }

    private void storePosition() {
        if (cursor != null) {
            Split position = cursor.position();
            splits.put(position.bucket(), position);
        }
    }

    private FlussLiteException expired(Split split, LogBounds bounds) {
        return FlussLiteException.of(
                ErrorCode.OFFSET_OUT_OF_RANGE,
                "Cannot resume %s at offset %d: the earliest offset that is retained is %d, so %d"
                        + " records can no longer be read. Restore a newer checkpoint or savepoint,"
                        + " start the job without its state, or accept the loss with"
                        + " 'scan.on-data-loss' = 'skip'. To prevent a repeat, set 'table.log.ttl'"
                        + " or 'scan.kv.snapshot.lease.duration' above the longest time that this"
                        + " job may be stopped.",
                describe(split.bucket()),
                split.logOffset(),
                bounds.startOffset(),
                bounds.startOffset() - split.logOffset());
    }

    private FlussLiteException pastTheEnd(Split split, LogBounds bounds) {
        return FlussLiteException.of(
                ErrorCode.OFFSET_OUT_OF_RANGE,
                "Cannot resume %s at offset %d: its log ends at offset %d. The server has lost"
                        + " records that this job has read, as when its data is put back from a"
                        + " backup. Restore an older savepoint, or start the job without its state.",
                describe(split.bucket()),
                split.logOffset(),
                bounds.endOffset());
    }

    private String describe(BucketId bucket) {
        return bucket.describe(table.path());
    }
}
