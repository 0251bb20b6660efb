package io.flusslite.server.simulation;

import io.flusslite.server.replication.Assignment;
import io.flusslite.server.replication.Member;
import java.util.Set;

/** What writers and readers have been told, and the checks of the cluster against it. */
final class History {
    /** Ends a run. */
    static final class Violation extends RuntimeException {
        private static final long serialVersionUID = 1;

        Violation(String message) {
            super(message);
        }
    }

    /** All that any node has had below its high watermark. */
    final Log committed = new Log();

    private final Set<Invariant> checked;
    private Log.Prefix acknowledged = Log.Prefix.EMPTY;
    private int acknowledgedEpoch = -1;

    History(Set<Invariant> checked) {
        this.checked = checked;
    }

    /** The highest epoch in which a write was acknowledged. */
    int acknowledgedEpoch() {
        return acknowledgedEpoch;
    }

    Log.Prefix acknowledged() {
        return acknowledged;
    }

    void onAcknowledged(Log.Prefix writes, int epoch) {
        acknowledgedEpoch = Math.max(acknowledgedEpoch, epoch);
        if (writes.end() > acknowledged.end()) {
            acknowledged = writes;
        }
    }

    void onTruncating(Node node, int offset) {
        if (offset < node.log.shared(committed)) {
            fail(Invariant.NOTHING_READ_IS_TRUNCATED, node.run + " cuts at " + offset);
        }
    }

    void check(Cluster cluster) {
        for (Machine machine : cluster.machines) {
            Node node = machine.process;
            if (node != null) {
                boolean readsAll =
                        node.leading != null
                                && cluster.world.has(Flaw.READS_PAST_THE_HIGH_WATERMARK);
                read(node, readsAll ? node.log.end() : node.highWatermark);
            }
        }
        Assignment stored = cluster.metastore.assignment();
        for (Machine machine : cluster.machines) {
            Node node = machine.process;
            if (node == null || node.leading == null) {
                continue;
            }
            if (node.leading.epoch() == stored.epoch() && !node.log.has(acknowledged)) {
                fail(
                        Invariant.NO_ACKNOWLEDGED_WRITE_IS_LOST,
                        node.run + " leads without all below " + acknowledged.end());
            }
            if (!stored.isLedBy(node.run) && node.leading.answersLookups()) {
                fail(Invariant.NO_DEPOSED_LEADER_ANSWERS, node.run + " still answers");
            }
            // A paused node counts too: a lookup may be the first thing that it handles.
            if (node.highWatermark < committed.end() && node.leading.answersLookups()) {
                fail(
                        Invariant.NO_LOOKUP_IS_STALE,
                        node.run + " answers from " + node.highWatermark);
            }
        }
        for (Member member : stored.inSync()) {
            Machine machine = cluster.machines.get(member.node());
            if (member.start() > machine.damagedRun
                    && !machine.log.has(committed.prefix(committed.end()))) {
                fail(Invariant.MEMBERS_HAVE_EVERY_COMMIT, member + " has " + machine.log.epochs());
            }
        }
    }

    void fail(Invariant invariant, String detail) {
        if (checked.contains(invariant)) {
            throw new Violation(
                    "%s: %s, with %d committed".formatted(invariant, detail, committed.end()));
        }
    }

    private void read(Node node, int end) {
        if (!node.log.has(committed.prefix(Math.min(end, committed.end())))) {
            fail(
                    Invariant.NO_OFFSET_HAS_TWO_VALUES,
                    node.run + " shows other records below " + end);
        } else if (end > committed.end()) {
            node.log.read(committed.end(), end).forEach(committed::append);
        }
    }
}
