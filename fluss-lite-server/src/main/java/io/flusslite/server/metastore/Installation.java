package io.flusslite.server.metastore;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** The identity of a cluster or single server. It keeps those that share a remote store apart. */
public record Installation(String id) {
    /** It names a folder of the remote store. */
    public Installation {
        if (!id.matches("[\\w-]+")) {
            throw FlussLiteException.of(
                    ErrorCode.CORRUPT, "The installation's id, '%.100s', is no plain name.", id);
        }
    }

    public static Optional<Installation> find(Connection zooKeeper) {
        return new Znodes(zooKeeper)
                .find(Layout.INSTALLATION)
                .map(found -> found.as(Installation.class));
    }

    /** The first node to start makes it, at random. */
    public static Installation findOrCreate(Connection zooKeeper) {
        return find(zooKeeper)
                .orElseGet(
                        () -> {
                            new Znodes(zooKeeper)
                                    .transact(
                                            List.of(
                                                    new Step.Create(
                                                            Layout.INSTALLATION,
                                                            new Installation(
                                                                    UUID.randomUUID()
                                                                            .toString()))));
                            return find(zooKeeper).orElseThrow();
                        });
    }

    /**
     * Copies all that outlives a session to another ZooKeeper. The identity goes last, so a copy
     * that is cut short is made again, and one that is complete never is.
     */
    public static void copy(Connection from, Connection to) {
        Optional<Installation> there = find(to);
        if (there.equals(find(from))) {
            return;
        }
        if (there.isPresent()) {
            throw FlussLiteException.invalid(
                    "The data folder is that of a single server, but %s at %s belongs to another cluster. To grow the server into a cluster, start it before any other node, with a zookeeper.path.root that is unused. To add a node to that cluster, use an empty data folder.",
                    to.root(), to.address());
        }
        MetadataCopy.read(from).write(to, find(from).orElseThrow());
    }
}
