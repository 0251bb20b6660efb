package io.flusslite.server.metastore;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.server.disk.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import org.apache.zookeeper.server.PurgeTxnLog;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/** A one-member ZooKeeper in this process. It syncs every write. */
public final class EmbeddedZooKeeper implements Closeable {
    /** A session expires up to this much late. */
    private static final int TICK_MILLIS = 200;

    private static final int MAX_SESSION_MILLIS = 120_000;
    private static final int MAX_CONNECTIONS_FOR_HOST = 256;
    private static final int RETAINED_SNAPSHOTS = 3;

    /** ZooKeeper is configured through system properties. These fit it to a small, quiet tree. */
    private static final Map<String, String> SETTINGS =
            Map.of(
                    "zookeeper.preAllocSize", "1024",
                    "zookeeper.snapCount", "10000",
                    "zookeeper.snapSizeLimitInKb", "65536",
                    "zookeeper.nio.numSelectorThreads", "1",
                    "zookeeper.nio.numWorkerThreads", "0",
                    "zookeeper.sasl.client", "false");

    private final Path directory;
    private final ZooKeeperServer server;
    private final ServerCnxnFactory connections;

    private EmbeddedZooKeeper(
            Path directory, ZooKeeperServer server, ServerCnxnFactory connections) {
        this.directory = directory;
        this.server = server;
        this.connections = connections;
    }

    /** Starts on a free loopback port. */
    public static EmbeddedZooKeeper start(Path directory) throws IOException {
        return start(directory, new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    }

    public static EmbeddedZooKeeper start(Path directory, InetSocketAddress address)
            throws IOException {
        SETTINGS.forEach(System.getProperties()::putIfAbsent);
        Disk.createDirectories(directory);
        ServerCnxnFactory connections =
                ServerCnxnFactory.createFactory(address, MAX_CONNECTIONS_FOR_HOST);
        ZooKeeperServer server =
                new ZooKeeperServer(directory.toFile(), directory.toFile(), TICK_MILLIS);
        server.setMaxSessionTimeout(MAX_SESSION_MILLIS);
        try {
            connections.startup(server);
        } catch (IOException | InterruptedException e) {
            connections.shutdown();
            throw FlussLiteException.of(
                    ErrorCode.CORRUPT,
                    "Cannot load the metadata in %s (%s). Restore that folder from a backup.",
                    directory,
                    e.getMessage());
        }
        return new EmbeddedZooKeeper(directory, server, connections);
    }

    public InetSocketAddress address() {
        return connections.getLocalAddress();
    }

    /** Deletes the transaction logs that its newer snapshots make needless. */
    public void purge() throws IOException {
        PurgeTxnLog.purge(directory.toFile(), directory.toFile(), RETAINED_SNAPSHOTS);
    }

    @Override
    public void close() throws IOException {
        connections.shutdown();
        server.getTxnLogFactory().close();
    }
}
