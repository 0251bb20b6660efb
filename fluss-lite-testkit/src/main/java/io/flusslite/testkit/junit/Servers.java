package io.flusslite.testkit.junit;

import io.flusslite.client.Admin;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.SecurityOptions;
import io.flusslite.common.admin.Database;
import io.flusslite.common.admin.LeaseInfo;
import io.flusslite.common.admin.NodeStatus;
import io.flusslite.common.admin.Permission;
import io.flusslite.common.admin.User;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.table.TablePath;
import io.flusslite.testkit.Await;
import io.flusslite.testkit.Deployment;
import io.flusslite.testkit.Folders;
import io.flusslite.testkit.LocalCluster;
import io.flusslite.testkit.SelfSigned;
import io.flusslite.testkit.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.UUID;

/** A server or a cluster that serves one test after another. */
final class Servers {
    /**
     * What to start. Tests with equal plans can use the same processes.
     *
     * @param clusterNodes absent for a single server
     */
    record Plan(OptionalInt clusterNodes, boolean secured, Map<String, String> options) {}

    private final Plan plan;
    private final Deployment deployment;

    /** For a certificate and passwords. */
    private final Path secrets = Folders.createTemporary("fluss-lite-secrets-");

    private Servers(Plan plan) {
        this.plan = plan;
        try {
            deployment = deploy();
        } catch (RuntimeException e) {
            Folders.delete(secrets);
            throw e;
        }
    }

    static Servers start(Plan plan) {
        return new Servers(plan);
    }

    private Deployment deploy() {
        Map<String, String> options = new LinkedHashMap<>();
        // So that only a lease keeps an older snapshot, and a job that has none is found out.
        options.put("kv.snapshot.num-retained", "1");
        options.put("kv.snapshot.lease.expiration-check-interval", "200ms");
        options.put("log.retention.check-interval", "500ms");
        plan.clusterNodes()
                .ifPresent(
                        nodes ->
                                options.put("default.replication.factor", "" + Math.min(nodes, 3)));
        if (plan.secured()) {
            options.putAll(SelfSigned.valid(secrets).serverOptions());
            options.put("security.admin.password-file", store(UUID.randomUUID().toString()));
        }
        options.putAll(plan.options());
        if (plan.clusterNodes().isEmpty()) {
            ServerProcess.Builder server = ServerProcess.builder();
            options.forEach(server::option);
            return server.start();
        }
        LocalCluster.Builder cluster = LocalCluster.builder().nodes(plan.clusterNodes().getAsInt());
        options.forEach(cluster::option);
        return cluster.start();
    }

    Deployment deployment() {
        return deployment;
    }

    FlussLiteClient connect() {
        Map<String, String> options = new TreeMap<>(deployment.clientOptions());
        options.put("client.connect-timeout", Await.USUAL.limit().toMillis() + "ms");
        return FlussLiteClient.connect(options);
    }

    /** Returns the options of a client that logs in as the new user. */
    Map<String, String> addUser(FlussLiteClient admin, String name, Permission... rights) {
        if (!hasUsers()) {
            throw FlussLiteException.invalid(
                    "The server has no authentication, so it has no users. Call secured() on the builder.");
        }
        String password = UUID.randomUUID().toString();
        admin.users().create(name, password);
        admin.users().grant(name, rights);
        Map<String, String> options = new TreeMap<>(deployment.clientOptions());
        options.put(SecurityOptions.USERNAME.key(), name);
        options.put(SecurityOptions.PASSWORD_FILE.key(), store(password));
        return Collections.unmodifiableMap(options);
    }

    void close() {
        try {
            deployment.close();
        } finally {
            Folders.delete(secrets);
        }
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
     * Drops every table, database, lease and user. False if it cannot be as new, as its nodes
     * changed.
     */
    boolean empty() {
        // Not the test's client, which the test may have closed.
        try (FlussLiteClient client = connect()) {
            List<NodeStatus> nodes = client.cluster().status().nodes();
            if (deployment.nodes().size() != plan.clusterNodes().orElse(1)
                    || nodes.size() != deployment.nodes().size()
                    || nodes.stream().anyMatch(NodeStatus::decommissioned)) {
                return false;
            }
            Admin admin = client.admin();
            String kept = CatalogMessages.DEFAULT_DATABASE;
            List<String> databases = admin.databases().stream().map(Database::name).toList();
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
                admin.createDatabase(Database.named(kept));
            }
            // Last, so that a source that is still closing has nothing left to lease.
            dropLeases(client, client.admin().leases());
            if (hasUsers()) {
                client.users().list().stream()
                        .map(User::name)
                        .filter(name -> !name.equals("admin"))
                        .forEach(client.users()::drop);
            }
            return true;
        }
    }

    static void dropLeases(FlussLiteClient client, List<LeaseInfo> leases) {
        leases.forEach(lease -> client.admin().dropLease(lease.id()));
    }

    private boolean hasUsers() {
        return deployment.clientOptions().containsKey(SecurityOptions.USERNAME.key());
    }

    private String store(String password) {
        try {
            return Files.writeString(Files.createTempFile(secrets, "password-", ""), password)
                    .toString();
        } catch (IOException e) {
            throw FlussLiteException.from(e);
        }
    }
}
