package io.flusslite.server.cli;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TableInfo;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Follows every log of a table for ever: into new partitions, through changes of its schema, and
 * for as long as the server is away. Each row comes once.
 */
final class LogWatch {
    private static final Duration LOOK_EVERY = Duration.ofSeconds(1);

    private final FlussLiteClient client;
    private final Consumer<String> notes;
    private TableInfo table;
    private LogRanges ranges;
    private Set<BucketId> known;
    private boolean waiting;

    /** Begins at the ends of the logs. */
    LogWatch(
            FlussLiteClient client, TableInfo table, List<LogBounds> logs, Consumer<String> notes) {
        this.client = client;
        this.table = table;
        this.notes = notes;
        known = logs.stream().map(LogBounds::bucket).collect(Collectors.toSet());
        ranges = new LogRanges(client, table, notes);
        logs.forEach(log -> ranges.add(LogRanges.Range.endless(log.bucket(), log.endOffset())));
    }

    /** Gives rows to the sink, with the table whose columns they have. It ends only by throwing. */
    void run(BiConsumer<TableInfo, List<LogRanges.Entry>> sink) {
        try {
            while (true) {
                try {
                    look();
                    readAWhile(sink);
                } catch (FlussLiteException e) {
                    if (!e.code().isRetriable() || Thread.currentThread().isInterrupted()) {
                        throw e;
                    }
                    if (!waiting) {
                        notes.accept(
                                "%s cannot be read at the moment. Waiting for the server."
                                        .formatted(table.path()));
                    }
                    waiting = true;
                    reopen();
                }
            }
        } finally {
            ranges.close();
        }
    }

    private void readAWhile(BiConsumer<TableInfo, List<LogRanges.Entry>> sink) {
        long startNanos = System.nanoTime();
        while (System.nanoTime() - startNanos < LOOK_EVERY.toNanos()) {
            List<LogRanges.Entry> entries;
            try {
                entries = ranges.poll();
            } catch (FlussLiteException e) {
                // A column that was dropped or widened fails the read, and a dropped table too.
                if (e.code().isRetriable() || !adoptSchema()) {
                    throw e;
                }
                continue;
            }

            sink.accept(table, entries);
        }
    }

    /** A partition that is new since the last look is read from its first row. */
    private void look() {
        adoptSchema();
        List<BucketId> buckets = Tables.buckets(client.admin(), table);
        buckets.stream()
                .filter(bucket -> !known.contains(bucket))
                .forEach(bucket -> ranges.add(LogRanges.Range.endless(bucket, 0)));
        known = new HashSet<>(buckets);
        if (waiting) {
            client.admin().logBounds(buckets); // Throws until every bucket has a leader.
            notes.accept("The server is back.");
            waiting = false;
        }
    }

    /** Whether the table's schema has changed. */
    private boolean adoptSchema() {
        int schemaId = table.schema().id();
        table =
                client.admin()
                        .findTable(table.id())
                        .orElseThrow(
                                () ->
                                        FlussLiteException.of(
                                                ErrorCode.TABLE_NOT_FOUND,
                                                "%s has been dropped.",
                                                table.path()));
        if (table.schema().id() == schemaId) {
            return false;
        }
        reopen();
        return true;
    }

    private void reopen() {
        List<LogRanges.Range> unread = ranges.unread();
        ranges.close();
        ranges = new LogRanges(client, table, notes);
        unread.forEach(ranges::add);
    }
}
