package io.flusslite.e2e.table;

import static io.flusslite.e2e.table.Tables.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.e2e.Testbed;
import io.flusslite.flink.sink.FlussLiteSerializationSchema;
import io.flusslite.flink.sink.FlussLiteSink;
import io.flusslite.flink.source.FlussLiteDeserializationSchema;
import io.flusslite.flink.source.FlussLiteSource;
import io.flusslite.flink.source.OffsetsInitializer;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Public, as Flink wants of the records within. */
public class ReadySchemasIT {
    @RegisterExtension final Testbed bed = new Testbed();

    /** A nested row. */
    public record Stop(String city, LocalDate day) {}

    /** Has no field for the note. */
    public record Trip(int tripId, List<Stop> stops) {}

    /** Has a field of the wrong type. */
    public record Wrong(String tripId) {}

    @Test
    void jsonAndRecordsGoThroughTablesWithoutKryo() throws Exception {
        String stops = "stops ARRAY<ROW<city STRING, `day` DATE>>";
        run(
                bed.batchSql(1),
                "CREATE TABLE a (note STRING, trip_id INT PRIMARY KEY NOT ENFORCED, " + stops + ")",
                "CREATE TABLE b (" + stops + ", TRIPID BIGINT)");
        Configuration noKryo = Configuration.fromMap(Map.of("pipeline.generic-types", "false"));
        StreamExecutionEnvironment env = bed.env(1, noKryo);
        env.fromData(
                        "{\"trip_id\":1,\"stops\":[{\"city\":\"Graz\",\"day\":\"2030-01-02\"},null]}",
                        "{\"trip_id\":2}",
                        "{\"change_type\":\"delete\",\"row\":{\"trip_id\":2}}")
                .sinkTo(sink("a", FlussLiteSerializationSchema.json()));
        env.executeAsync().getJobExecutionResult().get();

        env = bed.env(1, noKryo);
        env.fromSource(
                        source("a", FlussLiteDeserializationSchema.of(Trip.class)),
                        WatermarkStrategy.noWatermarks(),
                        "a")
                .rebalance()
                .sinkTo(sink("b", FlussLiteSerializationSchema.of(Trip.class)));
        env.executeAsync().getJobExecutionResult().get();

        assertThat(
                        bed.env(1)
                                .fromSource(
                                        source("b", FlussLiteDeserializationSchema.json()),
                                        WatermarkStrategy.noWatermarks(),
                                        "b")
                                .executeAndCollect(2))
                .containsExactly(
                        "{\"change_type\":\"INSERT\",\"row\":{\"stops\":[{\"city\":\"Graz\",\"day\":\"2030-01-02\"},null],\"TRIPID\":1}}");
        assertThatThrownBy(() -> source("a", FlussLiteDeserializationSchema.of(Wrong.class)))
                .hasMessageContainingAll("'Wrong.tripId'", "'trip_id'");
        assertThatThrownBy(() -> sink("a", FlussLiteSerializationSchema.of(Trip.class)))
                .hasMessageContaining("no field for column 'note'");
    }

    private <T> FlussLiteSource<T> source(String table, FlussLiteDeserializationSchema<T> schema) {
        return FlussLiteSource.<T>builder()
                .setBootstrapServers(bed.bootstrapServers())
                .setDatabase(bed.database())
                .setTable(table)
                .setBounded(OffsetsInitializer.latest())
                .setDeserializationSchema(schema)
                .build();
    }

    private <T> FlussLiteSink<T> sink(String table, FlussLiteSerializationSchema<T> schema) {
        return FlussLiteSink.<T>builder()
                .setBootstrapServers(bed.bootstrapServers())
                .setDatabase(bed.database())
                .setTable(table)
                .setSerializationSchema(schema)
                .build();
    }
}
