package io.flusslite.flink.source;

import io.flusslite.common.column.RowBatch;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.filter.RowMatcher;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TablePath;
import io.flusslite.flink.job.JobFailures;
import io.flusslite.flink.row.RowDataView;
import io.flusslite.flink.source.SourceEvents.SnapshotLostEvent;
import io.flusslite.flink.source.SourceEvents.SplitFinishedEvent;
import io.flusslite.flink.source.enumerator.LeaseTerms;
import io.flusslite.flink.source.reader.Chunk;
import io.flusslite.flink.source.reader.Cursor;
import io.flusslite.flink.source.reader.DataLossPolicy;
import io.flusslite.flink.source.reader.ReaderState;
import io.flusslite.flink.source.reader.RowShape;
import io.flusslite.flink.source.reader.View;
import io.flusslite.flink.source.state.Replacement;
import io.flusslite.flink.source.state.Report;
import io.flusslite.flink.source.state.Split;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.eventtime.TimestampAssigner;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.base.source.reader.RecordEmitter;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes chunks off the queue, on the task thread. Rows go out one for each poll, through one view
 * for each chunk, so a checkpoint can fall between any two and a row allocates nothing.
 */
final class ChunkEmitter<T> implements RecordEmitter<RowData, T, BucketId> {
    private static final Logger LOG = LoggerFactory.getLogger(ChunkEmitter.class);

    /** Stands in for the server's default duration, which only the enumerator learns. */
    private static final long ASSUMED_LEASE_MILLIS = 30_000;

    private final ReaderState state;
    private final FlussLiteDeserializationSchema<T> schema;
    private final SourceReaderContext context;
    private final ReaderMetrics metrics;
    private final Queue<Split> resumed = new ArrayDeque<>();
    private final TablePath table;
    private final RowType rowType;
    private final boolean bounded;
    private final RowShape shape;

    /** Absent if every row of a chunk goes out, so that a plain read asks nothing of a row. */
    private final @Nullable RowMatcher matcher;

    private final long reportIntervalNanos;

    private long lastReportNanos = System.nanoTime();
    private @Nullable Emission emission;
    private long timestamp;
    private long rowsToLimit;

    private record Emission(Cursor cursor, RowBatch fetched, RowDataView view) {}

    ChunkEmitter(
            SourceConfig config,
            FlussLiteDeserializationSchema<T> schema,
            SourceReaderContext context) {
        this.schema = schema;
        this.context = context;
        DataLossPolicy onDataLoss = SourceOptions.ON_DATA_LOSS.get(config.options());
        state = new ReaderState(config.table(), config.newKeyEncoder(), onDataLoss);
        metrics = new ReaderMetrics(context.metricGroup());
        table = config.table().path();
        rowType = config.rowType();
        bounded = config.bounded();
        shape = config.shape();
        Output output = config.output();
        matcher =
                output.view() == View.BINLOG || output.filtering() == Filtering.ROWS
                        ? new RowMatcher(output.filterOf(Filtering.ROWS), shape.fetched())
                        : null;
        rowsToLimit = output.limit();
        long leaseMillis = config.leaseDurationMillis().orElse(ASSUMED_LEASE_MILLIS);
        reportIntervalNanos =
                TimeUnit.MILLISECONDS.toNanos(LeaseTerms.renewalIntervalMillis(leaseMillis));
    }

    ReaderState state() {
        return state;
    }

    /** A split that the fetcher has stalled, at the position from which it can go on. */
    @Nullable Split takeResumed() {
        return resumed.poll();
    }

    void report(Report report) {
        lastReportNanos = System.nanoTime();
        context.sendSourceEventToCoordinator(SplitFinishedEvent.of(report));
    }

    void begin(Chunk chunk, int encodedBytes, long fetchedAtMillis) {
        emission = null;
        metrics.onChunk(chunk, encodedBytes, fetchedAtMillis);
        if (chunk instanceof Chunk.Rows rows) {
            Cursor cursor = state.open(rows);
            if (rows.firstRow() < rows.rows().size()) { // A batch that was skipped has no columns.
                emission =
                        new Emission(
                                cursor, rows.rows(), new RowDataView(shape.apply(rows), rowType));
            }
            timestamp =
                    rows instanceof Chunk.LogRows log
                            ? log.commitTimeMillis()
                            : TimestampAssigner.NO_TIMESTAMP;
        } else if (chunk instanceof Chunk.SnapshotLost) {
            onSnapshotLost(chunk.bucket());
        } else if (chunk instanceof Chunk.LogLost lost) {
            skip(lost);
        } else {
            LOG.warn("Stopped reading {}: it is dropped.", chunk.bucket().describe(table));
            state.onDropped(chunk.bucket());
        }
    }

    @Nullable RowData nextRow() {
        Emission current = emission;
        while (current != null && current.cursor().advance()) {
            int row = current.cursor().row();
            if (matcher == null
                    || (shape.emits(current.fetched(), row)
                            && matcher.matches(current.fetched(), row))) {
                return current.view().moveTo(row);
            }
        }
        return null;
    }

    boolean hasReachedLimit() {
        return rowsToLimit <= 0;
    }

    @Override
    public void emitRecord(RowData row, SourceOutput<T> output, BucketId bucket) throws Exception {
        T record;
        try {
            record = schema.deserialize(row);
        } catch (Exception e) {
            metrics.onError();
            throw e;
        }
        if (record != null) {
            rowsToLimit--;
            output.collect(record, timestamp);
        }
    }

    /**
     * Reports when no checkpoint has for a while, so that a job without any lets go as it reads.
     */
    void onFetchEnd() {
        if (!bounded && System.nanoTime() - lastReportNanos >= reportIntervalNanos) {
            report(Report.untagged(state.positions()));
        }
    }

    void onReplacement(Replacement replacement) {
        Optional<Split> split = state.onReplacement(replacement);
        if (split.isPresent() && replacement.snapshot().isPresent()) {
            metrics.onRebase();
            LOG.info(
                    "Snapshot {} of {} is gone. Going on from snapshot {}.",
                    replacement.lost().snapshotId().orElseThrow(),
                    split.get().bucket().describe(table),
                    replacement.snapshot().get().id());
        }
        split.ifPresent(resumed::add);
    }

    void onSplitFinished(BucketId bucket) {
        metrics.forget(bucket);
    }

    private void onSnapshotLost(BucketId bucket) {
        Optional<Split> inView = state.continueInView(bucket);
        if (inView.isPresent()) {
            metrics.onRebase();
            LOG.info(
                    "The snapshot of {} is gone. Going on from its current rows.",
                    bucket.describe(table));
            resumed.add(inView.get());
        } else {
            context.sendSourceEventToCoordinator(
                    SnapshotLostEvent.of(state.onSnapshotLost(bucket)));
        }
    }

    private void skip(Chunk.LogLost lost) {
        ReaderState.Skip skip;
        try {
            skip = state.onLogLost(lost.bounds());
        } catch (FlussLiteException e) {
            throw JobFailures.of(e);
        }
        metrics.onLoss(skip.lostRecords());
        LOG.warn(
                "Skipped {} records of {} that are no longer retained. Going on at offset {}.",
                skip.lostRecords(),
                lost.bucket().describe(table),
                skip.split().logOffset());
        resumed.add(skip.split());
    }
}
