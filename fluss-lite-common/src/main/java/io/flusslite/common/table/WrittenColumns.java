package io.flusslite.common.table;

import io.flusslite.common.error.FlussLiteException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** The columns of a table that a writer gives values for, in the table's order. */
public record WrittenColumns(TableInfo table, List<Column> columns) {
    public static WrittenColumns all(TableInfo table) {
        return new WrittenColumns(table, table.schema().columns());
    }

    /** Those that a batch holds. */
    public static WrittenColumns withIds(TableInfo table, Collection<Integer> ids) {
        Set<Integer> held = Set.copyOf(ids);
        return new WrittenColumns(
                table,
                table.schema().columns().stream().filter(c -> held.contains(c.id())).toList());
    }

    /** Throws unless the table can be updated by these columns alone. */
    public static WrittenColumns named(TableInfo table, List<String> names) {
        Schema schema = table.schema();
        WrittenColumns written = withIds(table, Column.ids(schema.select(names)));
        if (written.columns.size() < names.size()) {
            throw FlussLiteException.invalid(
                    "The columns %s to write to %s name one twice. List each once.",
                    names, table.path());
        }
        if (!written.isPartial()) {
            return written;
        }
        TableDefinition definition = table.definition();
        if (!schema.hasPrimaryKey() || definition.merges(MergeEngine.FIRST_ROW)) {
            throw FlussLiteException.invalid(
                    "%s is a %s table, which never updates a row and so takes no partial update. Write all its columns.",
                    table.path(), schema.hasPrimaryKey() ? "first_row" : "log");
        }
        Optional<String> version = TableOptions.VERSION_COLUMN.find(definition.options());
        for (Column column : schema.columns()) {
            boolean isVersion = version.equals(Optional.of(column.name()));
            if ((isVersion || !column.type().nullable()) && !names.contains(column.name())) {
                throw FlussLiteException.invalid(
                        "A partial update of %s must write column '%s', which is %s. Add it to %s.",
                        table.path(),
                        column.name(),
                        schema.primaryKey().contains(column.name())
                                ? "in the primary key"
                                : isVersion ? "the version" : "NOT NULL",
                        names);
            }
        }
        return written;
    }

    public boolean isPartial() {
        return columns.size() < table.schema().columns().size();
    }

    /** Their places among the table's columns. */
    public int[] positions() {
        Set<Integer> ids = Set.copyOf(Column.ids(columns));
        List<Column> all = table.schema().columns();
        return IntStream.range(0, all.size()).filter(i -> ids.contains(all.get(i).id())).toArray();
    }

    /** Throws unless every one of them, in an aggregation table, can take a value back. */
    public void requireRetractable() {
        for (Column column : columns) {
            AggregateFunction function =
                    Aggregate.of(column, table.definition().options()).function();
            if (!function.retracts() && !table.schema().primaryKey().contains(column.name())) {
                throw FlussLiteException.invalid(
                        "Column '%s' of %s is aggregated by %s, which cannot retract a value, and the input updates or deletes rows. Write only inserts, leave the column out of the column list, or drop the retractions with 'sink.ignore-delete' = 'true'.",
                        column.name(), table.path(), function.label());
            }
        }
    }
}
