package io.flusslite.testkit.rows;

import io.flusslite.common.error.FlussLiteException;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import org.apache.flink.api.java.tuple.Tuple;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** Turns any row or value into one that compares by its content, and prints it. */
public final class Values {
    private static final int MAX_DEPTH = 100;

    /** Numbers and texts by their value, lists by their elements, and all else by its text. */
    public static final Comparator<@Nullable Object> ORDER = Values::compare;

    private Values() {}

    private record Bytes(String hex) {
        @Override
        public String toString() {
            return "x'" + hex + "'";
        }
    }

    /**
     * Rows, tuples and arrays become lists, less a row's kind. Records, and objects with no {@code
     * equals} of their own, become maps from the names of their fields.
     */
    public static @Nullable Object comparable(@Nullable Object value) {
        return convert(value, 0);
    }

    /** Likewise for each value of a list. */
    public static List<@Nullable Object> comparableList(List<? extends @Nullable Object> values) {
        return list(values.size(), values::get, 0);
    }

    private static @Nullable Object convert(@Nullable Object value, int depth) {
        if (depth > MAX_DEPTH) {
            throw FlussLiteException.invalid(
                    "A value is nested more than %d deep, or refers to itself. Give its class an equals method.",
                    MAX_DEPTH);
        }
        if (value == null
                || value instanceof String
                || value instanceof Number
                || value instanceof Enum) {
            return value;
        } else if (value instanceof byte[] bytes) {
            return new Bytes(HexFormat.of().formatHex(bytes));
        } else if (value.getClass().isArray()) {
            return list(Array.getLength(value), i -> Array.get(value, i), depth);
        } else if (value instanceof List<?> elements) {
            return list(elements.size(), elements::get, depth);
        } else if (value instanceof Tuple tuple) {
            return list(tuple.getArity(), i -> tuple.<Object>getField(i), depth);
        } else if (value instanceof Row row) {
            Set<String> names = row.getFieldNames(false);
            List<String> sorted = names == null ? List.of() : names.stream().sorted().toList();
            return list(
                    row.getArity(),
                    i -> names == null ? row.getField(i) : row.getField(sorted.get(i)),
                    depth);
        } else if (value instanceof Map<?, ?> map) {
            Map<@Nullable Object, @Nullable Object> converted = new LinkedHashMap<>();
            map.forEach(
                    (key, entry) ->
                            converted.put(convert(key, depth + 1), convert(entry, depth + 1)));
            return converted;
        }
        return value instanceof Record || !definesEquals(value.getClass())
                ? fields(value, depth)
                : value;
    }

    private static List<@Nullable Object> list(
            int size, IntFunction<@Nullable Object> element, int depth) {
        List<@Nullable Object> converted = new ArrayList<>(size);
        for (int i = 0; i < size; i++) {
            converted.add(convert(element.apply(i), depth + 1));
        }
        return converted;
    }

    private static Map<String, @Nullable Object> fields(Object value, int depth) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        for (Class<?> type = value.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0
                        && !field.isSynthetic()) {
                    fields.put(field.getName(), convert(read(field, value), depth + 1));
                }
            }
        }
        return fields;
    }

    private static @Nullable Object read(Field field, Object owner) {
        try {
            field.setAccessible(true);
            return field.get(owner);
        } catch (IllegalAccessException | InaccessibleObjectException e) {
            throw FlussLiteException.invalid(
                    "A %s cannot be compared: it has no equals method, and its fields are closed. Map it to a record first.",
                    owner.getClass().getName());
        }
    }

    private static boolean definesEquals(Class<?> type) {
        try {
            return type.getMethod("equals", Object.class).getDeclaringClass() != Object.class;
        } catch (NoSuchMethodException e) {
            throw new LinkageError("Every object has equals.", e);
        }
    }

    @SuppressWarnings("unchecked") // Both are of one class.
    private static int compare(@Nullable Object left, @Nullable Object right) {
        if (left instanceof List<?> first && right instanceof List<?> second) {
            return Arrays.compare(first.toArray(), second.toArray(), ORDER);
        }
        int byClass = className(left).compareTo(className(right));
        if (byClass != 0) {
            return byClass;
        }
        return left instanceof Comparable && right != null
                ? ((Comparable<Object>) left).compareTo(right)
                : String.valueOf(left).compareTo(String.valueOf(right));
    }

    private static String className(@Nullable Object value) {
        return value == null ? "" : value instanceof List ? "List" : value.getClass().getName();
    }
}
