package io.flusslite.flink.sink;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.RowEncoder;
import io.flusslite.client.RowWriter;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.MergeEngine;
import io.flusslite.common.table.TableInfo;
import io.flusslite.flink.job.FlinkMetric;
import io.flusslite.flink.job.JobFailures;
import io.flusslite.flink.job.TaskClients;
import io.flusslite.flink.row.FlinkTypes;
import io.flusslite.flink.row.RowDataEncoder;
import java.time.Duration;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.api.common.operators.ProcessingTimeService;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.groups.SinkWriterMetricGroup;
import org.apache.flink.table.data.RowData;

/**
 * Hands rows to a {@link RowWriter}, and waits for them at each checkpoint and at the end of input.
 * A full buffer blocks the task's thread, which is Flink's back pressure.
 */
class FlussLiteSinkWriter<T, W extends RowWriter> implements SinkWriter<T> {
    private static final long METRICS_INTERVAL_MILLIS = 1_000;

    private final FlussLiteSerializationSchema<T> schema;
    private final RowEncoder<RowData> encoder;
    private final boolean ignoreDeletes;
    private final boolean updatesAreInserts;
    private final boolean deletesRetract;
    private final FlussLiteClient client;
    final W writer;
    private final SinkWriterMetricGroup metrics;
    private final Counter rowsSent;
    private volatile long lastFlushMillis;

    @SuppressWarnings("FutureReturnValueIgnored") // A task that has ended takes no more mail.
    FlussLiteSinkWriter(
            Target<T> target,
            Map<String, String> options,
            WriterInitContext context,
            Function<FlussLiteClient, W> newWriter) {
        TableInfo table = target.table();
        schema = target.openSchema();
        encoder = new RowDataEncoder(table.schema().columns())::encode;
        ignoreDeletes = SinkOptions.IGNORE_DELETE.get(options);
        updatesAreInserts = ignoreDeletes && !table.schema().hasPrimaryKey();
        deletesRetract =
                table.definition().merges(MergeEngine.AGGREGATION)
                        && SinkOptions.AGGREGATION_DELETE.get(options)
                                == SinkOptions.AggregationDelete.RETRACT;
        client = TaskClients.connect(options);
        writer = newWriter.apply(client);

        metrics = context.metricGroup();
        rowsSent = metrics.getNumRecordsSendCounter();
        metrics.setCurrentSendTimeGauge(() -> lastFlushMillis);
        metrics.gauge(FlinkMetric.UNACKNOWLEDGED_RECORDS.exposedName(), writer::pendingRows);
        countBytesRegularly(context.getProcessingTimeService());

        // Without this, a failure would show only with the next row or checkpoint.
        writer.failure()
                .thenAccept(
                        failure ->
                                context.getMailboxExecutor()
                                        .execute(
                                                () -> {
                                                    throw counted(failure);
                                                },
                                                "fluss-lite write failure"));
    }

    @Override
    public void write(T value, Context context) {
        try {
            RowData row = schema.serialize(value);
            ChangeKind kind = FlinkTypes.changeKind(row.getRowKind());
            if (ignoreDeletes && kind.isRetraction()) {
                return;
            }
            if (deletesRetract && kind == ChangeKind.DELETE) {
                kind = ChangeKind.UPDATE_BEFORE;
            }
            writer.write(updatesAreInserts ? ChangeKind.INSERT : kind, row, encoder);
        } catch (FlussLiteException e) {
            if (e.code() != ErrorCode.INVALID_ARGUMENT && e.code() != ErrorCode.LIMIT_EXCEEDED) {
                throw counted(e);
            }
            flush(/* endOfInput= */ false); // Throws if the fault is the writer's, not this row's.
            metrics.getNumRecordsSendErrorsCounter().inc();
            throw JobFailures.ofRow(e);
        }
        rowsSent.inc();
    }

    @Override
    public void flush(boolean endOfInput) {
        long startNanos = System.nanoTime();
        try {
            writer.flush();
        } catch (FlussLiteException e) {
            throw counted(e);
        }
        lastFlushMillis = Duration.ofNanos(System.nanoTime() - startNanos).toMillis();
        countBytes();
    }

    /** Never waits. Whatever Flink counts on was flushed, and the rest will be replayed. */
    @Override
    public void close() {
        writer.abort();
        client.close();
    }

    private RuntimeException counted(FlussLiteException failure) {
        metrics.getNumRecordsSendErrorsCounter().inc();
        // Any other failure may be cured while the job restarts, by adding a partition for example.
        return failure.code() == ErrorCode.TABLE_NOT_FOUND
                        || failure.code() == ErrorCode.PARTITION_EXPIRED
                        || failure.code().deniesAccess()
                ? JobFailures.forGood(failure)
                : failure;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A timer's failure fails the task.
    private void countBytesRegularly(ProcessingTimeService timers) {
        countBytes();
        timers.registerTimer(
                timers.getCurrentProcessingTime() + METRICS_INTERVAL_MILLIS,
                time -> countBytesRegularly(timers));
    }

    private void countBytes() {
        Counter bytesSent = metrics.getNumBytesSendCounter();
        bytesSent.inc(writer.bytesSent() - bytesSent.getCount());
    }
}
