package io.flusslite.server.node;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.Empty;
import io.flusslite.server.bucket.Bucket;
import io.flusslite.server.http.Backend;
import io.flusslite.server.http.HttpPort;
import io.flusslite.server.http.Site;
import io.flusslite.server.remote.RemoteStore;
import io.flusslite.server.remote.RemoteStores;
import io.flusslite.server.rpc.Routes;
import io.flusslite.server.rpc.RpcServer;
import java.io.Closeable;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** A running server: one node of a cluster, or with a ZooKeeper of its own the only one. */
public final class Node implements Closeable {
    private final Parts parts;
    private final InetSocketAddress address;
    private final InetSocketAddress httpAddress;
    private final CompletableFuture<FlussLiteException> expulsion;

    private Node(
            Parts parts,
            InetSocketAddress address,
            InetSocketAddress httpAddress,
            CompletableFuture<FlussLiteException> expulsion) {
        this.parts = parts;
        this.address = address;
        this.httpAddress = httpAddress;
        this.expulsion = expulsion;
    }

    /**
     * Sets up, on another thread, the libraries that a start would wait for. ZooKeeper needs JMX.
     */
    public static void preload() {
        Thread thread =
                new Thread(
                        () -> {
                            Json.write(new Empty());
                            ManagementFactory.getPlatformMBeanServer();
                        },
                        "preload");
        thread.setDaemon(true);
        thread.start();
    }

    /** Starts a server with {@link ServerOptions}, and returns when it serves. */
    public static Node start(Map<String, String> options) {
        return start(options, root -> RemoteStores.open(root, options));
    }

    static Node start(Map<String, String> options, Function<URI, RemoteStore> remoteStores) {
        ServerOptions.validate(options);
        Parts parts = new Parts();
        try {
            return start(options, remoteStores, parts);
        } catch (IOException | RuntimeException e) {
            parts.close();
            throw FlussLiteException.from(e);
        }
    }

    public InetSocketAddress address() {
        return address;
    }

    public InetSocketAddress httpAddress() {
        return httpAddress;
    }

    /**
     * Completes with the reason if the node has lost its place in the cluster, and must be closed.
     */
    public CompletableFuture<FlussLiteException> expulsion() {
        return expulsion;
    }

    /** Hands over what it leads, and then stops. */
    @Override
    public void close() {
        parts.close();
    }

    private static Node start(
            Map<String, String> options, Function<URI, RemoteStore> remoteStores, Parts parts)
            throws IOException {
        Threads threads = parts.add(new Threads());
        ServerSecurity security = new ServerSecurity(options, threads);
        DataFolder folder = parts.add(DataFolder.open(ServerOptions.DATA_DIR.get(options)));
        if (security.authenticates()) {
            folder.warnIfOpenToAll();
        }
        Routes routes = new Routes();
        RpcServer rpc =
                parts.add(
                        Ports.bind(
                                ServerOptions.BIND_LISTENERS.get(options),
                                "--port",
                                at ->
                                        RpcServer.bind(
                                                at,
                                                routes,
                                                security.tls(),
                                                ServerOptions.connectionLimits(options))));
        Site site = new Site(ServerOptions.httpHosts(options), security.authenticates());
        HttpPort http =
                parts.add(
                        Ports.bind(
                                ServerOptions.HTTP_LISTENER.get(options),
                                "--http-port",
                                at -> HttpPort.bind(at, site, security.tls())));

        URI remoteRoot =
                ServerOptions.REMOTE_DATA_DIR.find(options).orElse(folder.defaultRemote().toUri());
        Enrolment enrolment =
                Enrolment.join(
                        options,
                        folder,
                        ServerOptions.advertised(options, rpc.address()),
                        installation ->
                                remoteStores.apply(
                                        RemoteStores.child(remoteRoot, installation.id())),
                        threads,
                        parts);
        parts.closeFirst(threads); // Its tasks end before ZooKeeper and the remote store do.

        Services services = Services.create(options, folder, enrolment, routes, security, threads);
        parts.add(services.peers());
        parts.onClose(
                () -> {
                    boolean sound =
                            services.tablet().buckets().stream().noneMatch(Bucket::isOutOfService);
                    services.tablet().close();
                    if (sound) {
                        enrolment.identity().noteCleanStop(folder, enrolment.membership().self());
                    }
                });
        parts.onClose(threads::stopBackgroundWork);
        // The clients' port was bound first, and must close first. HTTP answers probes to the end.

        parts.closeFirst(rpc);
        parts.onClose(services::handOver);
        parts.onClose(site::onStopping);

        Routing.fill(routes, services, threads);
        services.start(options, threads);
        rpc.serve(services.gate());
        site.onStarted(
                new Backend(
                        services.uplink(),
                        services.coordinator(),
                        services.tablet(),
                        services.context(),
                        routes,
                        services.gate(),
                        security.tls(),
                        threads.inspectors));
        return new Node(parts, rpc.address(), http.address(), enrolment.membership().expulsion());
    }
}
