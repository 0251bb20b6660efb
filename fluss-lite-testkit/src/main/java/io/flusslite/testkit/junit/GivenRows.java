package io.flusslite.testkit.junit;

import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.FieldNames;
import io.flusslite.common.type.DataType;
import java.lang.reflect.Array;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** Turns the rows that a test gives into {@link JavaValues}, as a table would return them. */
final class GivenRows {
    private final List<DataType.Field> columns;
    private final List<DataType.Field> key;

    GivenRows(io.flusslite.common.table.Schema schema) {
        columns = fields(schema.columns());
        key = fields(schema.select(schema.primaryKey()));
    }

    /** A value for each column. */
    List<@Nullable Object> values(@Nullable Object row) {
        return stored(match(row, columns, columns), columns);
    }

    /** The primary key of a whole row, or of a row that has only the key's columns. */
    List<@Nullable Object> key(@Nullable Object row) {
        return stored(match(row, key, columns), key);
    }

    /** The values of the primary key's columns, in the key's order. */
    List<@Nullable Object> keyValues(List<?> values) {
        return stored(byPosition(values, key, key), key);
    }

    private static List<DataType.Field> fields(List<io.flusslite.common.table.Column> columns) {
        return columns.stream()
                .map(column -> new DataType.Field(column.name(), column.type()))
                .toList();
    }

    /**
     * Passes each value through its column, so that 1 equals 1L in a BIGINT and 1.5 equals 1.50.
     */
    private static List<@Nullable Object> stored(
            List<@Nullable Object> given, List<DataType.Field> fields) {
        List<@Nullable Object> values = new ArrayList<>();
        for (int i = 0; i < fields.size(); i++) {
            DataType type = fields.get(i).type();
            try {
                Object value = plain(given.get(i), type);
                if (value == null && !type.nullable()) {
                    throw FlussLiteException.invalid("It cannot be NULL. Give a value.");
                }
                ColumnVector vector = ColumnVector.of(type);
                JavaValues.append(vector, type, value);
                values.add(JavaValues.get(vector, type, 0));
            } catch (FlussLiteException e) {
                throw e.during("Column '" + fields.get(i).name() + "'");
            }
        }
        return values;
    }

    /** The row's values for {@code wanted}, which is all of {@code all} or a part. */
    private static List<@Nullable Object> match(
            @Nullable Object row, List<DataType.Field> wanted, List<DataType.Field> all) {
        if (row instanceof Record record) {
            return byName(components(record), record.getClass().getSimpleName(), wanted, all);
        }
        if (row instanceof Row flink) {
            Set<String> names = flink.getFieldNames(/* includeNamedPositions= */ false);
            if (names != null) {
                Map<String, @Nullable Object> named = new TreeMap<>();
                names.forEach(name -> named.put(name, flink.getField(name)));
                return byName(named, "The row", wanted, all);
            }
            return byPosition(
                    IntStream.range(0, flink.getArity()).mapToObj(flink::getField).toList(),
                    wanted,
                    all);
        }
        if (row instanceof List<?> values) {
            return byPosition(values, wanted, all);
        }
        throw FlussLiteException.invalid(
                "%.100s is no row. Give a Java record, or the values in Row.of(...) or a List.",
                row == null ? "null" : "The " + row.getClass().getSimpleName() + " " + row);
    }

    private static List<@Nullable Object> byPosition(
            List<?> values, List<DataType.Field> wanted, List<DataType.Field> all) {
        if (values.size() == wanted.size() && (wanted.size() < all.size() || wanted.equals(all))) {
            return new ArrayList<>(values);
        }
        if (values.size() != all.size()) {
            throw FlussLiteException.invalid(
                    "Expected one value for each of %s, but got %d: %.100s.",
                    names(wanted), values.size(), values);
        }
        List<@Nullable Object> picked = new ArrayList<>();
        wanted.forEach(field -> picked.add(values.get(all.indexOf(field))));
        return picked;
    }

    private static List<@Nullable Object> byName(
            Map<String, @Nullable Object> given,
            String owner,
            List<DataType.Field> wanted,
            List<DataType.Field> all) {
        Map<String, @Nullable Object> byColumn = new HashMap<>();
        Iterator<String> matched =
                FieldNames.columnsOf(given.keySet(), owner, names(all)).iterator();
        given.values().forEach(value -> byColumn.put(matched.next(), value));
        List<@Nullable Object> values = new ArrayList<>();
        for (String column : names(wanted)) {
            if (!byColumn.containsKey(column)) {
                throw FlussLiteException.invalid(
                        "%s has no field for column '%s'. Add one; its fields are %s.",
                        owner, column, given.keySet());
            }
            values.add(byColumn.get(column));
        }
        return values;
    }

    private static List<String> names(List<DataType.Field> fields) {
        return fields.stream().map(DataType.Field::name).toList();
    }

    private static Map<String, @Nullable Object> components(Record record) {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        for (RecordComponent component : record.getClass().getRecordComponents()) {
            try {
                java.lang.reflect.Method accessor = component.getAccessor();
                accessor.trySetAccessible(); // A test's records are seldom public.
                values.put(component.getName(), accessor.invoke(record));
            } catch (ReflectiveOperationException e) {
                throw new FlussLiteException(
                        ErrorCode.INVALID_ARGUMENT,
                        "Cannot read field '%s' of %s. Make the record public, or open its package."
                                .formatted(component.getName(), record.getClass().getName()),
                        e);
            }
        }
        return values;
    }

    /** What fits no rule is left as it is, for {@link JavaValues} to refuse. */
    private static @Nullable Object plain(@Nullable Object value, DataType type) {
        if (value instanceof Optional<?> optional) {
            return plain(optional.orElse(null), type);
        }
        if (value instanceof Enum<?> constant) {
            return constant.name();
        }
        if (value == null || type.isScalar()) {
            return value;
        }
        List<@Nullable Object> parts = new ArrayList<>();
        if (type.kind() == DataType.Kind.ROW) {
            List<@Nullable Object> fields = match(value, type.fields(), type.fields());
            for (int i = 0; i < fields.size(); i++) {
                parts.add(plain(fields.get(i), type.child(i)));
            }
        } else if (value instanceof Map<?, ?> map && type.kind() != DataType.Kind.ARRAY) {
            DataType valueType = type.kind() == DataType.Kind.MAP ? type.child(1) : DataType.INT;
            Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
            map.forEach((k, v) -> entries.put(plain(k, type.child(0)), plain(v, valueType)));
            return entries;
        } else if (value instanceof List<?> list) {
            list.forEach(element -> parts.add(plain(element, type.child(0))));
        } else if (value.getClass().isArray()) {
            for (int i = 0; i < Array.getLength(value); i++) {
                parts.add(plain(Array.get(value, i), type.child(0)));
            }
        } else {
            return value;
        }
        return parts;
    }
}
