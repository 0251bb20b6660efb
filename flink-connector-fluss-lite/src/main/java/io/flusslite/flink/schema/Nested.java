package io.flusslite.flink.schema;

import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

/** What the types ARRAY, MAP and MULTISET have in common. */
final class Nested {
    private Nested() {}

    static boolean isMap(LogicalType type) {
        return type.isAnyOf(LogicalTypeRoot.MAP, LogicalTypeRoot.MULTISET);
    }

    /** An array's or multiset's element, or a map's key. */
    static LogicalType first(LogicalType type) {
        return type.getChildren().get(0);
    }

    /** A multiset is a map to counts. */
    static LogicalType value(LogicalType map) {
        return map.is(LogicalTypeRoot.MAP) ? map.getChildren().get(1) : new IntType(false);
    }

    /** These getters always look for NULL: a delete may have it in any column. */
    static ArrayData.ElementGetter elements(LogicalType type) {
        return ArrayData.createElementGetter(type.copy(true));
    }

    static RowData.FieldGetter field(RowType row, int position) {
        return RowData.createFieldGetter(row.getTypeAt(position).copy(true), position);
    }
}
