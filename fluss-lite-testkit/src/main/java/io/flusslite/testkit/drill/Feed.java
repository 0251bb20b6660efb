package io.flusslite.testkit.drill;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import java.util.HashMap;
import java.util.Map;

/**
 * One trial's input tables. They begin with their first portion, in a snapshot, and get the rest on
 * demand.
 */
final class Feed {
    private final Stage stage;
    private final Map<TablePath, TableInfo> tables = new HashMap<>();
    private final Map<TablePath, Integer> lastFed = new HashMap<>();
    private int portion;

    Feed(Stage stage) {
        this.stage = stage;
        stage.inputs()
                .forEach(
                        input ->
                                tables.put(
                                        input.path(), input.replayable().recreate(stage.client())));
        write();
        snapshot();
    }

    boolean hasMore() {
        return portion < Portions.LAST;
    }

    /** Writes the next portion of each table, if there is one. */
    void next() {
        if (hasMore()) {
            portion++;
            write();
        }
    }

    /** How many changes the last portion had for a table. */
    int lastPortionSize(TablePath table) {
        return lastFed.getOrDefault(table, 0);
    }

    void snapshot() {
        tables.values().stream()
                .filter(table -> table.schema().hasPrimaryKey())
                .forEach(stage.client().admin()::snapshot);
    }

    private void write() {
        for (RecordedTable input : stage.inputs()) {
            lastFed.put(
                    input.path(),
                    input.write(
                            stage.client(),
                            requireNonNull(tables.get(input.path())),
                            changes -> stage.portions().portion(changes, portion)));
        }
    }
}
