package io.flusslite.flink.source.enumerator;

import io.flusslite.common.protocol.DataMessages.LogBounds;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.protocol.LeaseMessages.Grant;
import io.flusslite.common.protocol.LeaseMessages.Want;
import io.flusslite.common.table.BucketId;
import io.flusslite.flink.source.state.EnumeratorState.Unplanned;
import io.flusslite.flink.source.state.Split;
import io.flusslite.flink.source.state.StartupMode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * Turns buckets into splits, choosing each start once. A bucket waits first for its log's bounds,
 * if its start or stop depends on them, and then for the grant that chooses and holds its start.
 */
final class SplitPlanner {
    private final Scan scan;
    private final Map<BucketId, Unplanned> awaitingBounds = new LinkedHashMap<>();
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

    List<BucketId> bucketsAwaitingBounds() {
        return List.copyOf(awaitingBounds.keySet());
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
        Unplanned unplanned = awaitingBounds.remove(bucket);
        if (unplanned == null) {
            return Optional.empty();
        }
        StartupMode start = unplanned.start();
        long end = bounds.endOffset();
        if (scan.bounded() && (end == 0 || start == StartupMode.LATEST)) {
            return Optional.empty();
        }
        if (start == StartupMode.LATEST) {
            // Asking again would give a later end, so this one goes into the state at once.
            return Optional.of(Split.ofLog(bucket, end, OptionalLong.empty()));
        }
        long from = start == StartupMode.TIMESTAMP ? bounds.offsetAtTimestamp().orElse(0) : 0;
        Want want = scan.readsRows(start) ? Want.atOrAfter(bucket, end) : Want.log(bucket, from);
        OptionalLong stop = scan.bounded() ? OptionalLong.of(end) : OptionalLong.empty();
        awaitingGrant.put(bucket, new Choice(unplanned, want, stop));
        return Optional.empty();
    }

    /** The split, which is held, unless its snapshot is still being taken. */
    Optional<Split> onGrant(Grant grant) {
        BucketId bucket = grant.bucket();
        Choice choice = awaitingGrant.get(bucket);
        if (choice == null || grant.outcome() != LeaseMessages.Outcome.HELD) {
            return Optional.empty();
        }
        awaitingGrant.remove(bucket);
        if (grant.snapshot().isEmpty()) {
            // What has expired of a younger partition is a loss, which its reader must meet.
            long from =
                    choice.bucket().foundLater()
                            ? 0
                            : Math.max(choice.want().logOffset(), grant.logOffset());
            return Optional.of(Split.ofLog(bucket, from, choice.stopOffset()));
        }
        return grant.snapshot()
                .map(
                        snapshot ->
                                scan.bounded()
                                        ? Split.ofSnapshot(bucket, snapshot)
                                        : Split.fromSnapshot(bucket, snapshot));
    }
}
