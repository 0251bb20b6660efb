package io.flusslite.common.batch;

import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.table.Column;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns a {@link Batch} into rows with the columns that a reader wants. Thread-safe. */
public final class BatchDecoder {
    private final List<Column> columns;

    /** Empty vectors that give each column's shape. */
    private final List<ColumnVector> shapes;

    /** A decoder to {@code columns}, in that order. A column may be listed more than once. */
    public BatchDecoder(List<Column> columns) {
        this.columns = List.copyOf(columns);
        shapes = columns.stream().map(column -> ColumnVector.of(column.type())).toList();
    }

    /**
     * Decodes a whole batch into new vectors, which share nothing with it. A column that the batch
     * does not have reads as NULL. A skipped batch has its size, and no columns.
     */
    public RowBatch decode(Batch batch) {
        if (batch.isSkipped()) {
            return new RowBatch(kinds(null, batch.rowCount()), new ColumnVector[0]);
        }
        ByteBuffer bytes = batch.bytes();
        if (!bytes.hasArray()) {
            bytes = ByteBuffer.allocate(batch.length()).put(bytes);
        }
        Map<Integer, ByteReader> chunks = new HashMap<>();
        int at = bytes.arrayOffset() + batch.firstChunk();
        for (int chunk = 0; chunk < batch.chunkCount(); chunk++) {
            int end = at + batch.chunkLength(chunk);
            chunks.put(batch.chunkId(chunk), new ByteReader(bytes.array(), at, end));
            at = end;
        }
        int rows = batch.rowCount();
        LongVector kinds = kinds(chunks.get(Batch.KINDS_CHUNK), rows);
        ChunkReader reader = new ChunkReader();
        Map<Integer, ColumnVector> decoded = new HashMap<>();
        ColumnVector[] vectors = new ColumnVector[columns.size()];
        for (int i = 0; i < vectors.length; i++) {
            Column column = columns.get(i);
            ColumnVector shape = shapes.get(i);
            ByteReader chunk = chunks.get(column.id());
            vectors[i] =
                    decoded.computeIfAbsent(
                            column.id(),
                            id ->
                                    chunk == null
                                            ? nulls(column, rows)
                                            : reader.read(chunk, shape, rows));
        }
        return new RowBatch(kinds, vectors);
    }

    private static LongVector kinds(@Nullable ByteReader chunk, int rows) {
        if (chunk == null) {
            return new LongVector(new long[rows], new BitSet(0));
        }
        LongVector kinds = (LongVector) new ChunkReader().read(chunk, new LongVector(), rows);
        long any = 0;
        for (long kind : kinds.values()) {
            any |= kind;
        }
        if (any < 0 || any > ChangeKind.DELETE.code()) {
            throw Batch.corrupt("it has an unknown change kind");
        }
        return kinds;
    }

    private static ColumnVector nulls(Column column, int rows) {
        ColumnVector vector = ColumnVector.of(column.type());
        for (int row = 0; row < rows; row++) {
            vector.appendNull();
        }
        return vector;
    }
}
