package io.flusslite.server.node;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.server.bucket.BucketContext;
import io.flusslite.server.bucket.SnapshotFiles;
import io.flusslite.server.bucket.SnapshotTaker;
import io.flusslite.server.coordinator.Coordinator;
import io.flusslite.server.coordinator.CoordinatorSettings;
import io.flusslite.server.coordinator.Janitor;
import io.flusslite.server.disk.Disk;
import io.flusslite.server.http.HttpPort;
import io.flusslite.server.http.Metrics;
import io.flusslite.server.kv.KvEngine;
import io.flusslite.server.metastore.EmbeddedZooKeeper;
import io.flusslite.server.metastore.MetaStore;
import io.flusslite.server.remote.FolderStore;
import io.flusslite.server.remote.RemoteStore;
import io.flusslite.server.rpc.Routes;
import io.flusslite.server.rpc.RpcServer;
import io.flusslite.server.tablet.DataDesk;
import io.flusslite.server.tablet.Tablet;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running server. */
public final class Node implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Node.class);
    private static final Duration ZOOKEEPER_PURGE_INTERVAL = Duration.ofMinutes(10);

    private interface Binder<T> {
        T bind(InetSocketAddress address) throws IOException;
    }

    /** Closed in this order, which is the reverse of opening. */
    private final Deque<Closeable> parts;

    private final InetSocketAddress address;
    private final InetSocketAddress httpAddress;

    private Node(Deque<Closeable> parts, InetSocketAddress address, InetSocketAddress httpAddress) {
        this.parts = parts;
        this.address = address;
        this.httpAddress = httpAddress;
    }

    /** Starts a server with {@link ServerOptions}, and returns when it serves. */
    public static Node start(Map<String, String> options) {
        ServerOptions.ALL.validate(options);
        Deque<Closeable> parts = new ArrayDeque<>();
        try {
            return start(options, parts);
        } catch (IOException | RuntimeException e) {
            close(parts);
            throw FlussLiteException.from(e);
        }
    }

    public InetSocketAddress address() {
        return address;
    }

    public InetSocketAddress httpAddress() {
        return httpAddress;
    }

    @Override
    public synchronized void close() {
        close(parts);
    }

    private static Node start(Map<String, String> options, Deque<Closeable> parts)
            throws IOException {
        DataFolder folder = push(parts, DataFolder.open(ServerOptions.DATA_DIR.get(options)));
        Routes routes = new Routes();
        RpcServer rpc =
                push(
                        parts,
                        bind(
                                ServerOptions.BIND_LISTENERS.get(options),
                                "--port",
                                at -> RpcServer.bind(at, routes)));
        HttpPort http =
                push(
                        parts,
                        bind(
                                ServerOptions.HTTP_LISTENER.get(options),
                                "--http-port",
                                HttpPort::bind));
        RemoteStore remote =
                openRemote(
                        ServerOptions.REMOTE_DATA_DIR.find(options).orElse(folder.defaultRemote()));
        EmbeddedZooKeeper zooKeeper = push(parts, EmbeddedZooKeeper.start(folder.zooKeeper()));
        MetaStore store = push(parts, new MetaStore(zooKeeper.address()));
        Threads threads = push(parts, new Threads());

        BucketContext context =
                new BucketContext(
                        store.nextLeaderEpoch(),
                        ServerOptions.SEGMENT_SIZE.get(options),
                        ServerOptions.LOG_DURABILITY.get(options),
                        new KvEngine(ServerOptions.KV_MEMORY_BUDGET.get(options), folder.scratch()),
                        new SnapshotFiles(remote, folder.scratch()),
                        threads.owners,
                        InstantSource.system());
        // The coordinator directs the tablet, whose snapshots the coordinator commits.
        CompletableFuture<Coordinator> committer = new CompletableFuture<>();
        SnapshotTaker snapshots =
                new SnapshotTaker(
                        context.snapshots(),
                        upload -> committer.join().commit(upload),
                        threads.uploaders);
        Tablet tablet =
                push(
                        parts,
                        new Tablet(folder.buckets(), context, remote, snapshots, threads.janitor));
        Janitor janitor = new Janitor(remote, threads.janitor);
        Coordinator coordinator =
                new Coordinator(
                        store,
                        tablet,
                        janitor,
                        settings(options),
                        context.clock(),
                        threads.coordinator);
        committer.complete(coordinator);
        coordinator.start().join();

        parts.push(threads::stopTimers);
        threads.every(
                ServerOptions.SNAPSHOT_INTERVAL.get(options),
                "take snapshots",
                tablet::snapshotChanged);
        threads.every(
                ServerOptions.LEASE_CHECK_INTERVAL.get(options),
                "expire leases",
                coordinator::expireLeases);
        threads.every(
                ServerOptions.RETENTION_CHECK_INTERVAL.get(options),
                "apply retention",
                () -> coordinator.retire().thenCompose(retired -> tablet.tidy()));
        threads.every(
                ZOOKEEPER_PURGE_INTERVAL,
                "purge ZooKeeper's logs",
                () -> {
                    zooKeeper.purge();
                    return CompletableFuture.completedFuture(true);
                });

        Routing.fill(routes, coordinator, new DataDesk(tablet, threads.readers));
        // The ports were bound first, and now must be the first to close.
        for (Closeable port : List.of(http, rpc)) {
            parts.remove(port);
            parts.push(port);
        }
        http.serve(() -> new Metrics(coordinator, janitor, tablet));
        rpc.serve();
        return new Node(parts, rpc.address(), http.address());
    }

    private static CoordinatorSettings settings(Map<String, String> options) {
        return new CoordinatorSettings(
                ServerOptions.DEFAULT_BUCKET_NUMBER.get(options),
                ServerOptions.RETAINED_SNAPSHOTS.get(options),
                ServerOptions.LEASE_DEFAULT_DURATION.get(options),
                ServerOptions.LEASE_LOG_MAX_HOLD.get(options));
    }

    private static RemoteStore openRemote(Path folder) {
        try {
            Disk.createDirectories(folder);
        } catch (IOException e) {
            throw FlussLiteException.of(
                    ErrorCode.STORAGE,
                    "Cannot use %s for snapshots (%s). Set remote.data.dir to a folder that you can"
                            + " write to.",
                    folder,
                    e);
        }
        return new FolderStore(folder);
    }

    private static <T> T bind(InetSocketAddress address, String flag, Binder<T> binder) {
        if (!address.getAddress().isLoopbackAddress()) {
            LOG.warn(
                    "Anyone who can reach {} is let in: there is no authentication.",
                    ServerOptions.format(address));
        }
        try {
            return binder.bind(address);
        } catch (IOException e) {
            throw FlussLiteException.invalid(
                    "Cannot listen on %s: %s. Stop what is using that port, or choose another with %s.",
                    ServerOptions.format(address), e.getMessage(), flag);
        }
    }

    private static <T extends Closeable> T push(Deque<Closeable> parts, T part) {
        parts.push(part);
        return part;
    }

    private static void close(Deque<Closeable> parts) {
        while (!parts.isEmpty()) {
            try {
                parts.pop().close();
            } catch (IOException | RuntimeException e) {
                LOG.warn("A part did not stop cleanly. The next start recovers it.", e);
            }
        }
    }
}
