package io.flusslite.server.kv;

import io.flusslite.common.column.ByteSink;
import io.flusslite.common.column.BytesVector;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.ListVector;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.column.StructVector;
import io.flusslite.common.column.Words;

/**
 * Writes a row as the store keeps it. {@link StoredRowReader} is its mirror. Not thread-safe.
 *
 * <pre>
 * row     number: schema id | number: commit time | a value for each column
 * value   int8 0 for NULL; otherwise, by the kind of its vector:
 *         long:   number
 *         bytes:  number: length | the bytes
 *         struct: number 0 | a value for each child
 *         list:   number: length | a value for each element
 * number  int8 n + 1 | the n low bytes of its zigzag form, little-endian
 * </pre>
 *
 * Unlike a varint, a number takes one load or store and no branch. The format's version is the
 * store's: see {@link KvStore}.
 */
final class StoredRowWriter {
    static final int NULL = 0;

    private final ByteSink out = new ByteSink();

    private final int schemaId;

    StoredRowWriter(int schemaId) {
        this.schemaId = schemaId;
    }

    void write(RowBatch rows, int row, long commitTimeMillis, BytesVector stored) {
        out.truncate(0);
        writeNumber(schemaId);
        writeNumber(commitTimeMillis);
        for (int i = 0; i < rows.columnCount(); i++) {
            writeValue(rows.column(i), row);
        }
        stored.append(out.array(), 0, out.size());
    }

    private void writeValue(ColumnVector vector, int row) {
        if (vector.isNull(row)) {
            out.writeByte(NULL);
        } else if (vector instanceof LongVector longs) {
            writeNumber(longs.get(row));
        } else if (vector instanceof BytesVector bytes) {
            writeNumber(bytes.length(row));
            out.write(bytes.data(), bytes.start(row), bytes.length(row));
        } else {
            writeNested(vector, row);
        }
    }

    private void writeNested(ColumnVector vector, int row) {
        if (vector instanceof StructVector struct) {
            writeNumber(0);
            for (int i = 0; i < struct.childCount(); i++) {
                writeValue(struct.child(i), row);
            }
        } else {
            ListVector list = (ListVector) vector;
            writeNumber(list.length(row));
            for (int i = list.start(row); i < list.start(row + 1); i++) {
                writeValue(list.elements(), i);
            }
        }
    }

    private void writeNumber(long value) {
        long zigzag = (value << 1) ^ (value >> 63);
        int bytes = (Long.SIZE + 7 - Long.numberOfLeadingZeros(zigzag)) >>> 3;
        int at = out.reserve(1 + bytes);
        out.array()[at] = (byte) (bytes + 1);
        Words.putLong(out.array(), at + 1, zigzag);
    }
}
