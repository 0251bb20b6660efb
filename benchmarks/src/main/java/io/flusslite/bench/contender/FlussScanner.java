package io.flusslite.bench.contender;

import io.flusslite.bench.data.Checksum;
import io.flusslite.bench.data.Layout;
import io.flusslite.bench.data.NumberType;
import io.flusslite.bench.data.RowHash;
import io.flusslite.common.column.ChangeKind;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.fluss.client.table.scanner.ScanRecord;
import org.apache.fluss.client.table.scanner.log.LogScanner;
import org.apache.fluss.client.table.scanner.log.ScanRecords;
import org.apache.fluss.metadata.TableBucket;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.BinaryString;
import org.apache.fluss.row.InternalRow;

/** Hashes the rows of a Fluss log, reading text where it lies. */
final class FlussScanner implements Table.Scanner {
    private final LogScanner scanner;
    private final NumberType[] types;
    private final int width;
    private final List<Long> stopOffsets;

    FlussScanner(LogScanner scanner, Layout layout, List<Long> stopOffsets) {
        this.scanner = scanner;
        this.stopOffsets = stopOffsets;
        types = layout.numberTypes();
        width = layout.width();
        IntStream.range(0, stopOffsets.size()).forEach(scanner::subscribeFromBeginning);
    }

    @Override
    public Checksum poll(Duration timeout) {
        ScanRecords records = scanner.poll(timeout);
        long rows = 0;
        long sum = 0;
        for (TableBucket bucket : records.buckets()) {
            long stopOffset = stopOffsets.get(bucket.getBucket());
            for (ScanRecord record : records.records(bucket)) {
                if (record.logOffset() < stopOffset) {
                    rows++;
                    sum += hash(kind(record.getChangeType()), record.getRow(), types, width);
                }
                if (record.logOffset() + 1 >= stopOffset) {
                    scanner.unsubscribe(bucket.getBucket());
                    break;
                }
            }
        }
        return new Checksum(rows, sum);
    }

    @Override
    public void close() {
        try {
            scanner.close();
        } catch (Exception e) {
            throw new IllegalStateException("Cannot close Fluss's scanner", e);
        }
    }

    static long hash(ChangeKind kind, InternalRow row, NumberType[] types, int width) {
        long hash = RowHash.begin(kind);
        for (int i = 0; i < types.length; i++) {
            hash = RowHash.number(hash, number(row, i, types[i]));
        }
        for (int i = types.length; i < width; i++) {
            BinaryString text = row.getString(i);
            byte[] bytes = text.getSegments()[0].getArray();
            hash = RowHash.text(hash, bytes, text.getOffset(), text.getSizeInBytes());
        }
        return RowHash.end(hash);
    }

    private static long number(InternalRow row, int i, NumberType type) {
        return switch (type) {
            case BIGINT -> row.getLong(i);
            case INT, DATE -> row.getInt(i);
            case DOUBLE -> Double.doubleToRawLongBits(row.getDouble(i));
            case DECIMAL ->
                    row.getDecimal(i, NumberType.DECIMAL_DIGITS, NumberType.DECIMAL_SCALE)
                            .toUnscaledLong();
            case TIMESTAMP ->
                    row.getTimestampLtz(i, NumberType.TIMESTAMP_DIGITS).getEpochMillisecond();
        };
    }

    private static ChangeKind kind(ChangeType type) {
        return switch (type) {
            case APPEND_ONLY, INSERT -> ChangeKind.INSERT;
            case UPDATE_BEFORE -> ChangeKind.UPDATE_BEFORE;
            case UPDATE_AFTER -> ChangeKind.UPDATE_AFTER;
            case DELETE -> ChangeKind.DELETE;
        };
    }
}
