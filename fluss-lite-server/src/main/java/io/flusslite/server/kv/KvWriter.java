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
import java.util.Deque;
import java.util.List;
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
    private record Uncommitted(Mutations mutations, KvStore.Applied applied) {}

    /** A changelog batch that is not in the log yet. */
    private record Piece(Batch batch, Mutations mutations) {}

    private final TableInfo table;
    private final KvStore store;
    private final BatchDecoder decoder;
    private final KeyEncoder keys;
    private final RowValidator validator;

    private final Deque<Uncommitted> uncommitted = new ArrayDeque<>();
    private Overlay overlay = new Overlay();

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
        Mutations mutations = new Mutations();
        List<byte[]> all = removal.keys();
        for (int next = 0; next < all.size(); ) {
            for (byte[] committed : store.getSome(all.subList(next, all.size()))) {
                byte[] key = all.get(next++);
                byte[] row = overlay.row(key, committed);
                if (row != null
                        && StoredRowReader.commitTimeMillis(row) <= removal.writtenByMillis()) {
                    deletes.append(row, ChangeKind.DELETE);
                    mutations.add(key, null);
                }
                if (mutations.size() > 0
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
                    overlay.noteAll(mutations);
                    mutations = new Mutations();
                    deletes.batch().truncate(0);
                }
            }
        }
    }

    /** Whether to commit before writing more. A small request can hold a great many rows. */
    public boolean isFull() {
        return overlay.memoryBytes() >= MAX_UNCOMMITTED_BYTES;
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
        StoredRowWriter writer = new StoredRowWriter(table.schema().id());
        Mutations mutations = Mutations.withRoomFor(rows, Integer.MAX_VALUE);
        for (int row = (int) (from - changelog.baseOffset());
                row < to - changelog.baseOffset();
                row++) {
            ChangeKind kind = rows.kind(row);
            if (kind != ChangeKind.UPDATE_BEFORE) {
                keys.encodeInto(mutations.keys(), rows, row);
                if (kind == ChangeKind.DELETE) {
                    mutations.rows().appendNull();
                } else {
                    writer.write(rows, row, changelog.commitTimeMillis(), mutations.rows());
                }
            }
        }
        store.apply(mutations, appliedBy(changelog, to));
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
        overlay = new Overlay();
        uncommitted.forEach(batch -> overlay.noteAll(batch.mutations()));
    }

    /** The work on one incoming batch. Its buffers go with it, so an idle bucket holds none. */
    private final class Derivation {
        private final Batch incoming;
        private final RowBatch rows;
        private final long commitTimeMillis;
        private final Changelog log;
        private final StoredRowWriter writer = new StoredRowWriter(table.schema().id());
        private final StoredRowReader changes;
        private final BatchEncoder encoder;
        private Mutations mutations;

        private final Merge merge;
        private final boolean logsOldRows =
                table.definition().changelogImage() == ChangelogImage.FULL;
        private final List<Piece> pieces = new ArrayList<>();
        private final long overlayBytesBefore = overlay.memoryBytes();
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
            mutations = Mutations.withRoomFor(rows, BATCH_BYTES);
            changes.batch().makeRoom(rows, Math.min(2, (double) BATCH_BYTES / rows.memoryBytes()));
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
            byte[] before = overlay.row(key, committed);
            Merge.Outcome outcome = merge.decide(before, rows, row);
            if (outcome == Merge.Outcome.UNCHANGED) {
                return;
            }
            boolean removes = outcome == Merge.Outcome.REMOVED;
            if (before != null && (removes || logsOldRows)) {
                changes.append(before, removes ? ChangeKind.DELETE : ChangeKind.UPDATE_BEFORE);
            }
            mutations.keys().append(key);
            if (removes) {
                mutations.rows().appendNull();
            } else {
                boolean merged = outcome == Merge.Outcome.TAKES_MERGED;
                RowBatch source = merged ? merge.merged() : rows;
                int at = merged ? 0 : row;
                changes.batch()
                        .appendFrom(
                                source,
                                at,
                                before == null ? ChangeKind.INSERT : ChangeKind.UPDATE_AFTER);
                writer.write(source, at, commitTimeMillis, mutations.rows());
            }
            overlay.note(mutations, mutations.size() - 1);
        }

        private void requireRoom() {
            if (pieceBytes + overlay.memoryBytes() - overlayBytesBefore > MAX_MERGED_BYTES) {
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
            mutations =
                    rowsDone < rows.size()
                            ? Mutations.withRoomFor(rows, BATCH_BYTES)
                            : new Mutations();
            changes.batch().truncate(0);
        }
    }
}
