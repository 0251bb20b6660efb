package io.flusslite.server.coordinator;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TableOptions;
import io.flusslite.server.control.Elections;
import io.flusslite.server.control.Placement;
import io.flusslite.server.metastore.ClusterState;
import io.flusslite.server.metastore.CoordinatorStore;
import io.flusslite.server.metastore.Mirror;
import io.flusslite.server.peer.PeerMessages.Ends;
import io.flusslite.server.replication.Assignment;
import io.flusslite.server.replication.LogEnd;
import io.flusslite.server.replication.Member;
import io.flusslite.server.replication.NodeState;
import io.flusslite.server.replication.Nodes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Places buckets, elects their leaders and moves them, on the coordinator's thread. It decides on
 * what the mirror shows, which may be old, and ZooKeeper refuses what that has made wrong.
 */
final class Controller {
    private static final Logger LOG = LoggerFactory.getLogger(Controller.class);

    /**
     * Elections that wait to hear where logs end.
     *
     * @param runs whose logs are compared, for each bucket
     */
    record Comparison(
            Nodes nodes,
            Map<BucketId, Assignment.Stored> assignments,
            Map<BucketId, List<Member>> runs) {
        Map<Member, List<BucketId>> questions() {
            Map<Member, List<BucketId>> byRun = new HashMap<>();
            runs.forEach(
                    (bucket, asked) ->
                            asked.forEach(
                                    run ->
                                            byRun.computeIfAbsent(run, any -> new ArrayList<>())
                                                    .add(bucket)));
            return byRun;
        }
    }

    /**
     * What one look at all the buckets did.
     *
     * @param wrote whether it changed anything, or tried to, so that there should be another
     */
    record Pass(boolean wrote, Comparison comparison) {}

    private final CoordinatorStore store;
    private final Mirror mirror;
    private final ClusterState state;
    private final CoordinatorSettings settings;
    private int placed;

    Controller(CoordinatorStore store, Mirror mirror, CoordinatorSettings settings) {
        this.store = store;
        this.mirror = mirror;
        this.settings = settings;
        state = mirror.state();
        placed = state.assignments().size();
    }

    /**
     * Whether a {@link #pass} may have something to do for a bucket, with the nodes as they were.
     */
    static boolean needsWork(ClusterState state, BucketId bucket) {
        return state.nodes().all().stream().anyMatch(Controller::awaitsForgetting)
                || state.assignment(bucket)
                        .filter(
                                stored ->
                                        state.leader(bucket).isEmpty()
                                                || stored.value().replicas().size()
                                                        != factor(state, bucket, stored.value()))
                        .isPresent();
    }

    /** Throws if the cluster is too small for a new table, or for new partitions of one. */
    void requireNodes(TableInfo table) {
        new Placement(currentNodes()).requireNodes(factor(table), table.path());
    }

    void place(TableInfo table, Partition partition) {
        Nodes nodes = currentNodes();
        Placement placement = new Placement(nodes);
        placement.requireNodes(factor(table), table.path());
        Elections elections = new Elections(settings.inSyncRules(), nodes);
        Map<BucketId, Assignment> firsts = new LinkedHashMap<>();
        for (BucketId bucket : table.buckets(partition.id())) {
            firsts.put(bucket, elections.first(placement.place(placed++, factor(table))));
        }
        store.create(firsts);
    }

