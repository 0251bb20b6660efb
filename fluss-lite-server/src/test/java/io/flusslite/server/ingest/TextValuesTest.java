package io.flusslite.server.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.type.DataType;
import io.flusslite.common.type.DataType.Kind;
import io.flusslite.server.ingest.Notation.DateOrder;
import io.flusslite.server.ingest.Notation.DecimalMark;
import java.time.ZoneId;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextValuesTest {
    private static final Map<String, DataType> NAMED =
            Map.of(
                    "DECIMAL", DataType.decimal(6, 2),
                    "TIME", DataType.scalar(Kind.TIME, 6),
                    "TIMESTAMP", DataType.scalar(Kind.TIMESTAMP, 3),
                    "LTZ", DataType.scalar(Kind.TIMESTAMP_LTZ, 9),
                    "STRING", DataType.STRING,
                    "BYTES", DataType.BYTES,
                    "ARRAY", DataType.array(DataType.DOUBLE),
                    "MAP", DataType.map(DataType.DATE, DataType.INT.notNull()),
                    "MULTISET", DataType.multiset(DataType.STRING),
                    "ROW",
                            DataType.row(
                                    List.of(
                                            new DataType.Field("a", DataType.INT),
                                            new DataType.Field(
                                                    "b", DataType.array(DataType.STRING)))));

    @ParameterizedTest(name = "{0} {1}")
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
            BOOLEAN   | TRUE                           | true
            BOOLEAN   | 0                              | false
            TINYINT   | -128                           | -128
            INT       | ` +007 `                       | 7
            INT       | 12.0                           | 12
            INT       | 1,234,567                      | 1234567
            INT       | 1.2E3                          | 1200
            BIGINT    | -9223372036854775808           | -9223372036854775808
            DECIMAL   | 1'234.5                        | 1234.50
            DECIMAL   | (3.25)                         | -3.25
            DECIMAL   | 3.25-                          | -3.25
            DECIMAL   | −.5                            | -0.50
            DECIMAL   | 0.1000                         | 0.10
            FLOAT     | 3.4028235E38                   | 3.4028235E38
            DOUBLE    | -0.0                           | -0.0
            DOUBLE    | -inf                           | -Infinity
            DOUBLE    | NaN                            | NaN
            STRING    | ` NA `                         | ` NA `
            BYTES     | AP8=                           | 00ff
            DATE      | 2024/2/29                      | 2024-02-29
            DATE      | 20250131                       | 2025-01-31
            DATE      | 31.01.2025                     | 2025-01-31
            DATE      | 1/31/2025                      | 2025-01-31
            DATE      | 02/02/2025                     | 2025-02-02
            DATE      | 5-SEP-2025                     | 2025-09-05
            DATE      | March 3rd, 2025                | 2025-03-03
            DATE      | 2025-01-31 00:00:00            | 2025-01-31
            DATE      | +12025-01-31                   | +12025-01-31
            TIME      | 12:05 AM                       | 00:05
            TIME      | 1:05:09.25pm                   | 13:05:09.250
            TIMESTAMP | 2025-01-31                     | 2025-01-31T00:00
            TIMESTAMP | 31 Jan 2025 9:30:00.120000     | 2025-01-31T09:30:00.120
            LTZ       | 2025-01-31T00:30:00.000000001Z | 2025-01-31T00:30:00.000000001Z
            LTZ       | 2025-01-31 00:30:00+01         | 2025-01-30T23:30:00Z
            ARRAY     | [1, null, "NaN", -0.0]         | [1.0, null, NaN, -0.0]
            MAP       | {"2025-01-31": 2}              | {2025-01-31=2}
            MULTISET  | {"a": 2}                       | {a=2}
                    MULTISET  | [[null, 1], ["a", 2]]          | {null=1, a=2}
            ROW       | {"b": ["x"]}                   | [null, [x]]
            """)
    void reads(String type, String text, String expected) {
        Object value = TextValues.parse(type(type), text);
        assertThat(
                        value instanceof byte[] bytes
                                ? HexFormat.of().formatHex(bytes)
                                : value.toString())
                .isEqualTo(expected);
    }

    @ParameterizedTest(name = "{0} {1}")
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
            BOOLEAN   | 2                        | is no BOOLEAN
            TINYINT   | 128                      | from -128 to 127
            BIGINT    | 9223372036854775808      | does not fit BIGINT
            INT       | 1.5                      | is no whole number
            INT       | 12,34                    | is no number
            INT       | 1e999999999              | is no number
            INT       | -                        | is no number
            DOUBLE    | 1d                       | is no number
            DOUBLE    | 1e-400                   | beyond the range
            FLOAT     | 1e39                     | beyond the range
            DECIMAL   | 0.125                    | 4 digits before the point and 2 after
            DECIMAL   | 10000                    | does not fit DECIMAL(6, 2)
            BYTES     | x'00'                    | is not base64
            DATE      | 2025-02-29               | is no DATE
            DATE      | 01/02/2025               | may be 2025-02-01 or 2025-01-02
            DATE      | 31-Jan-25                | a year of two digits
            DATE      | 45688                    | a spreadsheet's count of days
            DATE      | 2025-01-31 10:00         | which a DATE would lose
            TIME      | 13:00 PM                 | is no TIME
            TIME      | 10:00:00.0001            | keeps 3 digits
            TIMESTAMP | 2025-01-31T10:00:00.0001 | keeps 3 digits
            TIMESTAMP | 2025-01-31T10:00:00Z     | has a time zone
            LTZ       | 2025-01-31T10:00:00      | has no time zone
            ARRAY     | [1                       | is no JSON
            ARRAY     | [1] 2                    | is not one JSON value
            ARRAY     | [[1]]                    | cannot begin a value of type DOUBLE
            MAP       | {"2025-01-31": null}     | INT NOT NULL is null
            MULTISET  | {"a": 1, "a": 1}         | comes twice
                    ROW       | {"c": 1}                 | is no field
            ROW       | {"b": ["\\ud800"]}       | half of a surrogate pair
            """)
    void refuses(String type, String text, String reason) {
        assertThatThrownBy(() -> TextValues.parse(type(type), text))
                .isInstanceOf(FlussLiteException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void aLocalTimeThatTheClocksSkipOrRepeatIsRefused() {
        Notation berlin =
                new Notation(DecimalMark.COMMA, DateOrder.DMY, ZoneId.of("Europe/Berlin"));
        assertThat(TextValues.parse(type("LTZ"), "01.07.2025 02:30", berlin))
                .hasToString("2025-07-01T00:30:00Z");
        assertThatThrownBy(() -> TextValues.parse(type("LTZ"), "30.03.2025 02:30", berlin))
                .hasMessageContaining("does not exist in Europe/Berlin");
        assertThatThrownBy(() -> TextValues.parse(type("LTZ"), "26.10.2025 02:30", berlin))
                .hasMessageContaining("comes twice in Europe/Berlin");
    }

    private static DataType type(String name) {
        return NAMED.containsKey(name) ? NAMED.get(name) : DataType.scalar(Kind.valueOf(name), 0);
    }
}
