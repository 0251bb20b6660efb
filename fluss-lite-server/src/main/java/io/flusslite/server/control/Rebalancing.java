package io.flusslite.server.control;

import io.flusslite.common.table.BucketId;
import io.flusslite.server.replication.NodeState;
import io.flusslite.server.replication.Nodes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/**
 * Evens out copies, and then preferred leaders, over the nodes that are up: within each table, and
 * in all. Each move lessens one of these differences and widens no table's, so it ends, and a
 * second plan is empty. What a node that is down has stays with it. Copies end up within one of
 * each other. Leaders may stay further apart, since each moves only among its own bucket's
 * replicas.
 */
public final class Rebalancing {
    /** How many of something each node has. */
    private static final class Tally {
        private final Map<Integer, Integer> total = new HashMap<>();
        private final Map<Long, Map<Integer, Integer>> byTable = new HashMap<>();

        void add(BucketId bucket, int node, int count) {
            total.merge(node, count, Integer::sum);
            inTable(bucket).merge(node, count, Integer::sum);
        }

        /** The node to which it is best to move the bucket, if any move evens things out. */
        Optional<Integer> move(BucketId bucket, int from, Stream<Integer> candidates) {
            Map<Integer, Integer> table = inTable(bucket);
            Optional<Integer> best =
                    candidates
                            .min(
                                    Comparator.<Integer>comparingInt(
                                                    id -> table.getOrDefault(id, 0))
                                            .thenComparingInt(id -> total.getOrDefault(id, 0)))
                            .filter(
                                    to ->
                                            surplus(table, from, to) > 1
                                                    || (surplus(table, from, to) == 1
                                                            && surplus(total, from, to) > 1));
            best.ifPresent(
                    to -> {
                        add(bucket, from, -1);
                        add(bucket, to, 1);
                    });
            return best;
        }

        private Map<Integer, Integer> inTable(BucketId bucket) {
            return byTable.computeIfAbsent(bucket.tableId(), id -> new HashMap<>());
        }

        private static int surplus(Map<Integer, Integer> counts, int from, int to) {
            return counts.getOrDefault(from, 0) - counts.getOrDefault(to, 0);
        }
    }

    private final List<Integer> up;
    private final SortedMap<BucketId, List<Integer>> planned = new TreeMap<>();

    private Rebalancing(Map<BucketId, List<Integer>> replicas, Nodes nodes) {
        up =
                nodes.all().stream()
                        .filter(node -> node.isSteady() && !node.decommissioned())
                        .map(NodeState::id)
                        .toList();
        replicas.forEach((bucket, ids) -> planned.put(bucket, new ArrayList<>(ids)));
    }

    /** The new replicas of the buckets that should move. */
    public static SortedMap<BucketId, List<Integer>> plan(
            Map<BucketId, List<Integer>> replicas, Nodes nodes) {
        Rebalancing plan = new Rebalancing(replicas, nodes);
        plan.evenCopies();
        plan.evenLeaders();
        plan.planned
                .entrySet()
                .removeIf(bucket -> bucket.getValue().equals(replicas.get(bucket.getKey())));
        return plan.planned;
    }

    private void evenCopies() {
        Tally copies = new Tally();
        planned.forEach((bucket, ids) -> ids.forEach(id -> copies.add(bucket, id, 1)));
        untilStill(
                (bucket, ids) -> {
                    for (int i = ids.size() - 1; i >= 0; i--) {
                        Optional<Integer> to =
                                copies.move(
                                        bucket,
                                        ids.get(i),
                                        up.contains(ids.get(i))
                                                ? up.stream().filter(id -> !ids.contains(id))
                                                : Stream.empty());
                        if (to.isPresent()) {
                            ids.set(i, to.get());
                            return true;
                        }
                    }
                    return false;
                });
    }

    private void evenLeaders() {
        Tally leaders = new Tally();
        planned.forEach((bucket, ids) -> leaders.add(bucket, ids.get(0), 1));
        untilStill(
                (bucket, ids) -> {
                    Optional<Integer> to =
                            leaders.move(
                                    bucket,
                                    ids.get(0),
                                    up.contains(ids.get(0))
                                            ? ids.stream().skip(1).filter(up::contains)
                                            : Stream.empty());
                    to.ifPresent(id -> Collections.swap(ids, 0, ids.indexOf(id)));
                    return to.isPresent();
                });
    }

    private void untilStill(BiPredicate<BucketId, List<Integer>> improve) {
        for (boolean moved = true; moved; ) {
            moved = false;
            for (Map.Entry<BucketId, List<Integer>> bucket : planned.entrySet()) {
                moved |= improve.test(bucket.getKey(), bucket.getValue());
            }
        }
    }
}
