package io.flusslite.common.batch;

import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.Conversion;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.type.DataType;
import io.flusslite.common.type.Limits;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns a {@link Batch} into rows with the columns that a reader wants. Thread-safe. */
public final class BatchDecoder {
    /** How to read a column of one schema: the type that its chunk has, and what to do then. */
    private record Source(
            DataType type, ColumnVector shape, UnaryOperator<ColumnVector> conversion) {
        Source(DataType type, UnaryOperator<ColumnVector> conversion) {
            this(type, ColumnVector.of(type), conversion);
        }

        ColumnVector read(ChunkReader reader, ByteReader chunk, int rows) {
            ColumnVector vector = reader.read(chunk, shape, rows);
            ValueCheck.require(type, vector);
            return conversion.apply(vector);
        }

        ColumnVector absent(NullColumns nulls) {
            return conversion.apply(nulls.of(shape));
        }
    }

    private final List<Column> columns;
    private final int ownSchemaId;
    private final Optional<TableDefinition> table;
    private final List<Source> own;
    private final Map<Integer, List<Source>> bySchemaId = new ConcurrentHashMap<>();

    /**
     * A decoder of batches that have {@code columns} in just these types, whatever their schema id.
     */
    public BatchDecoder(List<Column> columns) {
        this(columns, 0, Optional.empty());
    }

    /**
     * A decoder to some of a table's present columns, in that order, from batches of any of its
     * schemas. A column may be listed more than once.
     */
    public BatchDecoder(TableDefinition table, List<Column> columns) {
        this(columns, table.schema().id(), Optional.of(table));
    }

    private BatchDecoder(List<Column> columns, int ownSchemaId, Optional<TableDefinition> table) {
        this.columns = List.copyOf(columns);
        this.ownSchemaId = ownSchemaId;
        this.table = table;
        own =
                columns.stream()
                        .map(column -> new Source(column.type(), UnaryOperator.identity()))
                        .toList();
    }

    /**
     * A decoder to the same columns that also reads the later schemas of a newer definition. It
     * refuses a batch from which one of the columns has been dropped, or whose value does not fit.
     */
    public BatchDecoder knowing(TableDefinition newer) {
        return new BatchDecoder(columns, ownSchemaId, Optional.of(newer));
    }

    /**
     * Decodes a whole batch into new vectors, which share nothing with it. A column that the batch
     * does not have reads as NULL. A skipped batch has its size, and no columns.
     */
    public RowBatch decode(Batch batch) {
        return decode(batch, new ChunkReader(Limits.MAX_BATCH_BYTES));
    }

    /**
     * Empty if the rows would take more memory than this, the columns that read as NULL included.
     */
    public Optional<RowBatch> decodeWithin(Batch batch, int maxBytes) {
        ChunkReader reader = new ChunkReader(maxBytes);
        try {
            reader.spend(batch.rowCount() * absentBytesPerRow(batch));
            return Optional.of(decode(batch, reader));
        } catch (FlussLiteException e) {
            if (reader.isExhausted()) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** NULL columns share their arrays here, but not in whatever is built from them. */
    private long absentBytesPerRow(Batch batch) {
        List<Integer> ids = batch.columnIds();
        if (ids.size() >= columns.size() && batch.schemaId() == ownSchemaId) {
            return 0;
        }
        Set<Integer> present = new HashSet<>(ids);
        NullColumns oneRow = new NullColumns(1);
        return columns.stream()
                .filter(column -> !present.contains(column.id()))
                .mapToLong(column -> oneRow.of(ColumnVector.of(column.type())).memoryBytes())
                .sum();
    }

    private RowBatch decode(Batch batch, ChunkReader reader) {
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
        List<Source> sources =
                table.isEmpty() || batch.schemaId() == ownSchemaId
                        ? own
                        : bySchemaId.computeIfAbsent(batch.schemaId(), this::sources);
        NullColumns nulls = new NullColumns(rows);
        Map<Integer, ColumnVector> decoded = new HashMap<>();
        ColumnVector[] vectors = new ColumnVector[columns.size()];
        for (int i = 0; i < vectors.length; i++) {
            Column column = columns.get(i);
            Source source = sources.get(i);
            ByteReader chunk = chunks.get(column.id());
            vectors[i] =
                    decoded.computeIfAbsent(
                            column.id(),
                            id ->
                                    chunk == null
                                            ? source.absent(nulls)
                                            : source.read(reader, chunk, rows));
        }
        return new RowBatch(kinds, vectors);
    }

    private List<Source> sources(int schemaId) {
        Map<Integer, DataType> written =
                table.orElseThrow().writerSchema(schemaId).columns().stream()
                        .collect(Collectors.toMap(Column::id, Column::type));
        List<Source> sources = new ArrayList<>();
        for (Column column : columns) {
            if (schemaId > ownSchemaId && !written.containsKey(column.id())) {
                throw FlussLiteException.invalid(
                        "Column '%s' has been dropped from the table. Start the job or reader again without it.",
                        column.name());
            }
            DataType type = written.getOrDefault(column.id(), column.type());
            sources.add(
                    new Source(type, new Conversion(column.name(), type, column.type())::apply));
        }
        return sources;
    }

    private static LongVector kinds(@Nullable ByteReader chunk, int rows) {
        if (chunk == null) {
            return new LongVector(new long[rows], new BitSet(0));
        }
        ChunkReader reader = new ChunkReader((long) rows * ColumnVector.BYTES_PER_VALUE);
        LongVector kinds = (LongVector) reader.read(chunk, new LongVector(), rows);
        long any = 0;
        for (long kind : kinds.values()) {
            any |= kind;
        }
        if (any < 0 || any > ChangeKind.DELETE.code()) {
            throw Batch.corrupt("it has an unknown change kind");
        }
        return kinds;
    }
}
