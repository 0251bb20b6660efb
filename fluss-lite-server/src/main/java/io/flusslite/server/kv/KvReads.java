package io.flusslite.server.kv;

import io.flusslite.common.batch.BatchEncoder;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.protocol.DataMessages.LookedUp;
import io.flusslite.common.protocol.DataMessages.PrefixLookup;
import io.flusslite.common.protocol.DataMessages.PrefixRows;
import io.flusslite.common.protocol.DataMessages.ReadSnapshot;
import io.flusslite.common.protocol.DataMessages.SnapshotPage;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.type.Limits;
import io.flusslite.server.disk.Heap;
import io.flusslite.server.response.Response;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a store into column batches, for snapshot pages and lookups. */
public final class KvReads {
    private static final int MAX_PAGE_BYTES = Heap.scaled(8 << 20);

    private static final int SAMPLE_ROWS = 32;

    private KvReads() {}

    public static Response<SnapshotPage> page(
            KvStore snapshot, TableDefinition table, ReadSnapshot request) {
        byte[] afterKey = request.afterKey().orElse(new byte[0]);
        return page(
                sink -> snapshot.scanAfter(afterKey, sink),
                table,
                request.columnIds(),
                request.maxBytes());
    }

    /** {@code scan} fills the sink, and returns the last key given if more rows follow. */
    static Response<SnapshotPage> page(
            Function<KvStore.RowSink, Optional<byte[]>> scan,
            TableDefinition table,
            List<Integer> columnIds,
            int wantedBytes) {
        StoredRowReader reader = new StoredRowReader(table, Set.copyOf(columnIds));
        RowBatch rows = reader.batch();
        int maxBytes = Math.max(1, Math.min(wantedBytes, MAX_PAGE_BYTES));
        long[] bytes = {0};
        Optional<byte[]> stoppedAt =
                scan.apply(
                        row -> {
                            bytes[0] += reader.append(row, ChangeKind.INSERT);
                            if (rows.size() == SAMPLE_ROWS) {
                                expect(rows, Limits.MAX_BATCH_ROWS, maxBytes);
                            }
                            return rows.size() < Limits.MAX_BATCH_ROWS && bytes[0] < maxBytes;
                        });
        return new Response<>(new SnapshotPage(stoppedAt), encode(table, reader));
    }

    public static Response<LookedUp> lookup(
            KvStore store, TableDefinition table, List<Integer> columnIds, List<byte[]> keys) {
        return lookup(store::getSome, table, columnIds, keys);
    }

    /** Empty unless it is a matter of microseconds: see {@link KvStore#getAtHand}. */
    public static Optional<Response<LookedUp>> lookupAtHand(
            KvStore store, TableDefinition table, List<Integer> columnIds, List<byte[]> keys) {
        return store.getAtHand(keys).map(rows -> lookup(all -> rows, table, columnIds, keys));
    }

    private static Response<LookedUp> lookup(
            Function<List<byte[]>, List<byte @Nullable []>> getSome,
            TableDefinition table,
            List<Integer> columnIds,
            List<byte[]> keys) {
        StoredRowReader reader = new StoredRowReader(table, Set.copyOf(columnIds));
        BitSet found = new BitSet();
        int answered = 0;
        long bytes = 0;
        while (answered < keys.size() && bytes < MAX_PAGE_BYTES) {
            for (byte[] row : getSome.apply(keys.subList(answered, keys.size()))) {
                if (row != null) {
                    bytes += reader.append(row, ChangeKind.INSERT);
                    found.set(answered);
                    if (reader.batch().size() == SAMPLE_ROWS) {
                        expect(reader.batch(), keys.size(), MAX_PAGE_BYTES);
                    }
                }
                answered++;
                if (bytes >= MAX_PAGE_BYTES) {
                    break;
                }
            }
        }
        return new Response<>(new LookedUp(answered, found.toByteArray()), encode(table, reader));
    }

    public static Response<PrefixRows> lookupPrefixes(
            KvStore store, TableDefinition table, PrefixLookup request, List<byte[]> prefixes) {
        StoredRowReader reader = new StoredRowReader(table, Set.copyOf(request.columnIds()));
        RowBatch rows = reader.batch();
        long[] bytes = {0};
        BooleanSupplier hasRoom =
                () -> rows.size() < Limits.MAX_BATCH_ROWS && bytes[0] < MAX_PAGE_BYTES;
        List<Integer> counts = new ArrayList<>();
        Optional<byte[]> stoppedAt = Optional.empty();
        try (KvView view = store.openView()) {
            while (counts.size() < prefixes.size() && hasRoom.getAsBoolean()) {
                int before = rows.size();
                stoppedAt =
                        view.scan(
                                List.of(prefixes.get(counts.size())),
                                request.afterKey()
                                        .filter(key -> counts.isEmpty())
                                        .orElse(new byte[0]),
                                row -> {
                                    bytes[0] += reader.append(row, ChangeKind.INSERT);
                                    return hasRoom.getAsBoolean();
                                });
                counts.add(rows.size() - before);
            }
        }
        return new Response<>(new PrefixRows(counts, stoppedAt), encode(table, reader));
    }

    /** Makes room for rows like those so far, up to either limit. */
    private static void expect(RowBatch rows, int maxRows, int maxBytes) {
        rows.makeRoom(
                rows,
                Math.min((double) maxRows / rows.size(), (double) maxBytes / rows.memoryBytes()));
    }

    private static List<ByteBuffer> encode(TableDefinition table, StoredRowReader reader) {
        if (reader.batch().size() == 0) {
            return List.of();
        }
        BatchEncoder encoder = BatchEncoder.forAnswers(table.schema().id(), reader.columns());
        return List.of(ByteBuffer.wrap(encoder.encode(reader.batch())));
    }
}
