package io.flusslite.client.transport;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Makes a client's threads and waits for their end, so that none keeps a class loader alive. */
public final class ClientThreads {
    /** Only a name lookup, or a callback of the user's, can hold a thread up for this long. */
    private static final Duration MAX_JOIN = Duration.ofSeconds(5);

    private final List<Thread> threads = new ArrayList<>();

    public synchronized Thread create(String role, Runnable work) {
        threads.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
        Thread thread = new Thread(work, "fluss-lite-client-" + role);
        thread.setDaemon(true);
        threads.add(thread);
        return thread;
    }

    /** Waits for threads that have been told to end. */
    public void join() {
        long deadline = System.nanoTime() + MAX_JOIN.toNanos();
        try {
            for (Thread thread : others()) {
                TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized List<Thread> others() {
        return threads.stream().filter(thread -> !thread.equals(Thread.currentThread())).toList();
    }
}
