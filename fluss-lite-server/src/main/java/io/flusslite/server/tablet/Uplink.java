package io.flusslite.server.tablet;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.bucket.ClusterLink;
import io.flusslite.server.bucket.SnapshotTaker;
import io.flusslite.server.metastore.Membership;
import io.flusslite.server.metastore.Mirror;
import io.flusslite.server.peer.PeerApi;
import io.flusslite.server.peer.Peers;
import io.flusslite.server.peer.Pullers;
import io.flusslite.server.replication.Ask;
import io.flusslite.server.replication.Assignment;
import io.flusslite.server.replication.InSyncRules;
import io.flusslite.server.replication.Member;
import io.flusslite.server.replication.Nodes;
import io.flusslite.server.retention.SnapshotUpload;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/** Joins this node's buckets to the cluster: to ZooKeeper, their leaders and the coordinator. */
public record Uplink(
        Membership membership, Mirror mirror, InSyncRules rules, Peers peers, Pullers pullers)
        implements ClusterLink, SnapshotTaker.Committer {
    @Override
    public Member self() {
        return membership.self();
    }

    @Override
    public Nodes nodes() {
        return mirror.state().nodes();
    }

    @Override
    public boolean hasSessionLease() {
        return membership.hasSessionLease();
    }

    @Override
    public CompletableFuture<?> propose(BucketId bucket, Assignment.Stored next) {
        return membership.propose(bucket, next);
    }

    @Override
    public void ask(Member leader, BucketId bucket, Ask ask, Pullers.Receiver receiver) {
        pullers.ask(leader, bucket, ask, receiver);
    }

    @Override
    public void withdraw(Member leader, BucketId bucket) {
        pullers.withdraw(leader, bucket);
    }

    @Override
    public CompletableFuture<OptionalLong> commit(SnapshotUpload upload) {
        Optional<Member> coordinator = mirror.state().coordinator();
        if (coordinator.isEmpty()) {
            return CompletableFuture.completedFuture(OptionalLong.empty());
        }
        return peers.call(coordinator.get(), PeerApi.COMMIT_SNAPSHOT, upload)
                .thenCompose(
                        committed -> mirror.catchUp().thenApply(heard -> committed.snapshotId()));
    }

    @Override
    public void requireAvailable() {
        if (mirror.state().coordinator().isEmpty()) {
            throw FlussLiteException.of(
                    ErrorCode.UNAVAILABLE,
                    "There is no coordinator to commit a snapshot. If that lasts, check ZooKeeper.");
        }
    }
}
