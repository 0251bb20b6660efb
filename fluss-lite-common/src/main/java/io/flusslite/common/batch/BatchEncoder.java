package io.flusslite.common.batch;

import io.flusslite.common.column.ByteSink;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Compression;
import io.flusslite.common.table.Schema;
import io.flusslite.common.type.Limits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Turns rows into a {@link Batch}. Not thread-safe: it reuses its buffers. */
public final class BatchEncoder {
    /** Rows that take less memory make a batch that can afford hardly any statistics. */
    private static final int MIN_BYTES_FOR_STATISTICS = 256;

    private final int schemaId;
    private final List<Column> columns;
    private final boolean withStatistics;
    private final int[] columnIds;
    private final int[] columnIdsAfterKinds;
    private final ChunkWriter chunks;
    private final ByteSink out = new ByteSink();

    /** An encoder for rows that hold {@code columns}, in that order. */
    public BatchEncoder(int schemaId, List<Column> columns, Compression compression) {
        this(
                schemaId,
                columns,
                new ChunkWriter(compression, /* packsText= */ true),
                /* withStatistics= */ false);
    }

    /** An encoder of batches that a log stores as they are. They carry {@link Statistics}. */
    public static BatchEncoder forLog(Schema schema, Compression compression) {
        return new BatchEncoder(
                schema.id(),
                schema.columns(),
                new ChunkWriter(compression, /* packsText= */ true),
                /* withStatistics= */ true);
    }

    /** An encoder of answers that someone waits for, and reads once. It spends no time on text. */
    public static BatchEncoder forAnswers(int schemaId, List<Column> columns) {
        return new BatchEncoder(
                schemaId,
                columns,
                new ChunkWriter(Compression.NONE, /* packsText= */ false),
                /* withStatistics= */ false);
    }

    private BatchEncoder(
            int schemaId, List<Column> columns, ChunkWriter chunks, boolean withStatistics) {
        this.schemaId = schemaId;
        this.columns = List.copyOf(columns);
        this.withStatistics = withStatistics;
        columnIds = columns.stream().mapToInt(Column::id).toArray();
        columnIdsAfterKinds =
                IntStream.concat(IntStream.of(Batch.KINDS_CHUNK), IntStream.of(columnIds))
                        .toArray();
        this.chunks = chunks;
    }

    /** Encodes rows that belong to no writer, such as a snapshot's. */
    public byte[] encode(RowBatch rows) {
        return encode(rows, 0, 0);
    }

    /**
     * Encodes 1 to {@link Limits#MAX_BATCH_ROWS} rows.
     *
     * @param sequence how many rows the writer has sent to this bucket, these included
     */
    public byte[] encode(RowBatch rows, long writerId, long sequence) {
        if (rows.size() < 1
                || rows.size() > Limits.MAX_BATCH_ROWS
                || rows.memoryBytes() > Limits.MAX_BATCH_BYTES) {
            throw new IllegalArgumentException(
                    "No batch holds " + rows.size() + " rows of " + rows.memoryBytes() + " bytes");
        }
        boolean hasKinds = !onlyInserts(rows);
        int[] ids = hasKinds ? columnIdsAfterKinds : columnIds;
        int[] ends = new int[ids.length];
        out.truncate(0);
        int directoryEnd = Batch.FIXED_BYTES + ids.length * Batch.ENTRY_BYTES;
        out.reserve(directoryEnd + (int) rows.memoryBytes()); // Grows once, and not by steps.
        out.truncate(directoryEnd);
        boolean describes = withStatistics && rows.memoryBytes() >= MIN_BYTES_FOR_STATISTICS;
        List<byte[]> statistics = new ArrayList<>();
        for (int chunk = 0; chunk < ids.length; chunk++) {
            int column = hasKinds ? chunk - 1 : chunk;
            chunks.write(column < 0 ? rows.kinds() : rows.column(column), out);
            ends[chunk] = out.size();
            if (describes && column >= 0 && columns.get(column).type().isScalar()) {
                statistics.add(Statistics.entry(columns.get(column), rows.column(column), chunks));
            }
        }
        byte[] extension = Statistics.extension(statistics, out.size());
        byte[] batch = new byte[out.size() + extension.length];
        System.arraycopy(extension, 0, batch, directoryEnd, extension.length);
        System.arraycopy(
                out.array(),
                directoryEnd,
                batch,
                directoryEnd + extension.length,
                out.size() - directoryEnd);
        Arrays.setAll(ends, chunk -> ends[chunk] + extension.length);
        Batch.writeHeader(
                batch, ids, ends, extension.length, rows.size(), schemaId, writerId, sequence);
        return batch;
    }

    private static boolean onlyInserts(RowBatch rows) {
        long[] kinds = rows.kinds().values();
        long any = 0;
        for (int row = 0; row < rows.size(); row++) {
            any |= kinds[row];
        }
        return any == ChangeKind.INSERT.code();
    }
}
