package io.flusslite.flink.schema;

import io.flusslite.common.error.FlussLiteException;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.typeutils.RowTypeInfo;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

/** Compares the declared type of a stream of rows with a table. A type that says nothing passes. */
public final class StreamTypes {
    private StreamTypes() {}

    /** Fields of {@link RowData} are read by position, and as their column's type. */
    public static void checkRowData(TypeInformation<?> input, RowType table) {
        if (input instanceof InternalTypeInfo<?> internal
                && internal.toLogicalType() instanceof RowType given) {
            requireCount(given.getFieldNames(), table);
            for (int i = 0; i < given.getFieldCount(); i++) {
                if (!storedAlike(given.getTypeAt(i), table.getTypeAt(i))) {
                    throw mismatch(
                            given.getFieldNames().get(i),
                            given.getTypeAt(i),
                            table.getFields().get(i),
                            table.getTypeAt(i));
                }
            }
        }
    }

    public static void checkRow(TypeInformation<?> input, RowType table) {
        if (input instanceof RowTypeInfo row) {
            checkRow(
                    List.of(row.getFieldNames()),
                    Stream.of(row.getFieldTypes())
                            .<Class<?>>map(TypeInformation::getTypeClass)
                            .toList(),
                    table);
        } else if (input instanceof ExternalTypeInfo<?> external) {
            DataType row = external.getDataType();
            checkRow(
                    DataType.getFieldNames(row),
                    row.getChildren().stream().<Class<?>>map(DataType::getConversionClass).toList(),
                    table);
        }
    }

    private static void checkRow(List<String> names, List<Class<?>> classes, RowType table) {
        requireCount(names, table);
        boolean byName = !Collections.disjoint(names, table.getFieldNames());
        for (int i = 0; i < names.size(); i++) {
            int position = byName ? table.getFieldIndex(names.get(i)) : i;
            if (position < 0) {
                throw FlussLiteException.invalid(
                        "The stream's field '%s' is none of the columns %s. Name it as its column.",
                        names.get(i), table.getFieldNames());
            }
            LogicalType type = table.getTypeAt(position);
            Class<?> given = Scalars.boxed(classes.get(i));
            if (Scalars.isScalar(type) && !given.isAssignableFrom(type.getDefaultConversion())) {
                throw mismatch(
                        names.get(i),
                        given.getSimpleName(),
                        table.getFields().get(position),
                        type.getDefaultConversion().getSimpleName());
            }
        }
    }

    private static boolean storedAlike(LogicalType given, LogicalType column) {
        if (given.isAnyOf(LogicalTypeRoot.NULL, LogicalTypeRoot.DISTINCT_TYPE)) {
            return true;
        } else if (column.is(LogicalTypeRoot.DECIMAL)) {
            return given.copy(true).equals(column.copy(true));
        }
        List<LogicalType> parts = column.getChildren();
        return layout(given) == layout(column)
                && given.getChildren().size() == parts.size()
                && IntStream.range(0, parts.size())
                        .allMatch(i -> storedAlike(given.getChildren().get(i), parts.get(i)));
    }

    private static LogicalTypeRoot layout(LogicalType type) {
        return switch (type.getTypeRoot()) {
            case CHAR -> LogicalTypeRoot.VARCHAR;
            case BINARY -> LogicalTypeRoot.VARBINARY;
            case STRUCTURED_TYPE -> LogicalTypeRoot.ROW;
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE;
            default -> type.getTypeRoot();
        };
    }

    private static void requireCount(List<String> fields, RowType table) {
        if (fields.size() != table.getFieldCount()) {
            throw FlussLiteException.invalid(
                    "The stream has the fields %s, but the table has the columns %s. Make them match.",
                    fields, table.getFieldNames());
        }
    }

    private static FlussLiteException mismatch(
            String field, Object given, RowType.RowField column, Object fitting) {
        return FlussLiteException.invalid(
                "The stream's field '%s' is a %s, which does not fit column '%s' of type %s. Convert it to %s.",
                field, given, column.getName(), column.getType(), fitting);
    }
}
