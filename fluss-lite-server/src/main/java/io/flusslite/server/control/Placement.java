package io.flusslite.server.control;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.TablePath;
import io.flusslite.server.replication.Assignment;
import io.flusslite.server.replication.NodeState;
import io.flusslite.server.replication.Nodes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Chooses the nodes that have a bucket. One that is decommissioned gets none. */
public final class Placement {
    private final List<Integer> up = new ArrayList<>();
    private final List<Integer> down = new ArrayList<>();

    public Placement(Nodes nodes) {
        for (NodeState node : nodes.all()) {
            if (!node.decommissioned()) {
                (node.isSteady() ? up : down).add(node.id());
            }
        }
    }

    public void requireNodes(int factor, TablePath table) {
        if (factor > up.size() + down.size()) {
            throw FlussLiteException.invalid(
                    "%s needs %d replicas, but the cluster has %d node(s). Start more nodes, or lower 'table.replication.factor' or the server's default.replication.factor.",
                    table, factor, up.size() + down.size());
        }
    }

    /**
     * The replicas of the cluster's n-th bucket. Leaders go round the nodes that are up, and each
     * round shifts the followers, so that a node's buckets fail over to all the others.
     */
    public List<Integer> place(int ordinal, int factor) {
        List<Integer> replicas = new ArrayList<>(up);
        if (!up.isEmpty()) {
            Collections.rotate(replicas, -ordinal);
            Collections.rotate(replicas.subList(1, up.size()), -(ordinal / up.size()));
        }
        List<Integer> spares = new ArrayList<>(down);
        Collections.rotate(spares, -ordinal);
        replicas.addAll(spares);
        return List.copyOf(replicas.subList(0, factor));
    }

    /**
     * The same replicas with as few changes as give {@code factor} of them, none decommissioned.
     *
     * @param load how many buckets each node has, which this keeps up to date
     */
    public List<Integer> repair(Assignment now, int factor, Map<Integer, Integer> load) {
        List<Integer> replicas = new ArrayList<>(now.replicas());
        replicas.removeIf(id -> !up.contains(id) && !down.contains(id));
        Comparator<Integer> byNeed =
                Comparator.<Integer, Boolean>comparing(down::contains)
                        .thenComparing(id -> load.getOrDefault(id, 0));
        while (replicas.size() > factor) {
            Integer surplus =
                    Collections.max(
                            replicas,
                            Comparator.<Integer, Boolean>comparing(id -> !now.isInSync(id))
                                    .thenComparing(replicas::indexOf));
            replicas.remove(surplus);
            load.merge(surplus, -1, Integer::sum);
        }
        while (replicas.size() < Math.min(factor, up.size() + down.size())) {
            int added =
                    Stream.concat(up.stream(), down.stream())
                            .filter(id -> !replicas.contains(id))
                            .min(byNeed)
                            .orElseThrow();
            replicas.add(added);
            load.merge(added, 1, Integer::sum);
        }
        return replicas.isEmpty() ? now.replicas() : replicas;
    }
}
