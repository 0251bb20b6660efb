package io.flusslite.server.node;

import io.flusslite.server.Faults;
import io.flusslite.server.remote.RemoteStores;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** Whole nodes and their ZooKeeper in this JVM, on free ports. */
public final class TestCluster implements AutoCloseable {
    private final Path folder;
    private final ZooKeeperNode zooKeeper;
    private final Map<Integer, Node> nodes = new TreeMap<>();
    private final Faults remote = new Faults();

    public TestCluster(Path folder) {
        this.folder = folder;
        zooKeeper =
                ZooKeeperNode.start(
                        folder.resolve("zookeeper"), new InetSocketAddress("127.0.0.1", 0));
    }

    /** Settings are {@code key=value}, and override the cluster's. */
    public Node start(int id, String... settings) {
        Map<String, String> options =
                new HashMap<>(
                        Map.of(
                                "data.dir", dataFolder(id).toString(),
                                "remote.data.dir", folder.resolve("remote").toString(),
                                "bind.listeners", "127.0.0.1:0",
                                "http.listener", "127.0.0.1:0",
                                "zookeeper.address", zooKeeperAddress(),
                                "tablet-server.id", Integer.toString(id)));
        options.putAll(TestNode.parse(settings));
        Node node = Node.start(options, root -> remote.around(RemoteStores.open(root, options)));
        nodes.put(id, node);
        return node;
    }

    public void stop(int id) {
        nodes.remove(id).close();
    }

    public void stopZooKeeper() {
        zooKeeper.close();
    }

    public String address(int id) {
        return ServerOptions.format(nodes.get(id).address());
    }

    String zooKeeperAddress() {
        return ServerOptions.format(zooKeeper.address());
    }

    Path dataFolder(int id) {
        return folder.resolve("node-" + id);
    }

    /** What goes wrong with the remote store, for every node. */
    Faults remote() {
        return remote;
    }

    @Override
    public void close() {
        nodes.values().forEach(Node::close);
        zooKeeper.close();
    }
}
