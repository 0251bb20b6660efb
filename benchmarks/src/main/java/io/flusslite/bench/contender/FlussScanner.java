package io.flusslite.bench.contender;

import io.flusslite.bench.data.Checksum;
import io.flusslite.bench.data.Layout;
import io.flusslite.bench.data.NumberType;
import io.flusslite.bench.data.RowHash;
import io.flusslite.common.column.ChangeKind;
import java.time.Duration;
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

    FlussScanner(LogScanner scanner, Layout layout) {
        this.scanner = scanner;
        types = layout.numberTypes();
        width = layout.width();
        FlussTable.BUCKETS.forEach(scanner::subscribeFromBeginning);
    }

    @Override
    public Checksum poll(Duration timeout) {
        ScanRecords records = scanner.poll(timeout);
        long sum = 0;
        for (TableBucket bucket : records.buckets()) {
            for (ScanRecord record : records.records(bucket)) {
                sum += hash(kind(record.getChangeType()), record.getRow());
            }
        }
        return new Checksum(records.count(), sum);
    }

    @Override
    public void close() {
        try {
            scanner.close();
        } catch (Exception e) {
            throw new IllegalStateException("Cannot close Fluss's scanner", e);
        }
    }

    private long hash(ChangeKind kind, InternalRow row) {
        long hash = RowHash.begin(kind);
        for (int i = 0; i < types.length; i++) {
            hash = RowHash.number(hash, number(row, i));
        }
        for (int i = types.length; i < width; i++) {
            BinaryString text = row.getString(i);
            byte[] bytes = text.getSegments()[0].getArray();
            hash = RowHash.text(hash, bytes, text.getOffset(), text.getSizeInBytes());
        }
        return RowHash.end(hash);
    }

    private long number(InternalRow row, int i) {
        return switch (types[i]) {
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
