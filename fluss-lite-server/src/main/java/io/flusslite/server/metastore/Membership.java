package io.flusslite.server.metastore;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.replication.Assignment;
import io.flusslite.server.replication.Member;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This run of this node in the cluster: its registration, and the lease that its session gives. */
public final class Membership {
    private static final Logger LOG = LoggerFactory.getLogger(Membership.class);
    private static final long POLL_MILLIS = 100;
    private static final Duration EXPIRY_MARGIN = Duration.ofSeconds(3);
    private static final int MAX_RACES = 8;

    /**
     * A node that asks to join.
     *
     * @param place names its data folder, whose lock proves that an earlier run there has ended
     * @param stoppedCleanly the run that left the folder as it is now, with everything synced
     * @param alone whether ZooKeeper is its own, so that no session there can be a live one
     */
    public record Applicant(
            int id, String address, String place, OptionalLong stoppedCleanly, boolean alone) {}

    private final Connection connection;
    private final Znodes znodes;
    private final Mirror mirror;
    private final Member self;
    private final Duration sessionTimeout;
    private final CompletableFuture<FlussLiteException> expulsion = new CompletableFuture<>();
    private long registeredSession;
    private volatile long leaseEndNanos = System.nanoTime();

    private Membership(Connection connection, Mirror mirror, Member self, long session) {
        this.connection = connection;
        this.mirror = mirror;
        this.self = self;
        znodes = new Znodes(connection);
        registeredSession = session;
        sessionTimeout = grantedTimeout(connection);
    }

    /**
     * Registers a new run. If the id is in use, it waits for as long as a session takes to expire.
     */
    public static Membership join(Connection connection, Mirror mirror, Applicant node) {
        Znodes znodes = new Znodes(connection);
        long deadline =
                System.nanoTime() + grantedTimeout(connection).plus(EXPIRY_MARGIN).toNanos();
        for (int attempt = 0; ; attempt++) {
            long session = connection.call(ZooKeeper::getSessionId);
            Optional<Znode> found = znodes.find(Layout.node(node.id()));
            Optional<NodeRecord> before = found.map(znode -> znode.as(NodeRecord.class));
            Optional<Znode> live = znodes.find(Layout.live(node.id()));
            boolean samePlace =
                    before.filter(earlier -> earlier.place().equals(node.place())).isPresent();
            if (live.isEmpty() || samePlace || node.alone()) {
                long start = before.map(NodeRecord::start).orElse(0L) + 1;
                long wholeSince =
                        samePlace && node.stoppedCleanly().equals(OptionalLong.of(start - 1))
                                ? before.orElseThrow().wholeSince()
                                : start;
                NodeRecord next =
                        new NodeRecord(
                                node.address(),
                                node.place(),
                                start,
                                wholeSince,
                                false,
                                before.filter(NodeRecord::decommissioned).isPresent());
                if (register(znodes, node.id(), found, next, live)) {
                    return new Membership(
                            connection, mirror, new Member(node.id(), start), session);
                }
            } else if (attempt == 0) {
                LOG.info(
                        "Node {} is registered from elsewhere. Waiting for that session to expire.",
                        node.id());
            }
            if (System.nanoTime() - deadline > 0) {
                throw FlussLiteException.invalid(
                        "Node %d is already running, at %s. Give each node its own tablet-server.id.",
                        node.id(), before.map(NodeRecord::address).orElse("another address"));
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS));
        }
    }

    public Member self() {
        return self;
    }

    /** How often {@link #heartbeat} must run to keep the lease. */
    public Duration heartbeatInterval() {
        return sessionTimeout.dividedBy(6);
    }

    /** Whether the session cannot have expired yet, so that the mirror shows any successor. */
    public boolean hasSessionLease() {
        return System.nanoTime() - leaseEndNanos < 0;
    }

    /** Completes if the cluster no longer knows this run, which must then stop. */
    public CompletableFuture<FlussLiteException> expulsion() {
        return expulsion;
    }

    /** Registers again if the session is a new one, and extends the lease. Blocks. */
    public synchronized void heartbeat() {
        long startNanos = System.nanoTime();
        long session = connection.call(ZooKeeper::getSessionId);
        if (session != registeredSession) {
            rewrite(node -> node);
            registeredSession = session;
            LOG.info(
                    "Node {} has registered again, as its ZooKeeper session had ended.",
                    self.node());
        }
        mirror.catchUp().join();
        if (!mirror.state().nodes().isLive(self)) {
            registeredSession = 0;
        } else if (connection.call(ZooKeeper::getSessionId) == session) {
            // Each connection negotiates the timeout anew, and may be given a shorter one.
            leaseEndNanos = startNanos + grantedTimeout(connection).toNanos() * 2 / 3;
        }
    }

    /** Tells all leaders, this node's too, that it is about to stop. */
    public synchronized void announceLeaving() {
        rewrite(NodeRecord::asLeaving);
    }

    /** A leader's compare-and-set. The mirror shows what became of it. */
    public CompletableFuture<?> propose(BucketId bucket, Assignment.Stored next) {
        return znodes.replace(Layout.assignment(bucket), next.version(), next.value());
    }

    private void rewrite(UnaryOperator<NodeRecord> change) {
        for (int race = 0; race < MAX_RACES; race++) {
            Optional<Znode> found = znodes.find(Layout.node(self.node()));
            Optional<NodeRecord> own =
                    found.map(znode -> znode.as(NodeRecord.class))
                            .filter(node -> node.start() == self.start());
            if (own.isEmpty()) {
                expulsion.complete(
                        FlussLiteException.invalid(
                                "Node %d was out of touch with ZooKeeper, and has been replaced or removed there meanwhile. Check that its tablet-server.id is its own, and that ZooKeeper has kept its data.",
                                self.node()));
                throw expulsion.join();
            }
            long session = connection.call(ZooKeeper::getSessionId);
            Optional<Znode> live = znodes.find(Layout.live(self.node()));
            boolean done =
                    live.filter(znode -> znode.stat().getEphemeralOwner() == session).isPresent()
                            ? znodes.transact(
                                            List.of(
                                                    Step.swap(
                                                            Layout.node(self.node()),
                                                            found,
                                                            change.apply(own.get()))))
                                    .isEmpty()
                            : register(znodes, self.node(), found, change.apply(own.get()), live);
            if (done) {
                return;
            }
        }
        throw connection.unavailable(new KeeperException.BadVersionException());
    }

    /**
     * One transaction, which also removes what a session of this node that has ended still owns.
     */
    private static boolean register(
            Znodes znodes, int id, Optional<Znode> found, NodeRecord next, Optional<Znode> stale) {
        List<Step> steps = new ArrayList<>(List.of(Step.swap(Layout.node(id), found, next)));
        stale.ifPresent(
                live ->
                        Stream.concat(
                                        Stream.of(live),
                                        znodes.readAll(znodes.below(Layout.ELECTION, 1)).stream())
                                .filter(
                                        znode ->
                                                znode.stat().getEphemeralOwner()
                                                        == live.stat().getEphemeralOwner())
                                .forEach(
                                        znode ->
                                                steps.add(
                                                        new Step.Delete(
                                                                znode.path(), Step.ANY_VERSION))));
        steps.add(new Step.CreateEphemeral(Layout.live(id)));
        return znodes.transact(steps).isEmpty();
    }

    /** ZooKeeper may grant another than was asked for. */
    private static Duration grantedTimeout(Connection connection) {
        return Duration.ofMillis(connection.call(ZooKeeper::getSessionTimeout));
    }
}
