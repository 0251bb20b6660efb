package io.flusslite.server.simulation;

import io.flusslite.server.replication.InSyncRules;
import io.flusslite.server.replication.Member;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The parts of one run, in a shape that its seed chooses. It has one bucket. */
final class Cluster {
    static final long SESSION_MILLIS = 300;
    static final long MAX_LAG_MILLIS = 250;

    final World world;
    final Network network;
    final Metastore metastore;
    final History history;
    final InSyncRules rules;
    final List<Machine> machines;

    /** The table's replication factor. */
    int factor;

    /** Whether the faults are over. Operators then leave the cluster alone too. */
    boolean healed;

    Cluster(World world, History history) {
        this.world = world;
        this.history = history;
        network = new Network(world);
        machines =
                IntStream.range(0, world.between(3, Network.ZOOKEEPER))
                        .mapToObj(Machine::new)
                        .toList();
        rules =
                new InSyncRules(
                        world.chance(60) ? Optional.empty() : Optional.of(world.between(1, 3)),
                        MAX_LAG_MILLIS);
        factor = world.chance(60) ? 3 : world.between(1, machines.size());
        metastore = new Metastore(world, network);
    }

    /** Starts a process on the machine unless it has one, as soon as ZooKeeper can be reached. */
    void start(Machine machine) {
        if (machine.process != null) {
            return;
        }
        if (network.isCut(machine.id, Network.ZOOKEEPER)
                || network.isCut(Network.ZOOKEEPER, machine.id)) {
            world.after(50, () -> start(machine));
            return;
        }
        boolean isWhole = machine.stoppedCleanly || world.has(Flaw.TRUSTS_A_CRASHED_NODE);
        machine.stoppedCleanly = false;
        Member run = metastore.register(machine.id, isWhole);
        world.note(run, isWhole ? Event.START_WHOLE : Event.START, machine.log.epochs());
        Node node = new Node(this, machine, run);
        machine.process = node;
        metastore.watch(node);
        node.begin();
    }

    List<Node> running() {
        return machines.stream().flatMap(machine -> Stream.ofNullable(machine.process)).toList();
    }
}
