package io.flusslite.server.cli;

import static java.util.Objects.requireNonNull;

import io.flusslite.client.Admin;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.LogScanner;
import io.flusslite.client.ScanResult;
import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TableInfo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Reads a range of each of some buckets' logs. What retention or a dropped partition takes away
 * meanwhile is passed over with a note. After a failure, another can go on from {@link #unread}.
 */
final class LogRanges implements AutoCloseable {
    /** The offsets from {@code from} up to, but without, {@code to}. */
    record Range(BucketId bucket, long from, long to) {
        static Range of(LogBounds log) {
            return new Range(log.bucket(), log.startOffset(), log.endOffset());
        }

        static Range endless(BucketId bucket, long from) {
            return new Range(bucket, from, Long.MAX_VALUE);
        }
    }

    /** A row of a log. */
    record Entry(ScanResult.Rows batch, int row) {
        long offset() {
            return batch.baseOffset() + row;
        }
    }

    private static final Duration POLL = Duration.ofMillis(500);

    private final Admin admin;
    private final TableInfo table;
    private final Consumer<String> notes;
    private final LogScanner scanner;
    private final Map<BucketId, Range> unread = new LinkedHashMap<>();

    LogRanges(FlussLiteClient client, TableInfo table, Consumer<String> notes) {
        this.table = table;
        this.notes = notes;
        admin = client.admin();
        scanner = client.newLogScanner(table, table.schema().columns());
    }

    /** Replaces the bucket's range. */
    void add(Range range) {
        if (range.from() < range.to()) {
            unread.put(range.bucket(), range);
            scanner.seek(range.bucket(), range.from());
        } else {
            remove(range.bucket());
        }
    }

    boolean isDone() {
        return unread.isEmpty();
    }

    List<Range> unread() {
        return List.copyOf(unread.values());
    }

    /** The rows that have come, in order within each bucket. It waits a moment for some. */
    List<Entry> poll() {
        List<ScanResult> results = scanner.poll(POLL);
        // Whatever can throw comes first, so that a failure moves no position past unreturned rows.
        List<Range> resumed = new ArrayList<>();
        for (ScanResult result : results) {
            if (result instanceof ScanResult.Failed failed) {
                resumed.add(after(failed));
            }
        }
        List<Entry> entries = new ArrayList<>();
        for (ScanResult result : results) {
            Range range = unread.get(result.bucket());
            if (range != null && result instanceof ScanResult.Rows batch) {
                int end = (int) (Math.min(range.to(), batch.nextOffset()) - batch.baseOffset());
                IntStream.range(batch.firstRow(), end)
                        .forEach(row -> entries.add(new Entry(batch, row)));
                unread.put(
                        range.bucket(), new Range(range.bucket(), batch.nextOffset(), range.to()));
                if (batch.nextOffset() >= range.to()) {
                    remove(range.bucket());
                }
            }
        }
        resumed.forEach(this::add);
        return entries;
    }

    @Override
    public void close() {
        scanner.close();
    }

    /** What is left to read of a bucket that has lost rows. Any other failure is thrown. */
    private Range after(ScanResult.Failed failed) {
        Range range = requireNonNull(unread.get(failed.bucket()));
        ErrorCode code = failed.failure().code();
        if (code == ErrorCode.PARTITION_NOT_FOUND) {
            if (range.bucket().bucket() == 0 || range.to() != Long.MAX_VALUE) {
                notes.accept(
                        "A partition of %s has been dropped, so its unread rows are left out."
                                .formatted(table.path()));
            }
            return new Range(range.bucket(), range.to(), range.to());
        }
        if (code == ErrorCode.OFFSET_OUT_OF_RANGE) {
            long start = admin.logBounds(List.of(range.bucket())).get(0).startOffset();
            if (start > range.from()) {
                notes.accept(
                        "Retention or a truncation has removed %s of %s before they were read."
                                .formatted(
                                        TextTable.count(
                                                Math.min(start, range.to()) - range.from(), "row"),
                                        range.bucket().describe(table.path())));
                return new Range(range.bucket(), start, range.to());
            }
        }
        throw failed.failure();
    }

    private void remove(BucketId bucket) {
        unread.remove(bucket);
        scanner.remove(bucket);
    }
}
