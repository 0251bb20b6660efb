package io.flusslite.flink.lookup;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.common.table.KeyPrefixes;
import io.flusslite.common.table.TableInfo;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What one lookup join asks of a table. It travels to the tasks, so they need no server to start,
 * and never read a newer table of the same name.
 */
public final class LookupPlan implements Serializable {
    private static final long serialVersionUID = 1L;

    private final byte[] tableJson;
    private final TreeMap<String, String> options;
    private final String[] fields;
    private final String[] joinColumns;

    /**
     * Throws unless the join's columns hold one of the table's {@link KeyPrefixes}.
     *
     * @param options the client's and the {@link LookupOptions}
     * @param fields the columns of the rows to return
     * @param keys the paths among those fields for which the planner has a value
     */
    public LookupPlan(
            TableInfo table, Map<String, String> options, List<String> fields, int[][] keys) {
        tableJson = Json.write(table);
        this.options = new TreeMap<>(options);
        this.fields = fields.toArray(String[]::new);
        // A path into a ROW column would be taken for the whole column. No planner gives one yet.
        if (Stream.of(keys).anyMatch(path -> path.length != 1)) {
            throw FlussLiteException.of(
                    ErrorCode.UNSUPPORTED,
                    "%s cannot be looked up by a nested field. Join on whole columns.",
                    table.path());
        }
        joinColumns = Stream.of(keys).map(path -> fields.get(path[0])).toArray(String[]::new);
        if (!table.schema().hasPrimaryKey()) {
            throw FlussLiteException.invalid(
                    "%s is a log table, so it has no key to look up. Use a regular join, or a table with a primary key.",
                    table.path());
        }
        keyColumns(table);
    }

    TableInfo table() {
        return Json.read(tableJson, TableInfo.class, "The lookup join's table");
    }

    Map<String, String> options() {
        return options;
    }

    List<String> fields() {
        return List.of(fields);
    }

    /** The columns for which Flink gives values, in its order. */
    List<String> joinColumns() {
        return List.of(joinColumns);
    }

    /** Those of the join's columns that the server is asked for. The rest are compared here. */
    List<String> keyColumns(TableInfo table) {
        return KeyPrefixes.longestWithin(table.definition(), joinColumns())
                .orElseThrow(() -> KeyPrefixes.refusal(table, joinColumns()));
    }
}
