package io.flusslite.client;

import io.flusslite.common.column.JavaValues;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Encodes the {@link JavaValues} of some columns, and NULL for the others. */
final class JavaRowEncoder implements RowEncoder<@Nullable Object[]> {
    private final List<Column> layout;
    private final List<String> given;

    /** For each column of the layout, its index among the values, or -1. */
    private final int[] sources;

    /** An encoder of values for the columns {@code given}, into batches of {@code layout}. */
    JavaRowEncoder(List<Column> layout, List<Column> given) {
        this.layout = layout;
        this.given = given.stream().map(Column::name).toList();
        sources = layout.stream().map(Column::name).mapToInt(this.given::indexOf).toArray();
    }

    @Override
    public void encode(@Nullable Object[] values, RowBatch into) {
        if (values.length != given.size()) {
            throw FlussLiteException.invalid(
                    "Expected one value for each of %s, but got %d.", given, values.length);
        }
        for (int i = 0; i < sources.length; i++) {
            Column column = layout.get(i);
            try {
                JavaValues.append(
                        into.column(i), column.type(), sources[i] < 0 ? null : values[sources[i]]);
            } catch (FlussLiteException e) {
                throw e.during("Column '" + column.name() + "'");
            }
        }
    }
}
