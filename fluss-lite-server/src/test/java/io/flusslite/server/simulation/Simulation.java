package io.flusslite.server.simulation;

import io.flusslite.server.control.Elections;
import io.flusslite.server.control.Placement;
import io.flusslite.server.replication.Assignment;
import io.flusslite.server.replication.Member;
import io.flusslite.server.replication.Nodes;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One run: writes under faults, then healing. Its seed decides everything. */
final class Simulation {
    private static final long FAULTY_MILLIS = 4_000;
    private static final long HEALING_MILLIS = 6_000;

    private final long seed;
    private final World world;
    private final History history;
    private final Cluster cluster;
    private int writes;

    private Simulation(long seed, @Nullable Flaw flaw, Set<Invariant> checked) {
        this.seed = seed;
        world = new World(seed, flaw);
        history = new History(checked);
        cluster = new Cluster(world, history);
    }

    static Simulation of(long seed) {
        return new Simulation(seed, null, EnumSet.allOf(Invariant.class));
    }

    /** Checks only the invariant that the flaw should break, so that no other hides it. */
    static Simulation flawed(long seed, Flaw flaw) {
        return new Simulation(seed, flaw, EnumSet.of(flaw.breaks));
    }

    /** Returns the trace, or throws an {@link AssertionError} that has it and the seed. */
    List<World.Note> run() {
        try {
            begin();
            runUntil(FAULTY_MILLIS);
            cluster.healed = true;
            cluster.network.heal();
            world.note("all", Event.HEALED, "");
            awaitRecovery();
            return world.trace;
        } catch (RuntimeException e) {
            String trace =
                    world.trace.stream()
                            .map(World.Note::toString)
                            .collect(Collectors.joining("\n"));
            throw new AssertionError(
                    "Seed %d, at %d ms: %s%nReplay it with -Dsimulation.first=%d -Dsimulation.seeds=1%n%s%n%s"
                            .formatted(
                                    seed, world.now(), e.getMessage(), seed, cluster.rules, trace),
                    e);
        }
    }

    private void begin() {
        cluster.machines.forEach(cluster::start);
        Nodes nodes = cluster.metastore.view().nodes();
        List<Integer> replicas = new Placement(nodes).place(world.between(0, 20), cluster.factor);
        cluster.metastore.create(new Elections(cluster.rules, nodes).first(replicas));
        new Faults(cluster).strikeLater();
        tick();
    }

    /** A writer with stale news may reach any node, so each that believes it leads gets writes. */
    private void tick() {
        cluster.metastore.expireSessions();
        for (Node node : cluster.running()) {
            if (node.leading != null) {
                int value = ++writes;
                node.handle(
                        () -> {
                            if (node.leading != null) {
                                node.leading.write(value);
                            }
                        });
            }
        }
        world.after(world.between(1, 60), this::tick);
    }

    private void runUntil(long millis) {
        while (world.now() < millis) {
            world.step();
            history.check(cluster);
        }
    }

    private void awaitRecovery() {
        // What was set off before the healing has taken effect by then.
        runUntil(FAULTY_MILLIS + 900);
        int before = history.acknowledged().end();
        while (history.acknowledged().end() == before || !isSettled()) {
            if (world.now() > FAULTY_MILLIS + HEALING_MILLIS) {
                history.fail(Invariant.PROGRESS_RESUMES, cluster.metastore.assignment().toString());
                return;
            }
            runUntil(world.now() + 50);
        }
    }

    private boolean isSettled() {
        Assignment now = cluster.metastore.assignment();
        Nodes nodes = cluster.metastore.view().nodes();
        long usable = nodes.all().stream().filter(node -> !node.decommissioned()).count();
        return now.replicas().size() == Math.min(cluster.factor, usable)
                && now.replicas().stream().noneMatch(nodes::isDecommissioned)
                && now.inSync().stream()
                        .map(Member::node)
                        .toList()
                        .equals(now.replicas().stream().sorted().toList())
                && now.inSync().stream().allMatch(nodes::isSteady)
                && now.leader().equals(nodes.running(now.replicas().get(0)))
                && history.acknowledgedEpoch() == now.epoch()
                && cluster.machines.stream()
                        .allMatch(
                                machine ->
                                        now.isHostedBy(machine.id)
                                                ? machine.log.has(history.acknowledged())
                                                : machine.log.end() == 0);
    }
}
