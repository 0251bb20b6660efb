package io.flusslite.flink.source.enumerator;

import io.flusslite.common.filter.Filter;
import io.flusslite.common.filter.Selection;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.flink.source.state.LaterPartitions;
import io.flusslite.flink.source.state.StartupMode;
import java.util.List;
import java.util.OptionalLong;

/**
 * What a source is asked to read.
 *
 * @param startTimestampMillis present exactly for {@link StartupMode#TIMESTAMP}
 * @param bounded whether the read ends where the table ended when the read began
 * @param discoveryIntervalMillis how often to look for new partitions, if at all
 * @param patienceMillis how long calls may fail, while readers wait for them, before the job does
 * @param stopTimestampMillis if present, a bounded read ends before what was committed at that time
 * @param filter the read may leave out whatever cannot match it
 */
public record Scan(
        TableInfo table,
        StartupMode start,
        OptionalLong startTimestampMillis,
        boolean bounded,
        OptionalLong discoveryIntervalMillis,
        long patienceMillis,
        OptionalLong stopTimestampMillis,
        Filter filter) {
    public Selection selection() {
        return new Selection(table, filter);
    }

    /** Whether it reads only listed keys, which takes no snapshot, log or lease. */
    public boolean isByKey() {
        return bounded && readsRows(start) && selection().isByKey();
    }

    /** Whether it gives a table's rows at its stop time, by replaying their changes. */
    boolean replaysRows() {
        return start == StartupMode.FULL
                && table.schema().hasPrimaryKey()
                && stopTimestampMillis.isPresent();
    }

    /**
     * A restored read does not plan a partition again, so only a bounded one leaves buckets out.
     */
    List<BucketId> buckets(Partition partition) {
        return bounded ? selection().buckets(partition) : table.buckets(partition.id());
    }

    LaterPartitions laterPartitions() {
        if (bounded || discoveryIntervalMillis.isEmpty() || !table.definition().isPartitioned()) {
            return LaterPartitions.IGNORED;
        }
        return readsRows(start) ? LaterPartitions.FROM_SNAPSHOT : LaterPartitions.FROM_OFFSET_ZERO;
    }

    /** Whether a bucket that starts so begins with its rows, and not with its log. */
    public boolean readsRows(StartupMode mode) {
        return mode == StartupMode.FULL && table.schema().hasPrimaryKey() && !replaysRows();
    }
}
