package io.flusslite.server.bucket;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Schema;
import io.flusslite.common.type.DataType;
import io.flusslite.common.type.Limits;
import io.flusslite.server.disk.Heap;
import io.flusslite.server.kv.Removal;
import io.flusslite.server.log.LocalLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;

/**
 * Puts a writer's batches into a leader's log: as they are, or as the changelog that they cause.
 */
record Appender(Replica replica, BucketContext context, int epoch) {
    private static final int MAX_STORED_BYTES = Heap.scaled(Limits.MAX_BATCH_BYTES);

    /** Throws unless the bytes are batches that this bucket can take. */
    List<Batch> check(ByteBuffer bytes) {
        context.disk().requireRoom(bytes.remaining());
        List<Batch> batches = Batch.readAll(bytes);
        batches.forEach(this::requireWithinLimits);
        batches.forEach(this::requireFitsTable);
        return batches;
    }

    void remove(Removal removal) throws IOException {
        context.disk().requireRoom(0);
        LocalLog log = replica.log();
        long now = log.state().nextCommitTime(context.clock().millis());
        replica.store().writer().remove(removal, changes -> log.append(changes, now, epoch));
    }

    /** Whether something must be committed before more is appended. */
    boolean isFull() {
        return replica.table().schema().hasPrimaryKey() && replica.store().writer().isFull();
    }

    /** Appends what the log does not have of the batch yet. */
    void append(Batch batch) throws IOException {
        LocalLog log = replica.log();
        int firstNewRow = log.state().rowsAlreadyWritten(batch);
        if (firstNewRow == batch.rowCount()) {
            return;
        }
        long now = log.state().nextCommitTime(context.clock().millis());
        if (replica.table().schema().hasPrimaryKey()) {
            replica.store()
                    .writer()
                    .write(batch, firstNewRow, now, changes -> log.append(changes, now, epoch));
        } else if (firstNewRow == 0) {
            log.append(batch, now, epoch);
        } else {
            throw FlussLiteException.invalid(
                    "A batch for %s overlaps an earlier one. Resend batches unchanged.",
                    replica.table().path());
        }
    }

    /** What the header alone tells, since a log table's batch is never decoded here. */
    private void requireWithinLimits(Batch batch) {
        if (batch.length() > MAX_STORED_BYTES) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A batch has %d bytes; this server's limit is %d. Lower 'client.writer.batch-size', or %s.",
                    batch.length(),
                    MAX_STORED_BYTES,
                    Heap.ADVICE);
        }
        // A column that it leaves out costs its readers as much.
        Schema schema = replica.table().definition().writerSchema(batch.schemaId());
        long leastBytes =
                batch.rowCount() * valuesInRow(schema.types()) * ColumnVector.BYTES_PER_VALUE;
        if (leastBytes > Limits.MAX_BATCH_BYTES) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A batch would decode to at least %d bytes; the limit is %d. Put fewer rows in one.",
                    leastBytes,
                    Limits.MAX_BATCH_BYTES);
        }
    }

    private static long valuesInRow(List<DataType> types) {
        long values = types.size();
        for (DataType type : types) {
            if (type.kind() == DataType.Kind.ROW) {
                values += valuesInRow(type.fields().stream().map(DataType.Field::type).toList());
            }
        }
        return values;
    }

    /** A writer may have any schema that the table has had, and leave out columns that it can. */
    private void requireFitsTable(Batch batch) {
        Schema schema = replica.table().definition().writerSchema(batch.schemaId());
        if (!hasColumnsOf(schema, batch.columnIds())
                || batch.sequence() < batch.rowCount()
                || (batch.hasKinds() && !schema.hasPrimaryKey())) {
            throw FlussLiteException.invalid(
                    "A batch does not fit %s: it needs the columns of schema %d and a sequence, and for a log table only inserts. Write it with the fluss-lite client.",
                    replica.table().path(), schema.id());
        }
    }

    private static boolean hasColumnsOf(Schema schema, List<Integer> ids) {
        List<Integer> all = Column.ids(schema.columns());
        if (ids.equals(all)) {
            return true;
        }
        Set<Integer> present = Set.copyOf(ids);
        List<Column> required =
                schema.hasPrimaryKey()
                        ? schema.select(schema.primaryKey())
                        : schema.columns().stream()
                                .filter(column -> !column.type().nullable())
                                .toList();
        return !ids.isEmpty()
                && present.size() == ids.size()
                && Set.copyOf(all).containsAll(present)
                && present.containsAll(Column.ids(required));
    }
}
