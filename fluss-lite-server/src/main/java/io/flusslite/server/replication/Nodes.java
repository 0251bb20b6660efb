package io.flusslite.server.replication;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** The registered nodes, up or down, at one moment. */
public final class Nodes {
    public static final Nodes NONE = new Nodes(List.of());

    private final SortedMap<Integer, NodeState> byId = new TreeMap<>();

    public Nodes(Collection<NodeState> nodes) {
        nodes.forEach(node -> byId.put(node.id(), node));
    }

    /** In the order of their ids. */
    public List<NodeState> all() {
        return List.copyOf(byId.values());
    }

    public Optional<NodeState> find(int id) {
        return Optional.ofNullable(byId.get(id));
    }

    /** The node's present run, if it is up. */
    public Optional<Member> running(int id) {
        return find(id).filter(NodeState::live).map(NodeState::run);
    }

    /** Whether this very run is up. */
    public boolean isLive(Member member) {
        return running(member.node()).filter(member::equals).isPresent();
    }

    /** Whether this very run is up, and has not begun to stop. */
    public boolean isSteady(Member member) {
        return isLive(member) && find(member.node()).filter(NodeState::isSteady).isPresent();
    }

    /** Whether the node is known to have all that it acknowledged as this member. */
    public boolean isWhole(Member member) {
        return find(member.node()).filter(node -> node.wholeSince() <= member.start()).isPresent();
    }

    public boolean isDecommissioned(int id) {
        return find(id).map(NodeState::decommissioned).orElse(true);
    }
}
