package io.flusslite.testkit.rows;

import static java.util.Objects.requireNonNull;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.LogScanner;
import io.flusslite.client.RowReader;
import io.flusslite.client.ScanResult;
import io.flusslite.client.TableRow;
import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.admin.Snapshot;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.TableInfo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Reads a table into memory, as it is at the time of the call. */
public final class TableReader {
    /** Of one read. */
    public static final int MAX_ROWS = 2_000_000;

    private static final Duration POLL = Duration.ofMillis(500);

    private final FlussLiteClient client;
    private final TableInfo table;

    public TableReader(FlussLiteClient client, TableInfo table) {
        this.client = client;
        this.table = table;
    }

    /** Where each bucket's log begins and ends, in the order of the buckets. */
    public List<LogBounds> bounds() {
        return client.admin()
                .logBounds(
                        client.admin().partitions(table).stream()
                                .flatMap(partition -> table.buckets(partition.id()).stream())
                                .toList());
    }

    /** Each bucket's log, as far as it is retained. */
    public Map<BucketId, List<TableRow>> changelog() {
        return read(bounds());
    }

    /**
     * Changes that lead from an empty table to this one, for each bucket. They are its whole log,
     * or if the beginning of that has expired, its newest snapshot and the log after it.
     */
    public Map<BucketId, List<TableRow>> history() {
        Map<BucketId, List<TableRow>> snapshots = new HashMap<>();
        List<LogBounds> ranges = new ArrayList<>();
        for (LogBounds log : bounds()) {
            long from = log.startOffset();
            if (from > 0 && table.schema().hasPrimaryKey()) {
                List<Snapshot> all = client.admin().snapshots(log.bucket());
                Snapshot newest = all.get(all.size() - 1);
                snapshots.put(log.bucket(), read(log.bucket(), newest));
                from = newest.logOffset();
            }
            ranges.add(new LogBounds(log.bucket(), from, log.endOffset(), OptionalLong.empty()));
        }
        Map<BucketId, List<TableRow>> history = read(ranges);
        snapshots.forEach((bucket, rows) -> requireNonNull(history.get(bucket)).addAll(0, rows));
        return history;
    }

    /** A primary-key table's rows by their keys, or a log table's records. */
    public RowSet rows() {
        return fold(history().values().stream().flatMap(List::stream).toList());
    }

    /** What some of this table's changes leave. */
    public RowSet fold(List<TableRow> changes) {
        if (!table.schema().hasPrimaryKey()) {
            return RowSet.Counted.of(
                    changes.stream().map(row -> Values.comparableList(row.values())).toList());
        }
        List<Integer> key =
                table.schema().primaryKey().stream().map(table.schema()::indexOf).toList();
        Map<Object, Object> rows = new HashMap<>();
        for (TableRow change : changes) {
            List<@Nullable Object> row = Values.comparableList(change.values());
            Object rowKey = key.stream().map(row::get).toList();
            if (change.kind().isRetraction()) {
                rows.remove(rowKey);
            } else {
                rows.put(rowKey, row);
            }
        }
        return new RowSet.Keyed(rows);
    }

    /** A bucket's records from one offset up to another. */
    public List<TableRow> read(BucketId bucket, long from, long to) {
        return requireNonNull(
                read(List.of(new LogBounds(bucket, from, to, OptionalLong.empty()))).get(bucket));
    }

    private Map<BucketId, List<TableRow>> read(List<LogBounds> ranges) {
        requireFew(ranges.stream().mapToLong(log -> log.endOffset() - log.startOffset()).sum());
        List<Column> columns = table.schema().columns();
        Map<BucketId, List<TableRow>> rows = new LinkedHashMap<>();
        Map<BucketId, Long> ends = new HashMap<>();
        try (LogScanner scanner = client.newLogScanner(table, columns)) {
            for (LogBounds log : ranges) {
                rows.put(log.bucket(), new ArrayList<>());
                if (log.startOffset() < log.endOffset()) {
                    ends.put(log.bucket(), log.endOffset());
                    scanner.seek(log.bucket(), log.startOffset());
                }
            }
            while (!ends.isEmpty()) {
                for (ScanResult result : scanner.poll(POLL)) {
                    Long end = ends.get(result.bucket());
                    if (end != null && result instanceof ScanResult.Failed failed) {
                        throw failed.failure();
                    } else if (end != null && result instanceof ScanResult.Rows batch) {
                        batch.asRows(columns).stream()
                                .limit(end - batch.baseOffset() - batch.firstRow())
                                .forEach(requireNonNull(rows.get(batch.bucket()))::add);
                        if (batch.nextOffset() >= end) {
                            ends.remove(batch.bucket());
                            scanner.remove(batch.bucket());
                        }
                    }
                }
            }
        }
        return rows;
    }

    private List<TableRow> read(BucketId bucket, Snapshot snapshot) {
        requireFew(snapshot.rowCount() * table.bucketCount());
        List<Column> columns = table.schema().columns();
        List<TableRow> rows = new ArrayList<>();
        try (RowReader reader =
                client.newSnapshotReader(table, bucket, snapshot.id(), Optional.empty(), columns)) {
            while (true) {
                Optional<RowReader.Page> page = reader.poll(POLL);
                page.ifPresent(read -> rows.addAll(read.asRows(columns)));
                if (page.isPresent() && page.get().last()) {
                    return rows;
                }
            }
        }
    }

    private void requireFew(long rows) {
        if (rows > MAX_ROWS) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "%s has about %d rows and changes. A test holds them in memory, %d at most. Use a sample.",
                    table.path(),
                    rows,
                    MAX_ROWS);
        }
    }
}
