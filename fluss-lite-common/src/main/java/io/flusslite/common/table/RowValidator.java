package io.flusslite.common.table;

import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.config.Parsers;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.type.Limits;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * What a table accepts. A writer checks each row, so that the caller learns which one is wrong, and
 * the server checks again whatever it decodes. Not thread-safe.
 */
public final class RowValidator {
    private final TablePath table;
    private final Schema schema;
    private final KeyEncoder primaryKey;
    private final int[] requiredPositions;
    private final boolean refusesDeletes;

    private final WrittenColumns written;
    private final boolean aggregates;
    private final int[] boundedPositions;
    private final TypeBound[] bounds;
    private boolean knownToRetract;

    /** For rows with all the table's columns, of which only the written ones count. */
    public RowValidator(WrittenColumns written) {
        TableInfo table = written.table();
        this.written = written;
        aggregates = table.definition().merges(MergeEngine.AGGREGATION);
        List<Optional<TypeBound>> all = table.schema().types().stream().map(TypeBound::of).toList();
        boundedPositions =
                IntStream.of(written.positions()).filter(i -> all.get(i).isPresent()).toArray();
        bounds =
                IntStream.of(boundedPositions)
                        .mapToObj(i -> all.get(i).orElseThrow())
                        .toArray(TypeBound[]::new);
        this.table = table.path();
        schema = table.schema();
        refusesDeletes = table.definition().deleteBehavior() == DeleteBehavior.DISABLE;
        primaryKey = new KeyEncoder(schema.columns(), schema.primaryKey());
        requiredPositions =
                IntStream.range(0, schema.columns().size())
                        .filter(i -> !schema.columns().get(i).type().nullable())
                        .toArray();
    }

    /** Throws for a row that has a kind, a key, a NULL or a value that the table cannot take. */
    public void validate(RowBatch batch, int row) {
        ChangeKind kind = batch.kind(row);
        if (schema.hasPrimaryKey()) {
            primaryKey.validate(batch, row);
        } else if (kind != ChangeKind.INSERT) {
            throw FlussLiteException.invalid(
                    "%s is a log table and takes only inserts, not %s. To update or delete rows,"
                            + " write to a table with a primary key.",
                    table, kind.symbol());
        }
        if (aggregates && kind == ChangeKind.UPDATE_BEFORE) {
            if (!knownToRetract) {
                written.requireRetractable();
                knownToRetract = true;
            }
        } else if (kind.isRetraction()) {
            if (refusesDeletes) {
                throw FlussLiteException.invalid(
                        "%s has 'table.delete.behavior' = 'disable' and takes no %s. Leave such rows out, in Flink with 'sink.ignore-delete' = 'true'.",
                        table, kind.symbol());
            }
            return; // Only its key is used.
        }
        for (int position : requiredPositions) {
            if (batch.column(position).isNull(row)) {
                throw FlussLiteException.invalid(
                        "Column '%s' of %s is NOT NULL, but a row has NULL there. Filter out such"
                                + " rows, or give them a value.",
                        schema.columns().get(position).name(), table);
            }
        }
        for (int i = 0; i < bounds.length; i++) {
            String value = bounds[i].violation(batch.column(boundedPositions[i]), row);
            if (value != null) {
                throw doesNotFit(table, schema.columns().get(boundedPositions[i]), value);
            }
        }
    }

    /** The error for a value that is too long or too large for its column. */
    public static FlussLiteException doesNotFit(TablePath table, Column column, String value) {
        return FlussLiteException.invalid(
                "Column '%s' of %s has type %s, and %s does not fit it. Cast the value, or give the column a wider type.",
                column.name(), table, column.type(), value);
    }

    /**
     * Throws for an oversize row, naming its largest column. Cheap while the whole batch is within
     * the limit.
     */
    public void validateSize(RowBatch batch, int row) {
        validateSize(batch, row, Limits.MAX_ROW_BYTES);
    }

    /** Likewise, for a server whose heap allows less. */
    public void validateSize(RowBatch batch, int row, int maxBytes) {
        if (batch.memoryBytes() <= maxBytes) {
            return;
        }
        RowBatch alone = new RowBatch(schema.types());
        alone.appendFrom(batch, row, batch.kind(row));
        if (alone.memoryBytes() > maxBytes) {
            int largest =
                    IntStream.range(0, alone.columnCount())
                            .boxed()
                            .max(Comparator.comparingLong(i -> alone.column(i).memoryBytes()))
                            .orElseThrow();
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A row for %s takes %d bytes, %d of them in column '%s'; the limit is %d (%s). Split the value, or store it elsewhere and keep a reference to it.",
                    table,
                    alone.memoryBytes(),
                    alone.column(largest).memoryBytes(),
                    schema.columns().get(largest).name(),
                    maxBytes,
                    maxBytes < Limits.MAX_ROW_BYTES
                            ? "lowered by the server's small heap"
                            : Parsers.formatBytes(maxBytes));
        }
    }
}
