package io.flusslite.server.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.type.DataType;
import io.flusslite.common.type.Limits;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowCheckTest {
    private static final Schema ITEMS =
            Schema.builder()
                    .column("id", DataType.STRING)
                    .column("code", DataType.scalar(DataType.Kind.VARCHAR, 3))
                    .column("count", DataType.INT)
                    .primaryKey("id")
                    .build();

    @Test
    void eachBadRowHasItsLineAndColumn() throws IOException {
        Reading reading =
                Reading.of(
                        String.join(
                                "\r\n",
                                "ID,Code,Count,",
                                "\"two\r\nlines\",ééé,1",
                                "a,x,\u001b[2J",
                                ",x,1",
                                "",
                                "b,long,1",
                                "c,x",
                                "d,x,1,,2",
                                "e,x,1,2",
                                "k".repeat(Limits.MAX_KEY_BYTES) + ",x,1",
                                "f,,"),
                        ITEMS);
        assertThat(reading.rows()).containsExactly("[two\r\nlines, ééé, 1]", "[f, null, null]");
        assertStart(
                reading.badRows(),
                "Line 4, column 'Count': '?[2J' is no number.",
                "Line 5, column 'ID': There is no value",
                "Line 7: Column 'code' of db.t has type VARCHAR(3), and 'long' (4 characters)",
                "Line 8: The row has 2 fields, but the header in line 1 has 3.",
                "Line 9: The row has 5 fields",
                "Line 10: Field 4 has a value, but no name",
                "Line 11: A primary key takes 65538 bytes");
    }

    @Test
    void aBadLineOfJsonSpoilsNoOther() throws IOException {
        Reading reading =
                Reading.of(
                        """
                        {"id": "a", "count": 1.5}
                        {"id": "b", "count": 1
                        {id: "c"}
                        [1]
                        {"id": "d", "id": "e"}
                        {"id": "f"} {"id": "g"}
                        {"id": 7, "count": "8"}
                        """,
                        ITEMS);
        assertThat(reading.rows()).containsExactly("[7, null, 8]");
        assertStart(
                reading.badRows(),
                "Line 1, column 'count': '1.5' is no whole number",
                "Line 2: The line ends before its JSON does.",
                "Line 3: The JSON is not valid at character 2",
                "Line 4: '[1]' is no JSON object.",
                "Line 5: The key 'id' comes twice.",
                "Line 6: More follows the object.");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
            code,count    | It has no column 'id', which the table needs. Its columns are 'code', 'count'.
            id,code,cuont | It has 'cuont', which the table lacks, and lacks the table's 'count'.
            id,Code,CODE  | Both 'Code' and 'CODE' stand for the column 'code'.
            """)
    void columnsThatDoNotGoWithTheTableAreRefused(String header, String message) {
        assertThatThrownBy(() -> Reading.of(header + "\n", ITEMS)).hasMessageStartingWith(message);
    }

    @Test
    void aColumnTooManyOrTooFewIsPointedOut() throws IOException {
        assertThat(Reading.of("id,code,count,more\n", ITEMS).notes())
                .containsExactly("Left out 'more', which the table lacks.");
        assertThat(Reading.of("id,code\n", ITEMS).notes())
                .containsExactly(
                        "The file lacks 'count': new rows have NULL there, and others keep their values.");
    }

    @Test
    void repeatedKeysAreCountedByValue() throws IOException {
        Schema numbered = Schema.builder().column("id", DataType.INT).primaryKey("id").build();
        String ids = IntStream.range(0, 5_000).mapToObj(id -> id + "\n").collect(joining());
        Reading reading = Reading.of("id\n" + ids + "007\n4999.0\n", numbered);
        assertThat(reading.findings().repeatedKeys()).isEqualTo(2);
        assertThat(reading.notes())
                .singleElement()
                .asString()
                .contains("2 rows, first in line 5002");
    }

    @Test
    void pastItsLimitOnlyTheFirstKeysAreRecognized() {
        SeenKeys keys = new SeenKeys(2);
        assertThat(Stream.of(1, 2, 3, 3, 1).map(key -> keys.repeats(new byte[] {key.byteValue()})))
                .containsExactly(false, false, false, false, true);
        assertThat(keys.overflowed()).isTrue();
    }

    @Test
    void aRowNeedsAPartitionThatCanExist() throws IOException {
        TableDefinition daily =
                new TableDefinition(
                        Schema.builder()
                                .column("day", DataType.DATE)
                                .column("n", DataType.INT)
                                .build(),
                        List.of("day"),
                        Map.of(
                                "table.auto-partition.enabled",
                                "true",
                                "table.auto-partition.time-unit",
                                "day",
                                "table.auto-partition.num-retention",
                                "2"),
                        Optional.empty(),
                        Map.of());
        Reading reading =
                Reading.of(
                        "day,n\n2025-06-13,1\n2025-06-12,2\n,3\n".getBytes(UTF_8),
                        Reading.NO_FLAGS,
                        daily);
        assertThat(reading.findings().partitions()).containsExactly(List.of("2025-06-13"));
        assertStart(
                reading.badRows(),
                "Line 3: Partition [2025-06-12] is past retention",
                "Line 4: Partition column 'day' is NULL.");

        String days =
                IntStream.range(20, 30)
                        .mapToObj(day -> "2025-06-" + day + ",1\n")
                        .collect(joining());
        assertThatThrownBy(
                        () ->
                                Reading.of(
                                        ("day,n\n" + days).getBytes(UTF_8),
                                        Reading.NO_FLAGS,
                                        daily))
                .hasMessageStartingWith("By line 7 it needs 6 partitions of 10000 buckets");
    }

    private static void assertStart(List<String> lines, String... starts) {
        assertThat(lines)
                .zipSatisfy(List.of(starts), (line, start) -> assertThat(line).startsWith(start));
    }
}
