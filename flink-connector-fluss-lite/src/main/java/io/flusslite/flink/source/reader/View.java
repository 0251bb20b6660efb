package io.flusslite.flink.source.reader;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType;
import io.flusslite.flink.row.Metadata;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What a name reads of a table: its rows, or one of the virtual tables of its changes. */
public enum View {
    ROWS(""),
    /** Each record of the log, as an insert. */
    CHANGELOG("$changelog"),
    /** Each change, with the row before it and the row after it. */
    BINLOG("$binlog");

    static final Column CHANGE_TYPE = virtual(0, "_change_type", DataType.STRING.notNull());
    static final Column LOG_OFFSET = virtual(1, "_log_offset", DataType.BIGINT.notNull());
    static final Column COMMIT_TIMESTAMP =
            virtual(2, "_commit_timestamp", Metadata.TIMESTAMP.type().notNull());
    static final String BEFORE = "before";
    static final String AFTER = "after";

    private final String suffix;

    View(String suffix) {
        this.suffix = suffix;
    }

    /** The view that a name such as {@code orders$binlog} asks for. */
    public static View of(String name) {
        return Stream.of(CHANGELOG, BINLOG)
                .filter(view -> name.endsWith(view.suffix))
                .findFirst()
                .orElse(ROWS);
    }

    /** The stored table that a name is of. */
    public static TablePath storedPath(String database, String name) {
        return new TablePath(database, name.substring(0, name.length() - of(name).suffix.length()));
    }

    public String nameOf(String table) {
        return table + suffix;
    }

    /** A virtual table has its table's options for scans and clients, and none of its others. */
    public TableDefinition definition(TableInfo table) {
        if (this == ROWS) {
            return table.definition();
        }
        Map<String, String> options = new TreeMap<>(table.definition().options());
        options.keySet().removeIf(key -> !key.startsWith("scan.") && !key.startsWith("client."));
        return TableDefinition.of(schema(table), options);
    }

    /** A virtual table has no key. */
    public Schema schema(TableInfo table) {
        Schema stored = table.schema();
        if (this == ROWS) {
            return stored;
        }
        List<Column> columns = new ArrayList<>(List.of(CHANGE_TYPE, LOG_OFFSET, COMMIT_TIMESTAMP));
        if (this == BINLOG) {
            DataType row =
                    DataType.row(
                            stored.columns().stream()
                                    .map(
                                            column ->
                                                    new DataType.Field(
                                                            column.name(),
                                                            column.type(),
                                                            column.comment()))
                                    .toList());
            columns.addAll(List.of(virtual(3, BEFORE, row), virtual(4, AFTER, row)));
            return new Schema(stored.id(), columns, List.of());
        }
        for (Column column : stored.columns()) {
            if (columns.stream().anyMatch(own -> own.name().equals(column.name()))) {
                throw FlussLiteException.invalid(
                        "%s%s has a column '%s' of its own, and so has the table. Read %1$s$binlog instead.",
                        table.path(), suffix, column.name());
            }
        }
        columns.addAll(stored.columns());
        return new Schema(stored.id(), columns, List.of());
    }

    /** Stored columns count their ids up from 0. */
    private static Column virtual(int number, String name, DataType type) {
        return new Column(Integer.MAX_VALUE - number, name, type, Optional.empty());
    }
}
