package io.flusslite.server.cli;

import io.flusslite.client.Cluster;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.admin.BucketStatus;
import io.flusslite.common.admin.ClusterStatus;
import io.flusslite.common.admin.Health;
import io.flusslite.common.admin.NodeStatus;
import io.flusslite.common.admin.Rebalanced;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.ClusterMessages.Buckets;
import io.flusslite.common.table.TableInfo;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Shows a cluster, and moves its buckets. */
@Command(
        name = "cluster",
        description = "Show a cluster's health, even out its nodes, or take one out.",
        subcommands = {
            ClusterCommand.ShowStatus.class,
            ClusterCommand.EvenOut.class,
            ClusterCommand.TakeOut.class
        })
final class ClusterCommand {

    private ClusterCommand() {}

    @Command(
            name = "status",
            description = "Show the nodes, and the buckets that are not healthy.",
            footer = {
                "fluss-lite cluster status",
                "fluss-lite cluster status shop.orders --bootstrap node1:9123,node2:9123"
            },
            exitCodeList = {
                "0:All is well, though buckets may be moving.",
                "1:No coordinator answered, or there is no such table.",
                "3:A node is down, or a bucket lacks a copy.",
                "4:A bucket has no leader."
            })
    static final class ShowStatus implements Callable<Integer> {

        private static final int OFFLINE = 4;

        @CommandLine.Mixin private Bootstrap bootstrap = new Bootstrap();
        @CommandLine.Mixin private Output output = new Output();

        @CommandLine.Parameters(
                arity = "0..1",
                paramLabel = "DATABASE.TABLE",
                description =
                        "Show every bucket of this table instead. The exit status is then the table's.")
        private @Nullable String table;

        @Override
        public Integer call() {
            try (FlussLiteClient client = bootstrap.connectBriefly()) {
                return table == null
                        ? showCluster(client)
                        : showTable(client, Tables.require(client.admin(), table));
            }
        }

        private int showCluster(FlussLiteClient client) {
            ClusterStatus status = client.cluster().status();
            output.print(status, () -> new ClusterReport(status, client.admin()).overview());
            if (status.offline() > 0) {
                return OFFLINE;
            }
            return status.underReplicated() > 0 || !ClusterReport.missing(status).isEmpty()
                    ? Exit.NO
                    : Exit.DONE;
        }

        private int showTable(FlussLiteClient client, TableInfo shown) {
            List<BucketStatus> buckets = client.cluster().buckets(shown);
            output.print(
                    new Buckets(buckets),
                    () ->
                            buckets.isEmpty()
                                    ? shown.path() + " has no partitions."
                                    : new ClusterReport(client.cluster().status(), client.admin())
                                            .buckets(buckets));
            return switch (buckets.stream()
                    .map(BucketStatus::health)
                    .min(Comparator.naturalOrder())
                    .orElse(Health.HEALTHY)) {
                case OFFLINE -> OFFLINE;
                case UNDER_REPLICATED -> Exit.NO;
                case MOVING, HEALTHY -> Exit.DONE;
            };
        }
    }

    @Command(
            name = "rebalance",
            description =
                    "Even out copies and leaders over the nodes that are up, and wait for that.",
            footer = {"fluss-lite cluster rebalance", "fluss-lite cluster rebalance --dry-run"},
            exitCodeList = "1:Failed, or the moves have stalled.")
    static final class EvenOut implements Callable<Integer> {
        /**
         * @param finished whether the moves were seen to end
         */
        record Moves(int copied, int handedOver, boolean finished) {}

        @CommandLine.Mixin private Bootstrap bootstrap = new Bootstrap();
        @CommandLine.Mixin private Output output = new Output();
        @CommandLine.Mixin private MoveWatch watch = new MoveWatch();

        @CommandLine.Option(names = "--dry-run", description = "Only count the moves.")
        private boolean dryRun;

