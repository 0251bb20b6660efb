package io.flusslite.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.e2e.SourceMetrics;
import io.flusslite.flink.job.FlinkMetric;
import io.flusslite.flink.source.FlussLiteDeserializationSchema;
import io.flusslite.testkit.flink.RunningJob;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;

/**
 * Flink's standard source metrics. The source's own are checked where they move: {@code rebases} in
 * {@link RestoreIT}, {@code lostRecords} in {@link RetentionIT}, {@code failedLeaseCalls} in {@link
 * ServerCrashIT}.
 */
class MetricsIT extends SourceFixture {
    @Test
    void recordsBytesAndTheBacklogAreCounted() {
        ModelTable table = logTable(1).write(0).write(ids(1, 30));

        ReadJob job = read(table).startHeld().emit(1);
        long bytesOfOneRow = job.metric("numBytesIn");
        assertThat(bytesOfOneRow).isPositive();
        assertThat(job.metric("pendingRecords")).isEqualTo(29);

        job.resume().awaitIds(range(0, 30));
        assertThat(job.metric("numRecordsIn")).isEqualTo(30);
        assertThat(job.metric("numBytesIn")).isGreaterThan(bytesOfOneRow);
        for (String name :
                List.of(
                        "pendingRecords",
                        "numRecordsInErrors",
                        "unassignedSplits",
                        "rebases",
                        "lostRecords",
                        "failedLeaseCalls")) {
            assertThat(job.metric(name)).as(name).isZero();
        }
    }

    @Test
    void aCopyReportsEveryMetricOfTheReference() {
        StreamTableEnvironment sql = bed.streamingSql(1);
        sql.executeSql("CREATE TABLE a (id INT)");
        sql.executeSql("CREATE TABLE b (id INT)");

        RunningJob job = bed.job(sql.executeSql("INSERT INTO b SELECT * FROM a"));

        job.awaitThat(
                () ->
                        assertThat(FlinkMetric.values())
                                .allMatch(metric -> SourceMetrics.has(job.id(), metric)));
    }

    @Test
    void lagsAreMeasuredFromTheCommit() {
        long beforeMillis = System.currentTimeMillis();
        ModelTable table = logTable(1).write(1);

        ReadJob job = read(table).watermarks(WatermarkStrategy.forMonotonousTimestamps()).start();

        job.awaitIds(1)
                .awaitThat(
                        () -> {
                            for (String name :
                                    List.of(
                                            "currentFetchEventTimeLag",
                                            "currentEmitEventTimeLag",
                                            "watermarkLag",
                                            "sourceIdleTime")) {
                                assertThat(job.metric(name))
                                        .as(name)
                                        .isBetween(
                                                1L, System.currentTimeMillis() - beforeMillis + 1);
                            }
                        });
    }

    @Test
    void aRowThatCannotBeDeserializedIsCountedAndFailsTheJob() {
        ReadJob job = read(logTable(1).write(1)).schema(new Refusing()).start();

        assertThat(job.flink().awaitFailure()).hasRootCauseMessage("Not this row.");
        assertThat(job.metric("numRecordsInErrors")).isOne();
    }

    private record Refusing() implements FlussLiteDeserializationSchema<RowData> {
        @Override
        public TypeInformation<RowData> producedType(RowType rowType) {
            return FlussLiteDeserializationSchema.rowData().producedType(rowType);
        }

        @Override
        public RowData deserialize(RowData row) throws IOException {
            throw new IOException("Not this row.");
        }
    }
}
