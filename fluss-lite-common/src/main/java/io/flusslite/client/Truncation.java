package io.flusslite.client;

import io.flusslite.client.transport.Futures;
import io.flusslite.client.transport.Transport;
import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.TruncateMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.time.Monotonic;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Empties a table, partition by partition. One that is dropped meanwhile is empty enough. */
final class Truncation {
    private static final int MAX_STEPS_IN_FLIGHT = 8;
    private static final int MAX_LOGS_FOR_CALL = 500;
    private static final Duration LEADERS_HEAR_WITHIN = Duration.ofSeconds(30);
    private static final Duration PAUSE = Duration.ofMillis(10);

    private record Step(
            TruncateMessages.ClearRows request,
            CompletableFuture<TruncateMessages.RowsCleared> answer) {}

    private final Transport transport;
    private final Admin admin;
    private final TableInfo table;

    Truncation(Transport transport, Admin admin, TableInfo table) {
        this.transport = transport;
        this.admin = admin;
        this.table = table;
    }

    void run() {
        if (table.schema().hasPrimaryKey()) {
            table.requireDeletes();
        }
        for (Partition partition : admin.partitions(table)) {
            List<BucketId> buckets = table.buckets(partition.id());
            try {
                if (table.schema().hasPrimaryKey()) {
                    clearRows(buckets);
                } else {
                    for (int from = 0; from < buckets.size(); from += MAX_LOGS_FOR_CALL) {
                        cutLogs(
                                buckets.subList(
                                        from, Math.min(buckets.size(), from + MAX_LOGS_FOR_CALL)));
                    }
                }
            } catch (FlussLiteException e) {
                if (e.code() != ErrorCode.PARTITION_NOT_FOUND) {
                    throw e;
                }
            }
        }
    }

    private void clearRows(List<BucketId> buckets) {
        long token = Tokens.next();
        Iterator<BucketId> waiting = buckets.iterator();
        Deque<Step> steps = new ArrayDeque<>();
        try {
            while (waiting.hasNext() || !steps.isEmpty()) {
                while (waiting.hasNext() && steps.size() < MAX_STEPS_IN_FLIGHT) {
                    steps.add(
                            start(
                                    new TruncateMessages.ClearRows(
                                            waiting.next(), token, 1, new byte[0])));
                }
                TruncateMessages.ClearRows done = steps.getFirst().request();
                Optional<byte[]> next = Futures.await(steps.getFirst().answer()).continueAfterKey();
                steps.removeFirst();
                next.ifPresent(
                        key ->
                                steps.add(
                                        start(
                                                new TruncateMessages.ClearRows(
                                                        done.bucket(),
                                                        token,
                                                        done.step() + 1,
                                                        key))));
            }
        } finally {
            steps.forEach(step -> step.answer().cancel(false));
        }
    }

    private Step start(TruncateMessages.ClearRows request) {
        return new Step(request, transport.call(Api.CLEAR_ROWS, request));
    }

    /** The ends are fixed first, so that a repeated call takes no later record. */
    private void cutLogs(List<BucketId> buckets) {
        List<DataMessages.BucketOffset> ends =
                admin.logBounds(buckets).stream()
                        .filter(log -> log.startOffset() < log.endOffset())
                        .map(log -> new DataMessages.BucketOffset(log.bucket(), log.endOffset()))
                        .toList();
        if (ends.isEmpty()) {
            return;
        }
        Futures.await(transport.call(Api.CUT_LOGS, new TruncateMessages.CutLogs(ends)));
        long deadline = Monotonic.nowMillis() + LEADERS_HEAR_WITHIN.toMillis();
        while (!startAt(ends)) {
            if (Monotonic.nowMillis() > deadline) {
                throw FlussLiteException.of(
                        ErrorCode.UNAVAILABLE,
                        "%s is being truncated, but after %d s a leader still serves its old rows. See `fluss-lite cluster status`, and truncate it again.",
                        table.path(),
                        LEADERS_HEAR_WITHIN.toSeconds());
            }
            Futures.await(
                    new CompletableFuture<Boolean>()
                            .completeOnTimeout(true, PAUSE.toMillis(), TimeUnit.MILLISECONDS));
        }
    }

    /** Leaders hear of a new start from ZooKeeper, a moment after it is stored. */
    private boolean startAt(List<DataMessages.BucketOffset> starts) {
        List<LogBounds> logs =
                admin.logBounds(starts.stream().map(DataMessages.BucketOffset::bucket).toList());
        return IntStream.range(0, starts.size())
                .allMatch(i -> logs.get(i).startOffset() >= starts.get(i).offset());
    }
}
