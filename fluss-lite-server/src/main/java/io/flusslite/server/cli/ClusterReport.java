package io.flusslite.server.cli;

import io.flusslite.client.Admin;
import io.flusslite.common.admin.BucketStatus;
import io.flusslite.common.admin.ClusterStatus;
import io.flusslite.common.admin.Health;
import io.flusslite.common.admin.NodeStatus;
import io.flusslite.common.protocol.ClusterMessages;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TablePath;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** A cluster's status, for a terminal. */
final class ClusterReport {
    private static final int MAX_TROUBLES = 20;

    private final ClusterStatus status;
    private final Admin admin;
    private final Map<TablePath, Map<Long, String>> partitionNames = new HashMap<>();

    ClusterReport(ClusterStatus status, Admin admin) {
        this.status = status;
        this.admin = admin;
    }

    String overview() {
        List<String> parts = new ArrayList<>(List.of(nodes(status), counts(status)));
        List<BucketStatus> shown = status.troubles().stream().limit(MAX_TROUBLES).toList();
        if (!shown.isEmpty()) {
            int more = unsettled(status) - shown.size();
            parts.add(
                    buckets(shown)
                            + (more > 0
                                    ? "\n... and %d more. Name a table to see all of its buckets."
                                            .formatted(more)
                                    : ""));
        }
        if (!advice(status).isEmpty()) {
            parts.add(String.join("\n", advice(status)));
        }
        return String.join("\n\n", parts);
    }

    String buckets(List<BucketStatus> buckets) {
        TextTable lines =
                new TextTable(
                        List.of(
                                "TABLE",
                                "PARTITION",
                                "BUCKET",
                                "HEALTH",
                                "LEADER",
                                "REPLICAS",
                                "IN SYNC",
                                "WAITS FOR"));
        for (BucketStatus bucket : buckets) {
            lines.add(
                    List.of(
                            bucket.table().toString(),
                            partition(bucket),
                            Integer.toString(bucket.bucket().bucket()),
                            bucket.health().name().toLowerCase(Locale.ROOT).replace('_', '-'),
                            bucket.leader() == ClusterMessages.NO_NODE
                                    ? "-"
                                    : Integer.toString(bucket.leader()),
                            ids(bucket.replicas()),
                            bucket.inSync().isEmpty() ? "-" : ids(bucket.inSync()),
                            waitsFor(bucket, status)));
        }
        return lines.format();
    }

    static String nodes(ClusterStatus status) {
        TextTable lines = new TextTable(List.of("NODE", "ADDRESS", "STATE", "COPIES", "LEADS"));
        for (NodeStatus node : status.nodes()) {
            String state =
                    (node.up() ? "up" : "down")
                            + (node.id() == status.coordinator() ? ", coordinator" : "")
                            + (node.decommissioned() ? ", decommissioned" : "");
            lines.add(
                    List.of(
                            Integer.toString(node.id()),
                            node.address(),
                            state,
                            Integer.toString(node.replicas()),
                            Integer.toString(node.leaders())));
        }
        return lines.format();
    }

    static String counts(ClusterStatus status) {
        return "%s: %d healthy, %d moving, %d under-replicated, %d offline."
                .formatted(
                        TextTable.count(status.buckets(), "bucket"),
                        status.buckets() - unsettled(status),
                        status.moving(),
                        status.underReplicated(),
                        status.offline());
    }

    /** What only an operator can put right. */
    static List<String> advice(ClusterStatus status) {
        List<String> lines = new ArrayList<>();
        for (NodeStatus node : status.nodes()) {
            if (!node.up() && !node.decommissioned()) {
                lines.add(
                        "Node %d is down. Start it. If it is gone for good, start another with its id, or run `fluss-lite cluster decommission %d`."
                                .formatted(node.id(), node.id()));
            } else if (!node.up()
                    && status.troubles().stream()
                            .anyMatch(bucket -> bucket.waitingFor().contains(node.id()))) {
                lines.add(
                        "Node %d is decommissioned and down, but no other in-sync copy of some bucket is up. Start it."
                                .formatted(node.id()));
            } else if (node.up() && node.decommissioned() && node.replicas() == 0) {
                lines.add(
                        "Node %d is decommissioned and has no buckets. Stop it."
                                .formatted(node.id()));
            }
        }
        return lines;
    }

    /** What must happen next for a bucket to become healthy. */
    static String waitsFor(BucketStatus bucket, ClusterStatus status) {
        List<Integer> down = bucket.replicas().stream().filter(missing(status)::contains).toList();
        List<Integer> behind =
                bucket.replicas().stream().filter(id -> !bucket.inSync().contains(id)).toList();
        if (bucket.health() == Health.HEALTHY) {
            return "-";
        } else if (bucket.health() == Health.OFFLINE) {
            return bucket.waitingFor().isEmpty()
                    ? "an election"
                    : named(bucket.waitingFor()) + " to start";
        } else if (!down.isEmpty()) {
            return named(down) + " to start";
        } else if (!behind.isEmpty()) {
            return named(behind) + " to catch up";
        } else if (bucket.leader() != bucket.replicas().get(0)) {
            return "node " + bucket.replicas().get(0) + " to take the lead";
        }
        return "its leader to update the in-sync set";
    }

    /** The nodes that are down and should not be. */
    static List<Integer> missing(ClusterStatus status) {
        return status.nodes().stream()
                .filter(node -> !node.up() && !node.decommissioned())
                .map(NodeStatus::id)
                .toList();
    }

    static int unsettled(ClusterStatus status) {
        return status.offline() + status.underReplicated() + status.moving();
    }

    static String ids(List<Integer> nodes) {
        return nodes.stream().map(String::valueOf).collect(Collectors.joining(","));
    }

    private static String named(List<Integer> nodes) {
        return (nodes.size() == 1 ? "node " : "nodes ") + ids(nodes);
    }

    private String partition(BucketStatus bucket) {
        long id = bucket.bucket().partitionId();
        return id == Partition.WHOLE_TABLE.id()
                ? "-"
                : partitionNames
                        .computeIfAbsent(bucket.table(), this::partitions)
                        .getOrDefault(id, "(dropped)");
    }

    private Map<Long, String> partitions(TablePath table) {
        return admin.findTable(table).stream()
                .flatMap(found -> admin.partitions(found).stream())
                .collect(
                        Collectors.toMap(
                                Partition::id, partition -> String.join(",", partition.values())));
    }
}
