package io.flusslite.common.table;

import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.config.Parsers;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.type.DataType;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;

/** The text form of partition values. Each value has exactly one, which is its identity. */
public final class PartitionValues {
    private static final int MAX_CHARS = 1_024;

    private PartitionValues() {}

    /** The text of a row's value in a partition column. */
    public static String format(Column column, ColumnVector vector, int row) {
        Object value = JavaValues.get(vector, column.type(), row);
        if (value == null) {
            throw FlussLiteException.invalid(
                    "Partition column '%s' is NULL. Give it a value, with COALESCE for example.",
                    column.name());
        }
        String text;
        if (value instanceof byte[] bytes) {
            text = HexFormat.of().formatHex(bytes);
        } else if (value instanceof BigDecimal decimal) {
            text = decimal.toPlainString();
        } else if (value instanceof LocalTime time) {
            text = DateTimeFormatter.ISO_LOCAL_TIME.format(time);
        } else if (value instanceof LocalDateTime time) {
            text = DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time).replace('T', ' ');
        } else {
            text = value.toString();
        }
        if (text.length() > MAX_CHARS) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A value of partition column '%s' has %d characters; the limit is %d.",
                    column.name(),
                    text.length(),
                    MAX_CHARS);
        }
        return text;
    }

    /** The one form of values that a user wrote, such as {@code 7} for the INT {@code 007}. */
    public static List<String> canonical(TableDefinition table, List<String> values) {
        List<Column> columns = table.schema().select(table.partitionKey());
        if (values.size() != columns.size()) {
            throw FlussLiteException.invalid(
                    "A partition needs one value for each of %s, not %s.",
                    table.partitionKey(), values);
        }
        return IntStream.range(0, values.size())
                .mapToObj(i -> canonical(columns.get(i), values.get(i)))
                .toList();
    }

    /** The one form of a single value that a user wrote. */
    public static String canonical(Column column, String text) {
        ColumnVector vector = ColumnVector.of(column.type());
        try {
            JavaValues.append(vector, column.type(), parse(column.type(), text));
        } catch (IllegalArgumentException | DateTimeException e) {
            throw FlussLiteException.invalid(
                    "'%.100s' is no value of partition column '%s', which has type %s.",
                    text, column.name(), column.type());
        }
        return format(column, vector, 0);
    }

    /** The Java value of a text. */
    public static Object parse(DataType type, String text) {
        return switch (type.kind()) {
            case BOOLEAN -> Parsers.bool(text);
            case TINYINT, SMALLINT, INT, BIGINT -> Long.valueOf(text);
            case FLOAT -> Float.valueOf(text);
            case DOUBLE -> Double.valueOf(text);
            case DECIMAL -> parseDecimal(text);
            case CHAR, VARCHAR -> text;
            case BINARY, VARBINARY -> HexFormat.of().parseHex(text);
            case DATE -> LocalDate.parse(text);
            case TIME -> LocalTime.parse(text);
            case TIMESTAMP -> LocalDateTime.parse(text.replace(' ', 'T'));
            case TIMESTAMP_LTZ -> Instant.parse(text.replace(' ', 'T'));
            case ARRAY, MULTISET, MAP, ROW -> throw new IllegalArgumentException("not scalar");
        };
    }

    private static BigDecimal parseDecimal(String text) {
        BigDecimal value = new BigDecimal(text);
        if (Math.abs((long) value.scale()) > MAX_CHARS) { // Rescaling 1e999999999 takes minutes.
            throw new IllegalArgumentException("exponent out of range");
        }
        return value;
    }
}
