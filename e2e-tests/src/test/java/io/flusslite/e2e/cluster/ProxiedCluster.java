package io.flusslite.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.transport.Futures;
import io.flusslite.client.transport.NodeLink;
import io.flusslite.client.transport.Security;
import io.flusslite.client.transport.ServerAddress;
import io.flusslite.common.admin.ClusterStatus;
import io.flusslite.common.admin.NodeStatus;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.ClusterMessages.FindLeaders;
import io.flusslite.common.protocol.ClusterMessages.Leaders;
import io.flusslite.common.table.TableInfo;
import io.flusslite.e2e.TcpProxy;
import io.flusslite.e2e.Testbed;
import io.flusslite.testkit.Folders;
import io.flusslite.testkit.LocalCluster;
import io.flusslite.testkit.ServerProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Three real nodes whose links can be cut. Clients and peers reach each node through a proxy, and
 * each node reaches ZooKeeper through another. The nodes have small segments of different sizes, so
 * that replicas roll at different offsets, and they tier at once.
 */
public final class ProxiedCluster implements AutoCloseable {
    public static final List<Integer> NODES = List.of(0, 1, 2);

    static final List<Integer> SEGMENT_BYTES = List.of(16 << 10, 23 << 10, 37 << 10);

    private final LocalCluster processes;
    private final Map<Integer, String> boundAddresses = new ConcurrentHashMap<>();
    private final List<TcpProxy> ports = new ArrayList<>();
    private final List<TcpProxy> zooKeeperLinks = new ArrayList<>();
    private final List<NodeLink> directLinks = new ArrayList<>();
    private FlussLiteClient client;

    /** Starts in a folder that is emptied first, and that keeps the data and logs afterwards. */
    public ProxiedCluster(Path folder, Map<String, String> options) throws IOException {
        Folders.delete(folder);
        LocalCluster.Builder builder =
                LocalCluster.builder()
                        .folder(folder)
                        .nodes(0)
                        .option("default.replication.factor", "3")
                        .option("remote.log.task-interval-duration", "200ms")
                        .option("log.retention.check-interval", "500ms");
        options.forEach(builder::option);
        processes = builder.start();
        try {
            startNodes();
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    /** A client that is as patient with a slow start as the tests are. */
    public static FlussLiteClient connect(String bootstrapServers) {
        return FlussLiteClient.connect(
                Map.of(
                        "bootstrap.servers",
                        bootstrapServers,
                        "client.connect-timeout",
                        Testbed.PATIENCE.toSeconds() + "s"));
    }

    /** Every node is up, and every bucket is in sync and with its preferred leader. */
    public static void assertHealthy(FlussLiteClient client) {
        ClusterStatus status = client.cluster().status();
        assertThat(status.nodes()).allMatch(NodeStatus::up);
        assertThat(status.troubles()).isEmpty();
    }

    public LocalCluster processes() {
        return processes;
    }

    public ServerProcess node(int id) {
        return processes.node(id);
    }

    /** What is in front of a node's advertised address. */
    public TcpProxy port(int node) {
        return ports.get(node);
    }

    public TcpProxy zooKeeperLink(int node) {
        return zooKeeperLinks.get(node);
    }

    /** A way to one node that no cut affects, and that follows no leader. */
    public NodeLink direct(int node) {
        return directLinks.get(node);
    }

    public String bootstrapServers() {
        return ports.stream().map(TcpProxy::bootstrapServers).collect(Collectors.joining(","));
    }

    public FlussLiteClient client() {
        return client;
    }

    /** Who leads, as far as one node has heard. */
    public Leaders viewOf(int node, List<TableInfo> tables) {
        FindLeaders request = new FindLeaders(tables.stream().map(TableInfo::id).toList());
        return Futures.await(direct(node).exchange(Api.FIND_LEADERS, request)).message();
    }

    /** Undoes every fault. The cluster may take a while longer to be healthy. */
    public void heal() {
        ports.forEach(TcpProxy::heal);
        zooKeeperLinks.forEach(TcpProxy::heal);
        processes.nodes().forEach(ServerProcess::resume);
        if (!processes.zooKeeper().handle().isAlive()) {
            processes.zooKeeper().restart();
        }
        processes.restartEndedNodes();
    }

    @Override
    public void close() throws IOException {
        if (client != null) {
            client.close();
        }
        directLinks.forEach(NodeLink::close);
        processes.close();
        for (TcpProxy proxy : Stream.concat(ports.stream(), zooKeeperLinks.stream()).toList()) {
            proxy.close();
        }
    }

    private void startNodes() throws IOException {
        List<Map<String, String>> options = new ArrayList<>();
        for (int node : NODES) {
            ports.add(TcpProxy.aheadOf(() -> boundAddresses.get(node)));
            zooKeeperLinks.add(TcpProxy.ofBytes(processes.zooKeeper().address()));
            options.add(
                    Map.of(
                            "advertised.listeners", port(node).bootstrapServers(),
                            "zookeeper.address", zooKeeperLink(node).bootstrapServers(),
                            "log.segment.file-size", SEGMENT_BYTES.get(node) + "b"));
        }
        processes.addNodes(options);
        for (int node : NODES) {
            String bound = node(node).bootstrapServers();
            boundAddresses.put(node, bound);
            directLinks.add(
                    new NodeLink(
                            ServerAddress.parseAll(bound).get(0),
                            Testbed.PATIENCE,
                            Testbed.PATIENCE,
                            Security.NONE));
        }
        client = connect(bootstrapServers());
        Testbed.eventually().until(() -> client.cluster().status().nodes().size() == NODES.size());
    }
}
