package io.flusslite.client;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.batch.BatchEncoder;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Compression;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.table.MergeEngine;
import io.flusslite.common.table.RowValidator;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.WrittenColumns;
import io.flusslite.common.type.Limits;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A writer's rows before they are encoded. Adding one only checks it. Sealing sorts them into
 * buckets and encodes a batch for each. No I/O, and not thread-safe.
 */
final class Staging {
    /** A batch of this size is encoded, and later decoded, within a processor's cache. */
    private static final long BYTES_FOR_BUCKET = 1 << 20;

    /** With the largest row on top, this is still well within the limit of a batch. */
    private static final long MAX_BYTES = 16 << 20;

    /** A small row may merge into a large one, and the server holds all of a batch's at once. */
    private static final int MAX_MERGED_ROWS = 8_192;

    /** Where a partition's buckets stand. It lasts as long as the writer. */
    private static final class Progress {
        final List<String> partition;
        final long[] rowsSent;
        int nextBucket;

        Progress(List<String> partition, int bucketCount, int firstBucket) {
            this.partition = partition;
            rowsSent = new long[bucketCount];
            nextBucket = firstBucket;
        }
    }

    private final long writerId;
    private final int bucketCount;
    private final long maxBytes;
    private final int maxRows;
    private final int[] writtenPositions;
    private final RowBatch rows;
    private final RowBatch gathered;
    private final RowValidator validator;
    private final BatchEncoder encoder;
    private final @Nullable KeyEncoder bucketKey;
    private final StagedPartitions partitions;
    private final Map<List<String>, Progress> progress = new HashMap<>();
    private long bytes;

    /** Counts as full at {@code batchBytes} or sooner. The writer id must be random. */
    Staging(WrittenColumns written, long writerId, long batchBytes) {
        TableInfo table = written.table();
        writtenPositions = written.positions();
        maxRows =
                written.isPartial() || table.definition().merges(MergeEngine.AGGREGATION)
                        ? MAX_MERGED_ROWS
                        : Limits.MAX_BATCH_ROWS;
        Schema schema = table.schema();
        List<String> key = table.definition().bucketKey();
        boolean spreadsRows = !key.isEmpty() && table.bucketCount() > 1;
        this.writerId = writerId;
        bucketCount = table.bucketCount();
        maxBytes =
                Math.min(
                        Math.min(batchBytes, MAX_BYTES),
                        BYTES_FOR_BUCKET * (spreadsRows ? bucketCount : 1));
        rows = new RowBatch(schema.types());
        gathered = new RowBatch(schema.types());
        validator = new RowValidator(written);
        // The server encodes a primary-key table's changelog anew, with statistics of its own.
        Compression compression = table.definition().compression();
        encoder =
                schema.hasPrimaryKey()
                        ? new BatchEncoder(schema.id(), written.columns(), compression)
                        : BatchEncoder.forLog(schema, compression);
        bucketKey = spreadsRows ? new KeyEncoder(schema.columns(), key) : null;
        partitions = new StagedPartitions(schema.columns(), table.definition().partitionKey());
    }

    int size() {
        return rows.size();
    }

    long maxBytes() {
        return maxBytes;
    }

    boolean isFull() {
        return bytes >= maxBytes
                || rows.size() == maxRows
                || partitions.count() * bucketCount > Limits.MAX_BUCKETS;
    }

    /** Adds a row, or throws and is as before. */
    <T> void add(ChangeKind kind, T value, RowEncoder<T> rowEncoder) {
        int row = rows.size();
        try {
            rowEncoder.encode(value, rows);
            rows.finishRow(kind);
            long total = measure();
            validator.validate(rows, row);
            if (total - bytes > Limits.MAX_ROW_BYTES) {
                validator.validateSize(rows, row);
            }
            partitions.note(rows, row);
            bytes = total;
        } catch (Throwable e) {
            rows.truncate(row);
            throw e;
        }
    }

    /** Encodes every row, keeping their order within each bucket, and is empty afterwards. */
    List<SealedBatch> seal() {
        int size = rows.size();
        List<SealedBatch> sealed = new ArrayList<>();
        if (size == 0) {
            return sealed;
        }
        Progress[] targets =
                partitions.values().stream().map(this::progressOf).toArray(Progress[]::new);
        if (bucketKey == null && targets.length == 1) {
            sealed.add(encode(rows, targets[0], targets[0].nextBucket));
        } else {
            scatter(targets, sealed);
        }
        for (Progress target : targets) {
            target.nextBucket = (target.nextBucket + 1) % bucketCount;
        }
        rows.truncate(0);
        partitions.clear();
        bytes = 0;
        return sealed;
    }

    /** A counting sort of the row numbers by group, which is a partition's bucket. */
    private void scatter(Progress[] targets, List<SealedBatch> sealed) {
        int[] groups = new int[rows.size()];
        int[] starts = new int[targets.length * bucketCount + 1];
        for (int row = 0; row < groups.length; row++) {
            int partition = partitions.of(row);
            int bucket =
                    bucketKey == null
                            ? targets[partition].nextBucket
                            : bucketKey.bucket(rows, row, bucketCount);
            groups[row] = partition * bucketCount + bucket;
            starts[groups[row]]++;
        }
        for (int group = 1; group < starts.length; group++) {
            starts[group] += starts[group - 1];
        }
        int[] order = new int[groups.length];
        for (int row = groups.length - 1; row >= 0; row--) {
            order[--starts[groups[row]]] = row;
        }
        for (int group = 0; group < starts.length - 1; group++) {
            if (starts[group] < starts[group + 1]) {
                gathered.truncate(0);
                gathered.appendSelected(rows, order, starts[group], starts[group + 1]);
                sealed.add(encode(gathered, targets[group / bucketCount], group % bucketCount));
            }
        }
    }

    private SealedBatch encode(RowBatch batch, Progress target, int bucket) {
        target.rowsSent[bucket] += batch.size();
        ColumnVector[] written =
                IntStream.of(writtenPositions).mapToObj(batch::column).toArray(ColumnVector[]::new);
        byte[] encoded =
                encoder.encode(
                        new RowBatch(batch.kinds(), written), writerId, target.rowsSent[bucket]);
        if (written.length < batch.columnCount()) {
            Batch.header(ByteBuffer.wrap(encoded)).markPartial();
        }
        return new SealedBatch(
                new Lane(target.partition, bucket),
                encoded,
                batch.size(),
                Math.max(encoded.length, batch.memoryBytes()));
    }

    private Progress progressOf(List<String> partition) {
        return progress.computeIfAbsent(
                partition,
                values -> new Progress(values, bucketCount, Math.floorMod(writerId, bucketCount)));
    }

    /** The size of all rows, once it is sure that every column has a value for the last. */
    private long measure() {
        long total = 0;
        for (int i = 0; i < rows.columnCount(); i++) {
            ColumnVector column = rows.column(i);
            if (column.size() != rows.size()) {
                throw FlussLiteException.invalid(
                        "A RowEncoder must append one value to each column, but appended %d to"
                                + " column %d.",
                        column.size() - rows.size() + 1, i);
            }
            total += column.memoryBytes();
        }
        return total;
    }
}
