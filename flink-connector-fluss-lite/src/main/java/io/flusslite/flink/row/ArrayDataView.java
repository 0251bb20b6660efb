package io.flusslite.flink.row;

import io.flusslite.common.column.ColumnVector;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.types.logical.LogicalType;

/** A run of a vector's values, read in place. */
final class ArrayDataView extends VectorView implements ArrayData {
    private final ColumnVector elements;
    private final LogicalType elementType;
    private final int start;
    private final int size;

    ArrayDataView(
            VectorView parent,
            ColumnVector elements,
            LogicalType elementType,
            int start,
            int size) {
        super(parent.mapSerializers);
        this.elements = elements;
        this.elementType = elementType;
        this.start = start;
        this.size = size;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public boolean[] toBooleanArray() {
        boolean[] values = new boolean[sizeWithoutNulls()];
        IntStream.range(0, size).forEach(i -> values[i] = getBoolean(i));
        return values;
    }

    @Override
    public byte[] toByteArray() {
        byte[] values = new byte[sizeWithoutNulls()];
        IntStream.range(0, size).forEach(i -> values[i] = getByte(i));
        return values;
    }

    @Override
    public short[] toShortArray() {
        short[] values = new short[sizeWithoutNulls()];
        IntStream.range(0, size).forEach(i -> values[i] = getShort(i));
        return values;
    }

    @Override
    public int[] toIntArray() {
        return IntStream.range(0, sizeWithoutNulls()).map(this::getInt).toArray();
    }

    @Override
    public long[] toLongArray() {
        return IntStream.range(0, sizeWithoutNulls()).mapToLong(this::getLong).toArray();
    }

    @Override
    public float[] toFloatArray() {
        float[] values = new float[sizeWithoutNulls()];
        IntStream.range(0, size).forEach(i -> values[i] = getFloat(i));
        return values;
    }

    @Override
    public double[] toDoubleArray() {
        return IntStream.range(0, sizeWithoutNulls()).mapToDouble(this::getDouble).toArray();
    }

    @Override
    ColumnVector vector(int position) {
        return elements;
    }

    @Override
    int index(int position) {
        return start + Objects.checkIndex(position, size);
    }

    @Override
    LogicalType type(int position) {
        return elementType;
    }

    @Override
    MemorySegment[] segments(int position) {
        return wrap(elements);
    }

    private int sizeWithoutNulls() {
        if (IntStream.range(0, size).anyMatch(this::isNullAt)) {
            throw new IllegalStateException("An array that holds NULL has no primitive form.");
        }
        return size;
    }
}
