package io.flusslite.server.http;

import io.netty.channel.Channel;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** The open connections, and what they may hold together. Only the port's thread uses it. */
final class Clients {
    /**
     * What clients may hold.
     *
     * @param patience for a whole request to come, and for a whole answer to be taken
     */
    record Limits(int connections, Duration patience, long unsentBytes) {
        static final Limits STANDARD = new Limits(256, Duration.ofSeconds(30), 64 << 20);
    }

    /** Such an answer is always sent, so that probes pass whatever others leave unread. */
    private static final int SMALL_ANSWER_BYTES = 64 << 10;

    private final Limits limits;

    /** The one that has been quiet for longest comes first. */
    private final Map<Channel, Future<?>> deadlines = new LinkedHashMap<>();

    private long unsentBytes;

    Clients(Limits limits) {
        this.limits = limits;
    }

    /**
     * The quietest of the address that has the most makes room. If the newest were refused, idle
     * connections could lock everyone out.
     */
    void admit(Channel channel) {
        if (deadlines.size() >= limits.connections()) {
            Collections.max(
                            deadlines.keySet().stream()
                                    .collect(Collectors.groupingBy(Clients::address))
                                    .values(),
                            Comparator.comparingInt(List::size))
                    .get(0)
                    .close();
        }
        renew(channel);
        channel.closeFuture().addListener(closed -> forget(channel));
    }

    /** Starts its time anew. Single bytes do not, so that a trickle cannot keep a connection. */
    void renew(Channel channel) {
        forget(channel);
        if (channel.isOpen()) {
            Runnable close = channel::close;
            deadlines.put(
                    channel,
                    channel.eventLoop()
                            .schedule(close, limits.patience().toMillis(), TimeUnit.MILLISECONDS));
        }
    }

    boolean hasRoomFor(int bytes) {
        return bytes <= SMALL_ANSWER_BYTES || unsentBytes < limits.unsentBytes();
    }

    void addUnsent(int bytes) {
        unsentBytes += bytes;
    }

    private void forget(Channel channel) {
        Future<?> deadline = deadlines.remove(channel);
        if (deadline != null) {
            deadline.cancel(false);
        }
    }

    private static Object address(Channel channel) {
        return channel.remoteAddress() instanceof InetSocketAddress from
                ? from.getAddress()
                : channel;
    }
}
