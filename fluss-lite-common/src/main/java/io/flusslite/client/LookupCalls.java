package io.flusslite.client;

import io.flusslite.client.transport.CallGroup;
import io.flusslite.client.transport.Reply;
import io.flusslite.client.transport.Transport;
import io.flusslite.common.batch.Batch;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.type.Limits;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Asks a bucket for the rows of encoded keys, or of prefixes of keys. Thread-safe. */
final class LookupCalls {
    /**
     * The rows of the first keys that were asked for: of at least one.
     *
     * @param lastIsCut whether the last key has more than {@link Limits#MAX_PREFIX_BYTES} or the
     *     limit on rows, so that its rows were not read to their end
     */
    record Answer(List<List<TableRow>> rowsByKey, boolean lastIsCut) {
        static Answer noRows(int keyCount) {
            return new Answer(Collections.nCopies(keyCount, List.of()), /* lastIsCut= */ false);
        }
    }

    private final Transport transport;
    private final CallGroup calls;
    private final List<Column> columns;
    private final List<Integer> columnIds;
    private final TableDecoder decoder;
    private final int maxPrefixRows;

    LookupCalls(
            Transport transport,
            CallGroup calls,
            TableInfo table,
            List<Column> columns,
            int maxPrefixRows) {
        this.transport = transport;
        this.calls = calls;
        this.columns = List.copyOf(columns);
        this.maxPrefixRows = maxPrefixRows;
        columnIds = Column.ids(columns).stream().distinct().toList();
        decoder = new TableDecoder(transport, table, columns);
    }

    CompletableFuture<Answer> byKeys(BucketId bucket, List<byte[]> keys) {
        DataMessages.Lookup request = new DataMessages.Lookup(bucket, columnIds);
        return calls.add(transport.exchange(Api.LOOKUP, request, payload(keys)))
                .thenCompose(reply -> decoder.prepare(reply, reply.payload(), calls))
                .thenApply(reply -> rowsOfKeys(reply, keys.size()));
    }

    CompletableFuture<Answer> byPrefixes(BucketId bucket, List<byte[]> prefixes) {
        return page(bucket, prefixes, Optional.empty())
                .thenCompose(
                        first -> finishLast(bucket, prefixes.get(first.rows().size() - 1), first));
    }

    /** The rows of the first prefixes. The last list may grow. */
    private record Page(List<List<TableRow>> rows, Optional<byte[]> continueAfterKey, long bytes) {
        List<TableRow> last() {
            return rows.get(rows.size() - 1);
        }
    }

    /** Every page comes from one bucket, so a partition that is made anew never adds to the old. */
    private CompletableFuture<Answer> finishLast(BucketId bucket, byte[] prefix, Page soFar) {
        boolean hasMore = soFar.continueAfterKey().isPresent();
        if (!hasMore
                || soFar.last().size() >= maxPrefixRows
                || soFar.bytes() > Limits.MAX_PREFIX_BYTES) {
            return CompletableFuture.completedFuture(new Answer(soFar.rows(), hasMore));
        }
        return page(bucket, List.of(prefix), soFar.continueAfterKey())
                .thenCompose(
                        next -> {
                            soFar.last().addAll(next.last());
                            return finishLast(
                                    bucket,
                                    prefix,
                                    new Page(
                                            soFar.rows(),
                                            next.continueAfterKey(),
                                            soFar.bytes() + next.bytes()));
                        });
    }

    private CompletableFuture<Page> page(
            BucketId bucket, List<byte[]> prefixes, Optional<byte[]> afterKey) {
        DataMessages.PrefixLookup request =
                new DataMessages.PrefixLookup(bucket, columnIds, afterKey);
        return calls.add(transport.exchange(Api.PREFIX_LOOKUP, request, payload(prefixes)))
                .thenCompose(reply -> decoder.prepare(reply, reply.payload(), calls))
                .thenApply(reply -> rowsOfPrefixes(reply, prefixes.size()));
    }

    private Answer rowsOfKeys(Reply<DataMessages.LookedUp> reply, int askedCount) {
        int keyCount = reply.message().answeredKeys();
        BitSet found = BitSet.valueOf(reply.message().found());
        RowBatch batch = decode(reply.payload());
        if (keyCount < 1 || keyCount > askedCount || found.cardinality() != batch.size()) {
            throw misfit();
        }
        List<List<TableRow>> rows = new ArrayList<>(keyCount);
        int row = 0;
        for (int key = 0; key < keyCount; key++) {
            rows.add(found.get(key) ? List.of(new TableRow(columns, batch, row++)) : List.of());
        }
        return new Answer(rows, /* lastIsCut= */ false);
    }

    private Page rowsOfPrefixes(Reply<DataMessages.PrefixRows> reply, int askedCount) {
        List<Integer> counts = reply.message().rowCounts();
        RowBatch batch = decode(reply.payload());
        if (counts.isEmpty()
                || counts.size() > askedCount
                || counts.stream().anyMatch(count -> count < 0)
                || counts.stream().mapToLong(count -> count).sum() != batch.size()) {
            throw misfit();
        }
        List<List<TableRow>> rows = new ArrayList<>(counts.size());
        int row = 0;
        for (int count : counts) {
            List<TableRow> ofPrefix = new ArrayList<>(count);
            while (ofPrefix.size() < count) {
                ofPrefix.add(new TableRow(columns, batch, row++));
            }
            rows.add(ofPrefix);
        }
        return new Page(rows, reply.message().continueAfterKey(), batch.memoryBytes());
    }

    private RowBatch decode(byte[] payload) {
        return payload.length == 0
                ? new RowBatch(Column.types(columns))
                : decoder.decode(Batch.read(ByteBuffer.wrap(payload)));
    }

    private static FlussLiteException misfit() {
        return FlussLiteException.of(ErrorCode.CORRUPT, "The answer does not fit the keys.");
    }

    private static List<byte[]> payload(List<byte[]> keys) {
        int bytes = 0;
        for (byte[] key : keys) {
            bytes += Integer.BYTES + key.length;
        }
        ByteBuffer payload = ByteBuffer.allocate(bytes);
        keys.forEach(key -> payload.putInt(key.length).put(key));
        return List.of(payload.array());
    }
}
