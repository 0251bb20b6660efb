package io.flusslite.flink.savepoint;

import io.flusslite.common.protocol.SavepointMessages.LogNeed;
import io.flusslite.common.protocol.SavepointMessages.Need;
import io.flusslite.common.protocol.SavepointMessages.NewPartitions;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.flink.source.state.EnumeratorState;
import io.flusslite.flink.source.state.EnumeratorState.Unplanned;
import io.flusslite.flink.source.state.LaterPartitions;
import io.flusslite.flink.source.state.StartupMode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;

/** What a restored job reads that its savepoint has no split for. No I/O or clock. */
final class Unstarted {
    private Unstarted() {}

    /** The partitions, also future ones, whose whole log it needs. */
    static Optional<NewPartitions> newPartitions(EnumeratorState state, TableInfo table) {
        return table.definition().isPartitioned()
                        && state.later() == LaterPartitions.FROM_OFFSET_ZERO
                ? Optional.of(new NewPartitions(state.tableId(), state.newestPartitionId()))
                : Optional.empty();
    }

    /** One for each bucket that is unplanned, or in a partition that the job has yet to find. */
    static List<Need> needs(SavedSource.Sound source, TableInfo table, List<Partition> partitions) {
        EnumeratorState state = source.enumerator();
        Map<BucketId, LogNeed> logs = new TreeMap<>();
        for (Partition partition : partitions) {
            ifUnlisted(state, partition)
                    .ifPresent(
                            log ->
                                    table.buckets(partition.id())
                                            .forEach(bucket -> logs.put(bucket, log)));
        }
        state.unplanned().forEach(left -> logs.put(left.bucket(), logOf(left, table)));
        source.splits().forEach(split -> logs.remove(split.bucket()));
        return logs.entrySet().stream()
                .map(log -> new Need(log.getKey(), OptionalLong.empty(), 0, log.getValue()))
                .toList();
    }

    private static Optional<LogNeed> ifUnlisted(EnumeratorState state, Partition partition) {
        boolean fromSnapshot = state.later() == LaterPartitions.FROM_SNAPSHOT;
        if (state.partitionIds().isEmpty()) {
            // The first listing is still to come, and takes every partition as a new job does.
            return Optional.of(fromSnapshot ? LogNeed.NONE : LogNeed.WHAT_REMAINS);
        }
        if (state.later() == LaterPartitions.IGNORED
                || partition.id() <= state.newestPartitionId()) {
            return Optional.empty();
        }
        return Optional.of(fromSnapshot ? LogNeed.NONE : LogNeed.ALWAYS);
    }

    /**
     * The newest snapshot and the log after it always stay, and so does all log before the first.
     */
    private static LogNeed logOf(Unplanned left, TableInfo table) {
        if (left.start() == StartupMode.LATEST
                || (left.start() == StartupMode.FULL && table.schema().hasPrimaryKey())) {
            return LogNeed.NONE;
        }
        return left.foundLater() ? LogNeed.ALWAYS : LogNeed.WHAT_REMAINS;
    }
}
