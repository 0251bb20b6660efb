package io.flusslite.testkit.junit;

import io.flusslite.client.Admin;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.protocol.ClusterMessages;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.table.TablePath;
import io.flusslite.testkit.Await;
import io.flusslite.testkit.Deployment;
import io.flusslite.testkit.LocalCluster;
import io.flusslite.testkit.ServerProcess;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/** A server or a cluster that serves one test after another. */
final class Servers {
    /**
     * What to start. Tests with equal plans can use the same processes.
     *
     * @param clusterNodes absent for a single server
     */
    record Plan(OptionalInt clusterNodes, Map<String, String> options) {}

    private final Plan plan;
    private final Deployment deployment;

    private Servers(Plan plan, Deployment deployment) {
        this.plan = plan;
        this.deployment = deployment;
    }

    static Servers start(Plan plan) {
        Map<String, String> options = new LinkedHashMap<>();
        // So that only a lease keeps an older snapshot, and a job that has none is found out.
        options.put("kv.snapshot.num-retained", "1");
        options.put("kv.snapshot.lease.expiration-check-interval", "200ms");
        options.put("log.retention.check-interval", "500ms");
        plan.clusterNodes()
                .ifPresent(
                        nodes ->
                                options.put("default.replication.factor", "" + Math.min(nodes, 3)));
        options.putAll(plan.options());
        if (plan.clusterNodes().isEmpty()) {
            ServerProcess.Builder server = ServerProcess.builder();
            options.forEach(server::option);
            return new Servers(plan, server.start());
        }
        LocalCluster.Builder cluster = LocalCluster.builder().nodes(plan.clusterNodes().getAsInt());
        options.forEach(cluster::option);
        return new Servers(plan, cluster.start());
    }

    Deployment deployment() {
        return deployment;
    }

    FlussLiteClient connect() {
        return FlussLiteClient.connect(
                Map.of(
                        "bootstrap.servers",
                        deployment.bootstrapServers(),
                        "client.connect-timeout",
                        Await.USUAL.limit().toMillis() + "ms"));
    }

    /** Brings back every process that is paused or has ended. */
    void revive() {
        deployment.nodes().forEach(ServerProcess::resume);
        if (deployment instanceof LocalCluster cluster) {
            if (!cluster.zooKeeper().handle().isAlive()) {
                cluster.zooKeeper().restart();
            }
            cluster.restartEndedNodes();
        } else {
            deployment.nodes().stream()
                    .filter(node -> !node.handle().isAlive())
                    .forEach(ServerProcess::restart);
        }
    }

    /**
     * Drops every table, database and lease. False if it cannot be as new, as its nodes changed.
     */
    boolean empty() {
        // Not the test's client, which the test may have closed.
        try (FlussLiteClient client = connect()) {
            List<ClusterMessages.NodeStatus> nodes = client.cluster().status().nodes();
            if (deployment.nodes().size() != plan.clusterNodes().orElse(1)
                    || nodes.size() != deployment.nodes().size()
                    || nodes.stream().anyMatch(ClusterMessages.NodeStatus::decommissioned)) {
                return false;
            }
            Admin admin = client.admin();
            String kept = CatalogMessages.DEFAULT_DATABASE;
            List<String> databases =
                    admin.databases().stream().map(CatalogMessages.Database::name).toList();
            databases.stream()
                    .filter(name -> !name.equals(kept))
                    .forEach(admin::dropDatabaseCascade);
            if (databases.contains(kept)) {
                admin.views(kept)
                        .forEach(
                                view ->
                                        admin.findView(new TablePath(kept, view))
                                                .ifPresent(admin::dropView));
                admin.tables(kept).forEach(table -> admin.dropTable(new TablePath(kept, table)));
            } else {
                admin.createDatabase(CatalogMessages.Database.named(kept));
            }
            // Last, so that a source that is still closing has nothing left to lease.
            dropLeases(client, client.leases().list().join().leases());
            return true;
        }
    }

    static void dropLeases(FlussLiteClient client, List<LeaseMessages.LeaseInfo> leases) {
        for (LeaseMessages.LeaseInfo lease : leases) {
            client.leases()
                    .drop(new LeaseMessages.Drop(lease.id().name(), Optional.of(lease.id().run())))
                    .join();
        }
    }
}
