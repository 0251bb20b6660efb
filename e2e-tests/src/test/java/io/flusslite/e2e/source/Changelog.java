package io.flusslite.e2e.source;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.table.data.RowData;

/**
 * The model of a primary-key table's changes. A row is known by its label, as in {@code a/17#3}:
 * version 3 of id 17 in part a. A change is its kind and that label, as in {@code -U a/17#3}.
 */
public final class Changelog {
    private Changelog() {}

    static String change(RowData row) {
        return row.getRowKind().shortString() + " " + row.getString(0);
    }

    static String key(String part, int id) {
        return part + "/" + id;
    }

    static int id(String change) {
        return Integer.parseInt(change.substring(change.indexOf('/') + 1, change.indexOf('#')));
    }

    /**
     * The labels that the changes leave, by key. A change that cannot follow its key's last one
     * throws something other than an assertion error, so that no wait tries again.
     */
    public static Map<String, String> fold(List<String> changes) {
        Map<String, String> last = new TreeMap<>();
        for (String change : changes) {
            String key = keyOf(change);
            if (!mayFollow(last.getOrDefault(key, "-D"), change)) {
                throw new IllegalStateException(
                        "%s is out of place in %s"
                                .formatted(
                                        change,
                                        changes.stream()
                                                .filter(other -> keyOf(other).equals(key))
                                                .toList()));
            }
            last.put(key, change);
        }
        last.values().removeIf(change -> change.startsWith("-D"));
        // Half an update equals no row of any table.
        last.replaceAll((key, change) -> change.startsWith("+") ? label(change) : change);
        return last;
    }

    private static boolean mayFollow(String before, String change) {
        return switch (change.substring(0, 2)) {
            case "+I" -> before.startsWith("-D");
            case "+U" -> before.startsWith("-U");
            default -> before.startsWith("+") && label(before).equals(label(change));
        };
    }

    private static String label(String change) {
        return change.substring("+I ".length());
    }

    private static String keyOf(String change) {
        return label(change.substring(0, change.indexOf('#')));
    }
}
