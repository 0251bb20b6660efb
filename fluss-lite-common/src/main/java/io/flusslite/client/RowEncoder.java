package io.flusslite.client;

import io.flusslite.common.api.PublicApi;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.RowBatch;

/** Writes a value straight into column vectors, so that a row needs no object of its own. */
@FunctionalInterface
@PublicApi
public interface RowEncoder<T> {
    /**
     * Appends exactly one value to each column, in the form that {@link ColumnVector} lists. It
     * does not finish the row. If it throws, whatever it appended is removed.
     */
    void encode(T value, RowBatch into);
}
