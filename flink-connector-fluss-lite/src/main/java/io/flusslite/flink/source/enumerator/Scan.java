package io.flusslite.flink.source.enumerator;

import io.flusslite.common.table.TableInfo;
import io.flusslite.flink.source.state.LaterPartitions;
import io.flusslite.flink.source.state.StartupMode;
import java.util.OptionalLong;

/**
 * What a source is asked to read.
 *
 * @param startTimestampMillis present exactly for {@link StartupMode#TIMESTAMP}
 * @param bounded whether the read ends where the table ended when the read began
 * @param discoveryIntervalMillis how often to look for new partitions, if at all
 * @param patienceMillis how long calls may fail, while readers wait for them, before the job does
 */
public record Scan(
        TableInfo table,
        StartupMode start,
        OptionalLong startTimestampMillis,
        boolean bounded,
        OptionalLong discoveryIntervalMillis,
        long patienceMillis) {
    LaterPartitions laterPartitions() {
        if (bounded || discoveryIntervalMillis.isEmpty() || !table.definition().isPartitioned()) {
            return LaterPartitions.IGNORED;
        }
        return readsRows(start) ? LaterPartitions.FROM_SNAPSHOT : LaterPartitions.FROM_OFFSET_ZERO;
    }

    /** Whether a bucket that starts so begins with its rows, and not with its log. */
    boolean readsRows(StartupMode mode) {
        return mode == StartupMode.FULL && table.schema().hasPrimaryKey();
    }
}
