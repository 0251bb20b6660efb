package io.flusslite.flink.schema;

import io.flusslite.common.error.FlussLiteException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Makes a row of each record or POJO. Its field of type {@link RowKind}, if any, gives the change
 * kind.
 */
public final class ObjectWriter<T> {
    private final String name;
    private final Function<Object, GenericRowData> writer;
    private final Optional<MethodHandle> kind;

    /** Throws, naming field and column, unless the class has a fitting field for each column. */
    public ObjectWriter(Class<T> type, RowType rowType) {
        Optional<Field> kindField = ObjectTypes.kindField(type);
        name = type.getSimpleName();
        writer = object(ObjectTypes.root(type, rowType), kindField);
        kind = kindField.map(ObjectWriter::getter);
    }

    public RowData write(T value) {
        GenericRowData row = writer.apply(value);
        if (kind.isPresent()) {
            if (!(Handles.call(kind.get(), value) instanceof RowKind given)) {
                throw FlussLiteException.invalid(
                        "The RowKind of a %s is null. Set it, to INSERT for example.", name);
            }
            row.setRowKind(given);
        }
        return row;
    }

    private static Function<Object, GenericRowData> object(Slot slot, Optional<Field> kind) {
        List<Field> fields = ObjectTypes.dataFields(slot.raw(), kind);
        Map<Integer, Slot> members = slot.members(fields);
        List<String> columns = ((RowType) slot.type()).getFieldNames();
        for (int i = 0; i < columns.size(); i++) {
            if (!members.containsKey(i)) {
                throw FlussLiteException.invalid(
                        "%s has no field for column '%s'. Add one; its fields are %s.",
                        slot.field(),
                        slot.inside(columns.get(i)),
                        fields.stream().map(Field::getName).toList());
            }
        }
        int[] positions = members.keySet().stream().mapToInt(Integer::intValue).toArray();
        MethodHandle[] getters =
                fields.stream().map(ObjectWriter::getter).toArray(MethodHandle[]::new);
        Conversion[] conversions =
                members.values().stream().map(ObjectWriter::conversion).toArray(Conversion[]::new);
        return value -> {
            GenericRowData row = new GenericRowData(positions.length);
            for (int i = 0; i < positions.length; i++) {
                row.setField(positions[i], conversions[i].apply(Handles.call(getters[i], value)));
            }
            return row;
        };
    }

    private static MethodHandle getter(Field field) {
        return Handles.find(field.getDeclaringClass(), lookup -> lookup.unreflectGetter(field));
    }

    private static Conversion conversion(Slot slot) {
        LogicalType type = slot.type();
        Class<?> raw = slot.raw();
        if (raw.isEnum() && type.is(LogicalTypeFamily.CHARACTER_STRING)) {
            return Conversion.keepingNull(value -> StringData.fromString(((Enum<?>) value).name()));
        } else if (Scalars.isScalar(type)) {
            return Conversion.keepingNull(scalar(slot));
        } else if (type.is(LogicalTypeRoot.ARRAY) && raw == List.class) {
            Conversion element = conversion(slot.first());
            return Conversion.keepingNull(
                    value ->
                            new GenericArrayData(
                                    ((List<?>) value).stream().map(element::apply).toArray()));
        } else if (type.is(LogicalTypeRoot.ARRAY) && raw.isArray()) {
            return Conversion.keepingNull(array(slot));
        } else if (Nested.isMap(type) && raw == Map.class) {
            return Conversion.keepingNull(map(slot));
        } else if (type.is(LogicalTypeRoot.ROW) && Handles.hasFields(raw)) {
            return Conversion.keepingNull(object(slot, Optional.empty())::apply);
        }
        throw slot.mismatch();
    }

    private static UnaryOperator<Object> scalar(Slot slot) {
        UnaryOperator<Object> widening =
                Scalars.widening(Scalars.boxed(slot.raw()), slot.type().getDefaultConversion())
                        .orElseThrow(slot::mismatch);
        return value -> {
            try {
                return Scalars.toInternal(slot.type(), widening.apply(value));
            } catch (ArithmeticException e) {
                throw FlussLiteException.invalid(
                        "Field '%s' holds %.100s, which is out of range for column '%s' of type %s. Filter it out, or use a wider column.",
                        slot.field(), value, slot.column(), slot.type());
            }
        };
    }

    private static UnaryOperator<Object> array(Slot slot) {
        Conversion element = conversion(slot.first());
        MethodHandle length = Handles.generic(MethodHandles.arrayLength(slot.raw()));
        MethodHandle getter = Handles.generic(MethodHandles.arrayElementGetter(slot.raw()));
        return value -> {
            @Nullable Object[] elements = new Object[(Integer) Handles.call(length, value)];
            for (int i = 0; i < elements.length; i++) {
                elements[i] = element.apply(Handles.call(getter, value, i));
            }
            return new GenericArrayData(elements);
        };
    }

    private static UnaryOperator<Object> map(Slot slot) {
        Conversion keys = conversion(slot.first());
        Conversion values = conversion(slot.value());
        return map -> {
            Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
            ((Map<?, ?>) map)
                    .forEach((key, value) -> entries.put(keys.apply(key), values.apply(value)));
            return new GenericMapData(entries);
        };
    }
}
