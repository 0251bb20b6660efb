package io.flusslite.server.node;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.Empty;
import io.flusslite.server.remote.RemoteStore;
import io.flusslite.server.replication.Nodes;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;

/** Finds out, as a node first joins, whether its remote store is the one that the others use. */
final class SharedStore {
    private static final String MARK = "cluster.json";
    private static final int VERSION = 1;

    private SharedStore() {}

    /** The first node leaves a mark before it registers, and the others look for it. */
    static void check(RemoteStore remote, Nodes registered, int nodeId) throws IOException {
        if (registered.all().isEmpty()) {
            mark(remote);
        } else if (registered.find(nodeId).isEmpty() && !has(remote, MARK)) {
            throw FlussLiteException.invalid(
                    "remote.data.dir is not the store that the cluster's other nodes use: %s is missing. Give every node the same S3 prefix or shared folder.",
                    remote.locate(MARK));
        }
    }

    static void mark(RemoteStore remote) throws IOException {
        if (!has(remote, MARK)) {
            remote.write(MARK, Json.writeVersioned(new Empty(), VERSION));
        }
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
