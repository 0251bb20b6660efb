package io.flusslite.flink.sink;

import io.flusslite.flink.schema.StreamTypes;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** See {@link FlussLiteSerializationSchema#rowData}. */
final class RowDataSerialization implements FlussLiteSerializationSchema<RowData> {
    private static final long serialVersionUID = 1L;

    @Override
    public void checkInput(TypeInformation<RowData> input, RowType rowType) {
        StreamTypes.checkRowData(input, rowType);
    }

    @Override
    public RowData serialize(RowData row) {
        return row;
    }
}
