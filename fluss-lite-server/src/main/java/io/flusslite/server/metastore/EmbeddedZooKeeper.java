package io.flusslite.server.metastore;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.server.disk.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.zookeeper.server.PurgeTxnLog;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/** A one-member ZooKeeper in this process. It syncs every write. */
public final class EmbeddedZooKeeper implements Closeable {
    /** A session expires up to this much late. */
    private static final int TICK_MILLIS = 200;

    private static final String ROOT = "/fluss-lite";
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
                    "zookeeper.nio.numWorkerThreads", "0");

    private final Path directory;
    private final ZooKeeperServer server;
    private final ServerCnxnFactory connections;
    private final Access access;

    private EmbeddedZooKeeper(
            Path directory, ZooKeeperServer server, ServerCnxnFactory connections, Access access) {
        this.access = access;
        this.directory = directory;
        this.server = server;
        this.connections = connections;
    }

    /** Starts on a free loopback port, where only {@link #connect} gets in. */
    public static EmbeddedZooKeeper start(Path directory) throws IOException {
        Access own =
                new Access("owner", List.of(AccountStore.newSecret()), false, Optional.empty());
        return start(directory, new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), own);
    }

    /** Starts for anyone who reaches the address. The nodes lock their own znodes. */
    public static EmbeddedZooKeeper start(Path directory, InetSocketAddress address)
            throws IOException {
        return start(directory, address, Access.OPEN);
    }

    private static EmbeddedZooKeeper start(Path directory, InetSocketAddress address, Access access)
            throws IOException {
        SETTINGS.forEach(System.getProperties()::putIfAbsent);
        Disk.createPrivateDirectory(directory);
        ServerCnxnFactory connections =
                ServerCnxnFactory.createFactory(address, MAX_CONNECTIONS_FOR_HOST);
        ZooKeeperServer server =
                access.equals(Access.OPEN)
                        ? new ZooKeeperServer(directory.toFile(), directory.toFile(), TICK_MILLIS)
                        : new OwnersServer(directory, TICK_MILLIS, access);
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
        return new EmbeddedZooKeeper(directory, server, connections, access);
    }

    /** As a single server. Nobody takes over from one, so its session need not end soon. */
    public Connection connect() {
        String host = address().getAddress().getHostAddress();
        return Connection.open(
                new Connection.Settings(
                        (host.contains(":") ? "[" + host + "]" : host) + ":" + address().getPort(),
                        ROOT,
                        Duration.ofMillis(MAX_SESSION_MILLIS),
                        access));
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
