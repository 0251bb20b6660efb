package io.flusslite.server.simulation;

import io.flusslite.server.replication.Assignment;
import io.flusslite.server.replication.NodeState;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Does harm at random until the cluster is healed, half of the time to the leader. */
final class Faults {
    private final Cluster cluster;
    private final World world;
    private final int longestCalmMillis;

    /**
     * Giving a node up forgoes what only it has, so no run both does that and loses synced data.
     */
    private final boolean disksFail;

    Faults(Cluster cluster) {
        this.cluster = cluster;
        world = cluster.world;
        longestCalmMillis = world.pick(List.of(150, 400, 800));
        disksFail = world.chance(75);
    }

    void strikeLater() {
        world.after(
                world.between(1, longestCalmMillis),
                () -> {
                    if (!cluster.healed) {
                        strike();
                        strikeLater();
                    }
                });
    }

    private void strike() {
        Machine any = world.pick(cluster.machines);
        Machine target =
                world.chance(50)
                        ? any
                        : cluster.metastore
                                .assignment()
                                .leader()
                                .map(leader -> cluster.machines.get(leader.node()))
                                .orElse(any);
        int millis = world.between(20, 900);
        switch (world.between(0, 13)) {
            case 0, 1, 2 -> crash(target);
            case 3 -> crashAll();
            case 4, 5 -> onProcess(target, Node::sigterm);
            case 6 -> onProcess(target, node -> node.pause(millis));
            case 7 ->
                    onLinks(
                            target,
                            Event.CUT_LINKS,
                            millis,
                            (from, to) -> cluster.network.cut(from, to, millis));
            case 8 ->
                    onLinks(
                            target,
                            Event.SLOW_LINKS,
                            millis,
                            (from, to) -> cluster.network.slow(from, to, millis));
            case 9 -> {
                world.note(target.id, Event.CUT_LINKS, "to ZooKeeper for " + millis);
                cluster.network.cut(target.id, Network.ZOOKEEPER, millis);
                cluster.network.cut(Network.ZOOKEEPER, target.id, millis);
            }
            case 10 -> cluster.metastore.replaceCoordinator();
            case 11 -> onProcess(target, Node::resign);
            case 12 -> cluster.factor = world.between(1, cluster.machines.size());
            default -> {
                if (disksFail) {
                    crash(target);
                } else if (cluster.metastore.view().nodes().all().stream()
                        .noneMatch(NodeState::decommissioned)) {
                    cluster.metastore.decommission(target.id);
                }
            }
        }
    }

    private static void onProcess(Machine machine, Consumer<Node> fault) {
        Node node = machine.process;
        if (node != null) {
            node.handle(() -> fault.accept(node));
        }
    }

    /** Hits each direction of each of the machine's links, or a random choice of them. */
    private void onLinks(
            Machine machine, Event event, int millis, BiConsumer<Integer, Integer> fault) {
        int percent = world.pick(List.of(30, 60, 100));
        List<String> hit = new ArrayList<>();
        for (int other = 0; other <= Network.ZOOKEEPER; other++) {
            for (int[] link : new int[][] {{machine.id, other}, {other, machine.id}}) {
                if (other != machine.id && world.chance(percent)) {
                    fault.accept(link[0], link[1]);
                    hit.add(link[0] + ">" + link[1]);
                }
            }
        }
        world.note(machine.id, event, hit + " for " + millis);
    }

    private void crashAll() {
        world.note("all", Event.CRASH_OF_ALL, "");
        int first = world.between(0, cluster.machines.size() - 1);
        for (int i = 0; i < cluster.machines.size(); i++) {
            crash(cluster.machines.get((first + i) % cluster.machines.size()));
        }
    }

    /** A machine that is already down can still lose its files, and then finds them changed. */
    private void crash(Machine machine) {
        world.note(machine.id, Event.CRASH, "");
        machine.process = null;
        Log log = machine.log;
        int kept = world.between(log.synced(), log.end());
        Event loss = Event.LOST_UNSYNCED_TAIL;
        if (disksFail && world.chance(60)) {
            int cut =
                    world.chance(30)
                            ? 0
                            : Math.max(log.start(), log.synced() - world.between(1, 4));
            if (cut < log.synced() && mayLose(machine, cut)) {
                kept = cut;
                loss = cut == 0 ? Event.WIPED_DISK : Event.LOST_SYNCED_TAIL;
            }
        }
        if (kept < log.end()) {
            world.note(machine.id, loss, log.end() + " to " + kept);
            if (kept < log.shared(cluster.history.committed)) {
                world.note(machine.id, Event.LOST_COMMITTED_RECORDS, "");
            }
            log.truncate(kept);
            machine.stoppedCleanly = false;
            machine.damagedRun =
                    cluster.metastore.view().nodes().find(machine.id).orElseThrow().run().start();
        }
        world.after(world.between(1, world.chance(50) ? 100 : 700), () -> cluster.start(machine));
    }

    /**
     * The promise holds while some member of the in-sync set keeps each committed record. That
     * includes a set that is on its way, and records that a running leader may yet commit.
     */
    private boolean mayLose(Machine machine, int from) {
        Stream<Log> leaders =
                cluster.running().stream()
                        .filter(node -> node.leading != null)
                        .map(node -> node.log);
        return Stream.concat(Stream.of(cluster.history.committed), leaders)
                .map(log -> log.prefix(Math.min(machine.log.synced(), log.shared(machine.log))))
                .filter(needed -> needed.end() > from)
                .allMatch(
                        needed ->
                                cluster.metastore.possibleAssignments().stream()
                                        .allMatch(set -> isKeptByAnother(needed, set, machine)));
    }

    private boolean isKeptByAnother(Log.Prefix records, Assignment assignment, Machine loser) {
        return assignment.inSync().stream()
                .filter(member -> member.node() != loser.id)
                .map(member -> cluster.machines.get(member.node()).log)
                .anyMatch(log -> log.has(records) && log.synced() >= records.end());
    }
}
