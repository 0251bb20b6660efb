package io.flusslite.common.column;

import io.flusslite.common.api.Internal;
import io.flusslite.common.api.PublicApi;
import java.util.BitSet;

/** Values with a fixed number of parts. Row i of each child belongs to row i. */
@PublicApi
public final class StructVector extends ColumnVector {
    private final ColumnVector[] children;

    /** An empty vector over empty children. */
    public StructVector(ColumnVector... children) {
        this(children, 0, new BitSet(0));
    }

    /** Takes over the arguments, without copying. */
    public StructVector(ColumnVector[] children, int size, BitSet nulls) {
        super(size, nulls);
        this.children = children;
    }

    public int childCount() {
        return children.length;
    }

    public ColumnVector child(int index) {
        return children[index];
    }

    /** Ends a value, after the caller has appended one part to each child. */
    public void finishValue() {
        size++;
    }

    @Override
    @Internal
    public long memoryBytes() {
        long bytes = (long) BYTES_PER_VALUE * size;
        for (ColumnVector child : children) {
            bytes += child.memoryBytes();
        }
        return bytes;
    }

    @Override
    void appendPlaceholder() {
        for (ColumnVector child : children) {
            child.appendNull();
        }
        finishValue();
    }

    @Override
    void appendValueFrom(ColumnVector source, int row) {
        for (int i = 0; i < children.length; i++) {
            children[i].appendFrom(((StructVector) source).children[i], row);
        }
        finishValue();
    }

    @Override
    void truncateContents() {
        for (ColumnVector child : children) {
            child.truncate(size);
        }
    }
}
