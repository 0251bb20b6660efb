package io.flusslite.common.column;

import java.util.Arrays;
import java.util.Objects;

/** A growable byte array that writes little-endian numbers. Meant to be cleared and reused. */
public final class ByteSink {
    /** Room past the end, so that a short number can be written as one whole word. */
    private static final int SLACK = Long.BYTES;

    private byte[] bytes = new byte[256];
    private int size;

    /** The backing array. A write may replace it. */
    public byte[] array() {
        return bytes;
    }

    public int size() {
        return size;
    }

    public void truncate(int newSize) {
        size = Objects.checkIndex(newSize, size + 1);
    }

    public byte[] toByteArray() {
        return Arrays.copyOf(bytes, size);
    }

    /** Adds bytes for the caller to fill, at the returned index. Eight more may be overwritten. */
    public int reserve(int length) {
        int start = size;
        int end = Math.addExact(start, length);
        if (end > bytes.length - SLACK) {
            bytes = Arrays.copyOf(bytes, ColumnVector.grown(bytes.length, end + SLACK));
        }
        size = end;
        return start;
    }

    public void writeByte(int value) {
        int at = reserve(1);
        bytes[at] = (byte) value;
    }

    public void writeInt(int value) {
        writeLowBytes(value, Integer.BYTES);
    }

    public void writeLong(long value) {
        writeLowBytes(value, Long.BYTES);
    }

    /** Writes the {@code count} least significant bytes of the value. */
    public void writeLowBytes(long value, int count) {
        int at = reserve(count);
        Words.putLong(bytes, at, value);
    }

    public void write(byte[] source, int from, int length) {
        int at = reserve(length);
        System.arraycopy(source, from, bytes, at, length);
    }
}
