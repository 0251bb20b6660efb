package io.flusslite.client.transport;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * At most one connection to each address, with the timer that watches them. It starts no thread and
 * opens no socket until it is used. Thread-safe.
 */
final class Connections implements AutoCloseable {
    /** One periodic check, since a timer for each request would wake a thread for each. */
    private static final long TICK_MILLIS = 200;

    private final Caller caller;
    private final Security security;
    private final Runnable onTick;
    private final ClientThreads threads = new ClientThreads();
    private final ScheduledThreadPoolExecutor timer;
    private final Map<ServerAddress, ServerConnection> open = new LinkedHashMap<>();
    private boolean ticking;
    private boolean closed;

    /** {@code onTick} runs on the timer's thread, a few times a second, and must not throw. */
    Connections(Caller caller, Security security, Runnable onTick) {
        this.security = security;
        this.caller = caller;
        this.onTick = onTick;
        // Tasks that come after close() are dropped: it has failed the calls that they are for.
        timer =
                new ScheduledThreadPoolExecutor(
                        1,
                        work -> threads.create("timer", work),
                        new ThreadPoolExecutor.DiscardPolicy());
        timer.setRemoveOnCancelPolicy(true);
    }

    synchronized boolean has(ServerAddress address) {
        ServerConnection connection = open.get(address);
        return connection != null && !connection.hasEnded();
    }

    /** Returns at once, and dials in the background if need be. */
    @SuppressWarnings("FutureReturnValueIgnored") // The tick runs until the timer is shut down.
    synchronized ServerConnection to(ServerAddress address, Duration dialTimeout) {
        if (closed) {
            throw caller.closedFailure();
        }
        if (!ticking) {
            ticking = true;
            timer.scheduleWithFixedDelay(
                    this::tick, TICK_MILLIS, TICK_MILLIS, TimeUnit.MILLISECONDS);
        }
        ServerConnection connection = open.get(address);
        if (connection == null || connection.hasEnded()) {
            connection =
                    ServerConnection.open(
                            new Dialer(address, dialTimeout, caller, security), threads);
            open.put(address, connection);
        }
        return connection;
    }

    /**
     * Forgets the connections that nothing has been sent on for a while, but for the last one, and
     * returns them for the caller to end.
     */
    synchronized List<ServerConnection> removeUnused(Duration unused, Set<ServerAddress> needed) {
        List<ServerConnection> removed = new ArrayList<>();
        for (var entries = open.entrySet().iterator(); entries.hasNext() && open.size() > 1; ) {
            Map.Entry<ServerAddress, ServerConnection> entry = entries.next();
            if (!needed.contains(entry.getKey()) && entry.getValue().isUnusedFor(unused)) {
                removed.add(entry.getValue());
                entries.remove();
            }
        }
        return removed;
    }

    Future<?> schedule(Runnable task, Duration delay) {
        return timer.schedule(task, delay.toNanos(), TimeUnit.NANOSECONDS);
    }

    /** Fails what is unanswered, and waits for the threads. */
    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        try {
            all().forEach(connection -> connection.end(caller.closedFailure()));
        } finally {
            timer.shutdownNow();
        }
        threads.join();
    }

    private void tick() {
        all().forEach(ServerConnection::checkTimeouts);
        onTick.run();
    }

    private synchronized List<ServerConnection> all() {
        return List.copyOf(open.values());
    }
}
