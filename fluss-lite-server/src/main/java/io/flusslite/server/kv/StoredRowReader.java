package io.flusslite.server.kv;

import io.flusslite.common.column.BytesVector;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.ListVector;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.column.StructVector;
import io.flusslite.common.column.Words;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Schema;
import java.util.Collection;
import java.util.List;
import java.util.stream.LongStream;

/** Gathers stored rows into a batch with some of their columns. Not thread-safe. */
public final class StoredRowReader {
    private static final long[] MASKS =
            LongStream.rangeClosed(0, Long.BYTES)
                    .map(bytes -> bytes == 0 ? 0 : -1L >>> (Long.SIZE - Byte.SIZE * bytes))
                    .toArray();

    private final List<Column> columns;
    private final RowBatch batch;

    /** For each column up to the last that is wanted: its vector in the batch, or a blank one. */
    private final ColumnVector[] vectors;

    private final boolean[] wanted;
    private byte[] row = new byte[0];
    private int at;

    /** A reader of the columns with the given ids. Its batch has them in the schema's order. */
    public StoredRowReader(Schema schema, Collection<Integer> columnIds) {
        columns = schema.columns().stream().filter(c -> columnIds.contains(c.id())).toList();
        batch = new RowBatch(Column.types(columns));
        int needed =
                columns.isEmpty()
                        ? 0
                        : schema.columns().indexOf(columns.get(columns.size() - 1)) + 1;
        vectors = new ColumnVector[needed];
        wanted = new boolean[needed];
        for (int i = 0, next = 0; i < needed; i++) {
            Column column = schema.columns().get(i);
            wanted[i] = columns.get(next).id() == column.id();
            vectors[i] = wanted[i] ? batch.column(next++) : ColumnVector.of(column.type());
        }
    }

    public List<Column> columns() {
        return columns;
    }

    public RowBatch batch() {
        return batch;
    }

    /** Returns by how much the batch's {@link RowBatch#memoryBytes} has grown. */
    public long append(byte[] storedRow, ChangeKind kind) {
        int next = storedRow[0]; // After the schema id. A table has one schema.
        next += storedRow[next]; // And the commit time.
        long grown = 0;
        // Scans spend their time here, so the common cases keep the position in a local.
        for (int i = 0; i < vectors.length; i++) {
            int width = storedRow[next];
            if (width != StoredRowWriter.NULL
                    && wanted[i]
                    && vectors[i] instanceof LongVector longs) {
                longs.append(number(storedRow, next));
                next += width;
                grown += Long.BYTES;
            } else if (width != StoredRowWriter.NULL
                    && wanted[i]
                    && vectors[i] instanceof BytesVector bytes) {
                int length = (int) number(storedRow, next);
                bytes.append(storedRow, next + width, length);
                next += width + length;
                grown += Long.BYTES + length;
            } else {
                row = storedRow;
                at = next;
                grown += readOrSkip(i);
                next = at;
            }
        }
        batch.finishRow(kind);
        return grown;
    }

    private long readOrSkip(int column) {
        if (!wanted[column]) {
            skipValue(vectors[column]);
            return 0;
        }
        long before = vectors[column].memoryBytes();
        readValue(vectors[column]);
        return vectors[column].memoryBytes() - before;
    }

    private void readValue(ColumnVector vector) {
        if (row[at] == StoredRowWriter.NULL) {
            at++;
            vector.appendNull();
            return;
        }
        long number = readNumber();
        if (vector instanceof LongVector longs) {
            longs.append(number);
        } else if (vector instanceof BytesVector bytes) {
            bytes.append(row, at, (int) number);
            at += (int) number;
        } else {
            readNested(vector, number);
        }
    }

    private void readNested(ColumnVector vector, long length) {
        if (vector instanceof StructVector struct) {
            for (int i = 0; i < struct.childCount(); i++) {
                readValue(struct.child(i));
            }
            struct.finishValue();
        } else {
            ListVector list = (ListVector) vector;
            for (long i = 0; i < length; i++) {
                readValue(list.elements());
            }
            list.finishValue();
        }
    }

    private void skipValue(ColumnVector shape) {
        if (row[at] == StoredRowWriter.NULL) {
            at++;
            return;
        }
        long number = readNumber();
        if (shape instanceof BytesVector) {
            at += (int) number;
        } else if (shape instanceof StructVector struct) {
            for (int i = 0; i < struct.childCount(); i++) {
                skipValue(struct.child(i));
            }
        } else if (shape instanceof ListVector list) {
            for (long i = 0; i < number; i++) {
                skipValue(list.elements());
            }
        }
    }

    private long readNumber() {
        long number = number(row, at);
        at += row[at];
        return number;
    }

    /** When a stored row was last written. Its first bytes are enough. */
    static long commitTimeMillis(byte[] storedRow) {
        return number(storedRow, storedRow[0]);
    }

    /** A number's first byte is its width, that byte included. */
    private static long number(byte[] row, int at) {
        long zigzag = Words.getLongPadded(row, at + 1) & MASKS[row[at] - 1];
        return (zigzag >>> 1) ^ -(zigzag & 1);
    }
}
