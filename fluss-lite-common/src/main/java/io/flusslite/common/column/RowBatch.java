package io.flusslite.common.column;

import io.flusslite.common.api.Internal;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.type.DataType;
import java.util.List;

/**
 * Rows with their change kinds, as vectors of equal length. It is both what a writer fills and what
 * a reader gets; a batch that was decoded is never changed or reused, so views on it stay valid.
 */
@PublicApi
public final class RowBatch {
    private final LongVector kinds;
    private final ColumnVector[] columns;

    /** An empty batch with a column of each type. */
    public RowBatch(List<DataType> types) {
        this(new LongVector(), types.stream().map(ColumnVector::of).toArray(ColumnVector[]::new));
    }

    /** Takes over the vectors. {@code kinds} holds each row's {@link ChangeKind#code}. */
    public RowBatch(LongVector kinds, ColumnVector[] columns) {
        this.kinds = kinds;
        this.columns = columns;
    }

    public int size() {
        return kinds.size();
    }

    public int columnCount() {
        return columns.length;
    }

    public ColumnVector column(int index) {
        return columns[index];
    }

    public ChangeKind kind(int row) {
        return ChangeKind.ofCode((int) kinds.get(row));
    }

    @Internal
    public LongVector kinds() {
        return kinds;
    }

    /** Ends a row, after the caller has appended one value to each column. */
    @Internal
    public void finishRow(ChangeKind kind) {
        kinds.append(kind.code());
    }

    /** Appends a row of a batch with the same types, under a kind of the caller's choice. */
    @Internal
    public void appendFrom(RowBatch source, int row, ChangeKind kind) {
        for (int i = 0; i < columns.length; i++) {
            columns[i].appendFrom(source.columns[i], row);
        }
        finishRow(kind);
    }

    /** Appends {@code rows[from..to)} of a batch with the same types, a column at a time. */
    @Internal
    public void appendSelected(RowBatch source, int[] rows, int from, int to) {
        for (int i = 0; i < columns.length; i++) {
            columns[i].appendSelected(source.columns[i], rows, from, to);
        }
        kinds.appendSelected(source.kinds, rows, from, to);
    }

    /** Spares most copies of growing to a multiple of another batch with the same types. */
    @Internal
    public void makeRoom(RowBatch like, double times) {
        double withSlack = times * 1.1;
        int rows = (int) (like.size() * withSlack) + 2;
        kinds.makeRoom(rows);
        for (int i = 0; i < columns.length; i++) {
            if (columns[i] instanceof LongVector longs) {
                longs.makeRoom(rows);
            } else if (columns[i] instanceof BytesVector bytes) {
                bytes.makeRoom(
                        rows,
                        (int) (((BytesVector) like.columns[i]).start(like.size()) * withSlack));
            }
        }
    }

    /** Keeps the first {@code newSize} rows. A row that was begun and not finished goes too. */
    @Internal
    public void truncate(int newSize) {
        kinds.truncate(newSize);
        for (ColumnVector column : columns) {
            column.truncate(newSize);
        }
    }

    /** The measure for the limits on rows and batches: see {@link ColumnVector#memoryBytes}. */
    @Internal
    public long memoryBytes() {
        long bytes = 0;
        for (ColumnVector column : columns) {
            bytes += column.memoryBytes();
        }
        return bytes;
    }
}
