package io.flusslite.fuzz;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.batch.BatchDecoder;
import io.flusslite.common.batch.BatchFilter;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.filter.Condition;
import io.flusslite.common.filter.Filter;
import io.flusslite.common.filter.RowMatcher;
import io.flusslite.common.table.Compression;
import io.flusslite.common.table.FormerSchema;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.type.DataType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A batch, as a reader gets it. An input picks a table, and goes on with the batch. */
final class Batches implements Fuzzable {
    /** A table, and the schema of the reader. */
    private record Reading(TableDefinition table, Schema schema) {}

    private final List<Reading> readings = new ArrayList<>();

    Batches() {
        for (DataType type : Rows.TYPES) {
            Schema schema = Rows.columns(type).build();
            readings.add(new Reading(TableDefinition.of(schema, Map.of()), schema));
        }
        Schema narrow =
                Rows.columns(
                                DataType.INT,
                                DataType.FLOAT,
                                DataType.decimal(9, 2),
                                DataType.scalar(DataType.Kind.TIMESTAMP, 3),
                                DataType.scalar(DataType.Kind.VARCHAR, 30))
                        .primaryKey("c0")
                        .build();
        Schema wide =
                Rows.columns(
                                DataType.INT,
                                DataType.DOUBLE,
                                Rows.WIDE_DECIMAL,
                                Rows.FINE_TIMESTAMP,
                                DataType.STRING,
                                DataType.map(DataType.INT, Rows.FINE_TIMESTAMP))
                        .primaryKey("c0")
                        .build();
        TableDefinition widened =
                new TableDefinition(
                        new Schema(1, wide.columns(), wide.primaryKey()),
                        List.of(),
                        Map.of(),
                        Optional.empty(),
                        Map.of(),
                        List.of(new FormerSchema(narrow, 0)));
        readings.add(new Reading(widened, narrow));
        readings.add(new Reading(widened, widened.schema()));
    }

    @Override
    public List<byte[]> seeds() {
        List<byte[]> seeds = new ArrayList<>();
        for (int i = 0; i < readings.size(); i++) {
            TableDefinition table = readings.get(i).table();
            Schema first = table.writerSchema(0);
            seeds.add(Inputs.of(i, Rows.batch(first, 5, 5, Compression.NONE)));
            seeds.add(Inputs.of(i, Rows.batch(table.schema(), 1, 1, Compression.NONE)));
            Set<ByteBuffer> distinct = new LinkedHashSet<>();
            for (Compression compression : Compression.values()) {
                distinct.add(ByteBuffer.wrap(Rows.batch(first, 100, 100, compression)));
                distinct.add(ByteBuffer.wrap(Rows.batch(first, 100, 3, compression)));
            }
            for (ByteBuffer batch : distinct) {
                seeds.add(Inputs.of(i, batch.array()));
            }
        }
        return seeds;
    }

    @Override
    public void decode(ByteBuffer input) {
        Reading reading = Inputs.pick(input, readings);
        Schema schema = reading.schema();
        Batch batch = Batch.read(Checksums.repairBatch(Inputs.rest(input)));
        Filter filter = filter(schema);
        BatchFilter skipping = BatchFilter.of(Optional.of(filter), schema.id(), reading.table());
        requireSound(batch, batch.select(Optional.of(Set.of(0, 2)), skipping).orElseThrow());

        RowBatch rows =
                new BatchDecoder(TableDefinition.of(schema, Map.of()), schema.columns())
                        .knowing(reading.table())
                        .decode(batch);
        if (!batch.isSkipped()) {
            Rows.read(rows, schema.columns());
            new RowMatcher(filter, schema.columns()).matches(rows, rows.size() - 1);
        }
    }

    /**
     * A batch may name any schema, and hold a value that a reader of a narrower one cannot take.
     */
    @Override
    public Set<ErrorCode> refusals() {
        return EnumSet.of(
                ErrorCode.CORRUPT,
                ErrorCode.INCOMPATIBLE,
                ErrorCode.SCHEMA_NOT_KNOWN,
                ErrorCode.INVALID_ARGUMENT);
    }

    private static Filter filter(Schema schema) {
        return Condition.allOf(
                        schema.columns().stream()
                                .filter(column -> column.type().isScalar())
                                .map(
                                        column ->
                                                Condition.equal(
                                                                column.name(),
                                                                Rows.value(column.type(), 0))
                                                        .or(Condition.isNull(column.name())))
                                .toList())
                .bind(schema);
    }

    private static void requireSound(Batch batch, Batch.Projection projection) {
        ByteBuffer sent = ByteBuffer.allocate(projection.length()).put(projection.header());
        projection
                .ranges()
                .forEach(range -> sent.put(batch.bytes().slice(range.from(), range.length())));
        try {
            Batch.read(sent.flip());
        } catch (FlussLiteException e) {
            throw new AssertionError("A batch was accepted, and its projection is not.", e);
        }
    }
}
