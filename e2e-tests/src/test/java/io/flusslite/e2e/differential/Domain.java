package io.flusslite.e2e.differential;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.types.Row;

/**
 * A column's type, and the few values that it takes, so that filters often hit.
 *
 * @param values as Flink gives them, with neighbours next to each other
 */
record Domain(String type, Family family, List<?> values) {
    /** The types that SQL compares with each other. */
    enum Family {
        TRUTH,
        NUMBER,
        TEXT,
        BYTES,
        DATE,
        TIME,
        TIMESTAMP,
        NESTED
    }

    private static final DateTimeFormatter TIMESTAMP =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSSSSS", Locale.ROOT);

    /** The second and third last are both 01:30 in New York. */
    private static final String MOMENTS =
            "0001-01-02T00:00:00 1901-02-03T04:05:06.000000007 1969-12-31T23:59:59.5 1969-12-31T23:59:59.999999999 1970-01-01T00:00:00 1970-01-01T00:00:00.001 1970-01-01T05:30:00 2021-11-07T05:30:00 2021-11-07T06:30:00 9999-12-30T23:59:59.999999999";

    static final List<Domain> ALL =
            List.of(
                    of("BOOLEAN", Family.TRUTH, false, true),
                    parsed("TINYINT", Family.NUMBER, Byte::valueOf, "-128 -1 0 1 2 44 127"),
                    parsed("SMALLINT", Family.NUMBER, Short::valueOf, "-32768 -1 0 2 10 300 32767"),
                    parsed(
                            "INT",
                            Family.NUMBER,
                            Integer::valueOf,
                            "-2147483648 -1 0 1 2 10 16777217 2147483647"),
                    parsed(
                            "BIGINT",
                            Family.NUMBER,
                            Long::valueOf,
                            "-9223372036854775808 -1 0 2 4294967298 9007199254740992 9007199254740993 9223372036854775807"),
                    parsed(
                            "FLOAT",
                            Family.NUMBER,
                            Float::valueOf,
                            "-Infinity -1 -0.0 0.0 1.4E-45 0.1 2.5 16777216 3.4028235E38 NaN"),
                    parsed(
                            "DOUBLE",
                            Family.NUMBER,
                            Double::valueOf,
                            "-1.7976931348623157E308 -1 -0.0 0.0 0.1 2 2.5 9007199254740992 Infinity NaN"),
                    parsed(
                            "DECIMAL(5, 2)",
                            Family.NUMBER,
                            BigDecimal::new,
                            "-999.99 -1.00 0.00 0.10 2.00 2.50 2.51 999.99"),
                    parsed(
                            "DECIMAL(38, 3)",
                            Family.NUMBER,
                            BigDecimal::new,
                            "-99999999999999999999999999999999999.999 -0.001 0.000 2.000 2.505 18446744073709551.616 99999999999999999999999999999999999.999"),
                    of("CHAR(3)", Family.TEXT, "   ", "a  ", "ab ", "abc", "ß  ", "日本語"),
                    of("VARCHAR(4)", Family.TEXT, "", "a", "a ", "a%", "ab", "abcd", "é", "🐟"),
                    of(
                            "STRING",
                            Family.TEXT,
                            "",
                            "a",
                            "a\0",
                            "a_c",
                            "ab",
                            "abc",
                            "b/=c'",
                            "добрый",
                            "مرحبا",
                            "\uFFFD",
                            "🐟",
                            "🐟".repeat(40) + "a",
                            "🐟".repeat(40) + "b"),
                    parsed(
                            "BINARY(2)",
                            Family.BYTES,
                            HexFormat.of()::parseHex,
                            "0000 00ff 7fff 8000 ffff"),
                    parsed(
                            "VARBINARY(4)",
                            Family.BYTES,
                            HexFormat.of()::parseHex,
                            " 00 0000 7f 80 ffffffff"),
                    parsed(
                            "BYTES",
                            Family.BYTES,
                            HexFormat.of()::parseHex,
                            " 00 00ff 01 80 ff " + "ff".repeat(100)),
                    parsed(
                            "DATE",
                            Family.DATE,
                            LocalDate::parse,
                            "0001-01-01 1582-10-04 1969-12-31 1970-01-01 2024-02-29 9999-12-31"),
                    parsed(
                            "TIME(0)",
                            Family.TIME,
                            LocalTime::parse,
                            "00:00 00:00:01 12:00 23:59:59"),
                    // Flink's DDL makes it a TIME(0).
                    parsed(
                            "TIME(3)",
                            Family.TIME,
                            LocalTime::parse,
                            "00:00 00:00:02 12:00 12:00:01 23:59:59"),
                    moments(0, false),
                    moments(3, false),
                    moments(6, false),
                    moments(9, false),
                    moments(0, true),
                    moments(3, true),
                    moments(9, true),
                    of(
                            "ARRAY<DOUBLE>",
                            Family.NESTED,
                            new Double[0],
                            new Double[] {null, -0.0, Double.NaN}),
                    of(
                            "ARRAY<ARRAY<STRING>>",
                            Family.NESTED,
                            new String[][] {{}, null},
                            new String[][] {{"", null}, {"🐟"}}),
                    of(
                            "MAP<STRING, DECIMAL(20, 1)>",
                            Family.NESTED,
                            Map.of(),
                            Collections.singletonMap("", null),
                            Map.of("a", new BigDecimal("-0.5"), "я", new BigDecimal("7.0"))),
                    of("MULTISET<INT>", Family.NESTED, Map.of(), Map.of(1, 2, -1, 1)),
                    of(
                            "ROW<x INT, y ROW<z TIMESTAMP(9), w STRING>>",
                            Family.NESTED,
                            Row.of(null, null),
                            Row.of(1, Row.of(null, "")),
                            Row.of(
                                    2,
                                    Row.of(
                                            LocalDateTime.parse("1969-12-31T23:59:59.999999999"),
                                            "é"))));

