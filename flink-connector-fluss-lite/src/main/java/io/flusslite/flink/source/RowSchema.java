package io.flusslite.flink.source;

import static java.util.Objects.requireNonNull;

import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** See {@link FlussLiteDeserializationSchema#row}. */
final class RowSchema implements FlussLiteDeserializationSchema<Row> {
    private static final long serialVersionUID = 1L;

    private transient @Nullable DataStructureConverter<Object, Object> converter;

    @Override
    public TypeInformation<Row> producedType(RowType rowType) {
        return ExternalTypeInfo.of(TypeConversions.fromLogicalToDataType(rowType));
    }

    @Override
    public void open(RowType rowType, ClassLoader userCodeClassLoader) {
        converter =
                DataStructureConverters.getConverter(
                        TypeConversions.fromLogicalToDataType(rowType));
        converter.open(userCodeClassLoader);
    }

    @Override
    public Row deserialize(RowData row) {
        return (Row) requireNonNull(converter).toExternal(row);
    }
}
