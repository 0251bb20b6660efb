package io.flusslite.server.kv;

import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Aggregate;
import io.flusslite.common.table.AggregateFunction;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.DeleteBehavior;
import io.flusslite.common.table.MergeEngine;
import io.flusslite.common.table.RowValidator;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TableOptions;
import io.flusslite.common.table.WrittenColumns;
import io.flusslite.common.type.DataType;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a key holds after each row of one batch. Columns that the batch lacks stay as they
 * are.
 *
 * <p>A row that changes nothing leaves no trace in the log, so a retry may present it again. That
 * is as if it had arrived only then, which its writer cannot tell apart.
 */
final class Merge {
    /** What becomes of the key. */
    enum Outcome {
        UNCHANGED,
        TAKES_INCOMING,
        /** It holds the row of {@link #merged}. */
        TAKES_MERGED,
        REMOVED
    }

    private final TableInfo table;
    private final RowValidator validator;
    private final @Nullable MergeEngine engine;
    private final boolean allowsDeletes;
    private final boolean lacksColumns;
    private final boolean deletesColumns;
    private final int versionPosition;

    /** For each column outside the key that the batch holds. */
    private final @Nullable Aggregator[] aggregators;

    private final BitSet key = new BitSet();
    private final StoredRowReader stored;
    private final RowBatch merged;

    /**
     * @param chosen whether the writer left columns out by choice. One that merely has an older
     *     schema deletes whole rows.
     */
    Merge(WrittenColumns written, boolean chosen, RowValidator validator) {
        table = written.table();
        this.validator = validator;
        Schema schema = table.schema();
        Map<String, String> options = table.definition().options();
        engine = table.definition().mergeEngine().orElse(null);
        allowsDeletes = table.definition().deleteBehavior() == DeleteBehavior.ALLOW;
        lacksColumns = written.isPartial();
        deletesColumns = chosen && lacksColumns;
        versionPosition = TableOptions.VERSION_COLUMN.find(options).map(schema::indexOf).orElse(-1);
        schema.primaryKey().forEach(name -> key.set(schema.indexOf(name)));
        aggregators = new Aggregator[schema.columns().size()];
        for (int i : written.positions()) {
            if (!key.get(i) && computesRows()) {
                Column column = schema.columns().get(i);
                Aggregate aggregate =
                        engine == MergeEngine.AGGREGATION
                                ? Aggregate.of(column, options)
                                : new Aggregate(AggregateFunction.LAST_VALUE, "");
                aggregators[i] = new Aggregator(table.path(), column, aggregate);
            }
        }
        stored = new StoredRowReader(table.definition(), Set.copyOf(Column.ids(schema.columns())));
        merged = new RowBatch(schema.types());
    }

    /** Whether it makes rows of its own, and so may refuse one that was valid as it came. */
    boolean computesRows() {
        return lacksColumns || engine == MergeEngine.AGGREGATION;
    }

    /** One row, until the next decision. */
    RowBatch merged() {
        return merged;
    }

    /** {@code before} is the key's row, if it has one, as {@link StoredRowReader} reads it. */
    Outcome decide(byte @Nullable [] before, RowBatch incoming, int row) {
        ChangeKind kind = incoming.kind(row);
        if (kind == ChangeKind.UPDATE_BEFORE && engine == MergeEngine.AGGREGATION) {
            return combine(load(before), incoming, row);
        }
        if (kind.isRetraction()) {
            if (!allowsDeletes || before == null) {
                return Outcome.UNCHANGED;
            }
            return deletesColumns ? clearColumns(load(before)) : Outcome.REMOVED;
        }
        if (before == null) {
            return Outcome.TAKES_INCOMING;
        }
        if (engine == MergeEngine.FIRST_ROW
                || (engine == MergeEngine.VERSIONED && isOutdated(load(before), incoming, row))) {
            return Outcome.UNCHANGED;
        }
        return computesRows() ? combine(load(before), incoming, row) : Outcome.TAKES_INCOMING;
    }

    private boolean isOutdated(RowBatch old, RowBatch incoming, int row) {
        ColumnVector had = old.column(versionPosition);
        ColumnVector has = incoming.column(versionPosition);
        DataType type = table.schema().columns().get(versionPosition).type();
        return has.isNull(row)
                || (!had.isNull(0) && ValueOrder.compare(type, has, row, had, 0) < 0);
    }

    private Outcome combine(RowBatch old, RowBatch incoming, int row) {
        boolean retracts = incoming.kind(row).isRetraction();
        merged.truncate(0);
        try {
            for (int i = 0; i < aggregators.length; i++) {
                Aggregator aggregator = aggregators[i];
                if (key.get(i)) {
                    merged.column(i).appendFrom(incoming.column(i), row);
                } else if (aggregator == null) {
                    merged.column(i).appendFrom(old.column(i), 0);
                } else if (retracts) {
                    aggregator.retract(old.column(i), incoming.column(i), row, merged.column(i));
                } else {
                    aggregator.add(old.column(i), incoming.column(i), row, merged.column(i));
                }
            }
            merged.finishRow(ChangeKind.UPDATE_AFTER);
            validator.validate(merged, 0);
            validator.validateSize(merged, 0);
        } catch (FlussLiteException e) {
            throw e.during("Merging into the row with key " + describeKey(incoming, row));
        }
        return Outcome.TAKES_MERGED;
    }

    private Outcome clearColumns(RowBatch old) {
        boolean clears = false;
        boolean keeps = false;
        merged.truncate(0);
        for (int i = 0; i < aggregators.length; i++) {
            boolean hasValue = !key.get(i) && !old.column(i).isNull(0);
            if (aggregators[i] == null) {
                merged.column(i).appendFrom(old.column(i), 0);
                keeps |= hasValue;
            } else {
                merged.column(i).appendNull();
                clears |= hasValue;
            }
        }
        merged.finishRow(ChangeKind.UPDATE_AFTER);
        if (!keeps) {
            return Outcome.REMOVED;
        }
        try {
            validator.validate(merged, 0);
        } catch (FlussLiteException e) {
            throw e.during(
                    "A partial delete sets its columns to NULL in the row with key "
                            + describeKey(old, 0));
        }
        return clears ? Outcome.TAKES_MERGED : Outcome.UNCHANGED;
    }

    /** The stored row, or one of NULLs. */
    private RowBatch load(byte @Nullable [] before) {
        RowBatch old = stored.batch();
        old.truncate(0);
        if (before != null) {
            stored.append(before, ChangeKind.INSERT);
            return old;
        }
        for (int i = 0; i < old.columnCount(); i++) {
            old.column(i).appendNull();
        }
        old.finishRow(ChangeKind.INSERT);
        return old;
    }

    private String describeKey(RowBatch rows, int row) {
        List<DataType> types = table.schema().types();
        return key.stream()
                .mapToObj(i -> JavaValues.get(rows.column(i), types.get(i), row))
                .map(
                        value ->
                                "%.100s"
                                        .formatted(
                                                value instanceof byte[] bytes
                                                        ? Arrays.toString(bytes)
                                                        : value))
                .toList()
                .toString();
    }
}
