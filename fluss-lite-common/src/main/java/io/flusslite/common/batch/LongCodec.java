package io.flusslite.common.batch;

import io.flusslite.common.column.ByteSink;
import io.flusslite.common.column.Words;
import java.util.Arrays;

/**
 * Encodes whole numbers in as few bits as their range, or the range of their steps, needs.
 *
 * <pre>
 * PACKED  int8 0 | int64 base | int8 width | each value less base, in width bits, lowest first
 * DELTA   int8 1 | int64 first value | the steps from each value to the next, as PACKED less its tag
 * </pre>
 *
 * Arithmetic wraps, so every long is covered. Width 0 is a constant, and width 64 a plain array.
 * Widths 57 to 63 are not used, so that any value can be read with one unaligned load.
 */
final class LongCodec {
    private static final int PACKED = 0;
    private static final int DELTA = 1;
    private static final int MAX_NARROW_WIDTH = 56;

    private long[] steps = new long[0];

    private long lastMin;
    private long lastMax;

    /** The lowest of the values that were written last. */
    long min() {
        return lastMin;
    }

    long max() {
        return lastMax;
    }

    /** Writes the first {@code count} values. */
    void write(long[] values, int count, ByteSink out) {
        long min = count == 0 ? 0 : values[0];
        long max = min;
        long minStep = Long.MAX_VALUE;
        long maxStep = Long.MIN_VALUE;
        for (int i = 1; i < count; i++) {
            long step = values[i] - values[i - 1];
            min = Math.min(min, values[i]);
            max = Math.max(max, values[i]);
            minStep = Math.min(minStep, step);
            maxStep = Math.max(maxStep, step);
        }
        lastMin = min;
        lastMax = max;
        int width = width(max - min);
        int stepWidth = width(maxStep - minStep);
        if (count < 2 || (long) (width - stepWidth) * count <= Long.SIZE) {
            out.writeByte(PACKED);
            pack(values, count, min, width, out);
            return;
        }
        if (steps.length < count) {
            steps = new long[Math.max(count, 2 * steps.length)];
        }
        for (int i = 1; i < count; i++) {
            steps[i - 1] = values[i] - values[i - 1];
        }
        out.writeByte(DELTA);
        out.writeLong(values[0]);
        pack(steps, count - 1, minStep, stepWidth, out);
    }

    static long[] read(ByteReader in, int count) {
        long[] values = new long[count];
        int encoding = in.readByte();
        if (encoding == PACKED) {
            unpack(in, values, 0);
        } else if (encoding == DELTA && count > 0) {
            long sum = in.readLong();
            unpack(in, values, 1);
            for (int i = 0; i < count; i++) {
                sum += values[i];
                values[i] = sum;
            }
        } else {
            throw Batch.corrupt("numbers have the unknown encoding " + encoding);
        }
        return values;
    }

    private static int width(long range) {
        int bits = Long.SIZE - Long.numberOfLeadingZeros(range);
        return bits > MAX_NARROW_WIDTH ? Long.SIZE : bits;
    }

    private static int packedBytes(int count, int width) {
        return (int) (((long) count * width + 7) >>> 3);
    }

    private static void pack(long[] values, int count, long base, int width, ByteSink out) {
        out.writeLong(base);
        out.writeByte(width);
        int at = out.reserve(packedBytes(count, width));
        byte[] bytes = out.array();
        if (width == Long.SIZE) {
            for (int i = 0; i < count; i++) {
                Words.putLong(bytes, at + i * Long.BYTES, values[i] - base);
            }
        } else if (width > 0) {
            long pending = 0;
            int pendingBits = 0; // Below 8 between values, so that one more always fits.
            for (int i = 0; i < count; i++) {
                pending |= (values[i] - base) << pendingBits;
                pendingBits += width;
                Words.putLong(bytes, at, pending);
                at += pendingBits >>> 3;
                pending >>>= pendingBits & ~7;
                pendingBits &= 7;
            }
        }
    }

    /** Fills {@code values} from index {@code from} on. */
    private static void unpack(ByteReader in, long[] values, int from) {
        long base = in.readLong();
        int width = in.readByte();
        if (width > MAX_NARROW_WIDTH && width != Long.SIZE) {
            throw Batch.corrupt("numbers have the impossible width " + width);
        }
        int at = in.take(packedBytes(values.length - from, width));
        if (width == 0) {
            Arrays.fill(values, from, values.length, base);
            return;
        }
        byte[] bytes = in.array();
        long mask = -1L >>> (Long.SIZE - width);
        int bit = 0;
        for (int i = from; i < values.length; i++, bit += width) {
            values[i] =
                    base + ((Words.getLongPadded(bytes, at + (bit >>> 3)) >>> (bit & 7)) & mask);
        }
    }
}
