package io.flusslite.flink.source;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.LogScanner;
import io.flusslite.client.RowReader;
import io.flusslite.client.ScanResult;
import io.flusslite.client.transport.Futures;
import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.filter.Selection;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.DataMessages.BucketFailure;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.TableInfo;
import io.flusslite.flink.job.JobFailures;
import io.flusslite.flink.source.reader.Chunk;
import io.flusslite.flink.source.reader.FetchPlan;
import io.flusslite.flink.source.state.Key;
import io.flusslite.flink.source.state.ReadErrors;
import io.flusslite.flink.source.state.Split;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.splitreader.SplitReader;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsChange;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Fetches and decodes a reader's splits, on the fetcher thread: one snapshot, and beside it the
 * logs of all splits that are past theirs. A fetch is at most one page and one poll of the log, and
 * Flink queues two, which bounds the read-ahead.
 *
 * <p>It decides nothing about a loss. It queues the news behind the rows, and stalls the split
 * until the task thread hands it over again.
 */
final class BucketFetcher implements SplitReader<RowData, FlussLiteSplit> {
    /** Short, since the logs are not polled meanwhile. */
    private static final Duration PAGE_WAIT = Duration.ofMillis(100);

    /** Even an empty fetch wakes the task thread, which has no timer of its own. */
    private static final Duration LOG_WAIT = Duration.ofMillis(500);

    private final FlussLiteClient client;
    private final TableInfo table;
    private final List<Column> columns;
    private final ChunkEmitter<?> emitter;
    private final FetchPlan plan;
    private final Selection selection;
    private final LogScanner scanner;

    /** Stalled splits whose offsets are to be compared with their logs' bounds. */
    private final Set<BucketId> toCheck = new LinkedHashSet<>();

    private @Nullable CompletableFuture<DataMessages.Offsets> check;
    private volatile @Nullable OpenSnapshot open;
    private FetchResult result;

    private record OpenSnapshot(BucketId bucket, RowReader pages) {}

    BucketFetcher(SourceConfig config, FlussLiteClient client, ChunkEmitter<?> emitter) {
        this.client = client;
        this.emitter = emitter;
        table = config.table();
        columns = config.shape().fetched();
        selection = config.scan().selection();
        plan = new FetchPlan(config.newKeyEncoder());
        scanner =
                client.newLogScanner(
                        table,
                        columns,
                        config.output().filterOf(Filtering.BATCHES),
                        SourceOptions.DIRECT_READ.get(config.options())
                                ? Optional.of(new FlinkFiles())
                                : Optional.empty());
        result = new FetchResult(emitter);
    }

    @Override
    public RecordsWithSplitIds<RowData> fetch() {
        // Flink ends a split only after the rows of its fetch. One that was restored as finished
        // goes ahead alone, or it would hold their watermarks back.
        if (result.isEmpty()) {
            fetchMore();
        }
        FetchResult fetched = result;
        result = new FetchResult(emitter);
        return fetched;
    }

    @Override
    public void handleSplitsChanges(SplitsChange<FlussLiteSplit> added) {
        for (FlussLiteSplit flinkSplit : added.splits()) {
            Split split = flinkSplit.position();
            plan.put(split);
            if (!split.hasRows()) {
                turnToLog(split);
            } else {
                checkLogIfBegun(split);
            }
        }
    }

    @Override
    public void pauseOrResumeSplits(
            Collection<FlussLiteSplit> toPause, Collection<FlussLiteSplit> toResume) {
        for (FlussLiteSplit split : toPause) {
            plan.pause(split.position().bucket());
            scanner.pause(split.position().bucket());
        }
        for (FlussLiteSplit split : toResume) {
            plan.resume(split.position().bucket());
            scanner.resume(split.position().bucket());
        }
    }

    @Override
    public void wakeUp() {
        OpenSnapshot snapshot = open;
        if (snapshot != null) {
            snapshot.pages().wakeUp();
        }
        scanner.wakeUp();
    }

    @Override
    public void close() {
        closeSnapshot();
        scanner.close();
    }

    private void fetchMore() {
        try {
            checkBounds();
            Optional<Split> turn = plan.nextSnapshot();
            turn.ifPresentOrElse(this::fetchPage, this::closeSnapshot);
            boolean mayWait = turn.isEmpty() && result.isEmpty();
            scanner.poll(mayWait ? LOG_WAIT : Duration.ZERO).forEach(this::onScanned);
        } catch (FlussLiteException e) {
            throw JobFailures.of(ReadErrors.explain(e, table));
        }
    }

