package io.flusslite.testkit.drill;

import java.util.List;
import java.util.Random;

/**
 * Cuts a bucket's changes into the portion that is there when a job starts, number 0, and those
 * that are fed in later. All buckets are cut alike, so they move through their histories in step.
 *
 * @param firstShare of the changes, in portion 0
 */
record Portions(double firstShare) {
    /** The number of the last portion. */
    static final int LAST = 4;

    static Portions of(Random random) {
        return new Portions(random.nextDouble(0.4, 0.6));
    }

    <T> List<T> portion(List<T> changes, int number) {
        return changes.subList(
                number == 0 ? 0 : end(changes.size(), number - 1), end(changes.size(), number));
    }

    /**
     * Where it can, it leaves two rows for a snapshot to have a middle, and one change for later.
     */
    private int end(int size, int number) {
        int first = size < 2 ? size : Math.min(size - 1, Math.max(2, (int) (size * firstShare)));
        return first + ((size - first) * number + LAST - 1) / LAST;
    }
}
