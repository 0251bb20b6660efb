package io.flusslite.common.table;

import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.config.Parsers;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.type.Limits;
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

    public RowValidator(TableInfo table) {
        this.table = table.path();
        schema = table.schema();
        refusesDeletes = table.definition().deleteBehavior() == DeleteBehavior.DISABLE;
        primaryKey = new KeyEncoder(schema.columns(), schema.primaryKey());
        requiredPositions =
                IntStream.range(0, schema.columns().size())
                        .filter(i -> !schema.columns().get(i).type().nullable())
                        .toArray();
    }

    /** Throws for a row that has a kind, a key or a NULL that the table cannot take. */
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
        if (kind.isRetraction()) {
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
    }

    /** Throws for a row that added more than the limit to {@link RowBatch#memoryBytes}. */
    public void validateSize(long rowBytes) {
        if (rowBytes > Limits.MAX_ROW_BYTES) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A row for %s takes %d bytes; the limit is %d (%s). Split the value, or store"
                            + " it elsewhere and keep a reference to it.",
                    table,
                    rowBytes,
                    Limits.MAX_ROW_BYTES,
                    Parsers.formatBytes(Limits.MAX_ROW_BYTES));
        }
    }
}
