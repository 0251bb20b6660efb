package io.flusslite.server.cli;

import io.flusslite.client.Admin;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.Maintenance;
import io.flusslite.common.admin.BucketStatus;
import io.flusslite.common.admin.ClusterStatus;
import io.flusslite.common.admin.NodeStatus;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.ClusterMessages;
import io.flusslite.common.protocol.MaintenanceMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Has every node check its copies, and one of them the remote tier, a bucket at a time. */
@Command(
        name = "verify",
        description = {
            "Check every checksum and reference: each node's logs and stores, the remote tier, and the leases.",
            "It reads all that is stored, while the server goes on serving."
        },
        footer = {"fluss-lite verify", "fluss-lite verify shop.orders --json"},
        exitCodeList = {
            "0:All is sound.",
            "3:Something is damaged or missing, or a copy's node is down."
        })
final class VerifyCommand implements Callable<Integer> {
    /** {@code where} is the bucket and its tier, or the leases. */
    record Problem(String where, String message) {}

    record Report(int tables, int buckets, long files, long bytes, List<Problem> problems) {}

    private static final int MAX_PROBLEMS = 10_000;

    @CommandLine.Parameters(
            paramLabel = "DATABASE.TABLE",
            description = "Only these tables. Default: all.")
    private List<String> names = new ArrayList<>();

    @CommandLine.Mixin private Bootstrap bootstrap = new Bootstrap();
    @CommandLine.Mixin private Output output = new Output();

    private final List<Problem> problems = new ArrayList<>();
    private long files;
    private long bytes;

    @Override
    public Integer call() {
        try (FlussLiteClient client = bootstrap.connect()) {
            List<TableInfo> tables = tables(client.admin());
            List<BucketStatus> buckets =
                    tables.stream()
                            .flatMap(table -> client.cluster().buckets(table).stream())
                            .toList();
            ClusterStatus cluster = client.cluster().status();
            try (Progress progress =
                    Progress.ofBuckets(output.streams(), "Verifying", buckets.size())) {
                for (int i = 0; i < buckets.size() && problems.size() < MAX_PROBLEMS; i++) {
                    verify(client.maintenance(), buckets.get(i), cluster);
                    progress.advanceTo(i + 1L);
                }
            }
            if (names.isEmpty()) {
                add("leases", client.maintenance().verifyLeases());
            }
            Report report = new Report(tables.size(), buckets.size(), files, bytes, problems);
            output.print(report, () -> format(report));
        }
        return problems.isEmpty() ? Exit.DONE : Exit.NO;
    }

    private List<TableInfo> tables(Admin admin) {
        if (!names.isEmpty()) {
            return names.stream().map(name -> Tables.require(admin, name)).toList();
        }
        return admin.databases().stream()
                .flatMap(
                        database ->
                                admin.tables(database.name()).stream()
                                        .map(table -> new TablePath(database.name(), table)))
                .flatMap(path -> admin.findTable(path).stream())
                .toList();
    }

    private void verify(Maintenance maintenance, BucketStatus status, ClusterStatus cluster) {
        BucketId bucket = status.bucket();
        String name = bucket.describe(status.table());
        try {
            for (NodeStatus node : cluster.nodes()) {
                if (status.replicas().contains(node.id()) || status.inSync().contains(node.id())) {
                    String where = name + " on node " + node.id();
                    if (node.up()) {
                        add(
                                where,
                                maintenance.verify(
                                        bucket, MaintenanceMessages.Tier.LOCAL, node.id()));
                    } else {
                        problems.add(
                                new Problem(
                                        where, "The node is down, so its copy is not verified."));
                    }
                }
            }
            int reader =
                    status.leader() == ClusterMessages.NO_NODE
                            ? cluster.coordinator()
                            : status.leader();
            add(
                    name + " in the remote tier",
                    maintenance.verify(bucket, MaintenanceMessages.Tier.REMOTE, reader));
        } catch (FlussLiteException e) {
            boolean dropped =
                    e.code() == ErrorCode.TABLE_NOT_FOUND
                            || e.code() == ErrorCode.PARTITION_NOT_FOUND;
            if (!dropped) {
                throw e.during("Cannot verify " + name);
            }
        }
    }

    private void add(String where, MaintenanceMessages.Verified found) {
        files += found.files();
        bytes += found.bytes();
        found.problems().forEach(message -> problems.add(new Problem(where, message)));
    }

    private static String format(Report report) {
        StringBuilder text = new StringBuilder();
        report.problems()
                .forEach(
                        p ->
                                text.append(Printable.line(p.where() + ": " + p.message()))
                                        .append('\n'));
        return text
                + "%s in %s of %s: %s, %s."
                        .formatted(
                                report.problems().isEmpty()
                                        ? "All is sound"
                                        : TextTable.count(report.problems().size(), "problem"),
                                TextTable.count(report.buckets(), "bucket"),
                                TextTable.count(report.tables(), "table"),
                                TextTable.count(report.files(), "file"),
                                TextTable.size(report.bytes()));
    }
}
