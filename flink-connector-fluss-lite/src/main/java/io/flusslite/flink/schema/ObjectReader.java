package io.flusslite.flink.schema;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.FieldNames;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Makes a record or POJO of each row. Its field of type {@link RowKind}, if any, gets the change
 * kind.
 */
public final class ObjectReader<T> {
    private final Class<T> type;
    private final Function<RowData, Object> reader;

    /** Throws, naming field and column, unless the class can hold these rows. */
    public ObjectReader(Class<T> type, RowType rowType) {
        this.type = type;
        reader = object(ObjectTypes.root(type, rowType), ObjectTypes.kindField(type));
    }

    /** The columns that the class has fields for. */
    public static List<String> columns(Class<?> type, List<String> available) {
        Optional<Field> kind = ObjectTypes.kindField(type);
        return FieldNames.columnsOf(
                ObjectTypes.dataFields(type, kind).stream().map(Field::getName).toList(),
                type.getSimpleName(),
                available);
    }

    public T read(RowData row) {
        return type.cast(reader.apply(row));
    }

    private static Function<RowData, Object> object(Slot slot, Optional<Field> kind) {
        Class<?> type = slot.raw();
        if (!Modifier.isPublic(type.getModifiers()) || Modifier.isAbstract(type.getModifiers())) {
            throw FlussLiteException.invalid(
                    "Flink serializes %s only with Kryo. Make it public, and not abstract.",
                    type.getName());
        }
        List<Field> fields = Handles.fields(type);
        List<Function<RowData, @Nullable Object>> parts = new ArrayList<>();
        slot.members(ObjectTypes.dataFields(type, kind))
                .forEach(
                        (position, member) -> {
                            RowData.FieldGetter getter =
                                    Nested.field((RowType) slot.type(), position);
                            Conversion conversion = conversion(member);
                            parts.add(row -> conversion.apply(getter.getFieldOrNull(row)));
                        });
        kind.ifPresent(field -> parts.add(fields.indexOf(field), RowData::getRowKind));
        return type.isRecord() ? record(type, fields, parts) : pojo(type, fields, parts);
    }

    private static Function<RowData, Object> record(
            Class<?> type, List<Field> fields, List<Function<RowData, @Nullable Object>> parts) {
        MethodType canonical =
                MethodType.methodType(
                        void.class, fields.stream().<Class<?>>map(Field::getType).toList());
        MethodHandle constructor =
                Handles.find(
                        type,
                        lookup ->
                                lookup.findConstructor(type, canonical)
                                        .asFixedArity()
                                        .asSpreader(Object[].class, fields.size()));
        return row -> {
            @Nullable Object[] values = new Object[parts.size()];
            for (int i = 0; i < values.length; i++) {
                values[i] = parts.get(i).apply(row);
            }
            return Handles.call(constructor, values);
        };
    }

    private static Function<RowData, Object> pojo(
            Class<?> type, List<Field> fields, List<Function<RowData, @Nullable Object>> parts) {
        MethodHandle constructor =
                Handles.find(
                        type,
                        lookup ->
                                MethodHandles.dropArguments(
                                        lookup.findConstructor(
                                                type, MethodType.methodType(void.class)),
                                        0,
                                        Object.class));
        List<MethodHandle> setters =
                fields.stream()
                        .map(
                                field ->
                                        Handles.find(
                                                field.getDeclaringClass(),
                                                lookup -> lookup.unreflectSetter(field)))
                        .toList();
        return row -> {
            Object made = Handles.call(constructor, row);
            for (int i = 0; i < setters.size(); i++) {
                Handles.call(setters.get(i), made, parts.get(i).apply(row));
            }
            return made;
        };
    }

