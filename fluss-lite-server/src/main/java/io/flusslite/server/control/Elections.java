package io.flusslite.server.control;

import io.flusslite.server.replication.Assignment;
import io.flusslite.server.replication.InSyncRules;
import io.flusslite.server.replication.LogEnd;
import io.flusslite.server.replication.Member;
import io.flusslite.server.replication.NodeState;
import io.flusslite.server.replication.Nodes;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Chooses a bucket's leader, always from its in-sync set. The result must be stored only if the
 * assignment, and the {@link NodeState#version} of each member's node, are still those it was made
 * from.
 */
public record Elections(InSyncRules rules, Nodes nodes) {
    /** What a bucket needs. */
    public sealed interface Verdict {}

    /** Its leader is up. */
    public record Keep() implements Verdict {}

    /** A member that is known to be whole takes over. */
    public record Elect(Assignment next) implements Verdict {}

    /**
     * No member is known to be whole. Ask these runs where their logs end, for {@link #highest}.
     */
    public record Compare(List<Member> runs) implements Verdict {}

    /** These nodes are down, and may be the only ones to have some committed record. */
    public record Wait(List<Integer> nodes) implements Verdict {}

    /** The first assignment of a bucket. Its log is empty, so every replica is in sync. */
    public Assignment first(List<Integer> replicas) {
        List<Member> members =
                replicas.stream().map(id -> nodes.find(id).orElseThrow().run()).toList();
        Assignment unled = new Assignment(replicas, Optional.empty(), 0, members);
        List<Member> down = members.stream().filter(m -> !nodes.isLive(m)).toList();
        return choose(unled, members)
                .map(leader -> unled.withLeader(leader, rules.shrink(unled, members, down)))
                .orElse(unled);
    }

    public Verdict decide(Assignment now) {
        if (now.leader().filter(nodes::isLive).isPresent()) {
            return new Keep();
        }
        Optional<Member> whole = choose(now, now.inSync().stream().filter(nodes::isWhole).toList());
        if (whole.isPresent()) {
            return new Elect(elect(now, whole.get().node()));
        }
        List<Member> up =
                now.inSync().stream().flatMap(m -> nodes.running(m.node()).stream()).toList();
        // The operator has given up a node that is down and decommissioned, unless it is the last.
        List<Integer> awaited =
                now.inSync().stream()
                        .map(Member::node)
                        .filter(
                                id ->
                                        nodes.running(id).isEmpty()
                                                && (up.isEmpty() || !nodes.isDecommissioned(id)))
                        .toList();
        if (!awaited.isEmpty()) {
            return new Wait(awaited);
        }
        return up.size() == 1 ? new Elect(elect(now, up.get(0).node())) : new Compare(up);
    }

    /**
     * A damaged log counts as lost, unless it is the only one with any record: it may be mended.
     */
    public static boolean canCompare(Collection<LogEnd> ends) {
        return !ends.contains(LogEnd.DAMAGED) || ends.stream().anyMatch(end -> end.offset() > 0);
    }

    /** Elects the highest log, given the end of every run that {@link Compare} named. */
    public Assignment highest(Assignment now, Map<Member, LogEnd> ends) {
        LogEnd highest = Collections.max(ends.values());
        List<Member> best =
                ends.keySet().stream().filter(run -> highest.equals(ends.get(run))).toList();
        return elect(now, choose(now, best).orElseThrow().node());
    }

    /** Of the members whose node is up: one that stays, and then the most preferred. */
    private Optional<Member> choose(Assignment now, List<Member> members) {
        return members.stream()
                .filter(member -> nodes.running(member.node()).isPresent())
                .min(
                        Comparator.<Member, Boolean>comparing(
                                        member ->
                                                !nodes.find(member.node()).orElseThrow().isSteady())
                                .thenComparing(member -> !now.replicas().contains(member.node()))
                                .thenComparing(member -> now.replicas().indexOf(member.node()))
                                .thenComparing(Member::node));
    }

    /**
     * Drops nobody. The one elected may have died with its session still open, and lost records
     * that only the others have. It shrinks the set itself, which shows that it is alive.
     */
    private Assignment elect(Assignment now, int node) {
        Member leader = nodes.running(node).orElseThrow();
        return now.withLeader(
                leader, now.inSync().stream().map(m -> m.node() == node ? leader : m).toList());
    }
}
