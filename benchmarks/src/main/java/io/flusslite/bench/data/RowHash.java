package io.flusslite.bench.data;

import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.Words;

/**
 * Hashes a row's change kind and every byte of its fields, cheaply enough not to blur a timing. A
 * reader calls {@link #begin}, then {@link #number} or {@link #text} for each field, then {@link
 * #end}.
 */
public final class RowHash {
    private static final long ODD = 0x9E3779B97F4A7C15L;

    private RowHash() {}

    public static long begin(ChangeKind kind) {
        return number(ODD, kind.code());
    }

    public static long number(long hash, long value) {
        return Long.rotateLeft((hash ^ value) * ODD, 29);
    }

    public static long text(long hash, byte[] bytes, int from, int length) {
        long folded = length;
        int at = from;
        for (int end = from + length; at + Long.BYTES <= end; at += Long.BYTES) {
            folded = Long.rotateLeft(folded, 7) + Words.getLong(bytes, at);
        }
        for (int end = from + length; at < end; at++) {
            folded = Long.rotateLeft(folded, 7) + bytes[at];
        }
        return number(hash, folded);
    }

    /** Mixes once more, so that values swapped between two rows do not cancel out in a sum. */
    public static long end(long hash) {
        return number(hash, hash >>> 32);
    }

    static long of(ChangeKind kind, Row row) {
        long hash = begin(kind);
        for (long number : row.numbers()) {
            hash = number(hash, number);
        }
        for (byte[] text : row.texts()) {
            hash = text(hash, text, 0, text.length);
        }
        return end(hash);
    }
}
