package io.flusslite.common.table;

import io.flusslite.common.column.ByteSink;
import io.flusslite.common.column.BytesVector;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.column.StructVector;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.type.DataType;
import io.flusslite.common.type.Limits;
import java.math.BigInteger;
import java.time.temporal.Temporal;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/**
 * Encodes key columns so that unsigned byte order is value order, and no key is a prefix of
 * another. It is the one definition of a key: for the store, lookups, resuming and bucketing.
 *
 * <ul>
 *   <li>Whole numbers are big-endian with the sign bit flipped, at their type's width.
 *   <li>FLOAT and DOUBLE follow {@link Double#compare}: all NaNs are one key, and 0.0 and -0.0 are
 *       two, as they are in Flink's keyed state.
 *   <li>Text and bytes write 00 as 00 FF, and end with 00 00.
 * </ul>
 *
 * <p>Not thread-safe: it reuses one buffer.
 */
public final class KeyEncoder {
    private static final int WIDE_DECIMAL_BYTES = 16;

    private final Column[] columns;
    private final int[] positions;
    private final ByteSink out = new ByteSink();

    /** An encoder of the columns named by {@code key}, for batches that hold {@code layout}. */
    public KeyEncoder(List<Column> layout, List<String> key) {
        List<String> names = layout.stream().map(Column::name).toList();
        positions = key.stream().mapToInt(names::indexOf).toArray();
        if (!names.containsAll(key)) {
            throw new IllegalArgumentException("Columns " + names + " lack part of key " + key);
        }
        columns = IntStream.of(positions).mapToObj(layout::get).toArray(Column[]::new);
    }

    /** One of {@link JavaValues} as a key. It is refused if its column would round it. */
    public static byte[] encodeExactly(Column column, Object value) {
        RowBatch one = new RowBatch(List.of(column.type()));
        try {
            JavaValues.append(one.column(0), column.type(), value);
        } catch (FlussLiteException e) {
            throw e.during("Column '" + column.name() + "'");
        }
        if (value instanceof Temporal
                && !value.equals(JavaValues.get(one.column(0), column.type(), 0))) {
            throw FlussLiteException.invalid(
                    "Column '%s' has type %s, and %s is finer than that. Round it.",
                    column.name(), column.type(), value);
        }
        return new KeyEncoder(List.of(column), List.of(column.name())).encode(one, 0);
    }

    /** The first bytes that sort after all that begin with a prefix. There are none after FF FF. */
    public static Optional<byte[]> pastPrefix(byte[] prefix) {
        for (int last = prefix.length - 1; last >= 0; last--) {
            if (prefix[last] != (byte) 0xFF) {
                byte[] past = Arrays.copyOf(prefix, last + 1);
                past[last]++;
                return Optional.of(past);
            }
        }
        return Optional.empty();
    }

    public byte[] encode(RowBatch batch, int row) {
        fill(batch, row);
        return out.toByteArray();
    }

    public void encodeInto(BytesVector keys, RowBatch batch, int row) {
        fill(batch, row);
        keys.append(out.array(), 0, out.size());
    }

    /** Throws if a row's primary key is NULL or too long. Cheap unless the key is nearly so. */
    public void validate(RowBatch batch, int row) {
        long textBytes = 0;
        for (int i = 0; i < positions.length; i++) {
            ColumnVector vector = batch.column(positions[i]);
            if (vector.isNull(row)) {
                throw FlussLiteException.invalid(
                        "Key column '%s' is NULL. A key must have a value: filter out such rows,"
                                + " or give them one with COALESCE.",
                        columns[i].name());
            }
            textBytes += vector instanceof BytesVector bytes ? bytes.length(row) : 0;
        }
        if (2 * textBytes + (long) WIDE_DECIMAL_BYTES * positions.length > Limits.MAX_KEY_BYTES) {
            fill(batch, row);
            if (out.size() > Limits.MAX_KEY_BYTES) {
                throw FlussLiteException.of(
                        ErrorCode.LIMIT_EXCEEDED,
                        "A primary key takes %d bytes; the limit is %d. Use a hash of it as key.",
                        out.size(),
                        Limits.MAX_KEY_BYTES);
            }
        }
    }

    /**
     * The bucket of a row, when this encodes the bucket key: the key's CRC-32C, mixed by
     * MurmurHash3's finalizer, and scaled to the count. NULLs, which only a log table's bucket key
     * can hold, count as no bytes.
     */
    public int bucket(RowBatch batch, int row, int bucketCount) {
        fill(batch, row);
        return bucket(out.array(), out.size(), bucketCount);
    }

    /** Likewise for the first {@code length} bytes of an array, which are an encoded bucket key. */
    public static int bucket(byte[] key, int length, int bucketCount) {
        CRC32C checksum = new CRC32C();
        checksum.update(key, 0, length);
        int hash = (int) checksum.getValue();
        hash = (hash ^ (hash >>> 16)) * 0x85EBCA6B;
        hash = (hash ^ (hash >>> 13)) * 0xC2B2AE35;
        hash ^= hash >>> 16;
        return (int) ((Integer.toUnsignedLong(hash) * bucketCount) >>> Integer.SIZE);
    }

    private void fill(RowBatch batch, int row) {
        out.truncate(0);
        for (int i = 0; i < positions.length; i++) {
            ColumnVector vector = batch.column(positions[i]);
            DataType.Kind kind = columns[i].type().kind();
            if (vector.isNull(row)) {
                continue;
            }
            if (vector instanceof LongVector longs) {
                writeNumber(kind, longs.get(row));
            } else if (vector instanceof StructVector timestamp) {
                writeSigned(((LongVector) timestamp.child(0)).get(row), Long.BYTES);
                writeSigned(((LongVector) timestamp.child(1)).get(row), Integer.BYTES);
            } else if (kind == DataType.Kind.DECIMAL) {
                BigInteger unscaled = new BigInteger(((BytesVector) vector).get(row));
                writeSigned(unscaled.shiftRight(Long.SIZE).longValue(), Long.BYTES);
                out.writeLong(Long.reverseBytes(unscaled.longValue()));
            } else {
                writeEscaped((BytesVector) vector, row);
            }
        }
    }

    private void writeNumber(DataType.Kind kind, long value) {
        switch (kind) {
            case BOOLEAN, TINYINT -> writeSigned(value, Byte.BYTES);
            case SMALLINT -> writeSigned(value, Short.BYTES);
            case INT, DATE, TIME -> writeSigned(value, Integer.BYTES);
            // A negative number's magnitude bits are inverted, so that larger ones sort first.
            case FLOAT -> writeSigned(value < 0 ? value ^ Integer.MAX_VALUE : value, Integer.BYTES);
            case DOUBLE -> writeSigned(value < 0 ? value ^ Long.MAX_VALUE : value, Long.BYTES);
            default -> writeSigned(value, Long.BYTES);
        }
    }

    private void writeSigned(long value, int width) {
        long leftAligned = value << (Long.SIZE - Byte.SIZE * width);
        out.writeLowBytes(Long.reverseBytes(leftAligned ^ Long.MIN_VALUE), width);
    }

    private void writeEscaped(BytesVector bytes, int row) {
        byte[] data = bytes.data();
        int from = bytes.start(row);
        int end = from + bytes.length(row);
        for (int i = from; i < end; i++) {
            if (data[i] == 0) {
                out.write(data, from, i + 1 - from);
                out.writeByte(0xFF);
                from = i + 1;
            }
        }
        out.write(data, from, end - from);
        out.writeLowBytes(0, 2);
    }
}
