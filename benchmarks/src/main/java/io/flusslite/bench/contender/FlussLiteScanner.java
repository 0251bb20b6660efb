package io.flusslite.bench.contender;

import io.flusslite.bench.data.Checksum;
import io.flusslite.bench.data.RowHash;
import io.flusslite.client.LogScanner;
import io.flusslite.client.ScanResult;
import io.flusslite.common.column.BytesVector;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.RowBatch;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Hashes the rows of a fluss-lite log: a row at a time, as Fluss's are, not a column at a time. */
record FlussLiteScanner(LogScanner scanner, List<Long> stopOffsets) implements Table.Scanner {
    @Override
    public Checksum poll(Duration timeout) {
        Checksum read = Checksum.EMPTY;
        for (ScanResult result : scanner.poll(timeout)) {
            if (result instanceof ScanResult.Failed failed) {
                throw failed.failure();
            }
            ScanResult.Rows rows = (ScanResult.Rows) result;
            long toStop = stopOffsets.get(rows.bucket().bucket()) - rows.baseOffset();
            int endRow = (int) Math.max(rows.firstRow(), Math.min(rows.rows().size(), toStop));
            read = read.plus(checksum(rows.rows(), rows.firstRow(), endRow));
            if (toStop <= rows.rows().size()) {
                scanner.remove(rows.bucket());
            }
        }
        return read;
    }

    @Override
    public void close() {
        scanner.close();
    }

    /** As {@link #checksum(RowBatch, int, int)} for one row, without its preparation for many. */
    static Checksum checksum(RowBatch batch, int row) {
        long hash = RowHash.begin(batch.kind(row));
        for (int i = 0; i < batch.columnCount(); i++) {
            ColumnVector column = batch.column(i);
            if (column.isNull(row)) {
                throw new IllegalStateException("Wrong result: a NULL.");
            }
            hash =
                    column instanceof BytesVector text
                            ? RowHash.text(hash, text.data(), text.start(row), text.length(row))
                            : RowHash.number(hash, ((LongVector) column).get(row));
        }
        return new Checksum(1, RowHash.end(hash));
    }

    private static Checksum checksum(RowBatch batch, int firstRow, int endRow) {
        LongVector[] numbers = columns(batch, LongVector.class).toArray(LongVector[]::new);
        BytesVector[] texts = columns(batch, BytesVector.class).toArray(BytesVector[]::new);
        long sum = 0;
        for (int row = firstRow; row < endRow; row++) {
            long hash = RowHash.begin(batch.kind(row));
            for (LongVector column : numbers) {
                hash = RowHash.number(hash, column.get(row));
            }
            for (BytesVector column : texts) {
                hash = RowHash.text(hash, column.data(), column.start(row), column.length(row));
            }
            sum += RowHash.end(hash);
        }
        return new Checksum(endRow - firstRow, sum);
    }

    /** A column with a NULL is left out, which spoils the checksum: no row here has one. */
    private static <V extends ColumnVector> Stream<V> columns(RowBatch batch, Class<V> type) {
        return IntStream.range(0, batch.columnCount())
                .mapToObj(batch::column)
                .filter(column -> type.isInstance(column) && column.nulls().isEmpty())
                .map(type::cast);
    }
}
