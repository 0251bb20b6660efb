package io.flusslite.server.simulation;

import io.flusslite.server.replication.Ask;
import io.flusslite.server.replication.Assignment;
import io.flusslite.server.replication.Leader;
import io.flusslite.server.replication.LogEnd;
import io.flusslite.server.replication.Member;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What surrounds a {@link Leader} for one epoch: writes, syncs, asks and proposals. */
final class Leading {
    /** An ask on its way, or waiting for records. */
    record Request(Member follower, Following from, int serial, Ask ask) {}

    private final Node node;
    private final World world;
    private final Log log;
    private final Leader leader;
    private final SortedMap<Integer, Request> standing = new TreeMap<>();
    private Assignment.@Nullable Stored sent;

    /** The end of the last write that was answered, or the start of the epoch. */
    private int answered;

    private boolean awaitedTime;

    Leading(Node node) {
        this.node = node;
        world = node.cluster.world;
        log = node.log;
        answered = log.end();
        leader =
                new Leader(
                        node.assignment,
                        node.cluster.rules,
                        node.highWatermark,
                        log.end(),
                        world.now());
    }

    int epoch() {
        return leader.epoch();
    }

    boolean answersLookups() {
        return (leader.isEstablished() || world.has(Flaw.LOOKS_UP_BEFORE_IT_IS_ESTABLISHED))
                && (!leader.isHandingOver() || world.has(Flaw.LOOKS_UP_WHILE_HANDING_OVER))
                && (node.hasLease() || world.has(Flaw.HAS_NO_SESSION_LEASE) || leader.isAlone());
    }

    void write(int value) {
        if (!leader.isEstablished() || leader.isHandingOver()) {
            return;
        }
        if (leader.healthyMembers(node.nodes, world.now()) < leader.requiredMembers()) {
            world.note(node.run, Event.TOO_FEW_IN_SYNC, "");
            return;
        }
        log.append(new Log.Write(epoch(), value));
        leader.onAppended(log.end(), world.now());
        answerAll();
        decide();
        node.after(world.between(1, 30), this::sync);
    }

    void onStored() {
        leader.onStored(node.assignment, world.now());
        decide();
    }

    void onAsk(Request request) {
        Ask ask = request.ask();
        Leader.Verdict verdict =
                leader.onAsk(
                        request.follower(),
                        world.has(Flaw.COMPARES_LOGS_BY_LENGTH) ? withOwnEpoch(ask) : ask,
                        log.epochs(),
                        log.start(),
                        world.now());
        if (verdict instanceof Leader.Diverged diverged) {
            reply(request, follower -> follower.onDiverged(diverged.end()));
        } else if (verdict instanceof Leader.Restart) {
            List<Log.Write> state =
                    log.read(
                            0,
                            world.between(log.start(), Math.max(log.start(), node.highWatermark)));
            reply(request, follower -> follower.onRestart(state));
        } else if (verdict instanceof Leader.Continue) {
            decide();
            if (ask.reconciled() && ask.end().offset() == log.end()) {
                standing.merge(
                        request.follower().node(),
                        request,
                        (a, b) -> a.from().equals(b.from()) && a.serial() > b.serial() ? a : b);
            } else {
                answer(request);
            }
        }
    }

    /** Time passes for the leader only if it says that it waits for that. */
    void tick() {
        if (sent != null && !world.has(Flaw.SENDS_A_PROPOSAL_ONCE)) {
            node.cluster.metastore.propose(node.run, sent);
        }
        if (awaitedTime) {
            decide();
        }
        if (standing.values().stream()
                .anyMatch(request -> request.ask().highWatermark() < node.highWatermark)) {
            answerAll();
        }
    }

    void decide() {
        Assignment.Stored proposal = leader.decide(node.nodes, world.now()).orElse(null);
        if (proposal != null && !proposal.equals(sent)) {
            node.cluster.metastore.propose(node.run, proposal);
        }
        sent = proposal;
        awaitedTime = leader.awaitsTime(node.nodes, world.now());
        node.highWatermark = (int) leader.highWatermark();
        if (node.highWatermark > answered) {
            answered = node.highWatermark;
            boolean isDeposed = epoch() < node.cluster.metastore.assignment().epoch();
            world.note(
                    node.run,
                    isDeposed ? Event.ACKNOWLEDGED_WHEN_DEPOSED : Event.ACKNOWLEDGED,
                    answered);
            node.cluster.history.onAcknowledged(log.prefix(answered), epoch());
        }
    }

    private void sync() {
        if (equals(node.leading) && log.synced() < log.end()) {
            log.sync();
            leader.onSynced();
            decide();
        }
    }

    private void answerAll() {
        standing.values().forEach(this::answer);
        standing.clear();
    }

    private void answer(Request request) {
        int from = (int) request.ask().end().offset();
        List<Log.Write> writes = log.read(from, Math.min(log.end(), from + world.between(1, 8)));
        int highWatermark = node.highWatermark;
        reply(request, follower -> follower.onRecords(writes, highWatermark));
    }

    private void reply(Request request, Consumer<Following> answer) {
        node.send(
                request.follower().node(),
                receiver -> {
                    if (request.from().equals(receiver.following)
                            && request.from().takesAnswer(request.serial())) {
                        answer.accept(request.from());
                    }
                });
    }

    /** The ask as a leader would take it that looks only at offsets. */
    private Ask withOwnEpoch(Ask ask) {
        int end = (int) ask.end().offset();
        return end == 0 || end > log.end()
                ? ask
                : new Ask(
                        ask.epoch(),
                        new LogEnd(log.read(end - 1, end).get(0).epoch(), end),
                        ask.highWatermark(),
                        ask.reconciled(),
                        ask.fitToLead());
    }
}
