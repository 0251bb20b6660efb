package io.flusslite.server.node;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.disk.Disk;
import io.flusslite.server.metastore.ClusterState;
import io.flusslite.server.metastore.Connection;
import io.flusslite.server.metastore.EmbeddedZooKeeper;
import io.flusslite.server.metastore.Installation;
import io.flusslite.server.metastore.Mirror;
import io.flusslite.server.remote.RemoteStore;
import io.flusslite.server.retention.StoredSnapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns a single server's data folder into that of a cluster's first node. */
final class Growth {
    private static final Logger LOG = LoggerFactory.getLogger(Growth.class);

    private Growth() {}

    /** Copies the folder's own metadata to the cluster's ZooKeeper, if it still has any. */
    static void moveMetadata(
            DataFolder folder,
            int nodeId,
            Connection cluster,
            Function<Installation, RemoteStore> remoteStores)
            throws IOException {
        if (!Files.exists(folder.zooKeeper())) {
            return;
        }
        try (EmbeddedZooKeeper own = EmbeddedZooKeeper.start(folder.zooKeeper());
                Connection single = own.connect()) {
            Installation installation = Installation.findOrCreate(single);
            Identity.claim(folder, installation, nodeId);
            if (Installation.find(cluster).isEmpty()) {
                try (RemoteStore remote = remoteStores.apply(installation)) {
                    requireRemoteFiles(Mirror.readOnce(single, installation), remote, folder);
                    SharedStore.mark(remote, nodeId);
                }
            }
            Installation.copy(single, cluster);
        }
        Path kept = folder.zooKeeper().resolveSibling("zookeeper.imported");
        Disk.move(folder.zooKeeper(), kept);
        LOG.info("The metadata is now in the cluster's ZooKeeper. {} is no longer used.", kept);
    }

    private static void requireRemoteFiles(
            ClusterState state, RemoteStore remote, DataFolder folder) throws IOException {
        for (BucketId bucket : state.assignments().keySet()) {
            List<String> keys =
                    new ArrayList<>(
                            state.history(bucket)
                                    .files()
                                    .map(StoredSnapshot.File::key)
                                    .distinct()
                                    .toList());
            state.pointer(bucket).ifPresent(current -> keys.add(current.pointer().manifestKey()));
            for (String key : keys) {
                if (!SharedStore.has(remote, key)) {
                    throw FlussLiteException.invalid(
                            "%s is missing. Before the server joins a cluster, copy all that is in its remote tier (by default %s) to remote.data.dir. Nothing was changed.",
                            remote.locate(key), folder.defaultRemote());
                }
            }
        }
    }
}
