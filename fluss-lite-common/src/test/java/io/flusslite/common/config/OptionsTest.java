package io.flusslite.common.config;

import static io.flusslite.common.Refusals.assertInvalid;
import static io.flusslite.common.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.client.ClientOptions;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.table.TableOptions;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OptionsTest {
    @ParameterizedTest
    @CsvSource({
        "250, PT0.25S",
        "5 ns, PT0.000000005S",
        "30S, PT30S",
        "10 min, PT10M",
        "7d, PT168H",
        "-1s, PT-1S"
    })
    void durationsAreReadAsInFlink(String text, Duration expected) {
        assertThat(Parsers.duration(text)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "soon", "1.5h", "7 weeks", "0", "36501d", "999999999999999999d"})
    void aBadValueIsRefusedWithItsOption(String text) {
        assertInvalid(
                () -> TableOptions.LOG_TTL.get(Map.of("table.log.ttl", text)),
                "Option 'table.log.ttl' cannot be '" + text + "': expected");
    }

    @ParameterizedTest
    @CsvSource({"0, 0, 0b", "1025, 1025, 1025b", "2 KiB, 2048, 2kb", "1024m, 1073741824, 1gb"})
    void sizesAreReadAndWritten(String text, long bytes, String shortest) {
        assertThat(Parsers.bytesBetween(0, 1 << 30).apply(text)).isEqualTo(bytes);
        assertThat(Parsers.formatBytes(bytes)).isEqualTo(shortest);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1023", "1025mb", "-1kb", "16777216tb", "1 page"})
    void aSizeOutOfRangeIsRefusedWithTheRange(String text) {
        assertThatThrownBy(() -> Parsers.bytesBetween(1 << 10, 1 << 30).apply(text))
                .hasMessageContaining("from 1kb to 1gb");
    }

    @Test
    void anOptionFallsBackToItsDefaultOrAsksToBeSet() {
        assertThat(TableOptions.LOG_TTL.get(Map.of())).isEqualTo(Duration.ofDays(7));
        assertThat(TableOptions.BUCKET_KEY.get(Map.of("bucket.key", " a , b")))
                .containsExactly("a", "b");
        assertThat(TableOptions.BUCKET_NUM.find(Map.of())).isEmpty();
        assertInvalid(() -> TableOptions.BUCKET_NUM.get(Map.of()), "Set option 'bucket.num'");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    table.log.tll            | 1d         | INVALID_ARGUMENT | mean 'table.log.ttl'?
                    bucket.number            | 2          | INVALID_ARGUMENT | mean 'bucket.num'?
                    bucket.num               | 9999999999 | INVALID_ARGUMENT | from 1 to 50000
                    bucket.key               | a,,b       | INVALID_ARGUMENT | expected a value
                    table.log.compression    | gzip       | INVALID_ARGUMENT | one of [AUTO, NONE
                    table.datalake.enabled   | true       | UNSUPPORTED      | or set it to 'false'
                    auto-increment.fields    | id         | UNSUPPORTED      | 'auto-increment.fields'
                    """)
    void aSetRefusesWhatItCannotHonour(String key, String value, ErrorCode code, String words) {
        assertRefused(() -> TableOptions.ALL.validate(Map.of(key, value)), code, words);
    }

    @Test
    void aSetPassesTuningHarmlessValuesAndOtherAreas() {
        Map<String, String> settings =
                Map.of(
                        "table.log.format", "ARROW",
                        "table.datalake.enabled", "FALSE",
                        "client.request-timout", "1s");

        assertThatCode(() -> TableOptions.ALL.validate(settings)).doesNotThrowAnyException();
        assertInvalid(
                () -> TableOptions.ALL.and(ClientOptions.ALL).validate(settings),
                "Did you mean 'client.request-timeout'?");
    }
}
