package io.flusslite.server.simulation;

import io.flusslite.server.replication.Follower;
import io.flusslite.server.replication.LogEnd;
import java.util.List;

/** What surrounds a {@link Follower} for one epoch. It has one ask outstanding. */
final class Following {
    private static final long ASK_AGAIN_MILLIS = 120;

    private final Node node;
    private final World world;
    private final Log log;
    private final Follower follower;
    private final int leader;
    private int serial;
    private boolean isAsking;
    private long askedAtMillis;

    Following(Node node) {
        this.node = node;
        world = node.cluster.world;
        log = node.log;
        leader = node.assignment.value().leader().orElseThrow().node();
        follower = new Follower(node.assignment.value().epoch(), node.highWatermark);
    }

    void ask() {
        if (!equals(node.following)) {
            return;
        }
        if (!world.has(Flaw.ASKS_BEFORE_IT_SYNCS)) {
            log.sync();
        }
        isAsking = true;
        askedAtMillis = world.now();
        Leading.Request request =
                new Leading.Request(node.run, this, ++serial, follower.ask(log.epochs(), true));
        node.send(
                leader,
                receiver -> {
                    if (receiver.leading != null) {
                        receiver.leading.onAsk(request);
                    }
                });
    }

    void tick() {
        if (isAsking && world.now() - askedAtMillis > ASK_AGAIN_MILLIS) {
            ask();
        }
    }

    /** True once, for the latest ask. */
    boolean takesAnswer(int toSerial) {
        if (!isAsking || toSerial != serial) {
            return false;
        }
        isAsking = false;
        return true;
    }

    void onRecords(List<Log.Write> writes, int leaderHighWatermark) {
        writes.forEach(log::append);
        follower.onContinued(log.end(), leaderHighWatermark);
        askSoon();
    }

    void onDiverged(LogEnd leaders) {
        node.truncate((int) follower.onDiverged(log.epochs(), leaders));
        askSoon();
    }

    void onRestart(List<Log.Write> state) {
        world.note(node.run, Event.BEGAN_ANEW, state.size());
        log.beginAnew(state);
        follower.onRestarted(log.end());
        askSoon();
    }

    private void askSoon() {
        node.highWatermark = (int) follower.highWatermark();
        node.after(world.between(1, 10), this::ask);
    }
}
