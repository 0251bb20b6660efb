package io.flusslite.server.ingest;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.table.Schema;
import io.flusslite.common.type.DataType;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InferenceTest {
    /** The values of a column are separated by slashes between spaces. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            1 / -2 / 0                                    | BIGINT           | 1 / -2 / 0
            9223372036854775807                           | BIGINT           | 9223372036854775807
            9223372036854775808                           | STRING           | 9223372036854775808
            7 / 007                                       | STRING           | 7 / 007
            +4930123 / 4930123                            | STRING           | +4930123 / 4930123
            555 123 456                                   | STRING           | 555 123 456
            192.168.100.200                               | STRING           | 192.168.100.200
            1E5 / 2E7                                     | STRING           | 1E5 / 2E7
            (212)                                         | STRING           | (212)
            1 / 2 / NA                                    | STRING           | 1 / 2 / NA
            Nan                                           | STRING           | Nan
            1.5 / 2 / 0.25                                | DECIMAL(18, 2)   | 1.50 / 2.00 / 0.25
            1.234                                         | DECIMAL(18, 3)   | 1.234
            1,234 / 2,5                                   | DECIMAL(18, 3)   | 1.234 / 2.500
            1,234 / 2.5                                   | DECIMAL(18, 1)   | 1234.0 / 2.5
            1,234 / 1,234,567                             | BIGINT           | 1234 / 1234567
            1.5 / 2,5                                     | STRING           | 1.5 / 2,5
            -70.02749633789062 / 12                       | DOUBLE           | -70.02749633789062 / 12.0
            1.5e-9 / 1e+300                               | DOUBLE           | 1.5E-9 / 1.0E300
            1.5 / NaN                                     | DOUBLE           | 1.5 / NaN
            0.12345678901234567891                        | DECIMAL(38, 20)  | 0.12345678901234567891
            9007199254740993 / NaN                        | STRING           | 9007199254740993 / NaN
            True / FALSE                                  | BOOLEAN          | true / false
            yes / NO                                      | STRING           | yes / NO
            01.02.2025                                    | DATE             | 2025-02-01
            01/02/2025 / 01/13/2025                       | DATE             | 2025-01-02 / 2025-01-13
            13/01/2025 / 01/13/2025                       | STRING           | 13/01/2025 / 01/13/2025
            2025-02-28 / 2025-02-30                       | STRING           | 2025-02-28 / 2025-02-30
            10:30 / 9:00:01                               | TIME(0)          | 10:30 / 09:00:01
            10:30:00.0001                                 | STRING           | 10:30:00.0001
            2025-01-31 / 2025-01-31 10:00:00.1234         | TIMESTAMP(6)     | 2025-01-31T00:00 / 2025-01-31T10:00:00.123400
            2025-01-31T10:00+02:00                        | TIMESTAMP_LTZ(3) | 2025-01-31T08:00:00Z
            2025-01-31T10:00Z / 2025-01-31T10:00          | STRING           | 2025-01-31T10:00Z / 2025-01-31T10:00
            """)
    void aColumnGetsATypeThatLosesNothing(String values, String type, String read)
            throws IOException {
        Reading reading = Reading.of(column(values, ","));
        assertThat(reading.columns()).isEqualTo("x " + type + ", y STRING");
        assertThat(reading.rows())
                .isEqualTo(
                        Stream.of(read.split(" / ")).map(value -> "[" + value + ", y]").toList());
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
            5 / 1,234               | , | Line 3, column 'x': '1,234' may be 1234 or 1.234. Say which with --decimal point or --decimal comma.
            1.234                   | ; | Line 2, column 'x': '1.234' may be 1.234 or 1234. Say which with --decimal point or --decimal comma.
            02/02/2025 / 01/02/2025 | , | Line 3, column 'x': '01/02/2025' may be 2025-02-01 or 2025-01-02. Say which with --date-order dmy or --date-order mdy.
            """)
    void whatNothingSettlesIsRefused(String values, String delimiter, String message) {
        assertThatThrownBy(() -> Reading.of(column(values, delimiter))).hasMessage(message);
    }

    @Test
    void otherColumnsTellWhetherAPointIsInDoubt() throws IOException {
        assertThat(Reading.of("a;b\n1.234;2.5\n").rows()).containsExactly("[1.234, 2.5]");
        assertThatThrownBy(() -> Reading.of("a\tb\n1.234\t2,5\n"))
                .hasMessageContaining("'1.234' may be");
        Schema withText =
                Schema.builder().column("a", DataType.DOUBLE).column("b", DataType.STRING).build();
        assertThat(Reading.of("a\tb\n1.234\t2,5\n", withText).rows())
                .containsExactly("[1.234, 2,5]");
    }

    @Test
    void aStrayValueIsPointedOut() throws IOException {
        assertThat(Reading.of("id,n\n1,5\n2,6\nn/a,11\n").notes())
                .containsExactly("Column 'id' is STRING because of values like 'n/a' in line 4.");
    }

    @Test
    void rowsThatAreNoDataSpoilNoType() throws IOException {
        Reading reading =
                Reading.of(
                        "Item,,Cost\nid,name,price\n,,$\n1.0,a,2.5\n2.0,b,1\nTotal,,3.5\n", "id");
        assertThat(reading.columns())
                .isEqualTo("id BIGINT NOT NULL, name STRING, price DECIMAL(18, 1)");
        assertThat(reading.rows()).containsExactly("[1, a, 2.5]", "[2, b, 1.0]");
        assertThat(reading.findings().firstBadRows())
                .extracting(Findings.BadRow::line)
                .containsExactly(3L, 6L);
    }

    @Test
    void keysThatDifferAsTextStayApart() throws IOException {
        Reading reading = Reading.of("Version,n\n1.1,5\n1.10,6\n", "version");
        assertThat(reading.columns()).isEqualTo("Version STRING NOT NULL, n BIGINT");
        assertThat(reading.findings().repeatedKeys()).isZero();
    }

    @Test
    void jsonsOwnTypesCount() throws IOException {
        Reading reading =
                Reading.of("{\"a\": \"1\", \"b\": 1E2, \"c\": {\"d\": [1, \"}\"]}}\n{\"e\": true}");
        assertThat(reading.columns()).isEqualTo("a STRING, b BIGINT, c STRING, e BOOLEAN");
        assertThat(reading.rows())
                .containsExactly("[1, 100, {\"d\": [1, \"}\"]}, null]", "[null, null, null, true]");
    }

    private static String column(String values, String delimiter) {
        return Stream.concat(Stream.of("x"), Stream.of(values.split(" / ")))
                .map(value -> "\"" + value + "\"" + delimiter + "y\n")
                .collect(joining());
    }
}
