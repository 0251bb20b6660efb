package io.flusslite.flink.schema;

import io.flusslite.common.config.Parsers;
import io.flusslite.common.error.FlussLiteException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Reads a row from a JSON object, or a change as {@link JsonWriter} writes it. A missing field is
 * NULL.
 */
public final class JsonReader {
    private static final int MAX_NUMBER_CHARS = 1_000;
    private static final Function<String, RowKind> KINDS = Parsers.oneOf(RowKind.class);

    private final Function<Map<?, ?>, GenericRowData> reader;

    public JsonReader(RowType rowType) {
        reader = row(rowType, "");
    }

    public RowData read(String text) {
        Map<?, ?> object = JsonTree.parseObject(text);
        if (object.size() != 2
                || !(object.get(JsonWriter.KIND) instanceof String kind)
                || !(object.get(JsonWriter.ROW) instanceof Map<?, ?> fields)) {
            return reader.apply(object);
        }
        GenericRowData row = reader.apply(fields);
        try {
            row.setRowKind(KINDS.apply(kind));
        } catch (IllegalArgumentException e) {
            throw FlussLiteException.invalid(
                    "'%s' cannot be '%.100s': %s.", JsonWriter.KIND, kind, e.getMessage());
        }
        return row;
    }

    private static Function<Map<?, ?>, GenericRowData> row(RowType type, String prefix) {
        List<String> names = type.getFieldNames();
        Map<Object, Integer> positions = new HashMap<>();
        names.forEach(name -> positions.put(name, positions.size()));
        List<Conversion> conversions =
                type.getFields().stream()
                        .map(field -> conversion(field.getType(), prefix + field.getName()))
                        .toList();
        return object -> {
            GenericRowData row = new GenericRowData(names.size());
            object.forEach(
                    (name, value) -> {
                        Integer position = positions.get(name);
                        if (position == null) {
                            throw FlussLiteException.invalid(
                                    "The JSON field '%s%.100s' is none of the columns %s. Rename or remove it.",
                                    prefix, name, names);
                        }
                        row.setField(position, conversions.get(position).apply(value));
                    });
            return row;
        };
    }

    private static Conversion conversion(LogicalType type, String column) {
        UnaryOperator<Object> present = present(type, column);
        return Conversion.keepingNull(
                value -> {
                    try {
                        return present.apply(value);
                    } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
                        throw FlussLiteException.invalid(
                                "Column '%s' has type %s, which cannot hold the JSON value %.100s. Correct it, or filter it out.",
                                column, type, value);
                    }
                });
    }

    private static UnaryOperator<Object> present(LogicalType type, String column) {
        if (type instanceof RowType fields) {
            Function<Map<?, ?>, GenericRowData> row = row(fields, column + ".");
            return value -> row.apply(as(Map.class, value));
        } else if (type.is(LogicalTypeRoot.ARRAY)) {
            Conversion element = conversion(Nested.first(type), column + "[]");
            return value -> {
                List<?> elements = as(List.class, value);
                return new GenericArrayData(elements.stream().map(element::apply).toArray());
            };
        } else if (Nested.isMap(type)) {
            return map(
                    conversion(Nested.first(type), column + "[]"),
                    conversion(Nested.value(type), column + "[]"));
        }
        return value -> Scalars.toInternal(type, scalar(type, as(String.class, value)));
    }

    private static UnaryOperator<Object> map(Conversion keys, Conversion values) {
        return given -> {
            Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
            if (given instanceof Map<?, ?> object) {
                object.forEach((key, value) -> entries.put(keys.apply(key), values.apply(value)));
            } else {
                for (Object entry : as(List.class, given)) {
                    if (!(entry instanceof List<?> pair) || pair.size() != 2) {
                        throw new IllegalArgumentException("no pair");
                    }
                    entries.put(keys.apply(pair.get(0)), values.apply(pair.get(1)));
                }
            }
            return new GenericMapData(entries);
        };
    }

    private static Object scalar(LogicalType type, String text) {
        if (type.is(LogicalTypeFamily.NUMERIC) && text.length() > MAX_NUMBER_CHARS) {
            throw new IllegalArgumentException("too long");
        }
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> Parsers.bool(text);
            case TINYINT -> Byte.valueOf(text);
            case SMALLINT -> Short.valueOf(text);
            case INTEGER -> Integer.valueOf(text);
            case BIGINT -> Long.valueOf(text);
            case FLOAT -> inRange(Float.valueOf(text), text);
            case DOUBLE -> inRange(Double.valueOf(text), text);
            case DECIMAL -> new BigDecimal(text);
            case BINARY, VARBINARY -> Base64.getDecoder().decode(text);
            case DATE -> LocalDate.parse(text);
            case TIME_WITHOUT_TIME_ZONE -> LocalTime.parse(text);
            case TIMESTAMP_WITHOUT_TIME_ZONE -> LocalDateTime.parse(text.replace(' ', 'T'));
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> Instant.parse(text.replace(' ', 'T'));
            default -> text;
        };
    }

    private static Number inRange(Number value, String text) {
        if (Double.isInfinite(value.doubleValue()) && !text.endsWith("Infinity")) {
            throw new ArithmeticException("overflow");
        }
        return value;
    }

    private static <T> T as(Class<T> shape, Object value) {
        if (!shape.isInstance(value)) {
            throw new IllegalArgumentException("another shape");
        }
        return shape.cast(value);
    }
}
