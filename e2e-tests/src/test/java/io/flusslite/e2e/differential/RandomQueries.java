package io.flusslite.e2e.differential;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.types.Row;

/** Draws queries on a table that has rows. */
record RandomQueries(RandomTable table, Random random, ZoneId zone) {
    private static final List<String> COMPARISONS = List.of("=", "<>", "<", "<=", ">", ">=");
    private static final List<String> PATTERNS =
            List.of(
                    "'a%'",
                    "'ab%'",
                    "'%'",
                    "''",
                    "'a'",
                    "'a_'",
                    "'a_c%'",
                    "'%c'",
                    "'a%c'",
                    "'🐟%'",
                    "'до%'",
                    "'a!%%' ESCAPE '!'",
                    "'a!_%' ESCAPE '!'");

    Query scan() {
        String select =
                random.nextInt(8) > 0
                        ? projection("")
                        : "COUNT(" + table.pick(List.of("*", "*", scalarColumn())) + ")";
        boolean counts = select.startsWith("COUNT");
        String where =
                switch (random.nextInt(counts ? 3 : 10)) {
                    case 0 -> "";
                    case 1, 3 ->
                            " WHERE "
                                    + byKey()
                                    + (random.nextInt(3) == 0 ? " AND " + condition("", 1) : "");
                    case 4 -> " WHERE " + byKey() + " OR " + byKey();
                    default -> " WHERE " + condition("", 2);
                };
        return new Query(
                "SELECT " + select + " FROM " + Query.TABLE + where,
                random.nextInt(4) == 0 ? "'scan.remote.direct-read' = 'true'" : "",
                !counts && random.nextInt(where.isEmpty() ? 2 : 6) == 0
                        ? OptionalInt.of(table.pick(List.of(1, 7, 600, 5_000)))
                        : OptionalInt.empty());
    }

    /** Joins {@code probes}, which has the table's columns, by the key or its prefix. */
    Query lookup() {
        List<String> key = random.nextBoolean() ? table.placingColumns() : table.bucketColumns();
        String on =
                table.shuffled(key).stream()
                        .map(name -> "f." + name + " = d." + name)
                        .collect(Collectors.joining(" AND "));
        String more =
                random.nextInt(4) == 0
                        ? ""
                        : table.pick(List.of(" AND ", " WHERE ")) + condition("d.", 1);
        return new Query(
                "SELECT f.n AS probe, %s FROM probes AS f %s %s AS d ON %s%s"
                        .formatted(
                                projection("d."),
                                table.pick(List.of("JOIN", "LEFT JOIN")),
                                Query.TABLE + Query.AS_OF,
                                on,
                                more),
                "'lookup.async' = '"
                        + random.nextBoolean()
                        + "'"
                        + (random.nextInt(3) == 0
                                ? ", 'lookup.cache' = 'PARTIAL', 'lookup.partial-cache.max-rows' = '20'"
                                : ""),
                OptionalInt.empty());
    }

    /** Whole rows by their keys, as a DELETE can name them. */
    Query wholeKeys() {
        String keys =
                Stream.generate(table::anyRow)
                        .limit(random.nextInt(1, 5))
                        .map(
                                row ->
                                        table.placingColumns().stream()
                                                .map(name -> name + " = " + literalIn(row, name))
                                                .collect(Collectors.joining(" AND ")))
                        .collect(Collectors.joining(" OR "));
        return new Query(
                "SELECT %s FROM %s WHERE %s"
                        .formatted(String.join(", ", table.names()), Query.TABLE, keys),
                "",
                OptionalInt.empty());
    }

    private String literalIn(Row row, String column) {
        Object value = table.value(row, column);
        return value == null ? "NULL" : table.domain(column).literal(value, zone);
    }

    private String projection(String alias) {
        List<String> parts = new ArrayList<>();
        List<String> names = table.shuffled(table.names());
        for (String name :
                names.subList(0, random.nextInt(5) == 0 ? names.size() : random.nextInt(1, 5))) {
            boolean nested = table.domain(name).type().startsWith("ROW") && random.nextBoolean();
            parts.add(alias + name + (nested ? table.pick(List.of(".x", ".y.w")) : ""));
        }
        return String.join(", ", parts);
    }

    /** Names the key, the bucket or the partition of a row. */
    private String byKey() {
        Row row = table.anyRow();
        List<String> parts = new ArrayList<>();
        List<String> key =
                random.nextBoolean() || table.bucketColumns().isEmpty()
                        ? table.placingColumns()
                        : table.bucketColumns();
        for (String name : key.subList(random.nextInt(4) == 0 ? key.size() - 1 : 0, key.size())) {
            String literal = literalIn(row, name);
            parts.add(
                    random.nextInt(3) == 0
                            ? "%s IN (%s, %s)".formatted(name, literal, literal(name))
                            : name + " = " + literal);
        }
        return String.join(" AND ", parts);
    }

    private String condition(String alias, int depth) {
        return switch (depth == 0 ? -1 : random.nextInt(7)) {
            case 0, 1 ->
                    "(" + condition(alias, depth - 1) + " AND " + condition(alias, depth - 1) + ")";
            case 2 ->
                    "(" + condition(alias, depth - 1) + " OR " + condition(alias, depth - 1) + ")";
            case 3 ->
                    table.pick(List.of("NOT (%s)", "NOT (%s)", "((%s) IS NOT TRUE)"))
                            .formatted(condition(alias, depth - 1));
            default ->
                    comparison(
                            alias,
                            random.nextBoolean()
                                    ? table.pick(table.placingColumns())
                                    : table.pick(table.names()));
        };
    }

    private String comparison(String alias, String name) {
        Domain.Family family = table.domain(name).family();
        String column = alias + name;
        String not = random.nextInt(4) == 0 ? " NOT" : "";
        if (family == Domain.Family.TEXT && random.nextInt(3) == 0) {
            return column + not + " LIKE " + table.pick(PATTERNS);
        }
        return switch (family == Domain.Family.NESTED ? 0 : random.nextInt(9)) {
            case 0 -> column + (random.nextBoolean() ? " IS NULL" : " IS NOT NULL");
            case 1, 2 ->
                    column
                            + not
                            + Stream.generate(() -> literal(name))
                                    .limit(table.pick(List.of(2, 3, 6)))
                                    .collect(Collectors.joining(", ", " IN (", ")"));
            case 3 -> column + not + " BETWEEN " + literal(name) + " AND " + literal(name);
            case 4 -> literal(name) + " " + table.pick(COMPARISONS) + " " + column;
            default -> column + " " + table.pick(COMPARISONS) + " " + literal(name);
        };
    }

    /** Mostly a value that the column has had, and otherwise one of a related type. */
    private String literal(String column) {
        Object value = table.value(table.anyRow(), column);
        if (value != null && random.nextInt(3) > 0) {
            return table.domain(column).literal(value, zone);
        }
        Domain other = table.pick(table.domain(column).relatives());
        return other.literal(table.pick(other.values()), zone);
    }

    private String scalarColumn() {
        return table.pick(
                table.names().stream()
                        .filter(name -> table.domain(name).family() != Domain.Family.NESTED)
                        .toList());
    }
}
