package io.flusslite.testkit.drill;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.TableRow;
import io.flusslite.client.TableWriter;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.table.MergeEngine;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TableOptions;
import io.flusslite.common.table.TablePath;
import io.flusslite.testkit.rows.TableReader;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A table as the drill found it, and the means to make it again, change by change.
 *
 * @param changes of each bucket, less the -U that the server derives
 */
record RecordedTable(
        TablePath path,
        TableDefinition definition,
        List<List<String>> partitions,
        List<List<TableRow>> changes) {
    static RecordedTable of(FlussLiteClient client, TableInfo table) {
        return new RecordedTable(
                table.path(),
                table.definition(),
                client.admin().partitions(table).stream()
                        .map(Partition::values)
                        .filter(values -> !values.isEmpty())
                        .toList(),
                new TableReader(client, table)
                        .history().values().stream()
                                .map(
                                        rows ->
                                                rows.stream()
                                                        .filter(
                                                                row ->
                                                                        row.kind()
                                                                                != ChangeKind
                                                                                        .UPDATE_BEFORE)
                                                        .toList())
                                .toList());
    }

    /** Without a merge engine that would take the rows of its changelog for new input. */
    RecordedTable replayable() {
        if (!mergesValues()) {
            return this;
        }
        Map<String, String> plain = new TreeMap<>(definition.options());
        plain.keySet()
                .removeIf(
                        key ->
                                key.startsWith(TableOptions.MERGE_ENGINE.key())
                                        || key.startsWith("fields.")
                                        || key.equals(TableOptions.DELETE_BEHAVIOR.key()));
        return new RecordedTable(path, definition.withOptions(plain), partitions, changes);
    }

    /**
     * Makes it again as it was. One that merges values gets only its rows, each as a key's first.
     */
    void putBack(FlussLiteClient client) {
        write(client, recreate(client), mergesValues() ? this::lastOfEachKey : all -> all);
    }

    /**
     * Puts an empty table in its place, with all its partitions, so that none has to be discovered.
     */
    TableInfo recreate(FlussLiteClient client) {
        client.admin().dropTable(path);
        TableInfo table = client.admin().createTable(path, definition);
        List<List<String>> automatic =
                client.admin().partitions(table).stream().map(Partition::values).toList();
        partitions.stream()
                .filter(values -> !automatic.contains(values))
                .forEach(values -> client.admin().createPartition(table, values));
        return table;
    }

    /** Writes a part of each bucket's changes, and returns how many that was. */
    int write(FlussLiteClient client, TableInfo table, UnaryOperator<List<TableRow>> part) {
        List<TableRow> rows = changes.stream().map(part).flatMap(List::stream).toList();
        try (TableWriter writer = client.newWriter(table)) {
            rows.forEach(row -> writer.write(row.kind(), row, RecordedTable::encode));
        }
        return rows.size();
    }

    private boolean mergesValues() {
        return definition.mergeEngine().isPresent() && !definition.merges(MergeEngine.FIRST_ROW);
    }

    private List<TableRow> lastOfEachKey(List<TableRow> bucket) {
        KeyEncoder key =
                new KeyEncoder(definition.schema().columns(), definition.schema().primaryKey());
        Map<ByteBuffer, TableRow> last = new LinkedHashMap<>();
        bucket.forEach(row -> last.put(ByteBuffer.wrap(key.encode(row.batch(), row.index())), row));
        return last.values().stream().filter(row -> !row.kind().isRetraction()).toList();
    }

    private static void encode(TableRow row, RowBatch into) {
        List<@Nullable Object> values = row.values();
        for (int i = 0; i < values.size(); i++) {
            JavaValues.append(into.column(i), row.columns().get(i).type(), values.get(i));
        }
    }
}
