package io.flusslite.flink.row;

import io.flusslite.common.column.BytesVector;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.column.ListVector;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.StructVector;
import io.flusslite.common.type.DataType;
import java.util.stream.Stream;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.data.binary.BinaryStringData;

/** Appends values of one type to a vector, in the layout that {@link ColumnVector} describes. */
final class FieldEncoder {
    private static final int NANOS_PER_MILLI = 1_000_000;

    private final DataType type;
    private final DataType.Kind kind;
    private final FieldEncoder[] parts;

    /** The step between a time column's values. Flink's formats can deliver finer ones. */
    private final int stepNanos;

    /** With these two, an array's element passes for the field of a row. */
    private final ArrayData.ElementGetter elementGetter;

    private final GenericRowData element = new GenericRowData(1);

    FieldEncoder(DataType type) {
        this.type = type;
        kind = type.kind();
        stepNanos =
                switch (kind) {
                    case TIME, TIMESTAMP, TIMESTAMP_LTZ -> (int) Math.pow(10, 9 - type.precision());
                    default -> 1;
                };
        Stream<DataType> counts =
                Stream.of(DataType.INT).filter(t -> kind == DataType.Kind.MULTISET);
        parts =
                Stream.concat(type.fields().stream().map(DataType.Field::type), counts)
                        .map(FieldEncoder::new)
                        .toArray(FieldEncoder[]::new);
        elementGetter = ArrayData.createElementGetter(FlinkTypes.toFlink(type).copy(true));
    }

    /** Takes NULL whatever the type says, since a delete needs only its key. */
    void append(RowData row, int position, ColumnVector vector) {
        if (row.isNullAt(position)) {
            vector.appendNull();
            return;
        }
        switch (kind) {
            case CHAR, VARCHAR, BINARY, VARBINARY ->
                    appendBytes(row, position, (BytesVector) vector);
            case DECIMAL ->
                    appendDecimal(row.getDecimal(position, type.precision(), type.scale()), vector);
            case TIMESTAMP, TIMESTAMP_LTZ ->
                    appendTimestamp(row.getTimestamp(position, type.precision()), vector);
            case ARRAY -> appendArray(row.getArray(position), (ListVector) vector);
            case MAP, MULTISET -> appendMap(row.getMap(position), (ListVector) vector);
            case ROW -> appendRow(row.getRow(position, parts.length), (StructVector) vector);
            default -> ((LongVector) vector).append(word(row, position));
        }
    }

    private long word(RowData row, int position) {
        return switch (kind) {
            case BOOLEAN -> row.getBoolean(position) ? 1 : 0;
            case TINYINT -> row.getByte(position);
            case SMALLINT -> row.getShort(position);
            case INT, DATE -> row.getInt(position);
            case TIME -> cutMillis(row.getInt(position));
            case FLOAT -> Float.floatToIntBits(row.getFloat(position));
            case DOUBLE -> Double.doubleToLongBits(row.getDouble(position));
            default -> row.getLong(position);
        };
    }

    private void appendBytes(RowData row, int position, BytesVector vector) {
        if (row instanceof BinaryRowData binary && BinaryRowData.LITTLE_ENDIAN) {
            appendInPlace(binary, position, vector);
        } else if (kind == DataType.Kind.CHAR || kind == DataType.Kind.VARCHAR) {
            BinaryStringData text = (BinaryStringData) row.getString(position);
            copy(text.getSegments(), text.getOffset(), text.getSizeInBytes(), vector);
        } else {
            vector.append(row.getBinary(position));
        }
    }

    /**
     * Reads the field's word itself, as the getters would make objects. With the top bit set, the
     * word is up to 7 bytes under their count; otherwise it is an offset over a length. Flink keeps
     * this layout fixed, since savepoints hold it.
     */
    private static void appendInPlace(BinaryRowData row, int position, BytesVector vector) {
        long word = row.getLong(position);
        if (word >= 0) {
            copy(row.getSegments(), row.getOffset() + (int) (word >>> 32), (int) word, vector);
            return;
        }
        int length = (int) (word >>> 56) & 0x7F;
        int start = vector.reserve(length);
        byte[] data = vector.data();
        for (int i = 0; i < length; i++) {
            data[start + i] = (byte) (word >>> (Byte.SIZE * i));
        }
    }

    private static void copy(MemorySegment[] from, int offset, int length, BytesVector vector) {
        int start = vector.reserve(length);
        BinarySegmentUtils.copyToBytes(from, offset, vector.data(), start, length);
    }

    private void appendDecimal(DecimalData value, ColumnVector vector) {
        if (value.scale() != type.scale() || value.precision() > type.precision()) {
            JavaValues.append(vector, type, value.toBigDecimal()); // Rescales it, or refuses.
        } else if (vector instanceof LongVector compact) {
            compact.append(value.toUnscaledLong());
        } else {
            ((BytesVector) vector).append(value.toUnscaledBytes());
        }
    }

    private void appendTimestamp(TimestampData value, ColumnVector vector) {
        if (vector instanceof StructVector fine) {
            ((LongVector) fine.child(0)).append(value.getMillisecond());
            ((LongVector) fine.child(1))
                    .append(value.getNanoOfMillisecond() / stepNanos * (long) stepNanos);
            fine.finishValue();
        } else {
            ((LongVector) vector).append(cutMillis(value.getMillisecond()));
        }
    }

    private long cutMillis(long millis) {
        return stepNanos <= NANOS_PER_MILLI
                ? millis
                : millis - Math.floorMod(millis, stepNanos / NANOS_PER_MILLI);
    }

    private void appendArray(ArrayData array, ListVector list) {
        for (int i = 0; i < array.size(); i++) {
            parts[0].appendElement(array, i, list.elements());
        }
        list.finishValue();
    }

    private void appendMap(MapData map, ListVector list) {
        StructVector entries = (StructVector) list.elements();
        ArrayData keys = map.keyArray();
        ArrayData values = map.valueArray();
        for (int i = 0; i < keys.size(); i++) {
            parts[0].appendElement(keys, i, entries.child(0));
            parts[1].appendElement(values, i, entries.child(1));
            entries.finishValue();
        }
        list.finishValue();
    }

    private void appendRow(RowData row, StructVector struct) {
        for (int i = 0; i < parts.length; i++) {
            parts[i].append(row, i, struct.child(i));
        }
        struct.finishValue();
    }

    private void appendElement(ArrayData array, int index, ColumnVector vector) {
        element.setField(0, elementGetter.getElementOrNull(array, index));
        append(element, 0, vector);
    }
}
