package io.flusslite.flink.source.enumerator;

import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import io.flusslite.flink.source.state.EnumeratorState;
import io.flusslite.flink.source.state.EnumeratorState.Unplanned;
import io.flusslite.flink.source.state.LaterPartitions;
import io.flusslite.flink.source.state.Split;
import io.flusslite.flink.source.state.StartupMode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Knows which partitions are being read, and when to list them again. */
final class Discovery {
    private final Scan scan;
    private final Set<Long> known = new LinkedHashSet<>();

    /** Partitions that readers may still name, though they are dropped. */
    private final Set<Long> dropped = new HashSet<>();

    private boolean everListed;
    private long newestId;

    /** Every run lists once before it assigns, which also proves that the table is there. */
    private boolean mustList = true;

    private long listAtMillis = Long.MAX_VALUE;

    /**
     * What a listing has changed: the buckets to plan, splits that need no planning, and the ids of
     * partitions that are gone.
     */
    record Changes(List<Unplanned> added, List<Split> ready, List<Long> removed) {}

    Discovery(Scan scan, Optional<EnumeratorState> restored) {
        this.scan = scan;
        Optional<List<Long>> ids = restored.flatMap(EnumeratorState::partitionIds);
        everListed = ids.isPresent();
        ids.ifPresent(known::addAll);
        newestId = restored.map(EnumeratorState::newestPartitionId).orElse(0L);
    }

    long newestId() {
        return newestId;
    }

    Optional<List<Long>> partitionIds() {
        return everListed ? Optional.of(List.copyOf(known)) : Optional.empty();
    }

    boolean isCurrent() {
        return !mustList;
    }

    boolean isDue(long nowMillis) {
        return mustList || nowMillis >= listAtMillis;
    }

    boolean wasEverKnown(long partitionId) {
        return known.contains(partitionId) || dropped.contains(partitionId);
    }

    /** Notes a partition that a restored reader has, and that this run never knew. */
    void onRecoveredStranger(long partitionId) {
        dropped.add(partitionId);
    }

    /** A bucket has gone. Only a listing tells whether its partition or the whole table has. */
    void onBucketGone() {
        mustList = true;
    }

    Changes onListed(List<Partition> partitions, long nowMillis) {
        boolean watches = scan.laterPartitions() != LaterPartitions.IGNORED;
        Set<Long> listed = new LinkedHashSet<>(partitions.stream().map(Partition::id).toList());
        List<Long> removed = known.stream().filter(id -> !listed.contains(id)).toList();
        List<Partition> added =
                partitions.stream()
                        // One that is not new was left out by the filter that the job had before.
                        .filter(
                                partition ->
                                        !everListed
                                                || watches
                                                || (!scan.bounded() && partition.id() <= newestId))
                        .filter(
                                partition ->
                                        !known.contains(partition.id())
                                                && scan.selection().includes(partition))
                        .toList();
        // A partition that is found later began after the job did, so all of it is new.
        StartupMode start =
                everListed && scan.start() != StartupMode.FULL
                        ? StartupMode.EARLIEST
                        : scan.start();
        List<Unplanned> buckets = new ArrayList<>();
        List<Split> ready = new ArrayList<>();
        boolean byKey = scan.isByKey();
        for (Partition partition : added) {
            for (BucketId bucket : scan.buckets(partition)) {
                if (byKey) {
                    ready.add(Split.ofKeys(bucket, partition));
                } else {
                    buckets.add(
                            new Unplanned(bucket, start, everListed && partition.id() > newestId));
                }
            }
            known.add(partition.id());
        }
        if (!everListed || watches) {
            newestId = partitions.stream().mapToLong(Partition::id).reduce(newestId, Math::max);
        }
        removed.forEach(known::remove);
        dropped.addAll(removed);

        everListed = true;
        mustList = false;
        if (watches) {
            listAtMillis = nowMillis + scan.discoveryIntervalMillis().getAsLong();
        }
        return new Changes(buckets, ready, removed);
    }
}
