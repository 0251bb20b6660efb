package io.flusslite.server.kv;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.batch.BatchDecoder;
import io.flusslite.common.batch.BatchEncoder;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.config.Parsers;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.ChangelogImage;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.table.RowValidator;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.WrittenColumns;
import io.flusslite.common.type.Limits;
import io.flusslite.server.disk.Heap;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns upserts and deletes into a changelog, and applies that to the store once it is committed.
 * In between, the changes live in an overlay, so that later writes see them and lookups do not. For
 * one thread at a time.
 */
public final class KvWriter {
    /** The overlay counts as full at this size. */
    private static final long MAX_UNCOMMITTED_BYTES = Heap.scaled(8 << 20);

    /** What the objects of a mutation take, beside its key and row. */
    private static final int MUTATION_OVERHEAD_BYTES = 128;

    /** A changelog batch ends once it is this large. A -U/+U pair is never split. */
    private static final int BATCH_BYTES = 1 << 20;

    /**
     * The merged rows of one incoming batch, and their changelog, wait until none can be refused.
     */
    private static final long MAX_MERGED_BYTES = Heap.scaled(256 << 20);

    private static final int MAX_ROW_BYTES = Heap.scaled(Limits.MAX_ROW_BYTES);

    /** Where the changelog goes. */
    public interface Changelog {
        /** Stamps the batch and appends it, or throws and appends nothing. */
        void append(Batch batch) throws IOException;
    }

    /** The mutations of one changelog batch, and what the store holds after them. */
    private record Uncommitted(List<KvStore.Mutation> mutations, KvStore.Applied applied) {}

    /** A changelog batch that is not in the log yet. */
    private record Piece(Batch batch, List<KvStore.Mutation> mutations) {}

    private record Key(byte[] bytes) implements Comparable<Key> {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Key key && Arrays.equals(bytes, key.bytes);
        }

        @Override
        public int hashCode() {
            int hash = 0;
            for (byte b : bytes) {
                hash = hash * 0x01000193 + b; // 31 would make neighbouring numbers collide.
            }
            return hash;
        }

