package io.flusslite.server.node;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.server.disk.Async;
import io.flusslite.server.metastore.EmbeddedZooKeeper;
import java.io.Closeable;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** The bundled ZooKeeper by itself, for a cluster's nodes to share. It has one member. */
public final class ZooKeeperNode implements Closeable {
    private final Parts parts;
    private final InetSocketAddress address;

    private ZooKeeperNode(Parts parts, InetSocketAddress address) {
        this.parts = parts;
        this.address = address;
    }

    /** Returns when it serves. */
    public static ZooKeeperNode start(Path folder, InetSocketAddress address) {
        Parts parts = new Parts();
        try {
            DataFolder data = parts.add(DataFolder.open(folder.toAbsolutePath().normalize()));
            if (Files.exists(data.identity())) {
                throw FlussLiteException.invalid(
                        "%s is a server's data folder. Give ZooKeeper its own with --data-dir.",
                        folder);
            }
            EmbeddedZooKeeper zooKeeper =
                    parts.add(
                            Ports.bind(
                                    address,
                                    "--port",
                                    at -> EmbeddedZooKeeper.start(data.zooKeeper(), at)));
            keepPurged(zooKeeper, parts.add(new Threads()));
            return new ZooKeeperNode(parts, zooKeeper.address());
        } catch (RuntimeException e) {
            parts.close();
            throw FlussLiteException.from(e);
        }
    }

    public InetSocketAddress address() {
        return address;
    }

    @Override
    public void close() {
        parts.close();
    }

    static void keepPurged(EmbeddedZooKeeper zooKeeper, Threads threads) {
        threads.every(
                Duration.ofMinutes(10),
                "purge ZooKeeper's logs",
                () -> {
                    zooKeeper.purge();
                    return Async.done();
                });
    }
}
