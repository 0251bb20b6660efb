package io.flusslite.common.column;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.type.DataType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Moves single values between vectors and Java objects: the convenient path, not the fast one.
 *
 * <p>The classes are Boolean, Byte, Short, Integer, Long, Float, Double, BigDecimal, String,
 * byte[], LocalDate, LocalTime, LocalDateTime and Instant; a List for an ARRAY or a ROW; and a Map
 * for a MAP or, from element to count, a MULTISET. Any whole number that fits is accepted for an
 * integer column. Times are cut to their column's precision, and TIME to milliseconds.
 */
public final class JavaValues {
    private static final int NANOS_PER_MILLI = 1_000_000;

    private JavaValues() {}

    /** Appends a value. After a failure the caller truncates the vector, as it may hold a part. */
    public static void append(ColumnVector vector, DataType type, @Nullable Object value) {
        if (value == null) {
            vector.appendNull();
            return;
        }
        try {
            appendPresent(vector, type, value);
        } catch (ClassCastException | ArithmeticException e) {
            throw doesNotFit(type, value);
        }
    }

    public static @Nullable Object get(ColumnVector vector, DataType type, int row) {
        if (vector.isNull(row)) {
            return null;
        }
        return switch (type.kind()) {
            case BOOLEAN -> longAt(vector, row) != 0;
            case TINYINT -> (byte) longAt(vector, row);
            case SMALLINT -> (short) longAt(vector, row);
            case INT -> (int) longAt(vector, row);
            case BIGINT -> longAt(vector, row);
            case FLOAT -> Float.intBitsToFloat((int) longAt(vector, row));
            case DOUBLE -> Double.longBitsToDouble(longAt(vector, row));
            case DECIMAL ->
                    vector instanceof BytesVector wide
                            ? new BigDecimal(new BigInteger(wide.get(row)), type.scale())
                            : BigDecimal.valueOf(longAt(vector, row), type.scale());
            case CHAR, VARCHAR -> new String(((BytesVector) vector).get(row), UTF_8);
            case BINARY, VARBINARY -> ((BytesVector) vector).get(row);
            case DATE -> LocalDate.ofEpochDay(intAt(vector, row));
            // Nothing keeps a writer's time within the day, so it wraps around midnight.
            case TIME -> LocalTime.MIDNIGHT.plus(intAt(vector, row), ChronoUnit.MILLIS);
            case TIMESTAMP -> LocalDateTime.ofInstant(instantAt(vector, row), ZoneOffset.UTC);
            case TIMESTAMP_LTZ -> instantAt(vector, row);
            case ARRAY -> listAt((ListVector) vector, type, row);
            case MAP, MULTISET -> mapAt((ListVector) vector, type, row);
            case ROW -> fieldsAt((StructVector) vector, type, row);
        };
    }

    /** One row of a batch whose columns have the given types. */
    public static List<@Nullable Object> row(RowBatch batch, List<DataType> types, int row) {
        List<@Nullable Object> values = new ArrayList<>(types.size());
        for (int i = 0; i < types.size(); i++) {
            values.add(get(batch.column(i), types.get(i), row));
        }
        return values;
    }

    private static void appendPresent(ColumnVector vector, DataType type, Object value) {
        switch (type.kind()) {
            case DECIMAL -> appendDecimal(vector, type, (BigDecimal) value);
            case CHAR, VARCHAR -> ((BytesVector) vector).append(((String) value).getBytes(UTF_8));
            case BINARY, VARBINARY -> ((BytesVector) vector).append((byte[]) value);
            case TIMESTAMP ->
                    appendInstant(vector, type, ((LocalDateTime) value).toInstant(ZoneOffset.UTC));
            case TIMESTAMP_LTZ -> appendInstant(vector, type, (Instant) value);
            case ARRAY -> appendList((ListVector) vector, type, (List<?>) value);
            case MAP, MULTISET -> appendMap((ListVector) vector, type, (Map<?, ?>) value);
            case ROW -> appendFields((StructVector) vector, type, (List<?>) value);
            default -> ((LongVector) vector).append(toLong(type, value));
        }
    }

    private static long toLong(DataType type, Object value) {
        return switch (type.kind()) {
            case BOOLEAN -> (Boolean) value ? 1 : 0;
            case TINYINT -> whole(type, value, Byte.SIZE);
            case SMALLINT -> whole(type, value, Short.SIZE);
            case INT -> whole(type, value, Integer.SIZE);
            case FLOAT -> Float.floatToIntBits((Float) value);
            case DOUBLE -> Double.doubleToLongBits((Double) value);
            case DATE -> Math.toIntExact(((LocalDate) value).toEpochDay());
            case TIME -> cut(((LocalTime) value).toNanoOfDay(), type) / NANOS_PER_MILLI;
            default -> whole(type, value, Long.SIZE);
        };
    }

