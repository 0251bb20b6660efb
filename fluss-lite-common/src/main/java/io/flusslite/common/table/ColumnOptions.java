package io.flusslite.common.table;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The table options that name a column. */
final class ColumnOptions {
    private static final String FIELDS = "fields.";
    private static final String VERSION_COLUMN = TableOptions.VERSION_COLUMN.key();

    private ColumnOptions() {}

    /** The key of a merge option that needs the column, if there is one. */
    static Optional<String> mergeOption(Map<String, String> options, Schema schema, String column) {
        return names(options, VERSION_COLUMN, column)
                ? Optional.of(VERSION_COLUMN)
                : options.keySet().stream()
                        .filter(key -> isOfField(key, schema, column))
                        .findFirst();
    }

    /** The same options for a column's new name. {@code schema} has the old one. */
    static Map<String, String> renamed(
            Map<String, String> options, Schema schema, String from, String to) {
        Map<String, String> renamed = new TreeMap<>();
        options.forEach(
                (key, value) ->
                        renamed.put(
                                isOfField(key, schema, from)
                                        ? FIELDS
                                                + to
                                                + key.substring(FIELDS.length() + from.length())
                                        : key,
                                value));
        for (String key : List.of(VERSION_COLUMN, AutoPartitionOptions.KEY.key())) {
            if (names(options, key, from)) {
                renamed.put(key, to);
            }
        }
        TableOptions.BUCKET_KEY
                .find(options)
                .filter(key -> key.contains(from))
                .ifPresent(
                        key ->
                                renamed.put(
                                        TableOptions.BUCKET_KEY.key(),
                                        String.join(",", renamed(key, from, to))));
        return renamed;
    }

    static List<String> renamed(List<String> names, String from, String to) {
        return names.stream().map(name -> name.equals(from) ? to : name).toList();
    }

    private static boolean names(Map<String, String> options, String key, String column) {
        return options.getOrDefault(key, "").strip().equals(column);
    }

    /** A name may have dots, so a key belongs to the longest one that it begins with. */
    private static boolean isOfField(String key, Schema schema, String column) {
        return key.startsWith(FIELDS + column + ".")
                && schema.columns().stream()
                        .map(Column::name)
                        .noneMatch(
                                other ->
                                        other.length() > column.length()
                                                && key.startsWith(FIELDS + other + "."));
    }
}
