package io.flusslite.server.metastore;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.server.replication.Member;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.curator.framework.recipes.leader.LeaderLatch;
import org.apache.curator.framework.recipes.leader.LeaderLatchListener;

/** This node's bid to be the coordinator. The latch chooses, and the epoch fences. */
public final class Seat implements Closeable {
    private final Znodes znodes;
    private final Member self;
    private final LeaderLatch latch;

    public Seat(Connection connection, Member self) {
        this.self = self;
        znodes = new Znodes(connection);
        latch =
                new LeaderLatch(
                        connection.curator(), znodes.absolute(Layout.ELECTION), self.toString());
    }

    /** Runs the action, which must not block, whenever the seat is won or lost. */
    public void bid(Runnable onChange) {
        latch.addListener(
                new LeaderLatchListener() {
                    @Override
                    public void isLeader() {
                        onChange.run();
                    }

                    @Override
                    public void notLeader() {
                        onChange.run();
                    }
                });
        try {
            latch.start();
        } catch (Exception e) {
            throw FlussLiteException.from(e);
        }
    }

    /** It may have been lost already. Only a write through {@link #claim}'s store tells. */
    public boolean isHeld() {
        return latch.hasLeadership();
    }

    /** Begins a new epoch. No write of an earlier one happens after it, this node's included. */
    public CoordinatorStore claim() {
        String bid = latch.getOurPath();
        if (bid == null || !isHeld()) {
            throw notCoordinator(self);
        }
        Optional<Znode> found = znodes.find(Layout.COORDINATOR);
        ClusterState.Reign reign =
                new ClusterState.Reign(
                        self,
                        found.map(znode -> znode.as(ClusterState.Reign.class).epoch()).orElse(0)
                                + 1);
        if (znodes.transact(
                        List.of(
                                new Step.Check(znodes.relative(bid), Step.ANY_VERSION),
                                Step.swap(Layout.COORDINATOR, found, reign)))
                .isPresent()) {
            throw notCoordinator(self);
        }
        return new CoordinatorStore(
                znodes, reign, found.map(znode -> znode.version() + 1).orElse(0));
    }

    /** The error for a call that only the coordinator answers. */
    public FlussLiteException notHeld() {
        return notCoordinator(self);
    }

    @Override
    public synchronized void close() throws IOException {
        if (latch.getState() == LeaderLatch.State.STARTED) {
            latch.close(LeaderLatch.CloseMode.NOTIFY_LEADER);
        }
    }

    static FlussLiteException notCoordinator(Member node) {
        return FlussLiteException.of(
                ErrorCode.NOT_COORDINATOR,
                "Node %d is not the coordinator. If no node becomes it, check ZooKeeper.",
                node.node());
    }
}