        @Override
        public int compareTo(Key other) {
            return Arrays.compareUnsigned(bytes, other.bytes);
        }
    }

    private final TableInfo table;
    private final KvStore store;
    private final BatchDecoder decoder;
    private final KeyEncoder keys;
    private final RowValidator validator;

    private final Deque<Uncommitted> uncommitted = new ArrayDeque<>();
    private Map<Key, KvStore.Mutation> overlay = new HashMap<>();
    private long overlayBytes;

    public KvWriter(TableInfo table, KvStore store) {
        this.table = table;
        this.store = store;
        decoder = new BatchDecoder(table.definition(), table.schema().columns());
        keys = new KeyEncoder(table.schema().columns(), table.schema().primaryKey());
        validator = new RowValidator(WrittenColumns.all(table));
    }

    /**
     * Appends the changes that a writer's rows make, from {@code firstRow} on. A bad row refuses
     * the whole batch. Each changelog batch says how many of the writer's rows it completes, so a
     * retry after a failure or crash goes on exactly where this stopped.
     */
    public void write(Batch incoming, int firstRow, long commitTimeMillis, Changelog log)
            throws IOException {
        Decoding.decode(
                decoder, incoming, rows -> write(incoming, rows, firstRow, commitTimeMillis, log));
    }

    private void write(
            Batch incoming, RowBatch rows, int firstRow, long commitTimeMillis, Changelog log)
            throws IOException {
        WrittenColumns written = WrittenColumns.withIds(table, incoming.columnIds());
        RowValidator checks = written.isPartial() ? new RowValidator(written) : validator;
        validate(rows, checks);
        Merge merge = new Merge(written, incoming.isPartial(), checks);
        try {
            new Derivation(incoming, rows, merge, commitTimeMillis, log).run(firstRow);
        } catch (IOException | RuntimeException e) {
            rebuildOverlay(); // Forgets the changes that did not reach the log.
            throw e;
        }
    }

    /** Appends a -D for each row that is still due, going by uncommitted writes too. */
    public void remove(Removal removal, Changelog log) throws IOException {
        Schema schema = table.schema();
        StoredRowReader deletes =
                new StoredRowReader(table.definition(), Set.copyOf(Column.ids(schema.columns())));
        BatchEncoder encoder = BatchEncoder.forLog(schema, table.definition().compression());
        List<KvStore.Mutation> mutations = new ArrayList<>();
        List<byte[]> all = removal.keys();
        for (int next = 0; next < all.size(); ) {
            for (byte[] committed : store.getSome(all.subList(next, all.size()))) {
                byte[] key = all.get(next++);
                KvStore.Mutation earlier = overlay.get(new Key(key));
                byte[] row = earlier == null ? committed : earlier.row();
                if (row != null
                        && StoredRowReader.commitTimeMillis(row) <= removal.writtenByMillis()) {
                    deletes.append(row, ChangeKind.DELETE);
                    mutations.add(new KvStore.Mutation(key, null));
                }
                if (!mutations.isEmpty()
                        && (next == all.size() || deletes.batch().memoryBytes() >= BATCH_BYTES)) {
                    Batch batch =
                            Batch.header(
                                    ByteBuffer.wrap(
                                            encoder.encode(
                                                    deletes.batch(),
                                                    removal.writerId(),
                                                    removal.sequence())));
                    log.append(batch);
                    uncommitted.add(
                            new Uncommitted(mutations, appliedBy(batch, batch.endOffset())));
                    mutations.forEach(this::putInOverlay);
                    mutations = new ArrayList<>();
                    deletes.batch().truncate(0);
                }
            }
        }
    }

    /** Whether to commit before writing more. A small request can hold a great many rows. */
    public boolean isFull() {
        return overlayBytes >= MAX_UNCOMMITTED_BYTES;
    }

    /** Applies the changes below a committed offset to the store. */
    public void commit(long offset) {
        while (!uncommitted.isEmpty() && uncommitted.getFirst().applied().offset() <= offset) {
            Uncommitted next = uncommitted.getFirst();
            store.apply(next.mutations(), next.applied());
            uncommitted.removeFirst();
        }
        rebuildOverlay();
    }

    /** Applies the offsets {@code [from, to)} of a committed changelog batch. */
    public void replay(Batch changelog, long from, long to) {
        RowBatch rows = decoder.decode(changelog);
        StoredRowWriter writer = new StoredRowWriter();
        List<KvStore.Mutation> mutations = new ArrayList<>(rows.size());
        for (int row = (int) (from - changelog.baseOffset());
                row < to - changelog.baseOffset();
                row++) {
            if (rows.kind(row) != ChangeKind.UPDATE_BEFORE) {
                mutations.add(
                        mutation(
                                keys.encode(rows, row),
                                rows,
                                row,
                                changelog.commitTimeMillis(),
                                writer));
            }
        }
        store.apply(mutations, appliedBy(changelog, to));
    }

    private KvStore.Mutation mutation(
            byte[] key, RowBatch rows, int row, long commitTimeMillis, StoredRowWriter writer) {
        return new KvStore.Mutation(
                key,
                rows.kind(row).isRetraction()
                        ? null
                        : writer.write(rows, row, table.schema().id(), commitTimeMillis));
    }

    private KvStore.Applied appliedBy(Batch changelog, long offset) {
        return new KvStore.Applied(table.id(), offset, changelog.leaderEpoch());
    }

    private static void validate(RowBatch rows, RowValidator validator) {
        boolean mayHoldAnOversizeRow = rows.memoryBytes() > MAX_ROW_BYTES;
        for (int row = 0; row < rows.size(); row++) {
            validator.validate(rows, row);
            if (mayHoldAnOversizeRow) {
                validator.validateSize(rows, row, MAX_ROW_BYTES);
            }
        }
    }

    private void rebuildOverlay() {
        overlay = new HashMap<>();
        overlayBytes = 0;
        for (Uncommitted batch : uncommitted) {
            batch.mutations().forEach(this::putInOverlay);
        }
    }

    private void putInOverlay(KvStore.Mutation mutation) {
        overlayBytes +=
                MUTATION_OVERHEAD_BYTES
                        + mutation.key().length
                        + (mutation.row() == null ? 0 : mutation.row().length);
        overlay.put(new Key(mutation.key()), mutation);
    }

    /** The work on one incoming batch. Its buffers go with it, so an idle bucket holds none. */
    private final class Derivation {
        private final Batch incoming;
        private final RowBatch rows;
        private final long commitTimeMillis;
        private final Changelog log;
        private final StoredRowWriter writer = new StoredRowWriter();
        private final StoredRowReader changes;
        private final BatchEncoder encoder;
        private List<KvStore.Mutation> mutations = new ArrayList<>();

        private final Merge merge;
        private final boolean logsOldRows =
                table.definition().changelogImage() == ChangelogImage.FULL;
        private final List<Piece> pieces = new ArrayList<>();
        private final long overlayBytesBefore = overlayBytes;
        private long pieceBytes;

        Derivation(
                Batch incoming, RowBatch rows, Merge merge, long commitTimeMillis, Changelog log) {
            this.merge = merge;
            this.incoming = incoming;
            this.rows = rows;
            this.commitTimeMillis = commitTimeMillis;
            this.log = log;
            Schema schema = table.schema();
            changes =
                    new StoredRowReader(
                            table.definition(), Set.copyOf(Column.ids(schema.columns())));
            encoder = BatchEncoder.forLog(schema, table.definition().compression());
        }

        void run(int firstRow) throws IOException {
            List<byte[]> encoded = new ArrayList<>(rows.size());
            for (int row = 0; row < rows.size(); row++) {
                encoded.add(keys.encode(rows, row));
            }
            for (int row = firstRow; row < rows.size(); ) {
                for (byte[] committed : store.getSome(encoded.subList(row, rows.size()))) {
                    change(row, encoded.get(row), committed);
                    row++;
                    if (changes.batch().memoryBytes() >= BATCH_BYTES
                            || changes.batch().size() + 2 > Limits.MAX_BATCH_ROWS) {
                        endPiece(row);
                        if (merge.computesRows()) {
                            requireRoom();
                        } else {
                            appendPieces();
                        }
                    }
                }
            }
            endPiece(rows.size());
            appendPieces();
        }

        private void change(int row, byte[] key, byte @Nullable [] committed) {
            KvStore.Mutation earlier = overlay.get(new Key(key));
            byte[] before = earlier == null ? committed : earlier.row();
            Merge.Outcome outcome = merge.decide(before, rows, row);
            if (outcome == Merge.Outcome.UNCHANGED) {
                return;
            }
            boolean removes = outcome == Merge.Outcome.REMOVED;
            if (before != null && (removes || logsOldRows)) {
                changes.append(before, removes ? ChangeKind.DELETE : ChangeKind.UPDATE_BEFORE);
            }
            byte[] after = null;
            if (!removes) {
                boolean merged = outcome == Merge.Outcome.TAKES_MERGED;
                RowBatch source = merged ? merge.merged() : rows;
                int at = merged ? 0 : row;
                changes.batch()
                        .appendFrom(
                                source,
                                at,
                                before == null ? ChangeKind.INSERT : ChangeKind.UPDATE_AFTER);
                after = writer.write(source, at, table.schema().id(), commitTimeMillis);
            }
            KvStore.Mutation mutation = new KvStore.Mutation(key, after);
            putInOverlay(mutation);
            mutations.add(mutation);
        }

        private void requireRoom() {
            if (pieceBytes + overlayBytes - overlayBytesBefore > MAX_MERGED_BYTES) {
                throw FlussLiteException.of(
                        ErrorCode.LIMIT_EXCEEDED,
                        "A batch of %d rows for %s merges into more than %s of rows. Lower 'client.writer.batch-size'.",
                        rows.size(),
                        table.path(),
                        Parsers.formatBytes(MAX_MERGED_BYTES));
            }
        }

        private void appendPieces() throws IOException {
            for (Piece piece : pieces) {
                log.append(piece.batch());
                uncommitted.add(
                        new Uncommitted(
                                piece.mutations(),
                                appliedBy(piece.batch(), piece.batch().endOffset())));
            }
            pieces.clear();
        }

        private void endPiece(int rowsDone) {
            if (changes.batch().size() == 0) {
                return;
            }
            long sequence = incoming.sequence() - rows.size() + rowsDone;
            byte[] bytes = encoder.encode(changes.batch(), incoming.writerId(), sequence);
            pieces.add(new Piece(Batch.header(ByteBuffer.wrap(bytes)), mutations));
            pieceBytes += bytes.length;
            mutations = new ArrayList<>();
            changes.batch().truncate(0);
        }
    }
}
