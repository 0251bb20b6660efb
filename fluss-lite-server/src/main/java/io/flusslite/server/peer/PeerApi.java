package io.flusslite.server.peer;

import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.Empty;
import io.flusslite.common.protocol.MaintenanceMessages;
import io.flusslite.common.protocol.TierMessages;
import io.flusslite.server.access.Facts;
import io.flusslite.server.control.Scope;
import io.flusslite.server.retention.SnapshotUpload;

/** The calls between nodes. They share the clients' port, framing and protocol version. */
public final class PeerApi {
    /** From a follower to a leader. */
    public static final Api<PeerMessages.Poll, PeerMessages.Polled> REPLICATE =
            new Api<>(100, PeerMessages.Poll.class, PeerMessages.Polled.class);

    // From the coordinator to any node.
    public static final Api<PeerMessages.FindEnds, PeerMessages.Ends> LOG_ENDS =
            new Api<>(101, PeerMessages.FindEnds.class, PeerMessages.Ends.class);
    public static final Api<PeerMessages.Summarize, PeerMessages.Summaries> SUMMARIZE_LOGS =
            new Api<>(102, PeerMessages.Summarize.class, PeerMessages.Summaries.class);

    /** Answered when the node has deleted its files of what was dropped, and uploads no more. */
    public static final Api<Scope, Empty> FINISH_DROP = new Api<>(103, Scope.class, Empty.class);

    /** To a leader. */
    public static final Api<PeerMessages.MakeSnapshots, Empty> MAKE_SNAPSHOTS =
            new Api<>(104, PeerMessages.MakeSnapshots.class, Empty.class);

    /**
     * From a leader to the coordinator. It is never repeated: a failure leaves the outcome unknown.
     */
    public static final Api<SnapshotUpload, PeerMessages.Committed> COMMIT_SNAPSHOT =
            new Api<>(105, SnapshotUpload.class, PeerMessages.Committed.class);

    /** To a leader. Answered when the logs are in the remote tier. */
    public static final Api<TierMessages.TierLogs, Empty> COPY_LOGS =
            new Api<>(106, TierMessages.TierLogs.class, Empty.class);

    /** To the node that a client's call names. */
    public static final Api<MaintenanceMessages.Verify, MaintenanceMessages.Verified> VERIFY_HERE =
            new Api<>(110, MaintenanceMessages.Verify.class, MaintenanceMessages.Verified.class);

    /** To the coordinator, before a user's call about a view or a lease. */
    public static final Api<Facts.Question, Facts.Answer> FIND_OWNERS =
            new Api<>(111, Facts.Question.class, Facts.Answer.class);

    private PeerApi() {}
}