    static final List<Domain> SCALARS =
            ALL.stream().filter(domain -> domain.family != Family.NESTED).toList();

    /** Tells rows apart, as the other domains are too small for. */
    static final Domain SERIAL =
            new Domain("INT", Family.NUMBER, IntStream.range(0, 300).boxed().toList());

    /** One of the values in SQL, for a session in {@code zone}. */
    String literal(Object value, ZoneId zone) {
        if (value instanceof String text) {
            return "'" + text.replace("'", "''") + "'";
        } else if (value instanceof byte[] bytes) {
            return "x'" + HexFormat.of().formatHex(bytes) + "'";
        } else if (value instanceof Float || value instanceof Double) {
            // Flink's planner has no literal for NaN or infinity.
            return "CAST('%s' AS %s)"
                    .formatted(Double.isFinite(((Number) value).doubleValue()) ? value : 0, type);
        } else if (value instanceof LocalDate) {
            return "DATE '" + value + "'";
        } else if (value instanceof LocalTime time) {
            return "TIME '" + DateTimeFormatter.ISO_LOCAL_TIME.format(time) + "'";
        } else if (value instanceof LocalDateTime time) {
            return "TIMESTAMP '" + TIMESTAMP.format(time).replaceAll("\\.?0*$", "") + "'";
        } else if (value instanceof Instant instant) {
            return "CAST(%s AS %s)"
                    .formatted(literal(LocalDateTime.ofInstant(instant, zone), zone), type);
        }
        return value instanceof BigDecimal decimal && decimal.precision() > 18
                ? "CAST('%s' AS %s)".formatted(value, type)
                : value.toString();
    }

    /** The domains whose values it can be compared with. */
    List<Domain> relatives() {
        return ALL.stream().filter(other -> other.family == family).toList();
    }

    private static Domain of(String type, Family family, Object... values) {
        return new Domain(type, family, List.of(values));
    }

    private static Domain parsed(
            String type, Family family, Function<String, ?> parse, String values) {
        return new Domain(type, family, Stream.of(values.split(" ")).map(parse).toList());
    }

    private static Domain moments(int precision, boolean zoned) {
        int unit = (int) Math.pow(10, 9 - precision);
        return parsed(
                (zoned ? "TIMESTAMP_LTZ(" : "TIMESTAMP(") + precision + ")",
                Family.TIMESTAMP,
                text -> {
                    LocalDateTime exact = LocalDateTime.parse(text);
                    LocalDateTime cut = exact.withNano(exact.getNano() / unit * unit);
                    return zoned ? cut.toInstant(ZoneOffset.UTC) : cut;
                },
                MOMENTS);
    }
}
