package io.flusslite.e2e.faults;

import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;

/**
 * What has been written to a table. A key's writes are its steps 0, 1, 2 and so on, and what a step
 * does follows from its number, so two counts for each key are the whole record. Thread-safe.
 */
final class Writes {
    private static final int STEPS_FOR_A_DELETE = 17;

    private final boolean keyed;
    private final AtomicLongArray begun;
    private final AtomicLongArray acknowledged;

    private Writes(boolean keyed, int keys) {
        this.keyed = keyed;
        begun = new AtomicLongArray(keys);
        acknowledged = new AtomicLongArray(keys);
    }

    static Writes toLogTable(int keys) {
        return new Writes(false, keys);
    }

    static Writes toKeyedTable(int keys) {
        return new Writes(true, keys);
    }

    boolean keyed() {
        return keyed;
    }

    int keys() {
        return begun.length();
    }

    /** Whether a key has no row after a step. It has none before the first, at step -1. */
    boolean deletes(long step) {
        return keyed && (step + 1) % STEPS_FOR_A_DELETE == 0;
    }

    /** The key's next step, which is about to be sent. */
    long begin(int key) {
        return begun.getAndIncrement(key);
    }

    /** Every step of the key that has begun is acknowledged. Only its one writer may say so. */
    void acknowledge(int key) {
        acknowledged.set(key, begun.get(key));
    }

    long begun(int key) {
        return begun.get(key);
    }

    long acknowledged(int key) {
        return acknowledged.get(key);
    }

    /** The acknowledged steps of each key, now. */
    long[] acknowledged() {
        return IntStream.range(0, keys()).mapToLong(acknowledged::get).toArray();
    }
}
