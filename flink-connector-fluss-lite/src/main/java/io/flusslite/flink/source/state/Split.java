package io.flusslite.flink.source.state;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.flusslite.common.admin.Snapshot;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * What is left to read of one bucket: perhaps a snapshot, and then the log. One split has both, so
 * one reader emits a key's whole history, in order.
 *
 * <pre>
 *   InSnapshot --> InLog --> Finished
 *     |   ^  \                   ^
 *     +---+   +--> InView -------+
 *    re-base      bounded only
 * </pre>
 *
 * @param logOffset the next offset to read, and so the lowest that is still needed
 * @param stopOffset where a bounded read ends. With a snapshot it is that snapshot's offset.
 * @param floors in key order; empty unless keys came from several snapshots and the read has not
 *     passed the newest of them
 */
public record Split(
        BucketId bucket, Phase phase, long logOffset, OptionalLong stopOffset, List<Floor> floors) {

    /** How far the read has come. What has finished is part of the state, so it is never lost. */
    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "name")
    @JsonSubTypes({
        @JsonSubTypes.Type(value = InSnapshot.class, name = "snapshot"),
        @JsonSubTypes.Type(value = InView.class, name = "view"),
        @JsonSubTypes.Type(value = InLog.class, name = "log"),
        @JsonSubTypes.Type(value = Finished.class, name = "finished")
    })
    public sealed interface Phase {}

    /**
     * Rows of a snapshot are left to emit.
     *
     * @param lastKey the last that was emitted, from this snapshot or one before it
     */
    public record InSnapshot(long snapshotId, long snapshotOffset, Optional<Key> lastKey)
            implements Phase {}

    /**
     * Rows are left to emit from the leader's store, as it is when they are asked for. No log
     * follows.
     *
     * @param byKeyIn the bucket's partition, if only the keys that the filter lists are read
     */
    public record InView(Optional<Partition> byKeyIn, Optional<Key> lastKey) implements Phase {}

    /** The snapshot, if there was one, is finished. */
    public record InLog() implements Phase {}

    /** The whole split is finished. */
    public record Finished() implements Phase {}

    public Split {
        floors = List.copyOf(floors);
    }

    /** The snapshot's rows, and every change after them. */
    public static Split fromSnapshot(BucketId bucket, Snapshot snapshot) {
        return new Split(
                bucket, start(snapshot), snapshot.logOffset(), OptionalLong.empty(), List.of());
    }

    /** The snapshot's rows alone. */
    public static Split ofSnapshot(BucketId bucket, Snapshot snapshot) {
        long offset = snapshot.logOffset();
        return new Split(bucket, start(snapshot), offset, OptionalLong.of(offset), List.of());
    }

    /** The bucket's rows alone, at {@code endOffset} or later. */
    public static Split ofView(BucketId bucket, long endOffset) {
        return new Split(
                bucket,
                new InView(Optional.empty(), Optional.empty()),
                endOffset,
                OptionalLong.of(endOffset),
                List.of());
    }

    /** The rows of the keys that the read's filter lists. */
    public static Split ofKeys(BucketId bucket, Partition partition) {
        return new Split(
                bucket,
                new InView(Optional.of(partition), Optional.empty()),
                0,
                OptionalLong.of(0),
                List.of());
    }

    public static Split ofLog(BucketId bucket, long offset, OptionalLong stopOffset) {
        return new Split(bucket, new InLog(), offset, stopOffset, List.of()).atOffset(offset);
    }

    public Optional<InSnapshot> snapshot() {
        return phase instanceof InSnapshot snapshot ? Optional.of(snapshot) : Optional.empty();
    }

    /** Whether rows are left to emit, of a snapshot or a view. */
    public boolean hasRows() {
        return phase instanceof InSnapshot || phase instanceof InView;
    }

    /** The key after which the rows resume, if they are begun and not finished. */
    public Optional<Key> lastKey() {
        return phase instanceof InView view
                ? view.lastKey()
                : snapshot().flatMap(InSnapshot::lastKey);
    }

    public boolean isFinished() {
        return phase instanceof Finished;
    }

    /** Whether any of the log is still to be read. */
    public boolean needsLog() {
        return logOffset < stopOffset.orElse(Long.MAX_VALUE);
    }

    /** What must stay on the server for this split to be read. */
    public Hold hold() {
        return new Hold(
                bucket,
                phase instanceof InSnapshot snapshot
                        ? OptionalLong.of(snapshot.snapshotId())
                        : OptionalLong.empty(),
                logOffset);
    }

    /** The rows are emitted up to and including {@code key}. */
    public Split afterKey(Key key) {
        Phase next;
        if (phase instanceof InView view) {
            next = new InView(view.byKeyIn(), Optional.of(key));
        } else {
            InSnapshot from = snapshot().orElseThrow();
            next = new InSnapshot(from.snapshotId(), from.snapshotOffset(), Optional.of(key));
        }
        return new Split(bucket, next, logOffset, stopOffset, floors);
    }

    /** All rows are emitted. */
    public Split afterSnapshot() {
        if (phase instanceof InView) {
            return abandoned();
        }
        Floor rest = new Floor(Optional.empty(), snapshot().orElseThrow().snapshotOffset());
        return new Split(bucket, new InLog(), logOffset, stopOffset, floorsAnd(rest))
                .atOffset(logOffset);
    }

    /** The log below {@code offset} is emitted, or given up. */
    public Split atOffset(long offset) {
        if (hasRows()) {
            return new Split(bucket, phase, offset, stopOffset, floors);
        }
        if (offset >= stopOffset.orElse(Long.MAX_VALUE)) {
            return new Split(bucket, new Finished(), stopOffset.getAsLong(), stopOffset, List.of());
        }
        boolean pastFloors = floors.stream().allMatch(floor -> floor.offset() <= offset);
        return new Split(bucket, phase, offset, stopOffset, pastFloors ? List.of() : floors);
    }

    /** Nothing more will be read, wherever the read has come to. */
    public Split abandoned() {
        return ofLog(bucket, logOffset, OptionalLong.of(logOffset));
    }

    /**
     * Takes the keys that are not yet emitted from another snapshot. Those that are keep their
     * place in the log, through a floor.
     */
    public Split rebasedOnto(Snapshot replacement) {
        InSnapshot lost = snapshot().orElseThrow();

        if (lost.lastKey().isEmpty()) {
            return fromSnapshot(bucket, replacement);
        }
        boolean emittedFromLost =
                floors.isEmpty() || !floors.get(floors.size() - 1).lastKey().equals(lost.lastKey());
        return new Split(
                bucket,
                new InSnapshot(replacement.id(), replacement.logOffset(), lost.lastKey()),
                Math.min(logOffset, replacement.logOffset()),
                stopOffset,
                emittedFromLost
                        ? floorsAnd(new Floor(lost.lastKey(), lost.snapshotOffset()))
                        : floors);
    }

    /** For a bounded read whose snapshot is gone. No log follows, so each key still comes once. */
    public Split continuedInView() {
        return new Split(
                bucket, new InView(Optional.empty(), lastKey()), logOffset, stopOffset, floors);
    }

    /** The first offset at which a change of {@code key} is emitted, while there are floors. */
    public long floorOf(Key key) {
        for (Floor floor : floors) {
            if (floor.reaches(key)) {
                return floor.offset();
            }
        }
        return logOffset;
    }

    private List<Floor> floorsAnd(Floor last) {
        return Stream.concat(floors.stream(), Stream.of(last)).toList();
    }

    private static Phase start(Snapshot snapshot) {
        return new InSnapshot(snapshot.id(), snapshot.logOffset(), Optional.empty());
    }
}
