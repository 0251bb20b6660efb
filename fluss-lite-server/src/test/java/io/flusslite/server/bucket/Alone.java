package io.flusslite.server.bucket;

import io.flusslite.common.table.BucketId;
import io.flusslite.server.Seats;
import io.flusslite.server.peer.Pullers;
import io.flusslite.server.replication.Ask;
import io.flusslite.server.replication.Assignment;
import io.flusslite.server.replication.InSyncRules;
import io.flusslite.server.replication.Member;
import io.flusslite.server.replication.Nodes;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The cluster of a bucket that has one replica, and so nobody to talk to. */
final class Alone implements ClusterLink {
    @Override
    public Member self() {
        return Seats.SELF;
    }

    @Override
    public Nodes nodes() {
        return Nodes.NONE;
    }

    @Override
    public InSyncRules rules() {
        return new InSyncRules(Optional.empty(), 30_000);
    }

    @Override
    public boolean hasSessionLease() {
        return false;
    }

    @Override
    public CompletableFuture<?> propose(BucketId bucket, Assignment.Stored next) {
        throw new AssertionError("proposed " + next);
    }

    @Override
    public void ask(Member leader, BucketId bucket, Ask ask, Pullers.Receiver receiver) {
        throw new AssertionError("asked " + leader);
    }

    @Override
    public void withdraw(Member leader, BucketId bucket) {
        throw new AssertionError("followed " + leader);
    }
}
