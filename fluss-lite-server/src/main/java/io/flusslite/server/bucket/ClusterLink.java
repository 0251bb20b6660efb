package io.flusslite.server.bucket;

import io.flusslite.common.table.BucketId;
import io.flusslite.server.metastore.Membership;
import io.flusslite.server.peer.Pullers;
import io.flusslite.server.replication.Ask;
import io.flusslite.server.replication.Assignment;
import io.flusslite.server.replication.InSyncRules;
import io.flusslite.server.replication.Member;
import io.flusslite.server.replication.Nodes;
import java.util.concurrent.CompletableFuture;

/** What a bucket needs of the cluster. No method blocks. */
public interface ClusterLink {
    Member self();

    Nodes nodes();

    InSyncRules rules();

    /** See {@link Membership#hasSessionLease}. */
    boolean hasSessionLease();

    /**
     * Replaces the given version, if that is still the stored one. A failure leaves that unknown.
     */
    CompletableFuture<?> propose(BucketId bucket, Assignment.Stored next);

    /** See {@link Pullers#ask}. */
    void ask(Member leader, BucketId bucket, Ask ask, Pullers.Receiver receiver);

    void withdraw(Member leader, BucketId bucket);
}
