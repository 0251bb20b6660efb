package io.flusslite.flink.source;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.flink.job.JobFailures;
import io.flusslite.flink.source.SourceEvents.NothingToReadEvent;
import io.flusslite.flink.source.SourceEvents.SnapshotReplacedEvent;
import io.flusslite.flink.source.reader.ReaderState;
import io.flusslite.flink.source.state.Report;
import io.flusslite.flink.source.state.Split;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.base.source.reader.SingleThreadMultiplexSourceReaderBase;
import org.apache.flink.connector.base.source.reader.fetcher.SingleThreadFetcherManager;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Connects a {@link ReaderState} to Flink, on the task thread. A {@link BucketFetcher} fills the
 * queue and a {@link ChunkEmitter} empties it. The base class knows only which splits are under
 * way; positions are the state's, which also keeps splits that have finished.
 */
final class FlussLiteReader<T>
        extends SingleThreadMultiplexSourceReaderBase<RowData, T, FlussLiteSplit, BucketId>
        implements SplitPositions {
    private static final String NO_SPLIT = "none";

    private final ChunkEmitter<T> emitter;
    private final FlussLiteClient client;
    private final boolean bounded;

    /** Splits that must count towards the watermark before any row of their siblings goes out. */
    private final List<String> withoutOutput = new ArrayList<>();

    private @Nullable ReaderOutput<T> output;
    private boolean hasNothingToRead;
    private boolean hasAllSplits;

    private FlussLiteReader(
            SourceConfig config,
            SourceReaderContext context,
            SingleThreadFetcherManager<RowData, FlussLiteSplit> fetchers,
            ChunkEmitter<T> emitter,
            FlussLiteClient client) {
        super(fetchers, emitter, context.getConfiguration(), context);
        this.emitter = emitter;
        this.client = client;
        bounded = config.bounded();
    }

    static <T> FlussLiteReader<T> create(
            SourceConfig config,
            FlussLiteDeserializationSchema<T> schema,
            SourceReaderContext context) {
        FlussLiteClient client = config.connectReader();
        ChunkEmitter<T> emitter = new ChunkEmitter<>(config, schema, context);
        SingleThreadFetcherManager<RowData, FlussLiteSplit> fetchers =
                new SingleThreadFetcherManager<>(
                        () -> new BucketFetcher(config, client, emitter),
                        context.getConfiguration());
        return new FlussLiteReader<>(config, context, fetchers, emitter, client);
    }

    /** Flink has added the restored splits by now, and no others. */
    @Override
    public void start() {
        emitter.report(Report.onRecovery(emitter.state().positions()));
    }

    @Override
    public void addSplits(List<FlussLiteSplit> splits) {
        try {
            splits.forEach(split -> emitter.state().add(split.position()));
        } catch (FlussLiteException e) {
            throw JobFailures.of(e);
        }
        splits.forEach(split -> withoutOutput.add(split.splitId()));
        hasNothingToRead = false;
        super.addSplits(splits);
    }

    @Override
    public InputStatus pollNext(ReaderOutput<T> readerOutput) throws Exception {
        if (output == null) {
            output = readerOutput;
            markIdleIfEmpty();
        }
        if (!withoutOutput.isEmpty()) {
            withoutOutput.forEach(readerOutput::createOutputForSplit);
            withoutOutput.clear();
        }
        if (emitter.hasReachedLimit()) {
            // An event that reaches a task that has ended fails the job, so the last one is
            // awaited.
            emitter.state().abandonAll();
            return hasAllSplits ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
        }
        InputStatus status = super.pollNext(readerOutput);
        refetch();
        return status;
    }

    @Override
    public List<Split> positions() {
        return emitter.state().positions();
    }

    @Override
    public List<FlussLiteSplit> snapshotState(long checkpointId) {
        List<Split> positions = positions();
        emitter.report(Report.atCheckpoint(checkpointId, positions));
        return FlussLiteSplit.wrap(positions);
    }

    @Override
    public void handleSourceEvents(SourceEvent event) {
        if (event instanceof SnapshotReplacedEvent replaced) {
            emitter.onReplacement(replaced.replacement());
            refetch();
        } else if (event instanceof NothingToReadEvent) {
            hasNothingToRead = getNumberOfCurrentlyAssignedSplits() == 0;
            markIdleIfEmpty();
        }
    }

    @Override
    public void notifyNoMoreSplits() {
        hasAllSplits = true;
        super.notifyNoMoreSplits();
    }

    @Override
    public void close() throws Exception {
        try (client) {
            super.close();
        }
    }

    @Override
    protected void onSplitFinished(Map<String, BucketId> finished) {
        finished.values().forEach(emitter::onSplitFinished);
        // A bounded reader ends instead, and an idle one could not emit its last watermark.
        hasNothingToRead = !bounded && getNumberOfCurrentlyAssignedSplits() == 0;
        markIdleIfEmpty();
    }

    @Override
    protected BucketId initializedState(FlussLiteSplit split) {
        return split.position().bucket();
    }

    @Override
    protected FlussLiteSplit toSplitType(String splitId, BucketId bucket) {
        return new FlussLiteSplit(emitter.state().position(bucket));
    }

    private void refetch() {
        for (Split split = emitter.takeResumed(); split != null; split = emitter.takeResumed()) {
            splitFetcherManager.addSplits(List.of(new FlussLiteSplit(split)));
        }
    }

    /**
     * The next split's first watermark makes the reader active again. Marking it so sooner would
     * last: Flink's idle timeout marks the main output only once, and may have done so already.
     */
    private void markIdleIfEmpty() {
        if (hasNothingToRead && output != null) {
            // Flink asks the splits too, and with none left it keeps what they last said.
            output.createOutputForSplit(NO_SPLIT).markIdle();
            output.releaseOutputForSplit(NO_SPLIT);
            output.markIdle();
        }
    }
}
