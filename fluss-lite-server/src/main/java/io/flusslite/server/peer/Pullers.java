package io.flusslite.server.peer;

import io.flusslite.common.table.BucketId;
import io.flusslite.server.peer.PeerMessages.News;
import io.flusslite.server.replication.Ask;
import io.flusslite.server.replication.Member;
import io.flusslite.server.replication.Nodes;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/** Carries the asks of all this node's followers, each to its leader. No method blocks. */
public final class Pullers {
    /** Takes an answer without blocking, and completes when it no longer needs the bytes. */
    public interface Receiver {
        CompletableFuture<?> receive(News news, ByteBuffer bytes);
    }

    private final Member self;
    private final Peers peers;
    private final Map<Member, Puller> byLeader = new HashMap<>();

    /** From the time on, so that they also rise for a node that was forgotten and joins anew. */
    private final AtomicLong numbers = new AtomicLong(System.currentTimeMillis() * 1_000);

    public Pullers(Member self, Peers peers) {
        this.self = self;
        this.peers = peers;
    }

    /** The receiver gets one answer, however long that takes, and never a refusal. */
    public synchronized void ask(Member leader, BucketId bucket, Ask ask, Receiver receiver) {
        byLeader.computeIfAbsent(
                        leader, run -> new Puller(self, run, peers, numbers::incrementAndGet))
                .ask(bucket, ask, receiver);
    }

    public synchronized void withdraw(Member leader, BucketId bucket) {
        Optional.ofNullable(byLeader.get(leader)).ifPresent(puller -> puller.withdraw(bucket));
    }

    /** Forgets the runs that have ended, and that nobody asks any more. */
    public synchronized void onNodesChanged(Nodes nodes) {
        byLeader.entrySet()
                .removeIf(entry -> !nodes.isLive(entry.getKey()) && entry.getValue().isIdle());
    }
}
