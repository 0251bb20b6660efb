package io.flusslite.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.flusslite.client.Cluster;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.ClusterMessages.BucketStatus;
import io.flusslite.common.protocol.ClusterMessages.Buckets;
import io.flusslite.common.protocol.ClusterMessages.Health;
import io.flusslite.common.protocol.ClusterMessages.NodeStatus;
import io.flusslite.common.protocol.ClusterMessages.Rebalanced;
import io.flusslite.common.protocol.ClusterMessages.Status;
import io.flusslite.common.table.TablePath;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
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
    /** Outlasts a takeover at the default session timeout, and no operator's patience. */
    private static final Duration STATUS_RETRY = Duration.ofSeconds(20);

    private ClusterCommand() {}

    @Command(
            name = "status",
            description = "Show the nodes, and the buckets that are not healthy.",
            exitCodeListHeading = "%nExit status:%n",
            exitCodeList = {
                "0:All is well, though buckets may be moving.",
                "1:No coordinator answered, or there is no such table.",
                "3:A node is down, or a bucket lacks a copy.",
                "4:A bucket has no leader."
            })
    static final class ShowStatus implements Callable<Integer> {
        private static final int DEGRADED = 3;
        private static final int OFFLINE = 4;

        @CommandLine.Spec private CommandLine.Model.@Nullable CommandSpec spec;
        @CommandLine.Mixin private Bootstrap bootstrap = new Bootstrap();

        @CommandLine.Parameters(
                arity = "0..1",
                paramLabel = "DATABASE.TABLE",
                description =
                        "Show every bucket of this table instead. The exit status is then the table's.")
        private @Nullable String table;

        @CommandLine.Option(names = "--json", description = "Print JSON.")
        private boolean json;

        @Override
        public Integer call() {
            try (FlussLiteClient client = bootstrap.connect(STATUS_RETRY)) {
                return table == null
                        ? showCluster(client)
                        : showTable(client, TablePath.parse(table));
            }
        }

        private int showCluster(FlussLiteClient client) {
            Status status = client.cluster().status();
            print(status, () -> new ClusterReport(status, client.admin()).overview());
            if (status.offline() > 0) {
                return OFFLINE;
            }
            return status.underReplicated() > 0 || !ClusterReport.missing(status).isEmpty()
                    ? DEGRADED
                    : CommandLine.ExitCode.OK;
        }

        private int showTable(FlussLiteClient client, TablePath path) {
            List<BucketStatus> buckets = client.cluster().buckets(client.admin().table(path));
            print(
                    new Buckets(buckets),
                    () ->
                            buckets.isEmpty()
                                    ? path + " has no partitions."
                                    : new ClusterReport(client.cluster().status(), client.admin())
                                            .buckets(buckets));
            return switch (buckets.stream()
                    .map(BucketStatus::health)
                    .min(Comparator.naturalOrder())
                    .orElse(Health.HEALTHY)) {
                case OFFLINE -> OFFLINE;
                case UNDER_REPLICATED -> DEGRADED;
                case MOVING, HEALTHY -> CommandLine.ExitCode.OK;
            };
        }

        private void print(Record message, Supplier<String> text) {
            out(spec).println(json ? new String(Json.write(message), UTF_8) : text.get());
        }
    }

    @Command(
            name = "rebalance",
            description =
                    "Even out copies and leaders over the nodes that are up, and wait for that.")
    static final class EvenOut implements Callable<Integer> {
        @CommandLine.Spec private CommandLine.Model.@Nullable CommandSpec spec;
        @CommandLine.Mixin private Bootstrap bootstrap = new Bootstrap();
        @CommandLine.Mixin private MoveWatch watch = new MoveWatch();

        @CommandLine.Option(names = "--dry-run", description = "Only count the moves.")
        private boolean dryRun;

        @Override
        public Integer call() throws InterruptedException {
            PrintWriter out = out(spec);
            try (FlussLiteClient client = bootstrap.connect()) {
                Cluster cluster = client.cluster();
                Rebalanced plan = cluster.rebalance(dryRun);
                boolean even = plan.copied() + plan.handedOver() == 0;
                if (even) {
                    out.println(
                            "The buckets are already assigned evenly to the nodes that are up.");
                } else {
                    out.println((dryRun ? "Would move " : "Moving ") + describe(plan) + ".");
                }
                if (!dryRun) {
                    watch.follow(cluster, status -> true, out)
                            .ifPresent(
                                    status ->
                                            out.printf(
                                                    "The cluster is balanced.%n%n%s%n",
                                                    ClusterReport.nodes(status)));
                } else if (!even) {
                    out.println("Nothing has moved. Run this without --dry-run to begin.");
                }
            }
            return CommandLine.ExitCode.OK;
        }

        private static String describe(Rebalanced plan) {
            String copies = "a copy of " + ClusterReport.count(plan.copied(), "bucket");
            String leads = "the lead of " + ClusterReport.count(plan.handedOver(), "bucket");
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
            })
    static final class TakeOut implements Callable<Integer> {
        @CommandLine.Spec private CommandLine.Model.@Nullable CommandSpec spec;
        @CommandLine.Mixin private Bootstrap bootstrap = new Bootstrap();
        @CommandLine.Mixin private MoveWatch watch = new MoveWatch();

        @CommandLine.Parameters(paramLabel = "ID", description = "The node's tablet-server.id.")
        private int id;

        @Override
        public Integer call() throws InterruptedException {
            PrintWriter out = out(spec);
            try (FlussLiteClient client = bootstrap.connect()) {
                Cluster cluster = client.cluster();
                NodeStatus node = require(cluster.status());
                cluster.decommission(id);
                out.printf(
                        "Moving %s off node %d.%n",
                        ClusterReport.count(node.replicas(), "bucket"), id);
                watch.follow(
                                cluster,
                                status -> find(status).filter(n -> n.replicas() > 0).isEmpty(),
                                out)
                        .ifPresent(status -> out.println(farewell(status)));
            }
            return CommandLine.ExitCode.OK;
        }

        /**
         * The server takes an unknown id for a node that it has forgotten, which would hide a typo.
         */
        private NodeStatus require(Status status) {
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

        private Optional<NodeStatus> find(Status status) {
            return status.nodes().stream().filter(node -> node.id() == id).findAny();
        }

        private String farewell(Status status) {
            return find(status).filter(NodeStatus::up).isPresent()
                    ? "Node %d has no buckets. Stop it, and the cluster forgets it. Then delete its data folder."
                            .formatted(id)
                    : "Node %d has no buckets and is down, so the cluster forgets it. Delete its data folder."
                            .formatted(id);
        }
    }

    private static PrintWriter out(CommandLine.Model.@Nullable CommandSpec injected) {
        return requireNonNull(injected).commandLine().getOut();
    }
}
