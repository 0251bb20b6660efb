package io.flusslite.common.batch;

import io.airlift.compress.Decompressor;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.zstd.ZstdDecompressor;
import io.flusslite.common.column.BytesVector;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.ListVector;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.StructVector;
import io.flusslite.common.type.Limits;
import java.nio.ByteBuffer;
import java.util.BitSet;

/**
 * Decodes the columns of one batch, in the layout that {@link ChunkWriter} describes. It trusts no
 * length: together the columns never take more than it is allowed.
 */
final class ChunkReader {

    /** Neither format can do better, so a chunk that claims to is refused before room is made. */
    private static final int MAX_LZ4_RATIO = 255;

    private static final int MAX_ZSTD_RATIO = 1 << 15;

    /** What the encoding of a few values may add to them. */
    private static final int OVERHEAD_BYTES = 1 << 10;

    private final long maxBytes;
    private long allowedBytes;

    /** What all chunks may still be decompressed to, which bounds the time. */
    private long allowedPlainBytes;

    private boolean isExhausted;

    /** A reader of columns that take at most so much {@link ColumnVector#memoryBytes}. */
    ChunkReader(long maxBytes) {
        this.maxBytes = maxBytes;
        allowedBytes = maxBytes;
        allowedPlainBytes = 2 * maxBytes + OVERHEAD_BYTES;
    }

    /** Whether it has refused something for its size alone. */
    boolean isExhausted() {
        return isExhausted;
    }

    /** Decodes a chunk into a vector of the same shape as the empty {@code shape}. */
    ColumnVector read(ByteReader chunk, ColumnVector shape, int rows) {
        int compression = chunk.readByte();
        ByteReader in =
                switch (compression) {
                    case ChunkWriter.UNCOMPRESSED -> chunk;
                    case ChunkWriter.LZ4 -> decompress(chunk, new Lz4Decompressor(), MAX_LZ4_RATIO);
                    case ChunkWriter.ZSTD ->
                            decompress(chunk, new ZstdDecompressor(), MAX_ZSTD_RATIO);
                    default -> throw Batch.corrupt("it has the unknown compression " + compression);
                };
        ColumnVector vector = readVector(in, shape, rows);
        if (in.remaining() > 0) {
            throw Batch.corrupt("a column has bytes left over");
        }
        return vector;
    }

    private ByteReader decompress(ByteReader chunk, Decompressor decompressor, long maxRatio) {
        int length = chunk.readInt();
        int size = chunk.remaining();
        boolean isPossible = length >= 0 && length <= size * maxRatio;
        if (!isPossible || length > Math.min(Limits.MAX_BATCH_BYTES, allowedPlainBytes)) {
            isExhausted = isPossible;
            throw Batch.corrupt("a column claims to hold " + length + " bytes");
        }
        allowedPlainBytes -= length;
        byte[] plain = new byte[length];
        try {
            int end =
                    decompressor.decompress(
                            chunk.array(), chunk.take(size), size, plain, 0, length);
            return new ByteReader(plain, 0, end);
        } catch (RuntimeException e) {
            throw Batch.corrupt("a column cannot be decompressed (" + e + ")");
        }
    }

    private ColumnVector readVector(ByteReader in, ColumnVector shape, int rows) {
        spend((long) rows * ColumnVector.BYTES_PER_VALUE);
        int nullBytes = in.readInt();
        BitSet nulls = BitSet.valueOf(ByteBuffer.wrap(in.array(), in.take(nullBytes), nullBytes));
        if (nulls.length() > rows) {
            throw Batch.corrupt("a column has more nulls than rows");
        }
        if (shape instanceof LongVector) {
            return new LongVector(LongCodec.read(in, rows), nulls);
        }
        if (shape instanceof BytesVector) {
            return readBytes(in, rows, nulls);
        }
        if (shape instanceof StructVector struct) {
            ColumnVector[] children = new ColumnVector[struct.childCount()];
            for (int i = 0; i < children.length; i++) {
                children[i] = readVector(in, struct.child(i), rows);
            }
            return new StructVector(children, rows, nulls);
        }
        int[] offsets = offsets(LongCodec.read(in, rows));
        return new ListVector(
                readVector(in, ((ListVector) shape).elements(), offsets[rows]), offsets, nulls);
    }

    private BytesVector readBytes(ByteReader in, int rows, BitSet nulls) {
        int encoding = in.readByte();
        if (encoding == ChunkWriter.DIRECT) {
            BytesVector strings = readStrings(in, rows, nulls);
            spend(strings.start(rows));
            return strings;
        }
        int entryCount = in.readInt();
        if (encoding != ChunkWriter.DICTIONARY || entryCount < 0 || entryCount > rows) {
            throw Batch.corrupt("bytes have the unknown encoding " + encoding);
        }
        BytesVector entries = readStrings(in, entryCount, new BitSet(0));
        long[] codes = LongCodec.read(in, rows);
        int[] offsets = new int[rows + 1];
        long total = 0;
        for (int row = 0; row < rows; row++) {
            if (codes[row] < 0 || codes[row] >= entryCount) {
                throw Batch.corrupt("a row names an entry that its dictionary lacks");
            }
            total += entries.length((int) codes[row]);
            offsets[row + 1] = (int) total;
        }
        spend(total);
        byte[] data = new byte[(int) total];
        for (int row = 0; row < rows; row++) {
            int from = entries.start((int) codes[row]);
            System.arraycopy(
                    entries.data(), from, data, offsets[row], offsets[row + 1] - offsets[row]);
        }
        return new BytesVector(data, offsets, nulls);
    }

    private BytesVector readStrings(ByteReader in, int count, BitSet nulls) {
        int[] offsets = offsets(LongCodec.read(in, count));
        return new BytesVector(TextCodec.read(in, offsets[count]), offsets, nulls);
    }

    /** Running sums of lengths, whose total is within what this batch may still take. */
    private int[] offsets(long[] lengths) {
        int[] offsets = new int[lengths.length + 1];
        long total = 0;
        long anyBits = 0;
        for (int i = 0; i < lengths.length; i++) {
            anyBits |= lengths[i];
            total += lengths[i];
            offsets[i + 1] = (int) total;
        }
        if (anyBits < 0 || anyBits > Integer.MAX_VALUE || total > allowedBytes) {
            isExhausted = anyBits >= 0 && anyBits <= Integer.MAX_VALUE;
            throw Batch.corrupt("a column has impossible lengths");
        }
        return offsets;
    }

    void spend(long bytes) {
        allowedBytes -= bytes;
        if (allowedBytes < 0) {
            isExhausted = true;
            throw Batch.corrupt("it would decode to more than " + maxBytes + " bytes");
        }
    }
}
