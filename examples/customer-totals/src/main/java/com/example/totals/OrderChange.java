package com.example.totals;

import io.flusslite.flink.source.FlussLiteDeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** An order that begins or ceases to count. An update is one of each. */
public record OrderChange(boolean retracted, String customer, long cents) {
    static final String[] COLUMNS = {"customer", "cents"};

    /** Reads the {@link #COLUMNS} of the table {@code orders}. */
    static final class Reader implements FlussLiteDeserializationSchema<OrderChange> {
        private static final long serialVersionUID = 1L;

        @Override
        public TypeInformation<OrderChange> producedType(RowType rowType) {
            return TypeInformation.of(OrderChange.class);
        }

        @Override
        public OrderChange deserialize(RowData row) {
            RowKind kind = row.getRowKind();
            return new OrderChange(
                    kind == RowKind.UPDATE_BEFORE || kind == RowKind.DELETE,
                    row.getString(0).toString(),
                    row.getLong(1));
        }
    }
}
