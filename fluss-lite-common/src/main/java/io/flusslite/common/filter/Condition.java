package io.flusslite.common.filter;

import io.flusslite.common.api.PublicApi;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.table.Schema;
import io.flusslite.common.type.DataType;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * A condition on a table's scalar columns, by their names, with {@link JavaValues}. As in SQL, NULL
 * satisfies no comparison, NaN only {@link #notEqual}, and the two zeros are equal.
 */
@FunctionalInterface
@PublicApi
public interface Condition {
    /**
     * Throws for a column that is not there, and for a value that its column cannot hold exactly.
     */
    Filter bind(Schema schema);

    static Condition equal(String column, Object value) {
        return schema -> Operand.of(schema, column, value).equal();
    }

    static Condition notEqual(String column, Object value) {
        return schema -> Operand.of(schema, column, value).notEqual();
    }

    static Condition less(String column, Object value) {
        return schema -> Operand.of(schema, column, value).less();
    }

    static Condition atMost(String column, Object value) {
        return schema -> Operand.of(schema, column, value).atMost();
    }

    static Condition greater(String column, Object value) {
        return schema -> Operand.of(schema, column, value).greater();
    }

    static Condition atLeast(String column, Object value) {
        return schema -> Operand.of(schema, column, value).atLeast();
    }

    static Condition in(String column, Collection<?> values) {
        return anyOf(values.stream().map(value -> equal(column, value)).toList());
    }

    static Condition startsWith(String column, String prefix) {
        return schema -> Operand.of(schema, column, prefix).startsWith();
    }

    static Condition isNull(String column) {
        return schema -> new Filter.IsNull(Operand.scalar(schema, column).id());
    }

    static Condition isNotNull(String column) {
        return schema ->
                new Filter.Range(
                        Operand.scalar(schema, column).id(), new byte[0], Optional.empty());
    }

    static Condition isNaN(String column) {
        return schema -> {
            Column floats = Operand.scalar(schema, column);
            Object nan =
                    floats.type().kind() == DataType.Kind.FLOAT
                            ? (Object) Float.NaN
                            : (Object) Double.NaN;
            return Filter.Range.point(floats.id(), KeyEncoder.encodeExactly(floats, nan));
        };
    }

    static Condition allOf(List<Condition> parts) {
        return schema -> new Filter.AllOf(parts.stream().map(part -> part.bind(schema)).toList());
    }

    static Condition anyOf(List<Condition> parts) {
        return schema -> new Filter.AnyOf(parts.stream().map(part -> part.bind(schema)).toList());
    }

    default Condition and(Condition other) {
        return allOf(List.of(this, other));
    }

    default Condition or(Condition other) {
        return anyOf(List.of(this, other));
    }
}
