package io.flusslite.common.table;

import io.flusslite.common.error.FlussLiteException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Finds the column that a field of a user's class or row stands for. */
public final class FieldNames {
    private FieldNames() {}

    /**
     * For each field, the column of that name, or else the only one that differs by case and
     * underscores alone.
     *
     * @param owner names what has the fields, in an error
     */
    public static List<String> columnsOf(
            Collection<String> fields, String owner, List<String> columns) {
        Map<String, String> fieldByColumn = new LinkedHashMap<>();
        for (String field : fields) {
            String column = column(field, owner, columns);
            String other = fieldByColumn.put(column, field);
            if (other != null) {
                throw FlussLiteException.invalid(
                        "%s has two fields for column '%s'. Rename '%s' or '%s'.",
                        owner, column, other, field);
            }
        }
        return List.copyOf(fieldByColumn.keySet());
    }

    private static String column(String field, String owner, List<String> columns) {
        if (columns.contains(field)) {
            return field;
        }
        List<String> alike =
                columns.stream().filter(column -> loose(column).equals(loose(field))).toList();
        if (alike.size() != 1) {
            throw FlussLiteException.invalid(
                    "%s's field '%s' matches %s of the columns %s. Name it as its column.",
                    owner, field, alike.isEmpty() ? "none" : "several", columns);
        }
        return alike.get(0);
    }

    private static String loose(String name) {
        return name.replace("_", "").toLowerCase(Locale.ROOT);
    }
}
