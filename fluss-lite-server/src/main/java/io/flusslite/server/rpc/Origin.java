package io.flusslite.server.rpc;

import java.util.Optional;

/**
 * Where a call comes from.
 *
 * @param session absent only if the node calls itself
 * @param reads its turns on the threads that read buckets
 * @param metadata its turns at the coordinator, apart since those may wait for ZooKeeper
 * @param inquiries its turns at the questions that may wait for the remote store or another node
 */
record Origin(Optional<Session> session, Turns reads, Turns metadata, Turns inquiries) {
    static Origin self() {
        return new Origin(
                Optional.empty(), Turns.unlimited(), Turns.unlimited(), Turns.unlimited());
    }
}
