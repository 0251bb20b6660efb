package io.flusslite.bench.race;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.bench.race.Result.Heat;
import io.flusslite.bench.race.Result.Score;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RulesTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    # case                | figures     | unit            | flat
                    one turn says nothing | 100         | ROWS_PER_SECOND | false
                    still getting faster  | 50 80 100   | ROWS_PER_SECOND | false
                    within the noise      | 50 100 104  | ROWS_PER_SECOND | true
                    slower than before    | 50 100 90   | ROWS_PER_SECOND | true
                    still getting smaller | 100 80      | BYTES_PER_ROW   | false
                    """)
    void warmUpEndsWhenATurnGainsNothing(String name, String figures, Unit unit, boolean flat) {
        assertThat(Turn.areFlat(turns(figures), unit)).isEqualTo(flat);
    }

    @Test
    void aScoreIsTheMedianWithItsRange() {
        assertThat(Score.of("a", turns("9 1 2"), 80))
                .isEqualTo(new Score("a", 2, 1, 9, 0.5, 0.25, 80.0));
        assertThat(Score.of("a", turns("9 1 2 4"), 80).median()).isEqualTo(3);
    }

    @Test
    void theRatioIsThatOfTheWorseDataSet() {
        List<Heat> heats =
                List.of(
                        new Heat("a", 3, List.of(), List.of()),
                        new Heat("b", 0.5, List.of(), List.of()));
        assertThat(Result.of("scan", Unit.ROWS_PER_SECOND, heats).ratio()).isEqualTo(0.5);
    }

    @Test
    void aDrillIsJudgedByItsSlowestTurn() {
        List<Duration> times = Stream.of(1, 4, 1).map(Duration::ofSeconds).toList();
        assertThat(Heat.against(Duration.ofSeconds(2), "10 keys", "a", times).ratio())
                .isEqualTo(0.5);
    }

    @Test
    void aTurnIsDisturbedWhenIdleServersWork() {
        assertThat(new Turn(1, new Stopwatch.Reading(10, 1, 1, 0.2)).wasDisturbed()).isFalse();
        assertThat(new Turn(1, new Stopwatch.Reading(10, 1, 1, 1)).wasDisturbed()).isTrue();
    }

    @Test
    void growthAfterTheFirstThirdIsDrift() {
        assertThat(Drift.of(List.of(1.0, 3.0, 5.0, 9.0, 7.0, 8.0, 6.0, 15.0, 8.0)).isLevel())
                .isTrue();
        assertThat(Drift.of(List.of(1.0, 2.0, 3.0, 4.0, 5.0, 6.0)).isLevel()).isFalse();
        assertThat(Drift.of(List.of(500.0, 750.0, 770.0, 800.0, 820.0, 850.0)).isLevel()).isFalse();
    }

    private static List<Turn> turns(String figures) {
        return Stream.of(figures.split(" "))
                .map(f -> new Turn(Double.parseDouble(f), new Stopwatch.Reading(1, 0.5, 0.25, 0)))
                .toList();
    }
}
