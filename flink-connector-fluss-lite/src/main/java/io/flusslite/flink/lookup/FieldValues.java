package io.flusslite.flink.lookup;

import io.flusslite.common.table.Column;
import io.flusslite.flink.row.FlinkTypes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Takes some fields of Flink's rows as a list that is equal to another if their values are. As in a
 * key, all NaNs are one value, and 0.0 and -0.0 are two. Thread-safe.
 */
final class FieldValues {
    private final List<LogicalType> types;
    private final List<RowData.FieldGetter> getters = new ArrayList<>();

    /** For the {@code chosen} columns of rows that hold {@code layout}. */
    FieldValues(List<Column> layout, List<Column> chosen) {
        types =
                chosen.stream()
                        .map(column -> FlinkTypes.toFlink(column.type()).copy(true))
                        .toList();
        for (int i = 0; i < types.size(); i++) {
            getters.add(RowData.createFieldGetter(types.get(i), layout.indexOf(chosen.get(i))));
        }
    }

    /** The list may point into the row. */
    List<@Nullable Object> of(RowData row) {
        List<@Nullable Object> values = new ArrayList<>(types.size());
        for (int i = 0; i < types.size(); i++) {
            values.add(comparable(getters.get(i).getFieldOrNull(row), types.get(i)));
        }
        return values;
    }

    private static @Nullable Object comparable(@Nullable Object value, LogicalType type) {
        if (value instanceof byte[] bytes) {
            return ByteBuffer.wrap(bytes);
        } else if (value instanceof ArrayData array) {
            return elements(array, type.getChildren().get(0));
        } else if (value instanceof MapData map) {
            return entries(map, type.getChildren());
        } else if (value instanceof RowData row) {
            return fields(row, type.getChildren());
        }
        return value;
    }

    private static List<@Nullable Object> elements(ArrayData array, LogicalType type) {
        ArrayData.ElementGetter getter = ArrayData.createElementGetter(type.copy(true));
        List<@Nullable Object> elements = new ArrayList<>(array.size());
        for (int i = 0; i < array.size(); i++) {
            elements.add(comparable(getter.getElementOrNull(array, i), type));
        }
        return elements;
    }

    /** A MULTISET has one part, and counts as its values. */
    private static Map<@Nullable Object, @Nullable Object> entries(
            MapData map, List<LogicalType> parts) {
        List<@Nullable Object> keys = elements(map.keyArray(), parts.get(0));
        List<@Nullable Object> values =
                elements(map.valueArray(), parts.size() == 2 ? parts.get(1) : new IntType());
        Map<@Nullable Object, @Nullable Object> entries = new HashMap<>();
        for (int i = 0; i < keys.size(); i++) {
            entries.put(keys.get(i), values.get(i));
        }
        return entries;
    }

    private static List<@Nullable Object> fields(RowData row, List<LogicalType> types) {
        List<@Nullable Object> fields = new ArrayList<>(types.size());
        for (int i = 0; i < types.size(); i++) {
            LogicalType type = types.get(i).copy(true);
            fields.add(comparable(RowData.createFieldGetter(type, i).getFieldOrNull(row), type));
        }
        return fields;
    }
}
