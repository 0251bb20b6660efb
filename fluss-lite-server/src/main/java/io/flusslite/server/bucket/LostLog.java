package io.flusslite.server.bucket;

import io.flusslite.server.log.BucketState;
import io.flusslite.server.log.LocalLog;
import io.flusslite.server.retention.BucketHistory;
import io.flusslite.server.retention.StoredSnapshot;
import io.flusslite.server.tiering.RemoteView;
import java.io.IOException;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Goes on after a local log has lost its files or its tail, so that it ends before what the remote
 * tier has. Readers have seen those offsets, so they must never be given to other rows.
 */
final class LostLog {
    private static final Logger LOG = LoggerFactory.getLogger(LostLog.class);

    private LostLog() {}

    /** Moves such a log to {@code aside}, and begins it anew from the furthest state there is. */
    static void catchUp(
            LocalLog log,
            BucketHistory history,
            RemoteView remote,
            SnapshotFiles snapshots,
            Path aside)
            throws IOException {
        long end = log.state().endOffset();
        long snapshotOffset = history.newest().map(StoredSnapshot::logOffset).orElse(0L);
        long reached = Math.max(Math.max(history.logStart(), snapshotOffset), remote.copiedEnd());
        if (reached <= end) {
            return;
        }
        BucketState.Saved later;
        if (reached == remote.copiedEnd() && remote.startOffset().isPresent()) {
            later = remote.stateAtEnd();
        } else if (reached == snapshotOffset) {
            later = snapshots.readState(history.newest().orElseThrow());
        } else {
            later = BucketState.Saved.blank(reached);
        }
        LOG.warn(
                "A local log ends at offset {}, but once reached {}. It goes on from there, and what"
                        + " was left of it, if anything, is moved to {}.",
                end,
                reached,
                aside);
        log.restartFrom(later, aside);
    }
}
