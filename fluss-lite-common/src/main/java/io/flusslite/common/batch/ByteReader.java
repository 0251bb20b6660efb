package io.flusslite.common.batch;

import io.flusslite.common.column.Words;

/** Reads part of an array that nobody has vouched for: passing its end means a corrupt batch. */
final class ByteReader {
    private final byte[] array;
    private final int end;
    private int position;

    ByteReader(byte[] array, int from, int end) {
        this.array = array;
        this.position = from;
        this.end = end;
    }

    byte[] array() {
        return array;
    }

    int remaining() {
        return end - position;
    }

    /** Passes over {@code length} bytes, and returns the index of the first. */
    int take(long length) {
        if (length < 0 || length > remaining()) {
            throw Batch.corrupt("a column ends early");
        }
        int at = position;
        position += (int) length;
        return at;
    }

    int readByte() {
        return array[take(1)] & 0xFF;
    }

    int readInt() {
        return Words.getInt(array, take(Integer.BYTES));
    }

    long readLong() {
        return Words.getLong(array, take(Long.BYTES));
    }
}
