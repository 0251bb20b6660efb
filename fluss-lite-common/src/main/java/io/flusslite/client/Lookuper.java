package io.flusslite.client;

import static java.util.Objects.requireNonNull;

import io.flusslite.client.transport.CallGroup;
import io.flusslite.client.transport.Futures;
import io.flusslite.client.transport.Reply;
import io.flusslite.client.transport.Transport;
import io.flusslite.common.batch.Batch;
import io.flusslite.common.batch.BatchDecoder;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.type.Limits;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Finds rows by primary key, and sees every write that was acknowledged before the lookup began.
 * Each bucket has one request in flight: a key goes at once if there is none, and otherwise with
 * all that gather meanwhile. Thread-safe, and never blocks.
 */
public final class Lookuper implements AutoCloseable {
    private static final int MAX_REQUEST_BYTES = 1 << 20;

    private record Pending(byte[] key, CompletableFuture<Optional<TableRow>> row) {}

    private final Transport transport;
    private final TableInfo table;
    private final List<Column> columns;
    private final List<Integer> columnIds;
    private final int maxPending;
    private final BatchDecoder decoder;
    private final JavaRowEncoder javaKey;
    private final CallGroup calls = new CallGroup();

    /** As of the last listing. A partition that is not here may have been created since. */
    private volatile Map<List<String>, Long> partitionIds =
            Map.of(Partition.WHOLE_TABLE.values(), Partition.WHOLE_TABLE.id());

    /** Guards the three fields below. */
    private final Object lock = new Object();

    private final LookupKeys keys;

    /** For each lane with a request in flight, its unanswered keys: those sent come first. */
    private final Map<Lane, ArrayDeque<Pending>> lanes = new HashMap<>();

    private int pendingCount;

    Lookuper(Transport transport, TableInfo table, List<Column> columns, int maxPending) {
        this.transport = transport;
        this.table = table;
        this.columns = List.copyOf(columns);
        this.maxPending = maxPending;
        columnIds = Column.ids(columns).stream().distinct().toList();
        decoder = new BatchDecoder(columns);
        keys = new LookupKeys(table);
        List<Column> key = table.schema().select(table.schema().primaryKey());
        javaKey = new JavaRowEncoder(key, key);
    }

    /** Looks up the {@link JavaValues} of the primary key's columns, in the key's order. */
    public CompletableFuture<Optional<TableRow>> lookup(@Nullable Object... key) {
        return lookup(key, javaKey);
    }

    /**
     * Looks up a key that {@code encoder} writes into the primary key's columns, in the key's
     * order. A key with a NULL, or in a partition that does not exist, has no row. Beyond {@code
     * client.lookup.queue-size} unanswered lookups, the result fails with BUSY.
     */
    public <T> CompletableFuture<Optional<TableRow>> lookup(T key, RowEncoder<T> encoder) {
        CompletableFuture<Optional<TableRow>> row = new CompletableFuture<>();
        Lane lane;
        synchronized (lock) {
            Optional<LookupKeys.Key> encoded = keys.encode(key, encoder);
            if (encoded.isEmpty()) {
                return CompletableFuture.completedFuture(Optional.empty());
            }
            if (pendingCount == maxPending) {
                return CompletableFuture.failedFuture(queueIsFull());
            }
            lane = encoded.get().lane();
            ArrayDeque<Pending> queue = lanes.computeIfAbsent(lane, idle -> new ArrayDeque<>());
            queue.add(new Pending(encoded.get().bytes(), row));
            pendingCount++;
            if (queue.size() > 1) {
                return row;
            }
        }
        start(lane);
        return row;
    }

    /** Fails the lookups that are unanswered. */
    @Override
    public void close() {
        calls.end(FlussLiteException.invalid("The lookuper is closed."));
    }

    /** The keys are chosen before the partition is looked for, so the answer is never too old. */
    private void start(Lane lane) {
        List<byte[]> asked = new ArrayList<>();
        synchronized (lock) {
            int bytes = 0;
            for (Pending pending : requireNonNull(lanes.get(lane))) {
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

    /** Rows for the first {@code keyCount} keys that were asked for. */
    private record Answer(int keyCount, BitSet found, RowBatch rows) {}

    private CompletableFuture<Answer> ask(Lane lane, List<byte[]> asked) {
        Long partitionId = partitionIds.get(lane.partition());
        if (partitionId == null) {
            return listAndAsk(lane, asked);
        }
        BucketId bucket = new BucketId(table.id(), partitionId, lane.bucket());
        DataMessages.Lookup request = new DataMessages.Lookup(bucket, columnIds);
        return calls.add(transport.exchange(Api.LOOKUP, request, List.of(payload(asked))))
                .thenApply(reply -> decode(reply, asked.size()))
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
                                            new Answer(asked.size(), new BitSet(), noRows()));
                        });
    }

    private Answer decode(Reply<DataMessages.LookedUp> reply, int askedCount) {
        int keyCount = reply.message().answeredKeys();
        BitSet found = BitSet.valueOf(reply.message().found());
        RowBatch rows =
                reply.payload().length == 0
                        ? noRows()
                        : decoder.decode(Batch.read(ByteBuffer.wrap(reply.payload())));
        if (keyCount < 1 || keyCount > askedCount || found.cardinality() != rows.size()) {
            throw FlussLiteException.of(ErrorCode.CORRUPT, "The answer does not fit the keys.");
        }
        return new Answer(keyCount, found, rows);
    }

    private void complete(Lane lane, Answer answer) {
        List<Pending> answered = advance(lane, answer.keyCount());
        int row = 0;
        for (int i = 0; i < answered.size(); i++) {
            answered.get(i)
                    .row()
                    .complete(
                            answer.found().get(i)
                                    ? Optional.of(new TableRow(columns, answer.rows(), row++))
                                    : Optional.empty());
        }
    }

    private void fail(List<Pending> failed, FlussLiteException cause) {
        FlussLiteException reason = cause.during("Cannot look up a key in " + table.path());
        failed.forEach(pending -> pending.row().completeExceptionally(reason));
    }

    /** Takes keys off the front of a lane, and asks for the next before those are completed. */
    private List<Pending> advance(Lane lane, int count) {
        List<Pending> taken = new ArrayList<>(count);
        synchronized (lock) {
            ArrayDeque<Pending> queue = requireNonNull(lanes.get(lane));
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

    private RowBatch noRows() {
        return new RowBatch(Column.types(columns));
    }

    private static boolean wasDropped(Lane lane, Throwable failure) {
        return !lane.partition().isEmpty()
                && FlussLiteException.from(failure).code() == ErrorCode.PARTITION_NOT_FOUND;
    }

    private static byte[] payload(List<byte[]> keys) {
        int bytes = 0;
        for (byte[] key : keys) {
            bytes += Integer.BYTES + key.length;
        }
        ByteBuffer payload = ByteBuffer.allocate(bytes);
        keys.forEach(key -> payload.putInt(key.length).put(key));
        return payload.array();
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
