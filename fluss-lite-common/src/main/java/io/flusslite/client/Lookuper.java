package io.flusslite.client;

import static java.util.Objects.requireNonNull;

import io.flusslite.client.LookupCalls.Answer;
import io.flusslite.client.transport.CallGroup;
import io.flusslite.client.transport.Futures;
import io.flusslite.client.transport.Transport;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.config.Parsers;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.KeyPrefixes;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.type.Limits;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds rows by their primary key, or by one of its {@link KeyPrefixes}, and sees every write that
 * was acknowledged before the lookup began. Each bucket has one request in flight: a key goes at
 * once if there is none, and otherwise with all that gather meanwhile. Thread-safe, and never
 * blocks.
 */
@PublicApi
public final class Lookuper implements AutoCloseable {
    private static final int MAX_REQUEST_BYTES = 1 << 20;

    private record Pending<R>(
            byte[] key, Function<List<TableRow>, R> shape, CompletableFuture<R> result) {
        void complete(List<TableRow> rows) {
            result.complete(shape.apply(rows));
        }
    }

    private final Transport transport;
    private final TableInfo table;
    private final List<String> keyColumns;
    private final boolean byWholeKey;
    private final int maxPending;
    private final int maxPrefixRows;
    private final JavaRowEncoder javaKey;
    private final CallGroup calls = new CallGroup();
    private final LookupCalls buckets;

    /** As of the last listing. A partition that is not here may have been created since. */
    private volatile Map<List<String>, Long> partitionIds =
            Map.of(Partition.WHOLE_TABLE.values(), Partition.WHOLE_TABLE.id());

    /** Guards the three fields below. */
    private final Object lock = new Object();

    private final LookupKeys keys;

    /** For each lane with a request in flight, its unanswered keys: those sent come first. */
    private final Map<Lane, ArrayDeque<Pending<?>>> lanes = new HashMap<>();

    private int pendingCount;

    Lookuper(
            Transport transport,
            TableInfo table,
            List<String> keyColumns,
            List<Column> columns,
            Map<String, String> options) {
        if (KeyPrefixes.longestWithin(table.definition(), keyColumns)
                .filter(prefix -> prefix.size() == keyColumns.size())
                .isEmpty()) {
            throw KeyPrefixes.refusal(table, keyColumns);
        }
        this.transport = transport;
        this.table = table;
        this.keyColumns = List.copyOf(keyColumns);
        byWholeKey = keyColumns.size() == table.schema().primaryKey().size();
        maxPending = ClientOptions.LOOKUP_QUEUE_SIZE.get(options);
        maxPrefixRows = ClientOptions.LOOKUP_MAX_PREFIX_ROWS.get(options);
        buckets = new LookupCalls(transport, calls, table, columns, maxPrefixRows);
        keys = new LookupKeys(table, keyColumns);
        List<Column> key = table.schema().select(keyColumns);
        javaKey = new JavaRowEncoder(key, key);
    }

    /** Looks up the {@link JavaValues} of the lookuper's key columns, in their order. */
    public CompletableFuture<Optional<TableRow>> lookup(@Nullable Object... key) {
        return lookup(key, javaKey);
    }

    /**
     * Looks up a whole primary key, which {@code encoder} writes into the lookuper's key columns. A
     * key with a NULL, or in a partition that does not exist, has no row. Beyond {@code
     * client.lookup.queue-size} unanswered lookups, the result fails with BUSY.
     */
    public <T> CompletableFuture<Optional<TableRow>> lookup(T key, RowEncoder<T> encoder) {
        if (!byWholeKey) {
            throw FlussLiteException.invalid(
                    "%s is only a prefix of the key of %s, and can have many rows. Use lookupAll.",
                    keyColumns, table.path());
        }
        return enqueue(
                key, encoder, rows -> rows.isEmpty() ? Optional.empty() : Optional.of(rows.get(0)));
    }

    /** Finds every row that has these {@link JavaValues} in the lookuper's key columns. */
    public CompletableFuture<List<TableRow>> lookupAll(@Nullable Object... key) {
        return lookupAll(key, javaKey);
    }

    /**
     * Like {@link #lookup(Object, RowEncoder)}, but also for a prefix, whose rows come in key
     * order. Beyond {@code client.lookup.max-prefix-rows} of them, the result fails with
     * LIMIT_EXCEEDED. Rows that fill more than one answer of the server are not all read at the
     * same moment.
     */
    public <T> CompletableFuture<List<TableRow>> lookupAll(T key, RowEncoder<T> encoder) {
        return enqueue(key, encoder, Collections::unmodifiableList);
    }

    /** Fails the lookups that are unanswered. */
    @Override
    public void close() {
        calls.end(FlussLiteException.invalid("The lookuper is closed."));
    }

