package io.flusslite.flink.sink;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.flink.schema.StreamTypes;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;

/** Converts a {@link Row} field by field, so that an error can name the column. */
final class RowSerialization implements FlussLiteSerializationSchema<Row> {
    private static final long serialVersionUID = 1L;

    private List<Field> fields = List.of();
    private Set<String> columns = Set.of();

    private record Field(
            String name, Class<?> javaClass, DataStructureConverter<Object, Object> converter) {}

    @Override
    public void checkInput(TypeInformation<Row> input, RowType rowType) {
        StreamTypes.checkRow(input, rowType);
    }

    @Override
    public void open(RowType rowType) {
        fields = rowType.getFields().stream().map(RowSerialization::field).toList();
        columns = new LinkedHashSet<>(rowType.getFieldNames());
    }

    @Override
    public RowData serialize(Row row) {
        Set<String> names = row.getFieldNames(true);
        // Names that are no column's, such as the f0 and f1 of Types.ROW, say nothing.
        boolean byName =
                names != null
                        && (row.getFieldNames(false) != null
                                || !Collections.disjoint(names, columns));
        if (byName ? !columns.equals(names) : row.getArity() != columns.size()) {
            throw FlussLiteException.invalid(
                    "A row has the fields %s, but the table has the columns %s. Make them match.",
                    byName ? names : "0 to " + (row.getArity() - 1), columns);
        }
        GenericRowData data = new GenericRowData(row.getKind(), fields.size());
        for (int i = 0; i < fields.size(); i++) {
            Field field = fields.get(i);
            Object value = byName ? row.getField(field.name()) : row.getField(i);
            try {
                data.setField(i, field.converter().toInternalOrNull(value));
            } catch (ClassCastException e) {
                throw FlussLiteException.invalid(
                        "Column '%s' takes a %s, but a row holds something else there: %s",
                        field.name(), field.javaClass().getSimpleName(), e.getMessage());
            }
        }
        return data;
    }

    private static Field field(RowType.RowField column) {
        var type = TypeConversions.fromLogicalToDataType(column.getType());
        DataStructureConverter<Object, Object> converter =
                DataStructureConverters.getConverter(type);
        converter.open(RowSerialization.class.getClassLoader());
        return new Field(column.getName(), type.getConversionClass(), converter);
    }
}
