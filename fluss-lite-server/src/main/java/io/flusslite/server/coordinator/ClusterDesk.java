package io.flusslite.server.coordinator;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.admin.BucketStatus;
import io.flusslite.common.admin.ClusterStatus;
import io.flusslite.common.admin.Health;
import io.flusslite.common.admin.NodeStatus;
import io.flusslite.common.admin.Rebalanced;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.ClusterMessages;
import io.flusslite.common.protocol.ClusterMessages.Buckets;
import io.flusslite.common.protocol.ClusterMessages.Decommission;
import io.flusslite.common.protocol.ClusterMessages.DescribeBuckets;
import io.flusslite.common.protocol.ClusterMessages.Rebalance;
import io.flusslite.common.protocol.Empty;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.control.Catalog;
import io.flusslite.server.control.Elections;
import io.flusslite.server.control.Rebalancing;
import io.flusslite.server.control.Scope;
import io.flusslite.server.metastore.ClusterState;
import io.flusslite.server.metastore.CoordinatorStore;
import io.flusslite.server.metastore.Mirror;
import io.flusslite.server.replication.Assignment;
import io.flusslite.server.replication.InSyncRules;
import io.flusslite.server.replication.Member;
import io.flusslite.server.replication.Nodes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Answers operators' calls of {@link ClusterMessages}, on the coordinator's thread. */
public final class ClusterDesk {
    private static final int MAX_TROUBLES = 100;

    private final CoordinatorStore store;
    private final Catalog catalog;
    private final Mirror mirror;
    private final ClusterState state;
    private final Controller controller;
    private final InSyncRules rules;

    ClusterDesk(
            CoordinatorStore store,
            Catalog catalog,
            Mirror mirror,
            Controller controller,
            InSyncRules rules) {
        this.store = store;
        this.catalog = catalog;
        this.mirror = mirror;
        this.controller = controller;
        this.rules = rules;
        state = mirror.state();
    }

    public ClusterStatus status(Empty call) {
        Map<BucketId, Assignment.Stored> all = current();
        Nodes nodes = state.nodes();
        List<BucketStatus> buckets = describe(all, nodes);
        List<NodeStatus> shares =
                nodes.all().stream()
                        .map(
                                node ->
                                        new NodeStatus(
                                                node.id(),
                                                node.address(),
                                                node.live(),
                                                node.decommissioned(),
                                                (int)
                                                        all.values().stream()
                                                                .filter(
                                                                        stored ->
                                                                                stored.value()
                                                                                        .isHostedBy(
                                                                                                node
                                                                                                        .id()))
                                                                .count(),
                                                count(
                                                        buckets,
                                                        bucket -> bucket.leader() == node.id())))
                        .toList();
        return new ClusterStatus(
                store.reign().holder().node(),
                shares,
                buckets.size(),
                count(buckets, bucket -> bucket.health() == Health.OFFLINE),
                count(buckets, bucket -> bucket.health() == Health.UNDER_REPLICATED),
                count(buckets, bucket -> bucket.health() == Health.MOVING),
                buckets.stream()
                        .filter(bucket -> bucket.health() != Health.HEALTHY)
                        .sorted(Comparator.comparing(BucketStatus::health))
                        .limit(MAX_TROUBLES)
                        .toList());
    }

    public Buckets buckets(DescribeBuckets call) {
        catalog.table(call.tableId());
        mirror.catchUp().join();
        return new Buckets(describe(state.assignments(Scope.table(call.tableId())), state.nodes()));
    }

    public Rebalanced rebalance(Rebalance call) {
        Map<BucketId, Assignment.Stored> all = current();
        Nodes nodes = state.nodes();
        Map<BucketId, List<Integer>> replicas = new HashMap<>();
        all.forEach((bucket, stored) -> replicas.put(bucket, stored.value().replicas()));
        Map<BucketId, Assignment.Stored> moves = new LinkedHashMap<>();
        int copied = 0;
        for (Map.Entry<BucketId, List<Integer>> move :
                Rebalancing.plan(replicas, nodes).entrySet()) {
            Assignment.Stored now = requireNonNull(all.get(move.getKey()));
            moves.put(
                    move.getKey(),
                    new Assignment.Stored(
                            now.value().withReplicas(move.getValue()), now.version()));
            copied += now.value().replicas().containsAll(move.getValue()) ? 0 : 1;
        }
        if (!call.dryRun() && !controller.write(moves, nodes)) {
            throw changedMeanwhile();
        }
        return new Rebalanced(copied, moves.size() - copied);
    }

    public Empty decommission(Decommission call) {
        Map<BucketId, Assignment.Stored> all = current();
        Nodes nodes = state.nodes();
        if (nodes.isDecommissioned(call.node())) {
            return new Empty();
        }
        long remaining = nodes.all().stream().filter(node -> !node.decommissioned()).count() - 1;
        if (remaining == 0) {
            throw FlussLiteException.invalid(
                    "Node %d is the only one. Start another first.", call.node());
        }
        all.forEach(
                (bucket, stored) -> {
                    if (stored.value().replicas().size() > remaining) {
                        throw FlussLiteException.invalid(
                                "%s has %d replicas, and without node %d the cluster would have %d node(s). Start another node first, or lower the table's 'table.replication.factor'.",
                                catalog.table(bucket.tableId()).path(),
                                stored.value().replicas().size(),
                                call.node(),
                                remaining);
                    }
                });
        if (!store.decommission(call.node())) {
            throw changedMeanwhile();
        }
        return new Empty();
    }

    private Map<BucketId, Assignment.Stored> current() {
        mirror.catchUp().join();
        return state.assignments();
    }

    private List<BucketStatus> describe(Map<BucketId, Assignment.Stored> assignments, Nodes nodes) {
        Elections elections = new Elections(rules, nodes);
        List<BucketStatus> described = new ArrayList<>();
        assignments.forEach(
                (bucket, stored) -> {
                    Assignment now = stored.value();
                    List<Integer> inSync =
                            now.inSync().stream().filter(nodes::isLive).map(Member::node).toList();
                    int leader =
                            now.leader()
                                    .filter(nodes::isLive)
                                    .map(Member::node)
                                    .orElse(ClusterMessages.NO_NODE);
                    described.add(
                            new BucketStatus(
                                    catalog.table(bucket.tableId()).path(),
                                    bucket,
                                    health(now, nodes, leader, inSync),
                                    leader,
                                    now.epoch(),
                                    now.replicas(),
                                    inSync,
                                    elections.decide(now) instanceof Elections.Wait wait
                                            ? wait.nodes()
                                            : List.of()));
                });
        return described;
    }

    private static Health health(Assignment now, Nodes nodes, int leader, List<Integer> inSync) {
        if (leader == ClusterMessages.NO_NODE) {
            return Health.OFFLINE;
        }
        if (inSync.size() < now.replicas().size()
                || now.replicas().stream().anyMatch(node -> nodes.running(node).isEmpty())) {
            return Health.UNDER_REPLICATED;
        }
        boolean isInPlace =
                leader == now.replicas().get(0)
                        && now.inSync().stream()
                                .allMatch(
                                        member ->
                                                now.replicas().contains(member.node())
                                                        && !nodes.isDecommissioned(member.node()));
        return isInPlace ? Health.HEALTHY : Health.MOVING;
    }

    private static int count(List<BucketStatus> buckets, Predicate<BucketStatus> test) {
        return (int) buckets.stream().filter(test).count();
    }

    private static FlussLiteException changedMeanwhile() {
        return FlussLiteException.of(
                ErrorCode.BUSY,
                "The cluster changed while the call was being carried out. Try again.");
    }
}
