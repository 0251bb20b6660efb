package io.flusslite.server.kv;

import io.flusslite.common.column.ChangeKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A table as a map of lists, for the columns (id INT, ver INT, n BIGINT, word STRING, flag
 * BOOLEAN).
 */
final class MergeModel {
    final SortedMap<Integer, List<Object>> rows = new TreeMap<>();
    final List<String> changelog = new ArrayList<>();
    private final Map<String, String> options;
    private final String engine;

    MergeModel(Map<String, String> options) {
        this.options = options;
        engine = options.getOrDefault("table.merge-engine", "none");
    }

    /** {@code written} has the places of the written columns outside the key. */
    void apply(ChangeKind kind, List<Object> row, List<Integer> written) {
        int id = (Integer) row.get(0);
        List<Object> old = rows.get(id);
        List<Object> next =
                new ArrayList<>(old != null ? old : Arrays.asList(id, null, null, null, null));
        if (kind == ChangeKind.UPDATE_BEFORE && engine.equals("aggregation")) {
            if (written.contains(2) && row.get(2) != null) {
                next.set(2, (next.get(2) == null ? 0 : (Long) next.get(2)) - (Long) row.get(2));
            }
        } else if (kind.isRetraction()) {
            if (old == null || !"allow".equals(options.get("table.delete.behavior"))) {
                return;
            }
            written.forEach(i -> next.set(i, null));
            if (next.stream().filter(Objects::nonNull).count() == 1) {
                changelog.add("-D" + rows.remove(id));
                return;
            } else if (next.equals(old)) {
                return;
            }
        } else if (old != null && keeps(old, row)) {
            return;
        } else {
            boolean aggregates = old != null && engine.equals("aggregation");
            written.forEach(
                    i ->
                            next.set(
                                    i,
                                    aggregates
                                            ? aggregate(i, next.get(i), row.get(i))
                                            : row.get(i)));
        }
        if (old != null && options.get("table.changelog.image").equals("FULL")) {
            changelog.add("-U" + old);
        }
        changelog.add((old == null ? "+I" : "+U") + next);
        rows.put(id, next);
    }

    private boolean keeps(List<Object> old, List<Object> row) {
        return engine.equals("first_row")
                || (engine.equals("versioned")
                        && (row.get(1) == null
                                || (old.get(1) != null
                                        && (Integer) row.get(1) < (Integer) old.get(1))));
    }

    private Object aggregate(int column, Object old, Object value) {
        String name = List.of("id", "ver", "n", "word", "flag").get(column);
        String function =
                options.getOrDefault("fields." + name + ".agg", "last_value_ignore_nulls");
        if (function.equals("last_value") || function.equals("first_value")) {
            return function.equals("last_value") ? value : old;
        } else if (old == null || value == null) {
            return old == null ? value : old;
        }
        return switch (function) {
            case "sum" -> (Long) old + (Long) value;
            case "product" -> (Integer) old * (Integer) value;
            case "max" -> Math.max((Integer) old, (Integer) value);
            case "min" -> old.toString().compareTo(value.toString()) <= 0 ? old : value;
            case "listagg" -> old + " | " + value;
            case "string_agg" -> old + "," + value;
            case "bool_and" -> (Boolean) old && (Boolean) value;
            case "bool_or" -> (Boolean) old || (Boolean) value;
            case "first_value_ignore_nulls" -> old;
            default -> value;
        };
    }
}
