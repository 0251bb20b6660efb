package io.flusslite.testkit.junit;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Things that are slow to start, each lent to one test at a time. One that comes back serves the
 * next test that asks for the same key. Thread-safe.
 */
final class Pool<K, T> implements AutoCloseable {
    /** So that a suite whose classes all have their own options does not pile up processes. */
    static final int MAX_IDLE = 4;

    private record Idle<K, T>(K key, T thing) {}

    private final Function<K, T> start;
    private final Consumer<T> end;

    /** The most recently used is first. */
    private final Deque<Idle<K, T>> idle = new ArrayDeque<>();

    Pool(Function<K, T> start, Consumer<T> end) {
        this.start = start;
        this.end = end;
    }

    /** The caller must {@link #release} it. */
    T take(K key) {
        return takeIdle(key).orElseGet(() -> start.apply(key));
    }

    /** Ends it unless it is as new. */
    void release(K key, T thing, boolean asNew) {
        if (!asNew) {
            end.accept(thing);
            return;
        }
        Idle<K, T> surplus;
        synchronized (this) {
            idle.addFirst(new Idle<>(key, thing));
            surplus = idle.size() > MAX_IDLE ? idle.removeLast() : null;
        }
        if (surplus != null) {
            end.accept(surplus.thing());
        }
    }

    /** Ends all, even if one of them fails to. */
    @Override
    public synchronized void close() {
        Idle<K, T> next = idle.poll();
        if (next != null) {
            try {
                end.accept(next.thing());
            } finally {
                close();
            }
        }
    }

    private synchronized Optional<T> takeIdle(K key) {
        for (Iterator<Idle<K, T>> all = idle.iterator(); all.hasNext(); ) {
            Idle<K, T> candidate = all.next();
            if (candidate.key().equals(key)) {
                all.remove();
                return Optional.of(candidate.thing());
            }
        }
        return Optional.empty();
    }
}