        @Override
        public Integer call() throws InterruptedException {

            try (FlussLiteClient client = bootstrap.connect()) {
                Cluster cluster = client.cluster();
                Rebalanced plan = cluster.rebalance(dryRun);
                boolean even = plan.copied() + plan.handedOver() == 0;
                output.tell(
                        even
                                ? "The buckets are already assigned evenly to the nodes that are up."
                                : (dryRun ? "Would move " : "Moving ") + describe(plan) + ".");
                Optional<ClusterStatus> end =
                        dryRun ? Optional.empty() : watch.follow(cluster, status -> true, output);
                end.ifPresent(
                        status ->
                                output.tell(
                                        "The cluster is balanced.\n\n"
                                                + ClusterReport.nodes(status)));
                if (dryRun && !even) {
                    output.tell("Nothing has moved. Run this without --dry-run to begin.");
                }
                output.printIfJson(new Moves(plan.copied(), plan.handedOver(), end.isPresent()));
            }
            return Exit.DONE;
        }

        private static String describe(Rebalanced plan) {
            String copies = "a copy of " + TextTable.count(plan.copied(), "bucket");
            String leads = "the lead of " + TextTable.count(plan.handedOver(), "bucket");
            if (plan.copied() == 0) {
                return leads;
            }
            return plan.handedOver() == 0 ? copies : copies + " and " + leads;
        }
    }

    @Command(
            name = "decommission",
            description = {
                "Move every bucket off a node for good, and wait for that.",
                "A node that is down is given up: a bucket that waits for it goes on with its other in-sync copies."
            },
            footer = "fluss-lite cluster decommission 2",
            exitCodeList = "1:Failed, or the moves have stalled.")
    static final class TakeOut implements Callable<Integer> {
        /**
         * @param finished whether the moves were seen to end
         */
        record Departure(int node, int buckets, boolean finished) {}

        @CommandLine.Mixin private Bootstrap bootstrap = new Bootstrap();
        @CommandLine.Mixin private Output output = new Output();
        @CommandLine.Mixin private MoveWatch watch = new MoveWatch();

        @CommandLine.Parameters(paramLabel = "ID", description = "The node's tablet-server.id.")
        private int id;

        @Override
        public Integer call() throws InterruptedException {

            try (FlussLiteClient client = bootstrap.connect()) {
                Cluster cluster = client.cluster();
                NodeStatus node = require(cluster.status());
                cluster.decommission(id);
                output.tell(
                        "Moving %s off node %d."
                                .formatted(TextTable.count(node.replicas(), "bucket"), id));
                Optional<ClusterStatus> end =
                        watch.follow(
                                cluster,
                                status -> find(status).filter(n -> n.replicas() > 0).isEmpty(),
                                output);
                end.ifPresent(status -> output.tell(farewell(status)));
                output.printIfJson(new Departure(id, node.replicas(), end.isPresent()));
            }
            return Exit.DONE;
        }

        /**
         * The server takes an unknown id for a node that it has forgotten, which would hide a typo.
         */
        private NodeStatus require(ClusterStatus status) {
            return find(status)
                    .orElseThrow(
                            () ->
                                    FlussLiteException.invalid(
                                            "The cluster has no node %d. Its nodes are %s. One that was decommissioned and stopped is already forgotten.",
                                            id,
                                            ClusterReport.ids(
                                                    status.nodes().stream()
                                                            .map(NodeStatus::id)
                                                            .toList())));
        }

        private Optional<NodeStatus> find(ClusterStatus status) {
            return status.nodes().stream().filter(node -> node.id() == id).findAny();
        }

        private String farewell(ClusterStatus status) {
            return find(status).filter(NodeStatus::up).isPresent()
                    ? "Node %d has no buckets. Stop it, and the cluster forgets it. Then delete its data folder."
                            .formatted(id)
                    : "Node %d has no buckets and is down, so the cluster forgets it. Delete its data folder."
                            .formatted(id);
        }
    }
}
