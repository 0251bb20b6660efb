package io.flusslite.client.transport;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Decides when to ask who leads, and whom. No I/O or clock, and not thread-safe.
 *
 * <p>Questions go round all addresses, since any one node may be out of date. None waits for the
 * answer to another, and an address has one at a time, so a silent node holds up nothing.
 */
final class Inquiry {
    /** However many calls are in doubt, questions are this far apart. */
    static final long GAP_MILLIS = 50;

    /**
     * How often a client that is in use asks without a reason. That tells it of new nodes, and of a
     * leader that was deposed and has not noticed.
     */
    static final long REFRESH_MILLIS = 5_000;

    /** A node that owes an answer and says nothing at all for this long counts as failed. */
    static final long SILENCE_MILLIS = 1_000;

    /** For each address that owes an answer, since when it has said nothing. */
    private final Map<ServerAddress, Long> owing = new LinkedHashMap<>();

    /** The addresses that have had a turn, the latest last. */
    private final Set<ServerAddress> turns = new LinkedHashSet<>();

    private Set<ServerAddress> late = Set.of();
    private long askedAtMillis;

    Inquiry(long nowMillis) {
        askedAtMillis = nowMillis - GAP_MILLIS;
    }

    /** How long a question that is wanted now has to wait. */
    long delayMillis(long nowMillis) {
        return Math.max(0, askedAtMillis + GAP_MILLIS - nowMillis);
    }

    boolean isRefreshDue(long nowMillis) {
        return nowMillis - askedAtMillis >= REFRESH_MILLIS;
    }

    /**
     * Whose turn it is. An address whose answer to a call has just become late goes last. It does
     * get its turn, since only a question tells a silent node from a slow call.
     */
    Optional<ServerAddress> next(List<ServerAddress> addresses, Set<ServerAddress> lateNow) {
        lateNow.stream().filter(address -> !late.contains(address)).forEach(this::putLast);
        late = lateNow;
        turns.retainAll(addresses);
        return Stream.concat(
                        addresses.stream().filter(address -> !turns.contains(address)),
                        turns.stream())
                .filter(address -> !owing.containsKey(address))
                .findFirst();
    }

    void onAsked(ServerAddress address, long nowMillis) {
        askedAtMillis = nowMillis;
        owing.put(address, nowMillis);
        putLast(address);
    }

    /** The question was answered, or has failed. */
    void onEnded(ServerAddress address) {
        owing.remove(address);
    }

    /** Something else was answered, so the node is only slow. */
    void onHeard(ServerAddress address, long nowMillis) {
        owing.replace(address, nowMillis);
    }

    List<ServerAddress> silent(long nowMillis) {
        return owing.entrySet().stream()
                .filter(since -> nowMillis - since.getValue() >= SILENCE_MILLIS)
                .map(Map.Entry::getKey)
                .toList();
    }

    private void putLast(ServerAddress address) {
        turns.remove(address);
        turns.add(address);
    }
}
