package io.flusslite.flink.source;

import io.flusslite.common.table.BucketId;
import io.flusslite.flink.job.FlinkMetric;
import io.flusslite.flink.source.reader.Chunk;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;

/** A reader's metrics, beyond those that Flink keeps itself. They move by chunks, not by rows. */
final class ReaderMetrics {
    /** What Flink's own lag gauges show before there is a value. */
    private static final long UNDEFINED = -1;

    private final Counter bytesIn;
    private final Counter errors;
    private final Counter rebases;
    private final Counter lostRecords;
    private final Map<BucketId, Long> lags = new ConcurrentHashMap<>();
    private volatile long fetchLagMillis = UNDEFINED;

    ReaderMetrics(SourceReaderMetricGroup group) {
        bytesIn = group.getIOMetricGroup().getNumBytesInCounter();
        errors = group.getNumRecordsInErrorsCounter();
        rebases = group.counter(FlinkMetric.REBASES.exposedName());
        lostRecords = group.counter(FlinkMetric.LOST_RECORDS.exposedName());
        group.setPendingRecordsGauge(() -> lags.values().stream().mapToLong(lag -> lag).sum());
        group.gauge(FlinkMetric.FETCH_LAG.exposedName(), (Gauge<Long>) () -> fetchLagMillis);
    }

    void onChunk(Chunk chunk, int encodedBytes, long fetchedAtMillis) {
        bytesIn.inc(encodedBytes);
        if (chunk instanceof Chunk.LogRows log) {
            lags.put(log.bucket(), log.logEndOffset() - log.baseOffset() - log.rows().size());
            fetchLagMillis = Math.max(0, fetchedAtMillis - log.commitTimeMillis());
        }
    }

    void onError() {
        errors.inc();
    }

    void onRebase() {
        rebases.inc();
    }

    void onLoss(long records) {
        lostRecords.inc(records);
    }

    void forget(BucketId bucket) {
        lags.remove(bucket);
    }
}
