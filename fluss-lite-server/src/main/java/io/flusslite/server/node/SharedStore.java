package io.flusslite.server.node;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.Empty;
import io.flusslite.server.remote.RemoteStore;
import io.flusslite.server.replication.NodeState;
import io.flusslite.server.replication.Nodes;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;

/** Finds out, as a node first joins, whether its remote store is the one that the others use. */
final class SharedStore {

    private static final int VERSION = 1;

    private SharedStore() {}

    /** A node leaves a mark before it first registers, and a newcomer looks for one. */
    static void check(RemoteStore remote, Nodes registered, int nodeId) throws IOException {
        if (registered.find(nodeId).isPresent()) {
            return;
        }
        if (!registered.all().isEmpty() && !hasMarkOfAny(remote, registered)) {
            throw FlussLiteException.invalid(
                    "remote.data.dir is not the store that the cluster's other nodes use: %s is missing. Give every node the same S3 prefix or shared folder.",
                    remote.locate(markOf(registered.all().get(0).id())));
        }
        mark(remote, nodeId);
    }

    static void mark(RemoteStore remote, int nodeId) throws IOException {
        if (!has(remote, markOf(nodeId))) {
            remote.write(markOf(nodeId), Json.writeVersioned(new Empty(), VERSION));
        }
    }

    private static boolean hasMarkOfAny(RemoteStore remote, Nodes registered) throws IOException {
        for (NodeState node : registered.all()) {
            if (has(remote, markOf(node.id()))) {
                return true;
            }
        }
        return false;
    }

    /** Each node has its own, since nodes may start at once and an object has one writer. */
    private static String markOf(int nodeId) {
        return "node-" + nodeId + ".json";
    }

    static boolean has(RemoteStore remote, String key) throws IOException {
        try {
            remote.read(key, 0, 1);
            return true;
        } catch (EOFException empty) {
            return true;
        } catch (NoSuchFileException missing) {
            return false;
        }
    }
}
