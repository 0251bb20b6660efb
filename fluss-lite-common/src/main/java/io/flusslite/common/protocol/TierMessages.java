package io.flusslite.common.protocol;

import java.util.List;
import java.util.Optional;

/** Messages about the remote tier, for operators. */
public final class TierMessages {
    private TierMessages() {}

    /**
     * Asks that each bucket have a snapshot at or past its offset. One is taken now where there is
     * none, and a bucket at offset 0 needs none.
     */
    public record TakeSnapshots(List<DataMessages.BucketOffset> buckets) {}

    /** Comes within seconds. If they are not done, they go on, and the caller asks again. */
    public record SnapshotsTaken(boolean done) {}

    /**
     * Asks that each bucket's log below its offset be in the remote tier, unless it has expired.
     * The active segment is ended if it has any of that.
     */
    public record TierLogs(List<DataMessages.BucketOffset> buckets) {}

    /** Like {@link SnapshotsTaken}. */
    public record LogsTiered(boolean done) {}

    /**
     * Looks for orphans among the next page of remote objects.
     *
     * @param afterKey empty for the first page
     * @param dryRun whether to delete none of them
     */
    public record Sweep(String afterKey, boolean dryRun) {}

    /** A remote object that nothing names. */
    public record Orphan(String key, long bytes) {}

    /**
     * What one page of the sweep found.
     *
     * @param spared buckets whose references could not be read, so that nothing of theirs goes
     * @param continueAfterKey absent after the last page
     */
    public record Swept(
            int objects,
            List<Orphan> orphans,
            List<DataMessages.BucketFailure> spared,
            Optional<String> continueAfterKey) {}
}
