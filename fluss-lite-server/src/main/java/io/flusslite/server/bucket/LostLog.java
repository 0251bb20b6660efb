package io.flusslite.server.bucket;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.server.log.BucketState;
import io.flusslite.server.retention.BucketHistory;
import io.flusslite.server.retention.StoredSnapshot;
import io.flusslite.server.tiering.RemoteView;
import java.io.IOException;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Goes on after the log of every in-sync replica has lost its files or its tail, so that it ends
 * before what the remote tier has. Readers have seen those offsets, so they must never be given to
 * other rows.
 *
 * <p>A log has no gaps, so going on from a snapshot past the remote log's end expires all of that
 * log. A folder that is only not mounted must not cause that, so it needs the operator's word.
 */
final class LostLog {
    private static final Logger LOG = LoggerFactory.getLogger(LostLog.class);

    private LostLog() {}

    static boolean isLost(Replica replica) {
        return reached(replica.history(), replica.remoteLog().view())
                > replica.log().state().endOffset();
    }

    /** Moves a new leader's log aside, and begins it anew from the furthest state there is. */
    static void catchUp(Replica replica, BucketContext context, int epoch) throws IOException {
        BucketHistory history = replica.history();
        RemoteView remote = replica.remoteLog().view();
        long end = replica.log().state().endOffset();
        long reached = reached(history, remote);
        if (remote.startOffset().isPresent()
                && history.logStart() < remote.copiedEnd()
                && remote.copiedEnd() < reached
                && !context.log().acceptsGap()) {
            throw FlussLiteException.of(
                    ErrorCode.CORRUPT,
                    "Its local log in %s ends at offset %d, but once reached %d. Put that folder back"
                            + " and restart. Or restart with log.recovery.accept-gap=true, to go on"
                            + " from the snapshot at %d and give up the log before it.",
                    replica.store().folder().resolveSibling("log"),
                    end,
                    reached,
                    reached);
        }
        BucketState.Saved later;
        if (reached == remote.copiedEnd() && remote.startOffset().isPresent()) {
            later = remote.stateAtEnd();
        } else if (reached == snapshotOffset(history)) {
            later = context.snapshots().readState(history.newest().orElseThrow());
        } else {
            later = BucketState.Saved.blank(reached);
        }
        Path aside = replica.restartFrom(later, "before-epoch-" + epoch);
        LOG.warn(
                "A local log ends at offset {}, but once reached {}. It goes on from there, and what"
                        + " was left of it, if anything, is moved to {}.",
                end,
                reached,
                aside);
    }

    private static long reached(BucketHistory history, RemoteView remote) {
        return Math.max(Math.max(history.logStart(), snapshotOffset(history)), remote.copiedEnd());
    }

    private static long snapshotOffset(BucketHistory history) {
        return history.newest().map(StoredSnapshot::logOffset).orElse(0L);
    }
}
