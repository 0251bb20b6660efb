package io.flusslite.server.replication;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Where a bucket is. Every member of {@code inSync} has acknowledged every committed record.
 *
 * @param replicas the nodes that should have a copy, the preferred leader first
 * @param leader a member of {@code inSync}; it leads only while that run is live
 * @param epoch rises with each change of the leader or the replicas, so each has one writer
 */
public record Assignment(
        List<Integer> replicas, Optional<Member> leader, int epoch, List<Member> inSync) {
    /** An assignment and the version by which it is replaced. */
    public record Stored(Assignment value, int version) {}

    public Assignment {
        replicas = List.copyOf(replicas);
        inSync = inSync.stream().sorted(Comparator.comparingInt(Member::node)).toList();
    }

    /** Whether the node keeps a copy. One that is no replica any more does while it is in sync. */
    public boolean isHostedBy(int node) {
        return replicas.contains(node) || isInSync(node);
    }

    public boolean isInSync(int node) {
        return inSync.stream().anyMatch(member -> member.node() == node);
    }

    public boolean isLedBy(Member member) {
        return leader.filter(member::equals).isPresent();
    }

    public Assignment withInSync(List<Member> members) {
        return new Assignment(replicas, leader, epoch, members);
    }

    public Assignment withLeader(Member next, List<Member> members) {
        return new Assignment(replicas, Optional.of(next), epoch + 1, members);
    }

    /** In a new epoch, so that nothing a node said before it deleted its copy can count again. */
    public Assignment withReplicas(List<Integer> nodes) {
        return new Assignment(nodes, leader, epoch + 1, inSync);
    }

    /** Without a leader, which cannot use its log, and so must not be elected again for it. */
    public Assignment resigned() {
        return new Assignment(
                replicas,
                Optional.empty(),
                epoch + 1,
                inSync.stream().map(m -> isLedBy(m) ? m.discredited() : m).toList());
    }
}
