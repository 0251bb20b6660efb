package io.flusslite.bench.flink;

import io.flusslite.bench.data.NumberType;
import io.flusslite.bench.data.RowHash;
import io.flusslite.common.column.ChangeKind;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryStringData;

/** Reads every field of every row through Flink's own accessors, and keeps only the hash. */
final class ChecksumWriter implements SinkWriter<RowData> {
    private final Tally tally;
    private final int subtask;
    private final NumberType[] types;
    private final int width;

    ChecksumWriter(Tally tally, int subtask) {
        this.tally = tally;
        this.subtask = subtask;
        tally.deployed().complete(true);
        types = tally.layout().numberTypes();
        width = tally.layout().width();
    }

    @Override
    public void write(RowData row, Context context) {
        // Flink numbers the kinds as we do.
        long hash = RowHash.begin(ChangeKind.ofCode(row.getRowKind().toByteValue()));
        for (int i = 0; i < width; i++) {
            if (row.isNullAt(i)) {
                throw new IllegalStateException("Wrong result: field " + i + " is NULL.");
            }
            hash =
                    i < types.length
                            ? RowHash.number(hash, number(row, i))
                            : text(hash, (BinaryStringData) row.getString(i));
        }
        tally.add(subtask, RowHash.end(hash));
    }

    @Override
    public void flush(boolean endOfInput) {}

    @Override
    public void close() {}

    private long number(RowData row, int i) {
        return switch (types[i]) {
            case BIGINT -> row.getLong(i);
            case INT, DATE -> row.getInt(i);
            case DOUBLE -> Double.doubleToRawLongBits(row.getDouble(i));
            case DECIMAL ->
                    row.getDecimal(i, NumberType.DECIMAL_DIGITS, NumberType.DECIMAL_SCALE)
                            .toUnscaledLong();
            case TIMESTAMP -> row.getTimestamp(i, NumberType.TIMESTAMP_DIGITS).getMillisecond();
        };
    }

    /** Both connectors give text as a range of one array, which is read without a copy. */
    private static long text(long hash, BinaryStringData text) {
        MemorySegment segment = text.getSegments()[0];
        return RowHash.text(hash, segment.getArray(), text.getOffset(), text.getSizeInBytes());
    }
}
