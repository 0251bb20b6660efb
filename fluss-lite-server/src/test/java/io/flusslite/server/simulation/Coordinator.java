package io.flusslite.server.simulation;

import io.flusslite.common.table.BucketId;
import io.flusslite.server.control.Elections;
import io.flusslite.server.control.Placement;
import io.flusslite.server.control.Rebalancing;
import io.flusslite.server.replication.Assignment;
import io.flusslite.server.replication.LogEnd;
import io.flusslite.server.replication.Member;
import io.flusslite.server.replication.Nodes;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Elects and retargets from its node's mirror, for as long as it believes that it has an epoch. */
final class Coordinator {
    static final int NO_EPOCH = 0;

    private static final BucketId BUCKET = new BucketId(1, 0, 0);

    private final Node node;
    private final Cluster cluster;
    private final World world;
    private int epoch = NO_EPOCH;

    Coordinator(Node node) {
        this.node = node;
        cluster = node.cluster;
        world = cluster.world;
    }

    void onEpoch(int held) {
        epoch = held;
    }

    void tick() {
        decide();
        if (epoch != NO_EPOCH) {
            retarget(view());
        }
    }

    void decide() {
        if (epoch == NO_EPOCH) {
            return;
        }
        Metastore.View seen = view();
        Elections elections = new Elections(cluster.rules, seen.nodes());
        Elections.Verdict verdict = elections.decide(seen.assignment().value());
        if (verdict instanceof Elections.Elect elect) {
            write(
                    seen,
                    Event.ELECTED,
                    world.has(Flaw.SHRINKS_THE_SET_IN_AN_ELECTION)
                            ? withoutTheDead(elect.next(), seen.nodes())
                            : elect.next());
        } else if (verdict instanceof Elections.Compare compare) {
            compare(seen, elections, compare.runs());
        } else if (verdict instanceof Elections.Wait wait) {
            world.note(node.run, Event.WAITED_FOR_MEMBERS, wait.nodes());
        }
    }

    /** Whichever process has a member's node by then answers, since the write checks the run. */
    private void compare(Metastore.View seen, Elections elections, List<Member> runs) {
        Map<Member, LogEnd> ends = new LinkedHashMap<>();
        for (Member run : runs) {
            node.send(
                    run.node(),
                    member -> {
                        LogEnd end = member.log.epochs().end();
                        member.send(
                                node.run.node(),
                                receiver -> {
                                    if (receiver.equals(node)
                                            && ends.putIfAbsent(run, end) == null
                                            && ends.size() == runs.size()) {
                                        if (ends.values().stream().distinct().count() > 1) {
                                            world.note(node.run, Event.COMPARED_UNEQUAL_LOGS, ends);
                                        }
                                        write(
                                                seen,
                                                Event.ELECTED_BY_COMPARING,
                                                elections.highest(seen.assignment().value(), ends));
                                    }
                                });
                    });
        }
    }

    private void retarget(Metastore.View seen) {
        Assignment now = seen.assignment().value();
        Placement placement = new Placement(seen.nodes());
        List<Integer> repaired = placement.repair(now, cluster.factor, new HashMap<>());
        if (!repaired.equals(now.replicas())) {
            write(seen, Event.REPAIRED, now.withReplicas(repaired));
        } else if (!cluster.healed && world.chance(2)) {
            // A twin on the same nodes gives the plan something to even out.
            List<Integer> planned =
                    Rebalancing.plan(
                                    Map.of(BUCKET, repaired, new BucketId(1, 0, 1), repaired),
                                    seen.nodes())
                            .get(BUCKET);
            if (planned != null) {
                write(seen, Event.REBALANCED, now.withReplicas(planned));
            }
        } else if (!cluster.healed && world.chance(2)) {
            write(
                    seen,
                    Event.MOVED,
                    now.withReplicas(placement.place(world.between(0, 20), repaired.size())));
        }
    }

    private void write(Metastore.View seen, Event event, Assignment next) {
        int held = epoch;
        cluster.network.send(
                node.run.node(),
                Network.ZOOKEEPER,
                () -> cluster.metastore.transact(node.run, held, seen, event, next));
    }

    private Metastore.View view() {
        return new Metastore.View(0, node.assignment, node.nodes);
    }

    private Assignment withoutTheDead(Assignment next, Nodes nodes) {
        List<Member> dead = next.inSync().stream().filter(member -> !nodes.isLive(member)).toList();
        return next.withInSync(cluster.rules.shrink(next, next.inSync(), dead));
    }
}