    private static long whole(DataType type, Object value, int bits) {
        if (value instanceof Long
                || value instanceof Integer
                || value instanceof Short
                || value instanceof Byte) {
            long number = ((Number) value).longValue();
            if (number >> (bits - 1) == number >> (Long.SIZE - 1)) {
                return number;
            }
        }
        throw doesNotFit(type, value);
    }

    private static long cut(long nanos, DataType type) {
        long unit = (long) Math.pow(10, 9 - type.precision());
        return nanos / unit * unit;
    }

    private static void appendDecimal(ColumnVector vector, DataType type, BigDecimal value) {
        BigDecimal scaled = value.setScale(type.scale(), RoundingMode.UNNECESSARY);
        if (scaled.precision() > type.precision()) {
            throw doesNotFit(type, value);
        }
        if (vector instanceof BytesVector wide) {
            wide.append(scaled.unscaledValue().toByteArray());
        } else {
            ((LongVector) vector).append(scaled.unscaledValue().longValueExact());
        }
    }

    private static void appendInstant(ColumnVector vector, DataType type, Instant value) {
        long nanos = cut(value.getNano(), type);
        Instant kept = Instant.ofEpochSecond(value.getEpochSecond(), nanos);
        if (vector instanceof StructVector fine) {
            ((LongVector) fine.child(0)).append(kept.toEpochMilli());
            ((LongVector) fine.child(1)).append(nanos % NANOS_PER_MILLI);
            fine.finishValue();
        } else {
            ((LongVector) vector).append(kept.toEpochMilli());
        }
    }

    private static void appendList(ListVector list, DataType type, List<?> elements) {
        elements.forEach(element -> append(list.elements(), type.child(0), element));
        list.finishValue();
    }

    private static void appendMap(ListVector list, DataType type, Map<?, ?> map) {
        StructVector entries = (StructVector) list.elements();
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            append(entries.child(0), type.child(0), entry.getKey());
            append(entries.child(1), valueType(type), entry.getValue());
            entries.finishValue();
        }
        list.finishValue();
    }

    private static void appendFields(StructVector struct, DataType type, List<?> fields) {
        if (fields.size() != struct.childCount()) {
            throw doesNotFit(type, fields);
        }
        for (int i = 0; i < fields.size(); i++) {
            append(struct.child(i), type.child(i), fields.get(i));
        }
        struct.finishValue();
    }

    private static int intAt(ColumnVector vector, int row) {
        return (int) longAt(vector, row);
    }

    private static long longAt(ColumnVector vector, int row) {
        return ((LongVector) vector).get(row);
    }

    private static Instant instantAt(ColumnVector vector, int row) {
        return vector instanceof StructVector fine
                ? instantAt(fine.child(0), row).plusNanos(longAt(fine.child(1), row))
                : Instant.ofEpochMilli(longAt(vector, row));
    }

    private static List<@Nullable Object> listAt(ListVector list, DataType type, int row) {
        List<@Nullable Object> elements = new ArrayList<>(list.length(row));
        for (int i = list.start(row); i < list.start(row + 1); i++) {
            elements.add(get(list.elements(), type.child(0), i));
        }
        return elements;
    }

    private static Map<@Nullable Object, @Nullable Object> mapAt(
            ListVector list, DataType type, int row) {
        StructVector entries = (StructVector) list.elements();
        Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
        for (int i = list.start(row); i < list.start(row + 1); i++) {
            map.put(
                    get(entries.child(0), type.child(0), i),
                    get(entries.child(1), valueType(type), i));
        }
        return map;
    }

    private static List<@Nullable Object> fieldsAt(StructVector struct, DataType type, int row) {
        List<@Nullable Object> fields = new ArrayList<>(struct.childCount());
        for (int i = 0; i < struct.childCount(); i++) {
            fields.add(get(struct.child(i), type.child(i), row));
        }
        return fields;
    }

    private static DataType valueType(DataType type) {
        return type.kind() == DataType.Kind.MAP ? type.child(1) : DataType.INT;
    }

    private static FlussLiteException doesNotFit(DataType type, Object value) {
        return FlussLiteException.invalid(
                "The %s %.100s does not fit type %s. Convert it first.",
                value.getClass().getSimpleName(), value, type);
    }
}
