package io.flusslite.common.batch;

import io.flusslite.common.column.BytesVector;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.StructVector;
import io.flusslite.common.column.Words;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.type.DataType;
import java.util.Arrays;
import java.util.function.IntBinaryOperator;

/**
 * Finds the lowest and the highest value of a scalar column, in the order of keys, with one cheap
 * pass at most.
 */
final class Extremes {
    /** How much of a text or of bytes is looked at. */
    static final int PREFIX_BYTES = 2 * Long.BYTES;

    private Extremes() {}

    /**
     * A vector with a lower bound and then, if there is one, an upper bound.
     *
     * @param values of which one at least is not null
     * @param written has just written them, and so knows some of the answer
     */
    static ColumnVector of(DataType type, ColumnVector values, ChunkWriter written) {
        ColumnVector bounds = ColumnVector.of(type);
        if (values instanceof LongVector longs) {
            numbers(type, longs, written.lastNumbers(), (LongVector) bounds);
        } else if (values instanceof StructVector timestamps) {
            byOrder(values, (a, b) -> compareTimestamps(timestamps, a, b), bounds);
        } else if (type.kind() == DataType.Kind.DECIMAL) {
            byOrder(values, (a, b) -> compareDecimals((BytesVector) values, a, b), bounds);
        } else {
            // A dictionary has an empty entry for the nulls, which would be the lowest.
            BytesVector all = (BytesVector) values;
            text(
                    all.nulls().isEmpty() ? written.lastDictionary().orElse(all) : all,
                    (BytesVector) bounds);
        }
        return bounds;
    }

    private static void numbers(
            DataType type, LongVector values, LongCodec packed, LongVector bounds) {
        long low = packed.min();
        long high = packed.max();
        if (low < 0
                && (type.kind() == DataType.Kind.FLOAT || type.kind() == DataType.Kind.DOUBLE)) {
            // The bits of negative numbers rise as the numbers fall.
            high = high < 0 ? low : high;
            for (int row = 0; row < values.size(); row++) {
                long bits = values.get(row);
                low = Math.max(low, bits < 0 && !values.isNull(row) ? bits : Long.MIN_VALUE);
            }
        }
        bounds.append(low);
        bounds.append(high);
    }

    private static void byOrder(ColumnVector values, IntBinaryOperator order, ColumnVector bounds) {
        int low = values.nulls().nextClearBit(0);
        int high = low;
        for (int row = low + 1; row < values.size(); row++) {
            if (values.isNull(row)) {
                continue;
            }
            if (order.applyAsInt(row, high) > 0) {
                high = row;
            } else if (order.applyAsInt(row, low) < 0) {
                low = row;
            }
        }
        bounds.appendFrom(values, low);
        bounds.appendFrom(values, high);
    }

    private static int compareTimestamps(StructVector timestamps, int a, int b) {
        LongVector millis = (LongVector) timestamps.child(0);
        LongVector nanos = (LongVector) timestamps.child(1);
        int order = Long.compare(millis.get(a), millis.get(b));
        return order != 0 ? order : Long.compare(nanos.get(a), nanos.get(b));
    }

    /** Two's complement, big-endian, of any lengths. */
    private static int compareDecimals(BytesVector decimals, int a, int b) {
        int order = 0;
        // From a place that holds only the sign.
        for (int place = Math.max(decimals.length(a), decimals.length(b));
                order == 0 && place >= 0;
                place--) {
            order = Integer.compare(digit(decimals, a, place), digit(decimals, b, place));
        }
        return order;
    }

    /** A number's byte, counted from its last. Before its first come 00, or -1 for FF. */
    private static int digit(BytesVector decimals, int row, int place) {
        byte[] data = decimals.data();
        int index = decimals.length(row) - 1 - place;
        int sign = data[decimals.start(row)] >> Byte.SIZE;
        return index < 0
                ? sign
                : sign << Byte.SIZE | Byte.toUnsignedInt(data[decimals.start(row) + index]);
    }

    private static void text(BytesVector values, BytesVector bounds) {
        int low = values.nulls().nextClearBit(0);
        int high = low;
        long lowHead = word(values, low, 0);
        long highHead = lowHead;
        for (int row = low + 1; row < values.size(); row++) {
            long head = word(values, row, 0);
            if ((head > lowHead && head < highHead) || values.isNull(row)) {
                continue;
            }
            if (head > highHead || (head == highHead && compareTails(values, row, high) > 0)) {
                high = row;
                highHead = head;
            } else if (head < lowHead || (head == lowHead && compareTails(values, row, low) < 0)) {
                low = row;
                lowHead = head;
            }
        }
        bounds.append(prefix(values, low));
        if (values.length(high) <= PREFIX_BYTES) {
            bounds.appendFrom(values, high);
        } else {
            KeyEncoder.pastPrefix(prefix(values, high)).ifPresent(bounds::append);
        }
    }

    /** For values whose first words are equal. If the second are too, the shorter is a prefix. */
    private static int compareTails(BytesVector values, int a, int b) {
        int order = Long.compare(word(values, a, Long.BYTES), word(values, b, Long.BYTES));
        return order != 0 ? order : Integer.compare(values.length(a), values.length(b));
    }

    /** Eight bytes of a value, padded with zeros, as a number that sorts as they do. */
    private static long word(BytesVector values, int row, int from) {
        int length = values.length(row) - from;
        if (length <= 0) {
            return Long.MIN_VALUE;
        }
        long word = Long.reverseBytes(Words.getLongPadded(values.data(), values.start(row) + from));
        int padding = Byte.SIZE * (Long.BYTES - Math.min(length, Long.BYTES));
        return (word & (-1L << padding)) ^ Long.MIN_VALUE;
    }

    private static byte[] prefix(BytesVector values, int row) {
        int start = values.start(row);
        return Arrays.copyOfRange(
                values.data(), start, start + Math.min(values.length(row), PREFIX_BYTES));
    }
}
