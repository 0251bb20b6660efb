package io.flusslite.server.rpc;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.net.InetAddress;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Counts a port's connections. Each is a stranger until its first call as someone known. Strangers,
 * clients and nodes each have their own room, so none can crowd out another. Thread-safe.
 */
final class Lobby<C> {
    static final int MAX_NODE_CONNECTIONS = 512;

    private static final Object CLIENTS = new Object();
    private static final Object NODES = new Object();

    private final ConnectionLimits limits;
    private final int maxStrangers;
    private final Map<InetAddress, Set<C>> strangers = new LinkedHashMap<>();

    /** What each known connection counts towards: its kind, its address and its user. */
    private final Map<C, List<Object>> known = new HashMap<>();

    private final Map<Object, Integer> counts = new HashMap<>();
    private int strangerCount;

    Lobby(ConnectionLimits limits, int maxStrangers) {
        this.limits = limits;
        this.maxStrangers = maxStrangers;
    }

    /** Returns the stranger that must make way: the oldest of the address that has the most. */
    synchronized Optional<C> enter(C connection, InetAddress from) {
        strangers.computeIfAbsent(from, first -> new LinkedHashSet<>()).add(connection);
        if (++strangerCount <= maxStrangers) {
            return Optional.empty();
        }
        Map.Entry<InetAddress, Set<C>> crowd =
                Collections.max(
                        strangers.entrySet(),
                        Comparator.comparingInt(entry -> entry.getValue().size()));
        C oldest = crowd.getValue().iterator().next();
        forgetStranger(oldest, crowd.getKey());
        return Optional.of(oldest);
    }

    /** Throws if there is no room, and the connection then stays a stranger. */
    synchronized void seatClient(C connection, InetAddress from, Optional<String> user) {
        requireRoom(
                from,
                limits.maxForAddress(),
                "from " + from.getHostAddress(),
                "connections.max-per-address");
        requireRoom(CLIENTS, limits.max(), "of clients", "connections.max");
        user.ifPresent(
                name ->
                        requireRoom(
                                name,
                                limits.max() - limits.max() / 4,
                                "of the user " + name,
                                "connections.max"));
        seat(connection, from, Stream.concat(Stream.of(CLIENTS, from), user.stream()).toList());
    }

    synchronized void seatNode(C connection, InetAddress from) {
        if (counts.getOrDefault(NODES, 0) >= MAX_NODE_CONNECTIONS) {
            throw FlussLiteException.of(
                    ErrorCode.BUSY,
                    "The server has %d connections of other nodes, which is the limit.",
                    MAX_NODE_CONNECTIONS);
        }
        seat(connection, from, List.of(NODES));
    }

    synchronized void leave(C connection, InetAddress from) {
        forgetStranger(connection, from);
        for (Object group : Objects.requireNonNullElse(known.remove(connection), List.of())) {
            counts.computeIfPresent(group, (same, count) -> count == 1 ? null : count - 1);
        }
    }

    private void seat(C connection, InetAddress from, List<Object> groups) {
        forgetStranger(connection, from);
        known.put(connection, groups);
        groups.forEach(group -> counts.merge(group, 1, Integer::sum));
    }

    private void requireRoom(Object group, int limit, String whose, String option) {
        if (counts.getOrDefault(group, 0) >= limit) {
            throw FlussLiteException.of(
                    ErrorCode.BUSY,
                    "The server has %d connections %s, which is the limit. Close some, or raise its %s.",
                    limit,
                    whose,
                    option);
        }
    }

    private void forgetStranger(C connection, InetAddress from) {
        Set<C> others = strangers.get(from);
        if (others != null && others.remove(connection)) {
            strangerCount--;
            if (others.isEmpty()) {
                strangers.remove(from);
            }
        }
    }
}