    private void fetchPage(Split split) {
        BucketId bucket = split.bucket();
        Optional<RowReader.Page> page;
        try {
            page = pagesOf(split).poll(PAGE_WAIT);
        } catch (FlussLiteException e) {
            closeSnapshot();
            if (e.code() == ErrorCode.CORRUPT && split.snapshot().isPresent()) {
                throw JobFailures.forGood(
                        ReadErrors.corruptSnapshot(e, split.hold(), table.path()));
            }
            onFailure(bucket, e);
            return;
        }
        if (page.isPresent()) {
            Chunk.Rows rows = new Chunk.SnapshotRows(bucket, page.get().rows(), page.get().last());
            result.add(rows, page.get().encodedBytes());
            Split fetched = plan.onFetched(rows);
            if (page.get().last()) {
                closeSnapshot();
                turnToLog(fetched);
            } else if (split.lastKey().isEmpty()) {
                // No sooner: had the snapshot been gone too, a newer one would need no old log.
                checkLogIfBegun(fetched);
            }
        }
    }

    private RowReader pagesOf(Split split) {
        OpenSnapshot snapshot = open;
        if (snapshot == null || !snapshot.bucket().equals(split.bucket())) {
            closeSnapshot();
            snapshot = new OpenSnapshot(split.bucket(), openRows(split));
            open = snapshot;
        }
        return snapshot.pages();
    }

    private RowReader openRows(Split split) {
        Optional<byte[]> afterKey = split.lastKey().map(Key::bytes);
        if (split.phase() instanceof Split.InView view) {
            List<byte[]> prefixes =
                    view.byKeyIn().map(selection::keyPrefixes).orElse(List.of(new byte[0]));
            return client.newRowReader(table, split.bucket(), prefixes, afterKey, columns);
        }
        return client.newSnapshotReader(
                table,
                split.bucket(),
                split.snapshot().orElseThrow().snapshotId(),
                afterKey,
                columns);
    }

    private void closeSnapshot() {
        OpenSnapshot snapshot = open;
        if (snapshot != null) {
            open = null;
            snapshot.pages().close();
        }
    }

    private void turnToLog(Split split) {
        if (split.isFinished()) {
            finish(split.bucket());
            return;
        }
        scanner.seek(split.bucket(), split.logOffset());
        if (plan.isPaused(split.bucket())) {
            scanner.pause(split.bucket());
        }
    }

    private void onScanned(ScanResult scanned) {
        BucketId bucket = scanned.bucket();
        if (plan.find(bucket).isEmpty()) {
            return; // It reached its stop offset earlier in this poll.
        }
        if (scanned instanceof ScanResult.Failed failed) {
            onFailure(bucket, failed.failure());
        } else if (scanned instanceof ScanResult.Rows batch) {
            Chunk.Rows rows =
                    new Chunk.LogRows(
                            bucket,
                            batch.rows(),
                            batch.baseOffset(),
                            batch.firstRow(),
                            batch.commitTimeMillis(),
                            batch.logEndOffset());
            result.add(rows, batch.encodedBytes());
            if (plan.onFetched(rows).isFinished()) {
                finish(bucket);
            }
        }
    }

    private void onFailure(BucketId bucket, FlussLiteException failure) {
        switch (failure.code()) {
            case SNAPSHOT_NOT_FOUND -> {
                plan.stall(bucket);
                result.add(new Chunk.SnapshotLost(bucket), 0);
            }
            case OFFSET_OUT_OF_RANGE -> stallForCheck(bucket);
            case PARTITION_NOT_FOUND -> {
                result.add(new Chunk.Dropped(bucket), 0);
                finish(bucket);
            }
            default -> throw failure;
        }
    }

    /** Rather fail now than after the rest of a snapshot that leads nowhere. */
    private void checkLogIfBegun(Split split) {
        if (split.lastKey().isPresent() && split.needsLog()) {
            stallForCheck(split.bucket());
        }
    }

    private void stallForCheck(BucketId bucket) {
        plan.stall(bucket);
        toCheck.add(bucket);
    }

    /** Takes in the bounds that have arrived, and asks for those that are missing. */
    private void checkBounds() {
        if (check != null && check.isDone()) {
            DataMessages.Offsets offsets = Futures.await(check);
            check = null;
            offsets.buckets().forEach(this::onBounds);
            for (BucketFailure failed : offsets.failures()) {
                onFailure(failed.bucket(), failed.failure().toException());
            }
        }
        if (check == null && !toCheck.isEmpty()) {
            var request = new DataMessages.ListOffsets(List.copyOf(toCheck), OptionalLong.empty());
            toCheck.clear();
            check = client.call(Api.LIST_OFFSETS, request);
            Futures.onDone(check, scanner::wakeUp);
        }
    }

    private void onBounds(LogBounds bounds) {
        Split split = plan.find(bounds.bucket()).orElseThrow();
        if (split.logOffset() < bounds.startOffset() || split.logOffset() > bounds.endOffset()) {
            result.add(new Chunk.LogLost(split.bucket(), bounds), 0);
            return;
        }
        plan.put(split);
        if (!split.hasRows()) {
            turnToLog(split);
        }
    }

    private void finish(BucketId bucket) {
        plan.remove(bucket);
        scanner.remove(bucket);
        result.finish(bucket);
    }
}
