package io.flusslite.common.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.type.DataType;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AutoPartitioningTest {
    private static final ZoneId UTC = ZoneOffset.UTC;

    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            # case          | unit    | zone             | now                  | due                   | oldest kept | newest gone
            a leap day      | DAY     | UTC              | 2028-02-28T23:59:59Z | 20280228 20280229     | 20280226    | 20280225
            a zone ahead    | DAY     | Asia/Tokyo       | 2030-12-31T15:00:00Z | 20310101 20310102     | 20301230    | 20301229
            half an hour    | HOUR    | Asia/Kolkata     | 2030-01-01T18:29:00Z | 2030010123 2030010200 | 2030010121  | 2030010120
            before a gap    | HOUR    | Europe/Vienna    | 2030-03-31T00:30:00Z | 2030033101 2030033103 | 2030033023  | 2030033022
            after a gap     | HOUR    | Europe/Vienna    | 2030-03-31T01:30:00Z | 2030033103 2030033104 | 2030033100  | 2030033023
            an hour         | HOUR    | Europe/Vienna    | 2030-10-27T00:30:00Z | 2030102702 2030102703 | 2030102700  | 2030102623
            and its repeat  | HOUR    | Europe/Vienna    | 2030-10-27T01:30:00Z | 2030102702 2030102703 | 2030102700  | 2030102623
            a skipped day   | DAY     | Pacific/Apia     | 2011-12-29T20:00:00Z | 20111229 20111231     | 20111227    | 20111226
            no midnight     | DAY     | America/Sao_Paulo| 2018-11-03T12:00:00Z | 20181103 20181104     | 20181101    | 20181031
            a long month    | MONTH   | UTC              | 2030-01-31T00:00:00Z | 203001 203002         | 202911      | 202910
            a last quarter  | QUARTER | UTC              | 2030-12-31T00:00:00Z | 20304 20311           | 20302       | 20301
            a year          | YEAR    | -08:00           | 2031-01-01T07:00:00Z | 2030 2031             | 2028        | 2027
            """)
    void followsTheWallClock(
            String name,
            String unit,
            String zone,
            Instant now,
            String due,
            String kept,
            String gone) {
        for (DataType type : List.of(DataType.STRING, DataType.INT)) {
            AutoPartitioning rule =
                    rule(type, "t", "time-unit=" + unit + " num-retention=2 time-zone=" + zone);

            assertThat(rule.due(now.toEpochMilli(), ZoneOffset.MAX))
                    .isEqualTo(Stream.of(due.split(" ")).map(List::of).toList());
            assertThat(rule.expired(now.toEpochMilli(), ZoneOffset.MAX))
                    .accepts(List.of(gone))
                    .rejects(List.of(kept));
        }
    }

    @Test
    void leavesAloneWhatIsNoName() {
        long now = Instant.parse("2030-01-01T00:00:00Z").toEpochMilli();

        assertThat(
                        Stream.of(
                                "",
                                "old",
                                "2020",
                                "2020-01-01",
                                "20200230",
                                "20201301",
                                "+2020101",
                                "202001011",
                                "20200101"))
                .filteredOn(
                        value ->
                                rule(DataType.STRING, "t", "")
                                        .expired(now, UTC)
                                        .test(List.of(value)))
                .containsExactly("20200101");
        assertThat(rule(DataType.STRING, "t", "time-unit=QUARTER").expired(now, UTC))
                .rejects(List.of("20200"), List.of("20205"));
        assertThat(rule(DataType.STRING, "t", "num-retention=-1").expired(now, UTC))
                .rejects(List.of("20200101"));
    }

    @Test
    void takesDatesAndOneOfSeveralColumns() {
        long now = Instant.parse("2030-01-08T23:00:00Z").toEpochMilli();
        AutoPartitioning several = rule(DataType.DATE, "city,t", "key=t");

        assertThat(rule(DataType.DATE, "t", "").due(now, ZoneOffset.ofHours(1)))
                .containsExactly(List.of("2030-01-09"), List.of("2030-01-10"));
        assertThat(several.due(now, UTC)).isEmpty();
        several.requireKept(List.of("Graz", "2030-01-01"), now, UTC);
        assertThatThrownBy(() -> several.requireKept(List.of("Graz", "2029-12-31"), now, UTC))
                .hasMessageContaining("keeps none before 2030-01-01");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
            DATE    | 0 |        |                       | Add PARTITIONED BY
            DATE    | 0 | city,t |                       | Set option 'table.auto-partition.key'
            DATE    | 0 | t      | key=city              | one of the partition columns [t]
            DATE    | 0 | city,t | key=t num-precreate=1 | cannot be made ahead
            DATE    | 0 | t      | time-unit=HOUR        | does not fit yyyyMMddHH
            DATE    | 0 | t      | time-zone=Mars        | expected a zone
            VARCHAR | 7 | t      |                       | does not fit yyyyMMdd
            CHAR    | 9 | t      |                       | does not fit yyyyMMdd
            SMALLINT| 0 | t      | time-unit=MONTH       | does not fit yyyyMM
            """)
    void refusesWhatDoesNotFit(
            DataType.Kind kind, int length, String key, String options, String message) {
        assertThatThrownBy(
                        () ->
                                rule(
                                        DataType.scalar(kind, length),
                                        key,
                                        options == null ? "" : options))
                .hasMessageContaining(message);
    }

    private static AutoPartitioning rule(DataType type, String key, String settings) {
        Map<String, String> options = new HashMap<>();
        for (String setting : ("enabled=true " + settings).strip().split(" ", -1)) {
            String[] pair = setting.split("=", 2);
            options.put("table.auto-partition." + pair[0], pair[1]);
        }
        Schema schema = Schema.builder().column("city", DataType.STRING).column("t", type).build();
        return new TableDefinition(
                        schema,
                        key == null ? List.of() : List.of(key.split(",")),
                        options,
                        Optional.empty(),
                        Map.of())
                .autoPartitioning()
                .orElseThrow();
    }
}
