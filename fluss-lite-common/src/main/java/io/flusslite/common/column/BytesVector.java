package io.flusslite.common.column;

import io.flusslite.common.api.Internal;
import io.flusslite.common.api.PublicApi;
import java.util.Arrays;
import java.util.BitSet;

/** Values of any length, end to end in one array. A null takes no bytes. */
@PublicApi
public final class BytesVector extends ColumnVector {
    private byte[] data;

    /** Row i is {@code data[offsets[i]..offsets[i + 1])}, and {@code offsets[0]} is 0. */
    private int[] offsets;

    public BytesVector() {
        super(0, new BitSet(0));
        data = new byte[INITIAL_CAPACITY];
        offsets = new int[INITIAL_CAPACITY];
    }

    /** Takes over the arguments, without copying. */
    public BytesVector(byte[] data, int[] offsets, BitSet nulls) {
        super(offsets.length - 1, nulls);
        this.data = data;
        this.offsets = offsets;
    }

    /** The backing array. An append may replace it. */
    public byte[] data() {
        return data;
    }

    /** Where a row's bytes begin in {@link #data}. {@code start(size())} is the end of them all. */
    public int start(int row) {
        return offsets[row];
    }

    public int length(int row) {
        return offsets[row + 1] - offsets[row];
    }

    /** A copy of a row's bytes. */
    public byte[] get(int row) {
        return Arrays.copyOfRange(data, offsets[row], offsets[row + 1]);
    }

    public void append(byte[] value) {
        append(value, 0, value.length);
    }

    public void append(byte[] source, int from, int length) {
        int start = reserve(length);
        System.arraycopy(source, from, data, start, length);
    }

    /** Appends a value that the caller then writes into {@link #data}, at the returned index. */
    @Internal
    public int reserve(int length) {
        int start = offsets[size];
        int end = Math.addExact(start, length);
        if (end > data.length) {
            data = Arrays.copyOf(data, grown(data.length, end));
        }
        if (size + 1 == offsets.length) {
            offsets = Arrays.copyOf(offsets, grown(offsets.length, size + 2));
        }
        offsets[++size] = end;
        return start;
    }

    /** Spares the copies of growing to so many values and bytes in all. */
    @Internal
    public void makeRoom(int values, int bytes) {
        if (bytes > data.length) {
            data = Arrays.copyOf(data, bytes);
        }
        if (values >= offsets.length) {
            offsets = Arrays.copyOf(offsets, values + 1);
        }
    }

    @Override
    @Internal
    public long memoryBytes() {
        return (long) BYTES_PER_VALUE * size + offsets[size];
    }

    @Override
    void appendPlaceholder() {
        reserve(0);
    }

    @Override
    void appendValueFrom(ColumnVector source, int row) {
        BytesVector bytes = (BytesVector) source;
        append(bytes.data, bytes.start(row), bytes.length(row));
    }

    @Override
    void truncateContents() {}
}
