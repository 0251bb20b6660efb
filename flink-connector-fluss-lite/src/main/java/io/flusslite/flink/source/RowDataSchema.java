package io.flusslite.flink.source;

import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;

/** See {@link FlussLiteDeserializationSchema#rowData}. */
final class RowDataSchema implements FlussLiteDeserializationSchema<RowData> {
    private static final long serialVersionUID = 1L;

    @Override
    public TypeInformation<RowData> producedType(RowType rowType) {
        return InternalTypeInfo.of(rowType);
    }

    @Override
    public RowData deserialize(RowData row) {
        return row;
    }
}
