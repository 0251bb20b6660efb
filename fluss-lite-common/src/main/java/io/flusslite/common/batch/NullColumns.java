package io.flusslite.common.batch;

import io.flusslite.common.column.BytesVector;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.ListVector;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.StructVector;
import java.util.Arrays;
import java.util.BitSet;

/**
 * The columns that one batch lacks. They share their arrays, since a few bytes can stand for 65,536
 * rows of 4,096 columns.
 */
final class NullColumns {
    private final int rows;
    private final BitSet nulls = new BitSet(0);
    private long[] values = {};
    private int[] offsets = {};

    NullColumns(int rows) {
        this.rows = rows;
    }

    /** A vector of NULLs, of the same shape as the empty {@code shape}. */
    ColumnVector of(ColumnVector shape) {
        if (nulls.isEmpty()) {
            nulls.set(0, rows);
            values = new long[rows];
            offsets = new int[rows + 1];
        }
        if (shape instanceof StructVector struct) {
            ColumnVector[] children = new ColumnVector[struct.childCount()];
            Arrays.setAll(children, i -> of(struct.child(i)));
            return new StructVector(children, rows, nulls);
        }
        if (shape instanceof ListVector list) {
            return new ListVector(list.elements(), offsets, nulls);
        }
        return shape instanceof LongVector
                ? new LongVector(values, nulls)
                : new BytesVector(new byte[0], offsets, nulls);
    }
}