    private static Conversion conversion(Slot slot) {
        UnaryOperator<Object> present = present(slot);
        if (!slot.raw().isPrimitive()) {
            return Conversion.keepingNull(present);
        }
        return value -> {
            if (value == null) {
                throw FlussLiteException.invalid(
                        "Column '%s' is NULL, which field '%s' cannot hold. Declare the field as %s.",
                        slot.column(), slot.field(), Scalars.boxed(slot.raw()).getSimpleName());
            }
            return present.apply(value);
        };
    }

    private static UnaryOperator<Object> present(Slot slot) {
        LogicalType type = slot.type();
        Class<?> raw = slot.raw();
        if (raw.isEnum() && type.is(LogicalTypeFamily.CHARACTER_STRING)) {
            return constants(slot);
        } else if (Scalars.isScalar(type)) {
            UnaryOperator<Object> widening =
                    Scalars.widening(type.getDefaultConversion(), Scalars.boxed(raw))
                            .orElseThrow(slot::mismatch);
            return value -> widening.apply(Scalars.toJava(type, value));
        } else if (type.is(LogicalTypeRoot.ARRAY) && raw == List.class) {
            Function<ArrayData, List<@Nullable Object>> elements = elements(slot.first());
            return value -> elements.apply((ArrayData) value);
        } else if (type.is(LogicalTypeRoot.ARRAY) && raw.isArray()) {
            return array(slot);
        } else if (Nested.isMap(type) && raw == Map.class) {
            return map(slot);
        } else if (type.is(LogicalTypeRoot.ROW) && Handles.hasFields(raw)) {
            Function<RowData, Object> object = object(slot, Optional.empty());
            return value -> object.apply((RowData) value);
        }
        throw slot.mismatch();
    }

    private static UnaryOperator<Object> constants(Slot slot) {
        Map<String, Object> byName = new LinkedHashMap<>();
        for (Object constant : slot.raw().getEnumConstants()) {
            byName.put(((Enum<?>) constant).name(), constant);
        }
        boolean padded = slot.type().is(LogicalTypeRoot.CHAR);
        return value -> {
            Object constant =
                    byName.get(padded ? value.toString().stripTrailing() : value.toString());
            if (constant == null) {
                throw FlussLiteException.invalid(
                        "Column '%s' holds '%.100s', but field '%s' takes only %s. Add the constant, or declare the field as String.",
                        slot.column(), value, slot.field(), byName.keySet());
            }
            return constant;
        };
    }

    private static Function<ArrayData, List<@Nullable Object>> elements(Slot element) {
        ArrayData.ElementGetter getter = Nested.elements(element.type());
        Conversion conversion = conversion(element);
        return array -> {
            List<@Nullable Object> list = new ArrayList<>(array.size());
            for (int i = 0; i < array.size(); i++) {
                list.add(conversion.apply(getter.getElementOrNull(array, i)));
            }
            return list;
        };
    }

    private static UnaryOperator<Object> array(Slot slot) {
        Function<ArrayData, List<@Nullable Object>> elements = elements(slot.first());
        MethodHandle constructor = Handles.generic(MethodHandles.arrayConstructor(slot.raw()));
        MethodHandle setter = Handles.generic(MethodHandles.arrayElementSetter(slot.raw()));
        return value -> {
            List<@Nullable Object> list = elements.apply((ArrayData) value);
            Object array = Handles.call(constructor, list.size());
            for (int i = 0; i < list.size(); i++) {
                Handles.call(setter, array, i, list.get(i));
            }
            return array;
        };
    }

    private static UnaryOperator<Object> map(Slot slot) {
        Function<ArrayData, List<@Nullable Object>> keysOf = elements(slot.first());
        Function<ArrayData, List<@Nullable Object>> valuesOf = elements(slot.value());
        return value -> {
            List<@Nullable Object> keys = keysOf.apply(((MapData) value).keyArray());
            List<@Nullable Object> values = valuesOf.apply(((MapData) value).valueArray());
            Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
            for (int i = 0; i < keys.size(); i++) {
                map.put(keys.get(i), values.get(i));
            }
            return map;
        };
    }
}
