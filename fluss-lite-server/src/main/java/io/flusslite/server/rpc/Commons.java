package io.flusslite.server.rpc;

import io.flusslite.server.disk.Heap;
import io.netty.channel.Channel;
import java.time.Duration;
import java.util.concurrent.Executor;

/**
 * What all connections of a port share.
 *
 * @param nodeRequests apart, since a write keeps its memory until followers' requests commit it
 * @param unsent responses that clients have not taken, and bytes that wait behind those
 * @param parsers take the messages that would hold up a network thread
 */
record Commons(
        Routes routes,
        Lobby<Channel> lobby,
        Duration stallTimeout,
        Budget requests,
        Budget nodeRequests,
        Budget unsent,
        Executor parsers) {
    private static final int MAX_STRANGERS = 1_024;

    Commons(Routes routes, ConnectionLimits limits, Executor parsers) {
        this(
                routes,
                new Lobby<>(limits, Heap.scaled(MAX_STRANGERS)),
                limits.stallTimeout(),
                new Budget(Heap.BYTES / 4),
                new Budget(Heap.BYTES / 8),
                new Budget(Heap.BYTES / 4),
                parsers);
    }
}
