package io.flusslite.server.node;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.server.metastore.Connection;
import io.flusslite.server.metastore.EmbeddedZooKeeper;
import io.flusslite.server.metastore.Installation;
import io.flusslite.server.metastore.Membership;
import io.flusslite.server.metastore.Mirror;
import io.flusslite.server.remote.RemoteStore;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** A node's place in its cluster: its link to ZooKeeper, its registration and the shared store. */
record Enrolment(
        Connection zooKeeper,
        Mirror mirror,
        Identity identity,
        Membership membership,
        RemoteStore remote) {
    /** Registers a new run, and keeps it registered. Nothing is served yet. */
    static Enrolment join(
            Map<String, String> options,
            DataFolder folder,
            String address,
            Function<Installation, RemoteStore> remoteStores,
            Threads threads,
            Parts parts)
            throws IOException {
        int id = ServerOptions.NODE_ID.get(options);
        Optional<Connection.Settings> shared = ServerOptions.sharedZooKeeper(options);
        Connection zooKeeper =
                parts.add(
                        shared.isPresent()
                                ? Connection.open(shared.get())
                                : embed(folder, threads, parts));
        if (shared.isPresent()) {
            Growth.moveMetadata(folder, id, zooKeeper, remoteStores);
        }
        Installation installation = Installation.findOrCreate(zooKeeper);
        Identity identity = Identity.claim(folder, installation, id);
        RemoteStore remote = parts.add(remoteStores.apply(installation));
        Mirror mirror = parts.add(new Mirror(zooKeeper, installation, threads.mirror));
        mirror.catchUp().join();
        if (shared.isPresent()) {
            SharedStore.check(remote, mirror.state().nodes(), id);
        }
        Membership membership =
                Membership.join(
                        zooKeeper,
                        mirror,
                        new Membership.Applicant(
                                id,
                                address,
                                identity.place(folder),
                                identity.stoppedCleanly(folder),
                                shared.isEmpty()));
        membership.heartbeat();
        // The mirror reports an outage, once.
        Callable<CompletableFuture<?>> heartbeat =
                () ->
                        CompletableFuture.runAsync(membership::heartbeat, threads.session)
                                .exceptionally(outage -> null);
        threads.every(membership.heartbeatInterval(), "reach ZooKeeper", heartbeat);
        zooKeeper.onReconnect(() -> Threads.start(heartbeat));
        return new Enrolment(zooKeeper, mirror, identity, membership, remote);
    }

    private static Connection embed(DataFolder folder, Threads threads, Parts parts)
            throws IOException {
        if (folder.hasRows() && !Files.exists(folder.zooKeeper())) {
            throw FlussLiteException.of(
                    ErrorCode.CORRUPT,
                    "The data folder %s has rows, but its metadata (zookeeper) is missing. If it is a cluster's node, set zookeeper.address. Otherwise restore that from a backup, or use another folder with --data-dir.",
                    folder.root());
        }
        EmbeddedZooKeeper own = parts.add(EmbeddedZooKeeper.start(folder.zooKeeper()));
        ZooKeeperNode.keepPurged(own, threads);
        return own.connect();
    }
}
