package io.flusslite.client;

import io.flusslite.common.api.PublicApi;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.table.Column;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A view of one row that was read, for those who want {@link JavaValues}. Code that must be fast
 * reads {@code batch.column(i)} at {@code index} instead.
 */
@PublicApi
public record TableRow(List<Column> columns, RowBatch batch, int index) {
    /** The rows of a batch from {@code first} on. */
    static List<TableRow> from(List<Column> columns, RowBatch batch, int first) {
        return IntStream.range(first, batch.size())
                .mapToObj(index -> new TableRow(columns, batch, index))
                .toList();
    }

    public ChangeKind kind() {
        return batch.kind(index);
    }

    public List<@Nullable Object> values() {
        return JavaValues.row(batch, Column.types(columns), index);
    }

    /** The kind and the values, such as {@code +I[1, Ada]}. */
    @Override
    public String toString() {
        return kind().symbol() + values();
    }
}
