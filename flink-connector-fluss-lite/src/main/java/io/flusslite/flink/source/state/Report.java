package io.flusslite.flink.source.state;

import io.flusslite.common.table.BucketId;
import java.util.List;
import java.util.OptionalLong;

/**
 * What one reader's state says about all of its splits. A report never depends on an earlier one.
 *
 * @param checkpointId the checkpoint that stores this state, if it is being taken now
 * @param recovered the reader has just started with this state, so a completed checkpoint covers it
 * @param holds one for each split. One without a snapshot says that the snapshot is finished.
 * @param finished the splits that are wholly finished
 */
public record Report(
        OptionalLong checkpointId, boolean recovered, List<Hold> holds, List<BucketId> finished) {

    public static Report atCheckpoint(long checkpointId, List<Split> splits) {
        return new Report(OptionalLong.of(checkpointId), false, holds(splits), finished(splits));
    }

    public static Report onRecovery(List<Split> splits) {
        return new Report(OptionalLong.empty(), true, holds(splits), finished(splits));
    }

    /** A report that no checkpoint stands behind. It counts only in a job that takes none. */
    public static Report untagged(List<Split> splits) {
        return new Report(OptionalLong.empty(), false, holds(splits), finished(splits));
    }

    private static List<Hold> holds(List<Split> splits) {
        return splits.stream().map(Split::hold).toList();
    }

    private static List<BucketId> finished(List<Split> splits) {
        return splits.stream().filter(Split::isFinished).map(Split::bucket).toList();
    }
}
