package io.flusslite.common.protocol;

import io.flusslite.common.table.BucketId;
import java.util.List;
import java.util.Optional;

/** Messages that empty a table. */
public final class TruncateMessages {
    private TruncateMessages() {}

    /**
     * Has a primary-key bucket's leader delete some of the rows after a key, each with a -D.
     *
     * @param token names the truncation, as a writer's id does
     * @param step counts from 1. A step that the log has already deletes nothing more.
     * @param afterKey empty to begin with the first row
     */
    public record ClearRows(BucketId bucket, long token, long step, byte[] afterKey) {}

    /** The deletes are committed. The key is absent exactly if no row follows. */
    public record RowsCleared(Optional<byte[]> continueAfterKey) {}

    /**
     * Has the coordinator move the starts of a log table's buckets up to offsets that they have
     * reached.
     */
    public record CutLogs(List<DataMessages.BucketOffset> starts) {}
}
