package io.flusslite.flink.savepoint;

import io.flusslite.common.protocol.SavepointMessages.CommitTime;
import io.flusslite.common.protocol.SavepointMessages.Retained;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableInfo;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the server says about one source's positions. A dropped bucket is in neither map.
 *
 * @param table the one that has the saved table's name now, if any
 * @param partitions listed after {@code nowMillis}, so any other is created later than that
 * @param newPartitionsPinnedUntilMillis 0 if no pin holds the partitions that are new to the source
 */
record ServerFacts(
        long nowMillis,
        long maxLogHoldMillis,
        Optional<TableInfo> table,
        List<Partition> partitions,
        Map<BucketId, Retained> retained,
        Map<BucketId, CommitTime> logs,
        long newPartitionsPinnedUntilMillis) {}
