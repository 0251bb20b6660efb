package io.flusslite.flink.source.state;

import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TablePath;
import java.util.List;
import java.util.Optional;

/**
 * The enumerator's part of a checkpoint. It names no reader, so it means the same at any
 * parallelism.
 *
 * @param runs the lease of the enumerator that wrote this, last, after those it has not let go
 * @param partitionIds the partitions that are being read; absent until they are first listed
 * @param newestPartitionId of all that were ever listed. Ids rise, so one above it is new.
 * @param unplanned their buckets whose start is not chosen yet
 * @param unassigned splits that no reader has been given
 * @param holds one for each split that is not known to be finished
 */
public record EnumeratorState(
        long tableId,
        TablePath table,
        boolean bounded,
        List<Run> runs,
        Optional<List<Long>> partitionIds,
        long newestPartitionId,
        LaterPartitions later,
        List<Unplanned> unplanned,
        List<Split> unassigned,
        List<Hold> holds) {

    public EnumeratorState {
        if (runs.isEmpty()) {
            throw FlussLiteException.invalid("It names no lease.");
        }
    }

    public String leaseName() {
        return runs.get(runs.size() - 1).lease().name();
    }

    /** A lease, and the checkpoint of its holder from which this state descends. */
    public record Run(LeaseId lease, long checkpointId) {}

    /**
     * A bucket that has no split yet.
     *
     * @param foundLater its partition is younger than the read, which must not miss any of it
     */
    public record Unplanned(BucketId bucket, StartupMode start, boolean foundLater) {}
}
