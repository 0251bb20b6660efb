package io.flusslite.testkit.rows;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** The keys in which two sets of rows differ, in the order of the keys. */
public record Difference(List<Entry> entries) {
    private static final int MAX_VALUE_CHARS = 300;

    /** One key, with what should be there and what is. Either may be nothing. */
    public record Entry(Object key, Optional<Object> expected, Optional<Object> actual) {
        @Override
        public String toString() {
            String prefix = "key " + shorten(key) + ": ";
            if (expected.isEmpty()) {
                return prefix + "unexpected " + shorten(actual.orElseThrow());
            }
            return actual.isEmpty()
                    ? prefix + "missing " + shorten(expected.get())
                    : prefix
                            + "expected "
                            + shorten(expected.get())
                            + ", but was "
                            + shorten(actual.get());
        }
    }

    /** Compares values that are {@link Values#comparable}. */
    public static Difference byKey(Map<Object, ?> expected, Map<Object, ?> actual) {
        return new Difference(
                Stream.concat(expected.keySet().stream(), actual.keySet().stream())
                        .filter(key -> !Objects.equals(expected.get(key), actual.get(key)))
                        .distinct()
                        .sorted(Values.ORDER)
                        .map(
                                key ->
                                        new Entry(
                                                key,
                                                Optional.ofNullable(expected.get(key)),
                                                Optional.ofNullable(actual.get(key))))
                        .toList());
    }

    public boolean isEmpty() {
        return entries.isEmpty();
    }

    /** A line for each of the first keys, and one that counts the rest. */
    public List<String> describe(int maxKeys) {
        List<String> lines = new ArrayList<>();
        entries.stream().limit(maxKeys).forEach(entry -> lines.add(entry.toString()));
        if (entries.size() > maxKeys) {
            lines.add("and " + (entries.size() - maxKeys) + " more");
        }
        return lines;
    }

    /** A row's text may hold anything, and must not steer a terminal. */
    private static String shorten(Object value) {
        String text = value.toString().replaceAll("\\p{Cc}", "?");
        return text.length() > MAX_VALUE_CHARS ? text.substring(0, MAX_VALUE_CHARS) + "..." : text;
    }
}
