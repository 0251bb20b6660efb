package io.flusslite.common.column;

import io.flusslite.common.api.Internal;
import io.flusslite.common.api.PublicApi;
import java.util.Arrays;
import java.util.BitSet;

/** Values that are each a run of elements in one child vector. A null has no elements. */
@PublicApi
public final class ListVector extends ColumnVector {
    private final ColumnVector elements;

    /** Row i is {@code elements[offsets[i]..offsets[i + 1])}, and {@code offsets[0]} is 0. */
    private int[] offsets;

    /** An empty vector over an empty child. */
    public ListVector(ColumnVector elements) {
        this(elements, new int[1], new BitSet(0));
    }

    /** Takes over the arguments, without copying. */
    public ListVector(ColumnVector elements, int[] offsets, BitSet nulls) {
        super(offsets.length - 1, nulls);
        this.elements = elements;
        this.offsets = offsets;
    }

    public ColumnVector elements() {
        return elements;
    }

    /** Where a row's elements begin in {@link #elements}. */
    public int start(int row) {
        return offsets[row];
    }

    public int length(int row) {
        return offsets[row + 1] - offsets[row];
    }

    /** Ends a value, after the caller has appended its elements to {@link #elements}. */
    public void finishValue() {
        if (size + 1 == offsets.length) {
            offsets = Arrays.copyOf(offsets, grown(offsets.length, size + 2));
        }
        offsets[++size] = elements.size();
    }

    @Override
    @Internal
    public long memoryBytes() {
        return (long) BYTES_PER_VALUE * size + elements.memoryBytes();
    }

    @Override
    void appendPlaceholder() {
        finishValue();
    }

    @Override
    void appendValueFrom(ColumnVector source, int row) {
        ListVector list = (ListVector) source;
        for (int i = list.offsets[row]; i < list.offsets[row + 1]; i++) {
            elements.appendFrom(list.elements, i);
        }
        finishValue();
    }

    @Override
    void truncateContents() {
        elements.truncate(offsets[size]);
    }
}
