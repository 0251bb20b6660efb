package io.flusslite.common.table;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.type.DataType;
import io.flusslite.common.type.Limits;
import io.flusslite.common.type.Widening;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Works out a table's definition after a schema change, or says why there can be none. No I/O. */
public final class Alteration {
    /**
     * An engine property with this prefix and a name says what an engine does with that name, such
     * as to compute a column from it. Only a change that brings new engine properties may add, drop
     * or rename such a column.
     */
    public static final String ENGINE_COLUMN = "column.";

    private static final String COPY = "Create a new table, and copy the rows with INSERT INTO.";

    private final TableDefinition before;
    private final Map<String, String> engineClaims;
    private final List<Column> columns;
    private List<String> primaryKey;
    private List<String> partitionKey;
    private List<String> bucketKey;
    private Map<String, String> options;
    private int nextColumnId;

    private Alteration(TableDefinition before, Map<String, String> engineClaims) {
        this.before = before;
        this.engineClaims = engineClaims;
        columns = new ArrayList<>(before.schema().columns());
        primaryKey = before.schema().primaryKey();
        partitionKey = before.partitionKey();
        bucketKey = before.bucketKey();
        options = before.options();
        nextColumnId =
                1
                        + Stream.concat(
                                        before.formerSchemas().stream().map(FormerSchema::schema),
                                        Stream.of(before.schema()))
                                .flatMap(schema -> schema.columns().stream())
                                .mapToInt(Column::id)
                                .max()
                                .orElseThrow();
    }

    /**
     * The definition with the next schema.
     *
     * @param engineProperties replace the table's, if present
     * @param token see {@link FormerSchema}
     */
    public static TableDefinition apply(
            TableDefinition table,
            List<ColumnChange> changes,
            Optional<Map<String, String>> engineProperties,
            long token) {
        Alteration alteration =
                new Alteration(
                        table, engineProperties.isPresent() ? Map.of() : table.engineProperties());
        changes.forEach(alteration::take);
        return new TableDefinition(
                alteration.schema(),
                alteration.partitionKey,
                alteration.options,
                table.comment(),
                engineProperties.orElse(table.engineProperties()),
                history(table, token));
    }

    private static List<FormerSchema> history(TableDefinition table, long token) {
        List<FormerSchema> history = new ArrayList<>(table.formerSchemas());
        Schema last = table.schema();
        List<Column> bare =
                last.columns().stream()
                        .map(c -> new Column(c.id(), c.name(), c.type(), Optional.empty()))
                        .toList();
        history.add(new FormerSchema(new Schema(last.id(), bare, last.primaryKey()), token));
        int columnCount =
                history.stream().mapToInt(former -> former.schema().columns().size()).sum();
        if (history.size() > Limits.MAX_FORMER_SCHEMAS || columnCount > Limits.MAX_FORMER_COLUMNS) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "The table would have %d former schemas with %d columns in all; the limits are %d and %d. %s",
                    history.size(),
                    columnCount,
                    Limits.MAX_FORMER_SCHEMAS,
                    Limits.MAX_FORMER_COLUMNS,
                    COPY);
        }
        return history;
    }

    private Schema schema() {
        return new Schema(before.schema().id() + 1, columns, primaryKey);
    }

    private void take(ColumnChange change) {
        if (change instanceof ColumnChange.Add add) {
            add(add.column(), add.type());
            return;
        }
        int at = indexOf(change.column());
        Column old = columns.get(at);
        if (change instanceof ColumnChange.Remove) {
            requireUnneeded(old.name());
            requireUnclaimed(old.name());
            columns.remove(at);
        } else if (change instanceof ColumnChange.SetName rename) {
            rename(old.name(), rename.newName());
            columns.set(at, new Column(old.id(), rename.newName(), old.type(), old.comment()));
        } else if (change instanceof ColumnChange.Widen widen) {
            requireWider(old, widen.type());
            columns.set(at, new Column(old.id(), old.name(), widen.type(), old.comment()));
        } else if (change instanceof ColumnChange.SetComment comment) {
            columns.set(at, new Column(old.id(), old.name(), old.type(), comment.text()));
        } else {
            int to =
                    ((ColumnChange.Move) change).after().map(other -> indexOf(other) + 1).orElse(0);
            columns.remove(at);
            columns.add(to > at ? to - 1 : to, old);
        }
    }

    private int indexOf(String name) {
        if (columns.isEmpty()) {
            throw FlussLiteException.invalid(
                    "There is no column '%s'. All have been dropped.", name);
        }
        return Schema.indexOf(name, columns);
    }

    private void add(String name, DataType type) {
        requireFree(name);
        if (!type.nullable()) {
            throw FlussLiteException.invalid(
                    "Column '%s' cannot be added as NOT NULL, as the rows that exist have NULL there. Add it as nullable.",
                    name);
        }
        columns.add(new Column(nextColumnId++, name, type, Optional.empty()));
    }

    private void rename(String from, String to) {
        requireFree(to);
        requireUnclaimed(from);
        options = ColumnOptions.renamed(options, schema(), from, to);
        primaryKey = ColumnOptions.renamed(primaryKey, from, to);
        partitionKey = ColumnOptions.renamed(partitionKey, from, to);
        bucketKey = ColumnOptions.renamed(bucketKey, from, to);
    }

    private void requireWider(Column column, DataType type) {
        if (type.equals(column.type())) {
            return;
        }
        requireOutsideKeys(column.name(), "change its type");
        Optional<String> obstacle = Widening.obstacle(column.type(), type);
        if (obstacle.isPresent()) {
            throw FlussLiteException.invalid(
                    "Column '%s' cannot change from %s to %s: %s. A type can only be widened. Add a new column instead.",
                    column.name(), column.type(), type, obstacle.get());
        }
    }

    private void requireOutsideKeys(String name, String action) {
        requireOutside(primaryKey, "primary key", name, action);
        requireOutside(partitionKey, "partition key", name, action);
        requireOutside(bucketKey, "bucket key", name, action);
    }

    private void requireUnneeded(String name) {
        String action = "be dropped";
        requireOutsideKeys(name, action);
        Optional<String> option = ColumnOptions.mergeOption(options, schema(), name);
        if (option.isPresent()) {
            throw FlussLiteException.invalid(
                    "Column '%s' cannot %s, as option '%s' merges rows by it. %s",
                    name, action, option.get(), COPY);
        }
    }

    private static void requireOutside(List<String> key, String role, String name, String action) {
        if (key.contains(name)) {
            throw FlussLiteException.invalid(
                    "Column '%s' cannot %s: it is in the %s, by which the rows are stored. %s",
                    name, action, role, COPY);
        }
    }

    private void requireFree(String name) {
        if (columns.stream().anyMatch(column -> column.name().equals(name))) {
            throw FlussLiteException.invalid(
                    "There is a column '%s' already. Choose another name.", name);
        }
        requireUnclaimed(name);
    }

    private void requireUnclaimed(String name) {
        String claim = engineClaims.get(ENGINE_COLUMN + name);
        if (claim != null) {
            throw FlussLiteException.invalid(
                    "The name '%s' is used by %s. Change that first, in SQL.", name, claim);
        }
    }
}
