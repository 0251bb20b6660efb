package io.flusslite.flink.lookup;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Column;
import io.flusslite.common.type.DataType;
import io.flusslite.flink.job.JobFailures;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/**
 * The values that Flink looks up, as the table's columns would hold them. Those from a stream have
 * their column's type, but a constant keeps its own: {@code id = 1} gives an INT for a BIGINT.
 * Thread-safe.
 */
final class JoinValues {
    private final List<Column> columns;

    JoinValues(List<Column> columns) {
        this.columns = columns;
    }

    /** Empty if no row can match, because a value is NULL or its column cannot hold it. */
    Optional<RowData> fit(RowData given) {
        GenericRowData values =
                (GenericRowData) given; // Flink builds it from the call's arguments.
        GenericRowData fitted = new GenericRowData(columns.size());
        for (int i = 0; i < columns.size(); i++) {
            Object value = values.getField(i);
            Object held = value == null ? null : fit(value, columns.get(i));
            if (held == null) {
                return Optional.empty();
            }
            fitted.setField(i, held);
        }
        return Optional.of(fitted);
    }

    private static @Nullable Object fit(Object value, Column column) {
        DataType type = column.type();
        return switch (type.kind()) {
            case TINYINT ->
                    value instanceof Byte
                            ? value
                            : exact(value, column, BigDecimal::byteValueExact);
            case SMALLINT ->
                    value instanceof Short
                            ? value
                            : exact(value, column, BigDecimal::shortValueExact);
            case INT ->
                    value instanceof Integer
                            ? value
                            : exact(value, column, BigDecimal::intValueExact);
            case BIGINT ->
                    value instanceof Long
                            ? value
                            : exact(value, column, BigDecimal::longValueExact);
            // The nearest value will do, as the planner keeps its own comparison with a constant.
            case FLOAT -> Float.valueOf(number(value, column).floatValue());
            case DOUBLE -> Double.valueOf(number(value, column).doubleValue());
            case DECIMAL ->
                    exact(
                            value,
                            column,
                            number ->
                                    DecimalData.fromBigDecimal(
                                            number.setScale(type.scale(), RoundingMode.UNNECESSARY),
                                            type.precision(),
                                            type.scale()));
            case TIME ->
                    isOnStep(as(Integer.class, value, column) % 1_000 * 1_000_000, type)
                            ? value
                            : null;
            case TIMESTAMP, TIMESTAMP_LTZ ->
                    isOnStep(nanoOfSecond(as(TimestampData.class, value, column)), type)
                            ? value
                            : null;
            case DATE -> as(Integer.class, value, column);
            case BOOLEAN -> as(Boolean.class, value, column);
            case CHAR, VARCHAR -> as(StringData.class, value, column);
            case BINARY, VARBINARY -> as(byte[].class, value, column);
            case ARRAY, MULTISET, MAP, ROW -> value;
        };
    }

    private static int nanoOfSecond(TimestampData time) {
        return Math.floorMod(time.getMillisecond(), 1_000) * 1_000_000
                + time.getNanoOfMillisecond();
    }

    private static boolean isOnStep(int nanoOfSecond, DataType type) {
        return nanoOfSecond % (int) Math.pow(10, 9 - type.precision()) == 0;
    }

    private static @Nullable Object exact(
            Object value, Column column, Function<BigDecimal, @Nullable Object> convert) {
        Number number = number(value, column);
        try {
            return convert.apply(
                    number instanceof BigDecimal decimal
                            ? decimal
                            : new BigDecimal(number.toString()));
        } catch (ArithmeticException | NumberFormatException noSuchValue) {
            return null;
        }
    }

    private static Number number(Object value, Column column) {
        return value instanceof DecimalData decimal
                ? decimal.toBigDecimal()
                : as(Number.class, value, column);
    }

    private static <T> T as(Class<T> expected, Object value, Column column) {
        if (!expected.isInstance(value)) {
            throw JobFailures.forGood(
                    FlussLiteException.invalid(
                            "Column '%s' has type %s, and cannot be looked up by '%s'. CAST the value to that type.",
                            column.name(), column.type(), value));
        }
        return expected.cast(value);
    }
}
