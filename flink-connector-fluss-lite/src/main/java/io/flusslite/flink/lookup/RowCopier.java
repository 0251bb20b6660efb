package io.flusslite.flink.lookup;

import io.flusslite.common.column.RowBatch;
import io.flusslite.common.table.Column;
import io.flusslite.flink.row.FlinkTypes;
import io.flusslite.flink.row.RowDataView;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;

/**
 * Copies rows out of the client's batches. A cache or a join may keep a row for long, and a view
 * would keep its whole batch. Not thread-safe.
 */
final class RowCopier {
    private final RowType type;
    private final RowDataSerializer serializer;

    RowCopier(List<Column> columns) {
        type = FlinkTypes.rowType(columns);
        serializer = new RowDataSerializer(type);
    }

    RowData copy(RowBatch batch, int row) {
        return serializer.toBinaryRow(new RowDataView(batch, type).moveTo(row)).copy();
    }
}
