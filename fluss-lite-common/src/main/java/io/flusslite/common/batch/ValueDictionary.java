package io.flusslite.common.batch;

import io.flusslite.common.column.BytesVector;
import io.flusslite.common.column.Words;
import java.util.Arrays;

/** Finds the distinct values of a text column, and gives up early if there are many. */
final class ValueDictionary {
    private static final int MIN_ROWS = 16;
    private static final int MAX_ENTRIES = 1_024;

    /** After this many rows, a column in which nearly all were new is not worth going on with. */
    private static final int TRIAL_ROWS = 128;

    /** Each slot holds an entry's number plus 1, or 0. Never more than half full. */
    private short[] slots = new short[0];

    private final BytesVector entries = new BytesVector();

    BytesVector entries() {
        return entries;
    }

    /** Fills {@code codes} with each row's entry, unless a dictionary would not pay. */
    boolean build(BytesVector column, long[] codes) {
        int rows = column.size();
        if (rows < MIN_ROWS) {
            return false;
        }
        slots = new short[2 * MAX_ENTRIES];
        entries.truncate(0);
        int maxEntries = Math.min(MAX_ENTRIES, rows / 2);
        for (int row = 0; row < rows; row++) {
            codes[row] = entryOf(column.data(), column.start(row), column.length(row));
            if (entries.size() >= maxEntries
                    || (row == TRIAL_ROWS && entries.size() > TRIAL_ROWS * 15 / 16)) {
                return false;
            }
        }
        return true;
    }

    private int entryOf(byte[] data, int from, int length) {
        for (int probe = hash(data, from, length); ; probe++) {
            int slot = probe & (slots.length - 1);
            int entry = slots[slot] - 1;
            if (entry < 0) {
                entries.append(data, from, length);
                slots[slot] = (short) entries.size();
                return entries.size() - 1;
            }
            int start = entries.start(entry);
            int end = entries.start(entry + 1);
            if (Arrays.equals(data, from, from + length, entries.data(), start, end)) {
                return entry;
            }
        }
    }

    private static int hash(byte[] data, int from, int length) {
        long multiplier = 0x9E3779B97F4A7C15L;
        long hash = length;
        int at = from;
        for (; at + Long.BYTES <= from + length; at += Long.BYTES) {
            hash = Long.rotateLeft((hash ^ Words.getLong(data, at)) * multiplier, 29);
        }
        long tailMask = (1L << (Byte.SIZE * (from + length - at))) - 1;
        return (int) (((hash ^ (Words.getLongPadded(data, at) & tailMask)) * multiplier) >>> 48);
    }
}
