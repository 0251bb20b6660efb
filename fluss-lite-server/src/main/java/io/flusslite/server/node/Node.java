package io.flusslite.server.node;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.server.disk.Blocking;
import io.flusslite.server.http.HttpPort;
import io.flusslite.server.http.Metrics;
import io.flusslite.server.metastore.EmbeddedZooKeeper;
import io.flusslite.server.metastore.MetaStore;
import io.flusslite.server.remote.RemoteStore;
import io.flusslite.server.remote.RemoteStores;
import io.flusslite.server.rpc.Routes;
import io.flusslite.server.rpc.RpcServer;
import io.flusslite.server.tablet.DataDesk;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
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
        return start(options, root -> RemoteStores.open(root, options));
    }

    static Node start(Map<String, String> options, Function<URI, RemoteStore> remoteStores) {
        ServerOptions.ALL.validate(options);
        Deque<Closeable> parts = new ArrayDeque<>();
        try {
            return start(options, remoteStores, parts);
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

    private static Node start(
            Map<String, String> options,
            Function<URI, RemoteStore> remoteStores,
            Deque<Closeable> parts)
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
        EmbeddedZooKeeper zooKeeper = push(parts, EmbeddedZooKeeper.start(folder.zooKeeper()));
        MetaStore store = push(parts, new MetaStore(zooKeeper.address()));
        URI remoteRoot =
                ServerOptions.REMOTE_DATA_DIR.find(options).orElse(folder.defaultRemote().toUri());
        RemoteStore remote =
                push(
                        parts,
                        remoteStores.apply(RemoteStores.child(remoteRoot, store.installationId())));
        Threads threads = push(parts, new Threads());
        Services services = Services.create(options, folder, store, remote, threads);
        parts.push(services.tablet());
        parts.push(threads::stopBackgroundWork);
        services.coordinator().start().join();
        services.schedule(options, store, threads);
        threads.every(
                ZOOKEEPER_PURGE_INTERVAL,
                "purge ZooKeeper's logs",
                () -> {
                    zooKeeper.purge();
                    return CompletableFuture.completedFuture(true);
                });

        Routing.fill(
                routes,
                services.coordinator(),
                new DataDesk(services.tablet(), threads.readers, threads.remoteReaders),
                page -> Blocking.supply(() -> services.sweep().page(page), threads.sweeper));
        // The ports were bound first, and now must be the first to close.
        for (Closeable port : List.of(http, rpc)) {
            parts.remove(port);
            parts.push(port);
        }
        http.serve(
                () -> new Metrics(services.coordinator(), services.tablet(), services.context()));
        rpc.serve();
        return new Node(parts, rpc.address(), http.address());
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
