package io.flusslite.common.filter;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.api.PublicApi;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.KeyEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Applies a filter to single rows. Not thread-safe. */
@PublicApi
public final class RowMatcher {
    private record Source(int position, KeyEncoder key) {}

    private final Filter filter;
    private final Map<Integer, Source> sources = new HashMap<>();

    /** For batches that hold {@code layout}, which has the filter's columns. */
    @PublicApi
    public RowMatcher(Filter filter, List<Column> layout) {
        this.filter = filter;
        filter.columnIds()
                .forEach(
                        id -> {
                            int position = Column.ids(layout).indexOf(id);
                            sources.put(
                                    id,
                                    new Source(
                                            position,
                                            new KeyEncoder(
                                                    layout, List.of(layout.get(position).name()))));
                        });
    }

    public boolean matches(RowBatch batch, int row) {
        return filter.mayMatch(
                id -> {
                    Source source = requireNonNull(sources.get(id));
                    return batch.column(source.position()).isNull(row)
                            ? ValueBounds.ONLY_NULLS
                            : ValueBounds.exactly(source.key().encode(batch, row));
                });
    }
}