    private <T, R> CompletableFuture<R> enqueue(
            T key, RowEncoder<T> encoder, Function<List<TableRow>, R> shape) {
        CompletableFuture<R> result = new CompletableFuture<>();
        Lane lane;
        synchronized (lock) {
            Optional<LookupKeys.Key> encoded = keys.encode(key, encoder);
            if (encoded.isEmpty()) {
                return CompletableFuture.completedFuture(shape.apply(List.of()));
            }
            if (pendingCount == maxPending) {
                return CompletableFuture.failedFuture(queueIsFull());
            }
            lane = encoded.get().lane();
            ArrayDeque<Pending<?>> queue = lanes.computeIfAbsent(lane, idle -> new ArrayDeque<>());
            queue.add(new Pending<>(encoded.get().bytes(), shape, result));
            pendingCount++;
            if (queue.size() > 1) {
                return result;
            }
        }
        start(lane);
        return result;
    }

    /** The keys are chosen before the partition is looked for, so the answer is never too old. */
    private void start(Lane lane) {
        List<byte[]> asked = new ArrayList<>();
        synchronized (lock) {
            int bytes = 0;
            for (Pending<?> pending : requireNonNull(lanes.get(lane))) {
                asked.add(pending.key());
                bytes += pending.key().length;
                if (bytes >= MAX_REQUEST_BYTES || asked.size() == Limits.MAX_LOOKUP_KEYS) {
                    break;
                }
            }
        }
        Futures.handle(
                ask(lane, asked),
                answer -> complete(lane, answer),
                failure -> fail(advance(lane, asked.size()), failure));
    }

    private CompletableFuture<Answer> ask(Lane lane, List<byte[]> asked) {
        Long partitionId = partitionIds.get(lane.partition());
        if (partitionId == null) {
            return listAndAsk(lane, asked);
        }
        BucketId bucket = new BucketId(table.id(), partitionId, lane.bucket());
        return (byWholeKey ? buckets.byKeys(bucket, asked) : buckets.byPrefixes(bucket, asked))
                .exceptionallyCompose(
                        failure ->
                                wasDropped(lane, failure)
                                        ? listAndAsk(lane, asked)
                                        : CompletableFuture.failedFuture(failure));
    }

    private CompletableFuture<Answer> listAndAsk(Lane lane, List<byte[]> asked) {
        CatalogMessages.ListPartitions request = new CatalogMessages.ListPartitions(table.id());
        return calls.add(transport.call(Api.LIST_PARTITIONS, request))
                .thenCompose(
                        listing -> {
                            Map<List<String>, Long> ids = new HashMap<>();
                            listing.partitions().forEach(p -> ids.put(p.values(), p.id()));
                            partitionIds = ids;
                            return ids.containsKey(lane.partition())
                                    ? ask(lane, asked)
                                    : CompletableFuture.completedFuture(
                                            Answer.noRows(asked.size()));
                        });
    }

    private void complete(Lane lane, Answer answer) {
        List<Pending<?>> answered = advance(lane, answer.rowsByKey().size());
        for (int i = 0; i < answered.size(); i++) {
            List<TableRow> rows = answer.rowsByKey().get(i);
            if (rows.size() > maxPrefixRows || (answer.lastIsCut() && i == answered.size() - 1)) {
                fail(List.of(answered.get(i)), tooManyRows(rows.size()));
            } else {
                answered.get(i).complete(rows);
            }
        }
    }

    private void fail(List<Pending<?>> failed, FlussLiteException cause) {
        FlussLiteException reason = cause.during("Cannot look up a key in " + table.path());
        failed.forEach(pending -> pending.result().completeExceptionally(reason));
    }

    /** Takes keys off the front of a lane, and asks for the next before those are completed. */
    private List<Pending<?>> advance(Lane lane, int count) {
        List<Pending<?>> taken = new ArrayList<>(count);
        synchronized (lock) {
            ArrayDeque<Pending<?>> queue = requireNonNull(lanes.get(lane));
            for (int i = 0; i < count; i++) {
                taken.add(queue.remove());
            }
            pendingCount -= count;
            if (queue.isEmpty()) {
                lanes.remove(lane);
                return taken;
            }
        }
        start(lane);
        return taken;
    }

    private static boolean wasDropped(Lane lane, Throwable failure) {
        return !lane.partition().isEmpty()
                && FlussLiteException.from(failure).code() == ErrorCode.PARTITION_NOT_FOUND;
    }

    private FlussLiteException tooManyRows(int rowsRead) {
        return rowsRead >= maxPrefixRows
                ? FlussLiteException.of(
                        ErrorCode.LIMIT_EXCEEDED,
                        "One value of %s has more than %d rows. Look up by more columns, or raise '%s'.",
                        keyColumns,
                        maxPrefixRows,
                        ClientOptions.LOOKUP_MAX_PREFIX_ROWS.key())
                : FlussLiteException.of(
                        ErrorCode.LIMIT_EXCEEDED,
                        "The rows of one value of %s take more than %s. Look up by more columns, or ask for fewer.",
                        keyColumns,
                        Parsers.formatBytes(Limits.MAX_PREFIX_BYTES));
    }

    private FlussLiteException queueIsFull() {
        return FlussLiteException.of(
                ErrorCode.BUSY,
                "%d lookups in %s are unanswered. Wait for some, or raise '%s'.",
                maxPending,
                table.path(),
                ClientOptions.LOOKUP_QUEUE_SIZE.key());
    }
}
