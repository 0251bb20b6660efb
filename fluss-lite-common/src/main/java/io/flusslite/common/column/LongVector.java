package io.flusslite.common.column;

import io.flusslite.common.api.Internal;
import io.flusslite.common.api.PublicApi;
import java.util.Arrays;
import java.util.BitSet;

/** Values that fit 64 bits. */
@PublicApi
public final class LongVector extends ColumnVector {
    private long[] values;

    public LongVector() {
        super(0, new BitSet(0));
        values = new long[INITIAL_CAPACITY];
    }

    /** Takes over the arguments, without copying. */
    public LongVector(long[] values, BitSet nulls) {
        super(values.length, nulls);
        this.values = values;
    }

    /** The value at a row that is not null. */
    public long get(int row) {
        return values[row];
    }

    /** The backing array, for codecs and tight loops. It may be longer than the vector. */
    @Internal
    public long[] values() {
        return values;
    }

    public void append(long value) {
        if (size == values.length) {
            values = Arrays.copyOf(values, grown(size, size + 1));
        }
        values[size++] = value;
    }

    @Override
    @Internal
    public void appendSelected(ColumnVector source, int[] rows, int from, int to) {
        if (!source.nulls.isEmpty()) {
            super.appendSelected(source, rows, from, to);
            return;
        }
        int newSize = size + to - from;
        if (newSize > values.length) {
            makeRoom(grown(values.length, newSize));
        }
        long[] in = ((LongVector) source).values;
        long[] out = values;
        int shift = size - from;
        for (int i = from; i < to; i++) {
            out[i + shift] = in[rows[i]];
        }
        size = newSize;
    }

    void makeRoom(int count) {
        if (count > values.length) {
            values = Arrays.copyOf(values, count);
        }
    }

    @Override
    @Internal
    public long memoryBytes() {
        return (long) BYTES_PER_VALUE * size;
    }

    @Override
    void appendPlaceholder() {
        append(0);
    }

    @Override
    void appendValueFrom(ColumnVector source, int row) {
        append(((LongVector) source).values[row]);
    }

    @Override
    void truncateContents() {}
}
