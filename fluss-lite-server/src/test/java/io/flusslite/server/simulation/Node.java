package io.flusslite.server.simulation;

import io.flusslite.server.replication.Assignment;
import io.flusslite.server.replication.Member;
import io.flusslite.server.replication.Nodes;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One run of a server: its mirror, its session, and the role that it has for the bucket. */
final class Node {
    private static final long LEASE_MILLIS = Cluster.SESSION_MILLIS * 2 / 3;
    private static final long HANDOVER_MILLIS = 400;
    private static final long NEVER = Long.MAX_VALUE;

    final Cluster cluster;
    final Member run;
    final Log log;

    /** The mirror. Its two halves lag separately, and neither goes back. */
    Assignment.Stored assignment;

    Nodes nodes;
    int highWatermark;
    @Nullable Leading leading;
    @Nullable Following following;

    private final World world;
    private final Machine machine;
    private final Coordinator coordinator;
    private long nodesSerial;
    private long leaseEndMillis;
    private long pausedUntilMillis;
    private long stopAtMillis = NEVER;
    private int resignedEpoch = -1;

    Node(Cluster cluster, Machine machine, Member run) {
        this.cluster = cluster;
        this.machine = machine;
        this.run = run;
        world = cluster.world;
        log = machine.log;
        highWatermark = log.start();
        Metastore.View view = cluster.metastore.view();
        assignment = view.assignment();
        nodes = view.nodes();
        nodesSerial = view.serial();
        coordinator = new Coordinator(this);
    }

    void begin() {
        takeRole();
        after(1, this::tick);
    }

    /** Runs an event of this process: never once it is dead, and later if it is paused. */
    void handle(Runnable event) {
        if (!equals(machine.process)) {
            return;
        }
        if (world.now() < pausedUntilMillis) {
            after(pausedUntilMillis - world.now() + world.between(0, 10), event);
        } else {
            event.run();
        }
    }

    void after(long millis, Runnable event) {
        world.after(millis, () -> handle(event));
    }

    /** Sends to whichever process the other machine has when the message arrives. */
    void send(int to, Consumer<Node> message) {
        cluster.network.send(
                run.node(),
                to,
                () -> {
                    Node receiver = cluster.machines.get(to).process;
                    if (receiver != null) {
                        receiver.handle(() -> message.accept(receiver));
                    }
                });
    }

    void pause(long millis) {
        world.note(run, Event.PAUSE, millis);
        pausedUntilMillis = world.now() + millis;
    }

    void sigterm() {
        world.note(run, Event.SIGTERM, "");
        stopAtMillis = Math.min(stopAtMillis, world.now() + HANDOVER_MILLIS);
        ping();
    }

    /** The leader stops at once, and keeps asking to be replaced until its epoch is over. */
    void resign() {
        if (leading != null) {
            leading = null;
            resignedEpoch = assignment.value().epoch();
        }
    }

    boolean hasLease() {
        return world.now() < leaseEndMillis;
    }

    void onSession(long sentAtMillis, int coordinatorEpoch) {
        leaseEndMillis = Math.max(leaseEndMillis, sentAtMillis + LEASE_MILLIS);
        coordinator.onEpoch(coordinatorEpoch);
    }

    void onView(Metastore.View view) {
        onAssignment(view);
        onNodes(view);
    }

    void onNodes(Metastore.View view) {
        if (view.serial() > nodesSerial) {
            nodesSerial = view.serial();
            nodes = view.nodes();
            if (leading != null) {
                leading.decide();
            }
            coordinator.decide();
        }
    }

    void onAssignment(Metastore.View view) {
        Assignment.Stored before = assignment;
        if (view.assignment().version() <= before.version()) {
            return;
        }
        assignment = view.assignment();
        if (assignment.value().epoch() != before.value().epoch()
                || !assignment.value().isHostedBy(run.node())) {
            takeRole();
        } else if (leading != null) {
            leading.onStored();
        }
        coordinator.decide();
    }

    void truncate(int offset) {
        if (offset < log.end()) {
            world.note(run, Event.TRUNCATED, log.end() + " to " + offset);
            cluster.history.onTruncating(this, offset);
            log.truncate(offset);
        }
    }

    private void takeRole() {
        Assignment now = assignment.value();
        leading = null;
        following = null;
        log.sync();
        if (now.isLedBy(run)) {
            world.note(run, Event.LEADS, log.epochs());
            leading = new Leading(this);
            leading.decide();
        } else if (!now.isHostedBy(run.node())) {
            if (log.end() > 0) {
                world.note(run, Event.DELETED_COPY, "");
            }
            log.truncate(0);
            highWatermark = 0;
        } else if (now.leader().filter(leader -> leader.node() != run.node()).isPresent()) {
            world.note(run, Event.FOLLOWS, log.epochs());
            if (world.has(Flaw.TRUNCATES_AT_THE_HIGH_WATERMARK)) {
                truncate(highWatermark);
            }
            following = new Following(this);
            following.ask();
        }
    }

    private void tick() {
        if (stopAtMillis != NEVER && (leading == null || world.now() >= stopAtMillis)) {
            stop();
            return;
        }
        ping();
        if (leading != null) {
            leading.tick();
        }
        if (following != null) {
            following.tick();
        }
        if (resignedEpoch == assignment.value().epoch() && assignment.value().isLedBy(run)) {
            cluster.metastore.propose(
                    run,
                    new Assignment.Stored(assignment.value().resigned(), assignment.version()));
        }
        if (world.chance(3)) {
            log.trim(
                    world.between(
                            log.start(),
                            Math.max(log.start(), Math.min(highWatermark, log.synced()))));
        }
        coordinator.tick();
        after(world.between(40, 80), this::tick);
    }

    private void ping() {
        long sentAtMillis = world.now();
        boolean leaving = stopAtMillis != NEVER;
        cluster.network.send(
                run.node(),
                Network.ZOOKEEPER,
                () -> cluster.metastore.ping(this, leaving, sentAtMillis));
    }

    private void stop() {
        world.note(run, Event.CLEAN_STOP, "");
        log.sync();
        machine.stoppedCleanly = true;
        machine.process = null;
        cluster.network.send(
                run.node(), Network.ZOOKEEPER, () -> cluster.metastore.closeSession(run));
        world.after(world.between(1, 500), () -> cluster.start(machine));
    }
}
