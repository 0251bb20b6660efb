package io.flusslite.testkit.rows;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Rows in no order: one for each key, or where no key is known, each with a count. All keys and
 * rows are {@link Values#comparable}.
 */
public sealed interface RowSet {
    int size();

    /** One row for each key. */
    record Keyed(Map<Object, Object> rows) implements RowSet {
        @Override
        public int size() {
            return rows.size();
        }
    }

    /** No count is zero. A negative one says that a row was retracted and never added. */
    record Counted(Map<Object, Long> counts) implements RowSet {
        public static Counted of(Collection<?> rows) {
            Map<Object, Long> counts = new HashMap<>();
            rows.forEach(row -> counts.merge(row, 1L, Long::sum));
            return new Counted(counts);
        }

        @Override
        public int size() {
            return Math.toIntExact(counts.values().stream().mapToLong(Math::abs).sum());
        }

        @Override
        public String toString() {
            return counts.keySet().stream()
                    .sorted(Values.ORDER)
                    .map(this::describe)
                    .collect(joining(" and "));
        }

        private String describe(Object row) {
            long count = counts.getOrDefault(row, 0L);
            return count == 1
                    ? row.toString()
                    : count < 0 ? "a stray retraction of " + row : count + " times " + row;
        }
    }

    default Difference differenceFrom(RowSet expected) {
        return differenceFromAll(List.of(expected));
    }

    /**
     * The keys whose rows are as in none of the references, each against the first. Rows with no
     * key go by their fewest leading fields that tell every reference's rows apart. If no part of a
     * row does, each row's count, and their sum, must lie within the references'.
     */
    default Difference differenceFromAll(List<RowSet> references) {
        OptionalInt width = keyWidth(references);
        Map<Object, ?> actual = byKey(this, width);
        List<Map<Object, ?>> expected =
                references.stream().<Map<Object, ?>>map(rows -> byKey(rows, width)).toList();
        Difference fromFirst = Difference.byKey(expected.get(0), actual);
        if (this instanceof Counted counted && width.isEmpty()) {
            return !isWithin(size(), references.stream().mapToLong(RowSet::size))
                    ? fromFirst
                    : new Difference(
                            fromFirst.entries().stream()
                                    .filter(
                                            entry ->
                                                    !isWithin(
                                                            count(counted, entry.key()),
                                                            references.stream()
                                                                    .mapToLong(
                                                                            rows ->
                                                                                    count(
                                                                                            rows,
                                                                                            entry
                                                                                                    .key()))))
                                    .toList());
        }
        return new Difference(
                fromFirst.entries().stream()
                        .filter(
                                entry ->
                                        expected.stream()
                                                .noneMatch(
                                                        rows ->
                                                                Objects.equals(
                                                                        rows.get(entry.key()),
                                                                        actual.get(entry.key()))))
                        .toList());
    }

    private static long count(RowSet rows, Object row) {
        return rows instanceof Counted counted ? counted.counts().getOrDefault(row, 0L) : 0;
    }

    private static boolean isWithin(long value, LongStream bounds) {
        LongSummaryStatistics range = bounds.summaryStatistics();
        return range.getMin() <= value && value <= range.getMax();
    }

    private static OptionalInt keyWidth(List<RowSet> references) {
        List<Set<Object>> sets =
                references.stream()
                        .filter(Counted.class::isInstance)
                        .map(rows -> ((Counted) rows).counts().keySet())
                        .toList();
        int arity =
                sets.stream()
                        .flatMap(Set::stream)
                        .mapToInt(row -> fields(row).size())
                        .min()
                        .orElse(0);
        return IntStream.range(1, arity)
                .filter(
                        width ->
                                sets.stream()
                                        .allMatch(
                                                rows ->
                                                        rows.stream()
                                                                        .map(row -> key(row, width))
                                                                        .distinct()
                                                                        .count()
                                                                == rows.size()))
                .findFirst();
    }

    private static Map<Object, ?> byKey(RowSet rows, OptionalInt width) {
        if (rows instanceof Keyed keyed) {
            return keyed.rows();
        }
        Map<Object, Counted> groups = new HashMap<>();
        ((Counted) rows)
                .counts()
                .forEach(
                        (row, count) ->
                                groups.computeIfAbsent(
                                                width.isPresent()
                                                        ? key(row, width.getAsInt())
                                                        : row,
                                                key -> new Counted(new HashMap<>()))
                                        .counts()
                                        .put(row, count));
        return groups;
    }

    private static Object key(Object row, int width) {
        List<?> fields = fields(row);
        return fields.subList(0, Math.min(width, fields.size()));
    }

    private static List<?> fields(Object row) {
        return row instanceof List<?> list
                ? list
                : row instanceof Map<?, ?> map ? new ArrayList<>(map.values()) : List.of(row);
    }
}
