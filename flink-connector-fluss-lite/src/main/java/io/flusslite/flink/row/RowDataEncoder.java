package io.flusslite.flink.row;

import io.flusslite.common.column.RowBatch;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Column;
import java.util.List;
import org.apache.flink.table.data.RowData;

/** Appends Flink's rows to column vectors, with no object in between. Not thread-safe. */
public final class RowDataEncoder {
    private final int arity;
    private final Column[] columns;
    private final int[] positions;
    private final FieldEncoder[] fields;

    /** An encoder of whole rows. */
    public RowDataEncoder(List<Column> layout) {
        this(layout, layout);
    }

    /** An encoder of the {@code chosen} columns of rows that hold {@code layout}. */
    public RowDataEncoder(List<Column> layout, List<Column> chosen) {
        arity = layout.size();
        columns = chosen.toArray(Column[]::new);
        positions = chosen.stream().mapToInt(layout::indexOf).toArray();
        fields = chosen.stream().map(c -> new FieldEncoder(c.type())).toArray(FieldEncoder[]::new);
    }

    /** Appends one value to each column. After a failure the caller truncates the batch. */
    public void encode(RowData row, RowBatch into) {
        if (row.getArity() != arity) {
            throw FlussLiteException.invalid(
                    "A row has %d fields, but the table has %d columns. Give it one field for each"
                            + " column, in the table's order.",
                    row.getArity(), arity);
        }
        int i = 0;
        try {
            for (; i < fields.length; i++) {
                fields[i].append(row, positions[i], into.column(i));
            }
        } catch (ClassCastException e) {
            throw FlussLiteException.invalid(
                    "Column '%s' has type %s, but a row holds something else there: %s",
                    columns[i].name(), columns[i].type(), e.getMessage());
        } catch (FlussLiteException e) {
            throw e.during("Column '" + columns[i].name() + "'");
        }
    }
}
