package io.flusslite.flink.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.filter.Filter;
import io.flusslite.common.json.Json;
import io.flusslite.common.table.Column;
import io.flusslite.flink.source.enumerator.Scan;
import io.flusslite.flink.source.reader.View;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FlussLiteSourceBuilderTest {
    private final FlussLiteSourceBuilder<Row> builder =
            FlussLiteSource.<Row>builder()
                    .setTable("t")
                    .setDeserializationSchema(FlussLiteDeserializationSchema.row());

    @ParameterizedTest(name = "{0} = {1}")
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    scan.startup.mood               | latest        | Did you mean 'scan.startup.mode'
                    scna.startup.mode               | latest        | Did you mean 'scan.startup.mode'
                    scan.startup.mode               | newest        | expected one of
                    scan.startup.timestamp          | yesterday     | expected epoch milliseconds
                    scan.startup.timestamp          | 2030-02-30 00:00:00 | expected epoch milliseconds
                    scan.kv.snapshot.lease.duration | 10ms          | at least 1000ms
                    scan.on-data-loss               | ignore        | expected one of
                    scan.bounded.mode               | specific      | expected one of
                    scan.remote.direct-read         | sometimes     | true or false
                    scan.parallelism                | 2             | is for SQL
                    """)
    void refusesABadOption(String key, String value, String message) {
        assertThatThrownBy(() -> builder.setOption(key, value))
                .isInstanceOf(FlussLiteException.class)
                .hasMessageContainingAll(key, message);
    }

    @Test
    void aStartTimeAndItsModeNeedEachOther() {
        builder.setOption("scan.startup.timestamp", "5");
        assertThatThrownBy(builder::build)
                .hasMessageContaining("'scan.startup.mode' = 'timestamp'");

        FlussLiteSourceBuilder<Row> withoutTime =
                FlussLiteSource.<Row>builder()
                        .setTable("t")
                        .setDeserializationSchema(FlussLiteDeserializationSchema.row())
                        .setOption("scan.startup.mode", "timestamp");
        assertThatThrownBy(withoutTime::build).hasMessageContaining("scan.startup.timestamp");
    }

    @Test
    void namesWhatIsMissing() {
        assertThatThrownBy(builder::build).hasMessageContaining("bootstrap.servers");
        assertThatThrownBy(FlussLiteSource.builder()::build).hasMessageContaining("setTable");
        assertThatThrownBy(FlussLiteSource.builder().setTable("t")::build)
                .hasMessageContaining("setDeserializationSchema");
    }

    @Test
    void readsAStartTimeInTheGivenZone() {
        Map<String, String> options =
                Map.of(
                        "scan.startup.mode", "timestamp",
                        "scan.startup.timestamp", "1970-01-01 02:00:01");
        byte[] table = Json.write(TestTables.log(1));

        Scan scan = new SourceConfig(table, output(), options, ZoneId.of("+02:00")).scan();

        assertThat(scan.startTimestampMillis()).hasValue(1_000);
    }

    @Test
    void fetchesTheKeyAfterTheProjectedColumns() {
        byte[] table = Json.write(TestTables.keyed(1));

        var config = new SourceConfig(table, output("v", "p"), Map.of(), ZoneId.of("UTC"));

        assertThat(config.shape().fetched())
                .extracting(Column::name)
                .containsExactly("v", "p", "k");
    }

    private static Output output(String... fields) {
        return new Output(
                View.ROWS,
                List.of(fields),
                List.of(),
                Json.write(Filter.EVERY_ROW),
                Filtering.PARTITIONS,
                Output.NO_LIMIT);
    }
}
