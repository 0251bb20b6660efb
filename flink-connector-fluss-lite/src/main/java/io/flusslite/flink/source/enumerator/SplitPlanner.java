package io.flusslite.flink.source.enumerator;

import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.protocol.DataMessages.ListOffsets;
import io.flusslite.common.protocol.LeaseMessages.Grant;
import io.flusslite.common.protocol.LeaseMessages.Want;
import io.flusslite.common.table.BucketId;
import io.flusslite.flink.source.state.EnumeratorState.Unplanned;
import io.flusslite.flink.source.state.ReadErrors;
import io.flusslite.flink.source.state.Split;
import io.flusslite.flink.source.state.StartupMode;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * Turns buckets into splits, choosing each start once. A bucket waits for the offset at the read's
 * stop time, then for its log's bounds, and then for the grant that chooses and holds its start. It
 * passes over each step that its split does not depend on.
 */
final class SplitPlanner {
    private final Scan scan;
    private final Map<BucketId, Unplanned> awaitingBounds = new LinkedHashMap<>();
    private final Map<BucketId, Long> offsetsAtStopTime = new HashMap<>();
    private final Map<BucketId, Choice> awaitingGrant = new LinkedHashMap<>();

    private record Choice(Unplanned bucket, Want want, OptionalLong stopOffset) {}

    SplitPlanner(Scan scan) {
        this.scan = scan;
    }

    void add(Unplanned unplanned) {
        BucketId bucket = unplanned.bucket();
        StartupMode start = unplanned.start();
        if (scan.bounded() || start == StartupMode.LATEST || start == StartupMode.TIMESTAMP) {
            awaitingBounds.put(bucket, unplanned);
        } else {
            Want want = scan.readsRows(start) ? Want.latest(bucket) : Want.log(bucket, 0);
            awaitingGrant.put(bucket, new Choice(unplanned, want, OptionalLong.empty()));
        }
    }

    void remove(BucketId bucket) {
        awaitingBounds.remove(bucket);
        offsetsAtStopTime.remove(bucket);
        awaitingGrant.remove(bucket);
    }

    boolean contains(BucketId bucket) {
        return awaitingBounds.containsKey(bucket) || awaitingGrant.containsKey(bucket);
    }

    boolean isEmpty() {
        return awaitingBounds.isEmpty() && awaitingGrant.isEmpty();
    }

    List<Unplanned> unplanned() {
        return Stream.concat(
                        awaitingBounds.values().stream(),
                        awaitingGrant.values().stream().map(Choice::bucket))
                .toList();
    }

    /** What to ask of the logs next. The answer goes to {@link #onBounds}. */
    ListOffsets nextQuestion() {
        List<BucketId> withoutStop =
                awaitingBounds.keySet().stream().filter(this::lacksStop).toList();
        return withoutStop.isEmpty()
                ? new ListOffsets(List.copyOf(awaitingBounds.keySet()), scan.startTimestampMillis())
                : new ListOffsets(withoutStop, scan.stopTimestampMillis());
    }

    boolean hasWants() {
        return !awaitingGrant.isEmpty();
    }

    Stream<Want> wants() {
        return awaitingGrant.values().stream().map(Choice::want);
    }

    /** The split, not yet held, if the bounds alone decide it. A bucket with nothing gets none. */
    Optional<Split> onBounds(LogBounds bounds) {
        BucketId bucket = bounds.bucket();
        Unplanned unplanned = awaitingBounds.get(bucket);
        if (unplanned == null) {
            return Optional.empty();
        } else if (lacksStop(bucket)) {
            offsetsAtStopTime.put(bucket, bounds.offsetAtTimestamp().orElseThrow());
            return Optional.empty();
        }
        long end = offsetsAtStopTime.getOrDefault(bucket, bounds.endOffset());
        remove(bucket);
        StartupMode start = unplanned.start();
        if (scan.bounded() && (end == 0 || start == StartupMode.LATEST)) {
            return Optional.empty();
        } else if (start == StartupMode.LATEST) {
            // Asking again would give a later end, so this one goes into the state at once.
            return Optional.of(Split.ofLog(bucket, end, OptionalLong.empty()));
        }
        long from = start == StartupMode.TIMESTAMP ? bounds.offsetAtTimestamp().orElse(0) : 0;
        Want want = scan.readsRows(start) ? Want.current(bucket, end) : Want.log(bucket, from);
        awaitingGrant.put(
                bucket,
                new Choice(
                        unplanned,
                        want,
                        scan.bounded() ? OptionalLong.of(end) : OptionalLong.empty()));
        return Optional.empty();
    }

    /** The split, which is held. */
    Optional<Split> onGrant(Grant grant) {
        BucketId bucket = grant.bucket();
        Choice choice = awaitingGrant.remove(bucket);
        if (choice == null) {
            return Optional.empty();
        } else if (grant.snapshot().isPresent()) {
            return grant.snapshot()
                    .map(
                            snapshot ->
                                    scan.bounded()
                                            ? Split.ofSnapshot(bucket, snapshot)
                                            : Split.fromSnapshot(bucket, snapshot));
        } else if (scan.bounded() && scan.readsRows(choice.bucket().start())) {
            return Optional.of(Split.ofView(bucket, choice.stopOffset().orElseThrow()));
        } else if (scan.replaysRows() && grant.logOffset() > 0) {
            throw ReadErrors.historyExpired(bucket, grant.logOffset(), scan.table().path());
        }
        // What has expired of a younger partition is a loss, which its reader must meet.
        long from =
                choice.bucket().foundLater()
                        ? 0
                        : Math.max(choice.want().logOffset(), grant.logOffset());
        return Optional.of(Split.ofLog(bucket, from, choice.stopOffset()));
    }

    private boolean lacksStop(BucketId bucket) {
        return scan.stopTimestampMillis().isPresent() && !offsetsAtStopTime.containsKey(bucket);
    }
}
