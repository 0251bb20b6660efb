package io.flusslite.flink.row;

import io.flusslite.common.column.BytesVector;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.ListVector;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.StructVector;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RawValueData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.runtime.typeutils.MapDataSerializer;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.variant.Variant;

/**
 * The getters that {@link RowData} and {@link ArrayData} share, over values in column vectors. What
 * a getter returns stays valid when the view moves on.
 */
abstract sealed class VectorView permits RowDataView, ArrayDataView {
    /** By the map's type. A row shares them with the views of its parts. */
    final IdentityHashMap<LogicalType, MapDataSerializer> mapSerializers;

    VectorView(IdentityHashMap<LogicalType, MapDataSerializer> mapSerializers) {
        this.mapSerializers = mapSerializers;
    }

    /** The vector that holds the value at a position. */
    abstract ColumnVector vector(int position);

    /** Where in its vector the value at a position is. */
    abstract int index(int position);

    abstract LogicalType type(int position);

    /**
     * The bytes of {@link #vector}, which holds text, in the form that Flink's strings point to.
     */
    abstract MemorySegment[] segments(int position);

    static MemorySegment[] wrap(ColumnVector text) {
        return new MemorySegment[] {MemorySegmentFactory.wrap(((BytesVector) text).data())};
    }

    public final boolean isNullAt(int position) {
        return vector(position).isNull(index(position));
    }

    public final boolean getBoolean(int position) {
        return getLong(position) != 0;
    }

    public final byte getByte(int position) {
        return (byte) getLong(position);
    }

    public final short getShort(int position) {
        return (short) getLong(position);
    }

    public final int getInt(int position) {
        return (int) getLong(position);
    }

    public final long getLong(int position) {
        return ((LongVector) vector(position)).get(index(position));
    }

    public final float getFloat(int position) {
        return Float.intBitsToFloat(getInt(position));
    }

    public final double getDouble(int position) {
        return Double.longBitsToDouble(getLong(position));
    }

    public final StringData getString(int position) {
        BytesVector text = (BytesVector) vector(position);
        int index = index(position);
        return BinaryStringData.fromAddress(
                segments(position), text.start(index), text.length(index));
    }

    public final byte[] getBinary(int position) {
        return ((BytesVector) vector(position)).get(index(position));
    }

    public final DecimalData getDecimal(int position, int precision, int scale) {
        if (vector(position) instanceof LongVector) {
            return DecimalData.fromUnscaledLong(getLong(position), precision, scale);
        }
        DecimalData value = DecimalData.fromUnscaledBytes(getBinary(position), precision, scale);
        if (value == null) {
            throw FlussLiteException.of(
                    ErrorCode.CORRUPT,
                    "A batch is corrupt: a value has more digits than its type, DECIMAL(%d, %d).",
                    precision,
                    scale);
        }
        return value;
    }

    public final TimestampData getTimestamp(int position, int precision) {
        if (vector(position) instanceof StructVector fine) {
            int index = index(position);
            return TimestampData.fromEpochMillis(
                    ((LongVector) fine.child(0)).get(index),
                    (int) ((LongVector) fine.child(1)).get(index));
        }
        return TimestampData.fromEpochMillis(getLong(position));
    }

    public final ArrayData getArray(int position) {
        ListVector list = (ListVector) vector(position);
        return slice(position, list.elements(), type(position).getChildren().get(0));
    }

    /** A copy: the code that Flink generates for {@code m[key]} takes only Flink's own maps. */
    public final MapData getMap(int position) {
        StructVector entries = (StructVector) ((ListVector) vector(position)).elements();
        List<LogicalType> parts = type(position).getChildren();
        LogicalType keyType = parts.get(0);
        LogicalType valueType = parts.size() == 2 ? parts.get(1) : new IntType(false);
        return mapSerializers
                .computeIfAbsent(type(position), map -> new MapDataSerializer(keyType, valueType))
                .toBinaryMap(
                        new Entries(
                                slice(position, entries.child(0), keyType),
                                slice(position, entries.child(1), valueType)));
    }

    public final RowData getRow(int position, int arity) {
        return RowDataView.nested(
                this, (StructVector) vector(position), (RowType) type(position), index(position));
    }

    @SuppressWarnings("TypeParameterUnusedInFormals") // Flink's signature.
    public final <T> RawValueData<T> getRawValue(int position) {
        throw new UnsupportedOperationException("No fluss-lite column has type RAW.");
    }

    public final Variant getVariant(int position) {
        throw new UnsupportedOperationException("No fluss-lite column has type VARIANT.");
    }

    private ArrayData slice(int position, ColumnVector elements, LogicalType elementType) {
        ListVector list = (ListVector) vector(position);
        int index = index(position);
        return new ArrayDataView(
                this, elements, elementType, list.start(index), list.length(index));
    }

    private record Entries(ArrayData keyArray, ArrayData valueArray) implements MapData {
        @Override
        public int size() {
            return keyArray.size();
        }
    }
}
