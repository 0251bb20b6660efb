package io.flusslite.server.kv;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.function.IntUnaryOperator;

/**
 * Sorts entries by their keys with no object for each. It sorts by a few bytes, which fit a long
 * beside the entry, and then each run of ties by the next few.
 */
final class KeySort {
    private static final int DIGIT_BYTES = 4;

    /** Eight bytes of an entry's key, little-endian, with zeros past its end. */
    interface Words {
        long get(int entry, int word);
    }

    /** Entries whose keys agree, once padded with zeros, in their first {@code depth} bytes. */
    private record Run(int from, int to, int depth) {}

    private KeySort() {}

    /** The entries must not be negative, and their keys must differ. */
    static void sort(int[] entries, IntUnaryOperator lengths, Words words) {
        long[] ranked = new long[entries.length];
        Deque<Run> runs = new ArrayDeque<>();
        runs.push(new Run(0, entries.length, 0));
        while (!runs.isEmpty()) {
            Run run = runs.pop();
            boolean goesOn = false;
            for (int i = run.from(); i < run.to() && !goesOn; i++) {
                goesOn = lengths.applyAsInt(entries[i]) > run.depth();
            }
            for (int i = run.from(); i < run.to(); i++) {
                int length = lengths.applyAsInt(entries[i]);
                // Keys that have all ended differ only in their trailing zeros.
                long rank = goesOn ? digit(words, entries[i], length, run.depth()) : length;
                ranked[i] = rank << Integer.SIZE | entries[i];
            }
            Arrays.sort(ranked, run.from(), run.to());
            for (int i = run.from(), first = i; i < run.to(); i++) {
                entries[i] = (int) ranked[i];
                if (i + 1 == run.to() || (ranked[i] ^ ranked[i + 1]) >>> Integer.SIZE != 0) {
                    if (i > first) {
                        runs.push(new Run(first, i + 1, run.depth() + DIGIT_BYTES));
                    }
                    first = i + 1;
                }
            }
        }
    }

    /** Four bytes of a key, as an int that sorts as they do. */
    private static int digit(Words words, int entry, int length, int depth) {
        long word = depth < length ? words.get(entry, depth / Long.BYTES) : 0;
        return Integer.reverseBytes((int) (word >>> (depth % Long.BYTES * Byte.SIZE)))
                ^ Integer.MIN_VALUE;
    }
}
