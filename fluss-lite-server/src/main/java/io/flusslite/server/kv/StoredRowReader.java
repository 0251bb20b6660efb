package io.flusslite.server.kv;

import io.flusslite.common.column.BytesVector;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.Conversion;
import io.flusslite.common.column.ListVector;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.column.StructVector;
import io.flusslite.common.column.Words;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.type.DataType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * Gathers stored rows of any of a table's schemas into a batch with some of its present columns.
 * Not thread-safe.
 */
public final class StoredRowReader {
    private static final long[] MASKS =
            LongStream.rangeClosed(0, Long.BYTES)
                    .map(bytes -> bytes == 0 ? 0 : -1L >>> (Long.SIZE - Byte.SIZE * bytes))
                    .toArray();

    /**
     * How the rows of a former schema are read.
     *
     * @param steps for each of its columns, up to the last that is wanted
     * @param added the batch's vectors of the columns that it lacks
     */
    private record Former(List<Runnable> steps, List<ColumnVector> added) {}

    private final TableDefinition table;
    private final int schemaId;
    private final Map<Integer, Former> formers = new HashMap<>();
    private final List<Column> columns;
    private final RowBatch batch;

    /** For each column up to the last that is wanted: its vector in the batch, or a blank one. */
    private final ColumnVector[] vectors;

    private final boolean[] wanted;
    private byte[] row = new byte[0];
    private int at;

    /** A reader of the columns with the given ids. Its batch has them in the schema's order. */
    public StoredRowReader(TableDefinition table, Collection<Integer> columnIds) {
        this.table = table;
        Schema schema = table.schema();
        schemaId = schema.id();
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
        int next = storedRow[0]; // After the schema id.
        next += storedRow[next]; // And the commit time.
        int writerSchemaId = (int) number(storedRow, 0);
        if (writerSchemaId != schemaId) {
            row = storedRow;
            at = next;
            return appendFormer(formers.computeIfAbsent(writerSchemaId, this::former), kind);
        }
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

    private long appendFormer(Former former, ChangeKind kind) {
        long before = batch.memoryBytes();
        former.steps().forEach(Runnable::run);
        former.added().forEach(ColumnVector::appendNull);
        batch.finishRow(kind);
        return batch.memoryBytes() - before;
    }

    private Former former(int writerSchemaId) {
        Map<Integer, Integer> unread = new HashMap<>();
        for (int i = 0; i < columns.size(); i++) {
            unread.put(columns.get(i).id(), i);
        }
        List<Runnable> steps = new ArrayList<>();
        int needed = 0;
        for (Column written : table.writerSchema(writerSchemaId).columns()) {
            Integer position = unread.remove(written.id());
            if (position == null) {
                ColumnVector shape = ColumnVector.of(written.type());
                steps.add(() -> skipValue(shape));
            } else {
                steps.add(reading(written.type(), columns.get(position), batch.column(position)));
                needed = steps.size();
            }
        }
        return new Former(
                List.copyOf(steps.subList(0, needed)),
                unread.values().stream().map(batch::column).toList());
    }

    private Runnable reading(DataType written, Column column, ColumnVector target) {
        Conversion conversion = new Conversion(column.name(), written, column.type());
        if (conversion.changesNothing()) {
            return () -> readValue(target);
        }
        ColumnVector one = ColumnVector.of(written);
        return () -> {
            one.truncate(0);
            readValue(one);
            target.appendFrom(conversion.apply(one), 0);
        };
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
