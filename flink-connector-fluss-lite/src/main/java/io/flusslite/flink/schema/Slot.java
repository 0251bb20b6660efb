package io.flusslite.flink.schema;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.FieldNames;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** A place in a user's class and the place in the table that it stands for, named for errors. */
record Slot(String field, Type javaType, String column, LogicalType type) {
    /** The class without its type arguments. */
    Class<?> raw() {
        return raw(javaType);
    }

    static Class<?> raw(Type type) {
        if (type instanceof ParameterizedType generic) {
            return (Class<?>) generic.getRawType();
        } else if (type instanceof GenericArrayType array) {
            return raw(array.getGenericComponentType()).arrayType();
        }
        return type instanceof Class<?> plain ? plain : Object.class;
    }

    /** The type of an array's or list's elements, or of a map's keys (0) or values (1). */
    static Type argument(Type type, int index) {
        if (type instanceof ParameterizedType generic) {
            return generic.getActualTypeArguments()[index];
        } else if (type instanceof GenericArrayType array) {
            return array.getGenericComponentType();
        }
        return raw(type).isArray() ? raw(type).getComponentType() : Object.class;
    }

    /** The element, or the key. */
    Slot first() {
        return new Slot(field + "[]", argument(javaType, 0), column + "[]", Nested.first(type));
    }

    Slot value() {
        return new Slot(field + "[]", argument(javaType, 1), column + "[]", Nested.value(type));
    }

    /**
     * The fields of a row's class, with the positions of their columns, in the order of the fields.
     */
    Map<Integer, Slot> members(List<Field> fields) {
        RowType row = (RowType) type;
        List<String> columns =
                FieldNames.columnsOf(
                        fields.stream().map(Field::getName).toList(), field, row.getFieldNames());
        Map<Integer, Slot> members = new LinkedHashMap<>();
        for (int i = 0; i < fields.size(); i++) {
            int position = row.getFieldIndex(columns.get(i));
            members.put(
                    position,
                    new Slot(
                            field + "." + fields.get(i).getName(),
                            fields.get(i).getGenericType(),
                            inside(columns.get(i)),
                            row.getTypeAt(position)));
        }
        return members;
    }

    String inside(String name) {
        return column.isEmpty() ? name : column + "." + name;
    }

    FlussLiteException mismatch() {
        String fitting =
                switch (type.getTypeRoot()) {
                    case ARRAY -> "a List or an array";
                    case MAP, MULTISET -> "a Map";
                    case ROW -> "a record or POJO";
                    default -> type.getDefaultConversion().getSimpleName();
                };
        return FlussLiteException.invalid(
                "Field '%s' is a %s, which does not fit column '%s' of type %s. Declare it as %s.",
                field, javaType.getTypeName(), column, type, fitting);
    }
}