    /** Gives each bucket a leader, or else the replicas that it should have. */
    Pass pass() {
        Nodes nodes = state.nodes();
        Map<BucketId, Assignment.Stored> all = state.assignments();
        Elections elections = new Elections(settings.inSyncRules(), nodes);
        Placement placement = new Placement(nodes);
        Map<Integer, Integer> load = new HashMap<>();
        all.values()
                .forEach(
                        stored ->
                                stored.value()
                                        .replicas()
                                        .forEach(node -> load.merge(node, 1, Integer::sum)));
        Map<BucketId, Assignment.Stored> changes = new LinkedHashMap<>();
        Map<BucketId, List<Member>> compared = new HashMap<>();
        all.forEach(
                (bucket, stored) -> {
                    Assignment now = stored.value();
                    if (now.inSync().stream()
                            .anyMatch(member -> nodes.find(member.node()).isEmpty())) {
                        return; // The mirror has yet to read that node, whose registration brings
                        // another pass.
                    }
                    Elections.Verdict verdict = elections.decide(now);
                    if (verdict instanceof Elections.Elect elect) {
                        changes.put(bucket, new Assignment.Stored(elect.next(), stored.version()));
                    } else if (verdict instanceof Elections.Compare compare) {
                        compared.put(bucket, compare.runs());
                    } else {
                        List<Integer> replicas =
                                placement.repair(now, factor(state, bucket, now), load);
                        if (!replicas.equals(now.replicas())) {
                            changes.put(
                                    bucket,
                                    new Assignment.Stored(
                                            now.withReplicas(replicas), stored.version()));
                        }
                    }
                });
        write(changes, nodes);
        return new Pass(
                forgetNodes(nodes, all.values()) || !changes.isEmpty(),
                new Comparison(nodes, all, compared));
    }

    /**
     * Elects the highest log of each bucket for which every run has answered. Returns whether all
     * had.
     */
    boolean elect(Comparison comparison, List<Ends> answers) {
        Map<BucketId, Map<Member, LogEnd>> ends = new HashMap<>();
        answers.forEach(
                answer ->
                        answer.buckets()
                                .forEach(
                                        log ->
                                                ends.computeIfAbsent(
                                                                log.bucket(),
                                                                any -> new HashMap<>())
                                                        .put(answer.run(), log.end())));
        Elections elections = new Elections(settings.inSyncRules(), comparison.nodes());
        Map<BucketId, Assignment.Stored> changes = new LinkedHashMap<>();
        comparison
                .runs()
                .forEach(
                        (bucket, runs) -> {
                            Map<Member, LogEnd> heard = ends.getOrDefault(bucket, Map.of());
                            if (heard.keySet().equals(Set.copyOf(runs))
                                    && Elections.canCompare(heard.values())) {
                                Assignment.Stored stored =
                                        requireNonNull(comparison.assignments().get(bucket));
                                changes.put(
                                        bucket,
                                        new Assignment.Stored(
                                                elections.highest(stored.value(), heard),
                                                stored.version()));
                            }
                        });
        write(changes, comparison.nodes());
        return changes.size() == comparison.runs().size();
    }

    /** Returns whether every change was written. */
    boolean write(Map<BucketId, Assignment.Stored> changes, Nodes nodes) {
        boolean written = store.replace(changes, nodes);
        if (written && !changes.isEmpty()) {
            LOG.info("Gave {} bucket(s) a new leader or new replicas.", changes.size());
        }
        return written;
    }

    /** A node that has told its operator that it is ready may not be in the mirror yet. */
    private Nodes currentNodes() {
        mirror.catchUp().join();
        return state.nodes();
    }

    private boolean forgetNodes(Nodes nodes, Collection<Assignment.Stored> all) {
        List<NodeState> gone =
                nodes.all().stream()
                        .filter(
                                node ->
                                        awaitsForgetting(node)
                                                && all.stream()
                                                        .noneMatch(
                                                                stored ->
                                                                        stored.value()
                                                                                .isHostedBy(
                                                                                        node.id())))
                        .toList();
        for (NodeState node : gone) {
            if (store.forget(node)) {
                LOG.info("Node {} has left the cluster.", node.id());
            }
        }
        return !gone.isEmpty();
    }

    private static boolean awaitsForgetting(NodeState node) {
        return node.decommissioned() && !node.live();
    }

    private int factor(TableInfo table) {
        return TableOptions.REPLICATION_FACTOR
                .find(table.definition().options())
                .orElse(settings.defaultReplicationFactor());
    }

    /** A table that sets none keeps what it has, whatever becomes of the server's default. */
    private static int factor(ClusterState state, BucketId bucket, Assignment now) {
        return state.table(bucket.tableId())
                .flatMap(
                        table -> TableOptions.REPLICATION_FACTOR.find(table.definition().options()))
                .orElse(now.replicas().size());
    }
}
