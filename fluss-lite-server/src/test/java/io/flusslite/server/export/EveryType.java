package io.flusslite.server.export;

import io.flusslite.common.type.DataType;
import io.flusslite.common.type.DataType.Field;
import io.flusslite.common.type.DataType.Kind;
import java.util.List;
import java.util.stream.Stream;

/** Awkward values of every type, as an export writes them. */
public final class EveryType {
    /** A value, by its text. */
    public record Sample(DataType type, String text) {}

    public static final List<Sample> SAMPLES =
            Stream.of(
                            of(DataType.BOOLEAN, "true", "false"),
                            of(DataType.TINYINT, "-128"),
                            of(DataType.SMALLINT, "32767"),
                            of(DataType.INT, "-2147483648"),
                            of(DataType.BIGINT, "9223372036854775807"),
                            of(DataType.FLOAT, "0.1", "1.4E-45", "NaN", "1.234"),
                            of(DataType.DOUBLE, "-0.0", "1.7976931348623157E308", "-Infinity"),
                            of(DataType.decimal(10, 9), "0.000000001", "0.000000000"),
                            of(DataType.decimal(38, 0), "-" + "9".repeat(38)),
                            of(DataType.scalar(Kind.CHAR, 3), "a  "),
                            of(
                                    DataType.STRING,
                                    "",
                                    " ",
                                    "NULL",
                                    "NA",
                                    "007",
                                    "a,\"b\"\r\nc\\",
                                    "\uFEFF",
                                    "#Zo\u00eb \uD83D\uDE00\u0000\u001b"),
                            of(DataType.scalar(Kind.BINARY, 2), "+/8="),
                            of(DataType.BYTES, "", "AAEC"),
                            of(DataType.DATE, "0001-01-01", "+10000-12-31"),
                            of(DataType.scalar(Kind.TIME, 3), "00:00:00", "23:59:59.999"),
                            of(
                                    DataType.scalar(Kind.TIMESTAMP, 9),
                                    "2025-03-01T10:00:00",
                                    "1969-12-31T23:59:59.000000001"),
                            of(
                                    DataType.scalar(Kind.TIMESTAMP_LTZ, 3),
                                    "2025-03-01T10:00:00Z",
                                    "1900-01-01T00:00:00.120Z"),
                            of(DataType.array(DataType.DOUBLE), "[]", "[1.5,null,\"NaN\"]"),
                            of(
                                    DataType.multiset(DataType.STRING),
                                    "{\"null\":2}",
                                    "[[null,1],[\"null\",2]]"),
                            of(
                                    DataType.map(DataType.array(DataType.INT), DataType.BYTES),
                                    "{}",
                                    "{\"[1,2]\":\"AA==\",\"[]\":null}"),
                            of(
                                    DataType.row(
                                            List.of(
                                                    new Field("on", DataType.DATE),
                                                    new Field("sum", DataType.decimal(5, 2)))),
                                    "{\"on\":\"2025-03-01\",\"sum\":1.50}",
                                    "{\"on\":null,\"sum\":null}"))
                    .flatMap(List::stream)
                    .toList();

    private EveryType() {}

    private static List<Sample> of(DataType type, String... texts) {
        return Stream.of(texts).map(text -> new Sample(type, text)).toList();
    }
}
