package io.flusslite.common.batch;

import io.airlift.compress.Compressor;
import io.airlift.compress.lz4.Lz4Compressor;
import io.airlift.compress.zstd.ZstdCompressor;
import io.flusslite.common.column.ByteSink;
import io.flusslite.common.column.BytesVector;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.ListVector;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.StructVector;
import io.flusslite.common.table.Compression;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Encodes one column of a batch. {@link ChunkReader} is its mirror.
 *
 * <pre>
 * chunk    int8 UNCOMPRESSED | vector
 *          int8 LZ4 or ZSTD | int32 length of the vector | the vector, as one block or frame
 * vector   int32 length of the null bitmap | bitmap, bit set where null, no trailing zeros | values
 * values   longs:   numbers ({@link LongCodec}); a null's slot repeats a neighbour
 *          bytes:   int8 DIRECT | strings
 *                   int8 DICTIONARY | int32 entries | strings | numbers: each row's entry
 *          struct:  a vector for each child
 *          list:    numbers: each row's length | the vector of all elements
 * strings  numbers: each one's length | their bytes, end to end ({@link TextCodec})
 * </pre>
 */
final class ChunkWriter {
    static final int UNCOMPRESSED = 0;
    static final int LZ4 = 1;
    static final int ZSTD = 2;

    static final int DIRECT = 0;
    static final int DICTIONARY = 1;

    private static final int MIN_COMPRESSED_BYTES = 256;
    private static final int SAMPLE_BYTES = 4_096;

    private final Compression compression;
    private final boolean packsText;
    private @Nullable Compressor compressor;
    private final LongCodec numbers = new LongCodec();
    private final TextCodec text = new TextCodec();
    private final ValueDictionary dictionary = new ValueDictionary();
    private final ByteSink compressed = new ByteSink();
    private long[] scratch = new long[0];

    /** Whether the chunk that is being written will be compressed. */
    private boolean compressing;

    private boolean usedDictionary;

    /** Unless it {@code packsText}, text stays as it is, with no dictionary either. */
    ChunkWriter(Compression compression, boolean packsText) {
        this.packsText = packsText;
        this.compression = compression;
    }

    void write(ColumnVector column, ByteSink out) {
        int start = out.size();
        compressing = compression == Compression.LZ4_FRAME || compression == Compression.ZSTD;
        out.writeByte(UNCOMPRESSED);
        writeVector(column, out);
        int length = out.size() - start - 1;
        if (compressing
                && length >= MIN_COMPRESSED_BYTES
                && compress(out.array(), start + 1, length) < length - length / 16) {
            out.truncate(start);
            out.writeByte(compression == Compression.ZSTD ? ZSTD : LZ4);
            out.writeInt(length);
            out.write(compressed.array(), 0, compressed.size());
        }
    }

    /** After a column of numbers, the codec that knows their range. */
    LongCodec lastNumbers() {
        return numbers;
    }

    /** After a column of text or bytes, its distinct values, if they were collected. */
    Optional<BytesVector> lastDictionary() {
        return usedDictionary ? Optional.of(dictionary.entries()) : Optional.empty();
    }

    private void writeVector(ColumnVector vector, ByteSink out) {
        byte[] nulls = vector.nulls().toByteArray();
        out.writeInt(nulls.length);
        out.write(nulls, 0, nulls.length);
        if (vector instanceof LongVector longs) {
            numbers.write(withNullsFilled(longs), longs.size(), out);
        } else if (vector instanceof BytesVector bytes) {
            writeBytes(bytes, out);
        } else if (vector instanceof StructVector struct) {
            for (int i = 0; i < struct.childCount(); i++) {
                writeVector(struct.child(i), out);
            }
        } else {
            ListVector list = (ListVector) vector;
            long[] lengths = scratch(list.size());
            for (int row = 0; row < list.size(); row++) {
                lengths[row] = list.length(row);
            }
            numbers.write(lengths, list.size(), out);
            writeVector(list.elements(), out);
        }
    }

    /** The values, such that the nulls widen neither their range nor their steps. */
    private long[] withNullsFilled(LongVector longs) {
        BitSet nulls = longs.nulls();
        int firstPresent = nulls.nextClearBit(0);
        if (nulls.isEmpty() || firstPresent >= longs.size()) {
            return longs.values();
        }
        long[] filled = scratch(longs.size());
        System.arraycopy(longs.values(), 0, filled, 0, longs.size());
        for (int row = nulls.nextSetBit(0); row >= 0; row = nulls.nextSetBit(row + 1)) {
            filled[row] = filled[Math.max(row - 1, firstPresent)];
        }
        return filled;
    }

    private void writeBytes(BytesVector bytes, ByteSink out) {
        long[] codes = new long[0];
        if (packsText && dictionary.build(bytes, scratch(bytes.size()))) {
            codes = Arrays.copyOf(scratch, bytes.size()); // The strings need the scratch too.
        }
        usedDictionary = codes.length > 0;
        if (!usedDictionary) {
            out.writeByte(DIRECT);
            writeStrings(bytes, out);
        } else {
            out.writeByte(DICTIONARY);
            out.writeInt(dictionary.entries().size());
            writeStrings(dictionary.entries(), out);
            numbers.write(codes, codes.length, out);
        }
    }

    private void writeStrings(BytesVector strings, ByteSink out) {
        long[] lengths = scratch(strings.size());
        for (int row = 0; row < strings.size(); row++) {
            lengths[row] = strings.length(row);
        }
        numbers.write(lengths, strings.size(), out);
        int length = strings.start(strings.size());
        compressing |= compression == Compression.AUTO && isRepetitive(strings.data(), length);
        if (compressing || !packsText) {
            TextCodec.writeRaw(strings.data(), length, out); // Packing would hide the repeats.
        } else {
            text.write(strings.data(), length, out);
        }
    }

    /** Whether LZ4 at least halves a sample. Below that, packing saves as much and is faster. */
    private boolean isRepetitive(byte[] data, int length) {
        int sample = Math.min(length, SAMPLE_BYTES);
        return sample >= MIN_COMPRESSED_BYTES && compress(data, 0, sample) <= sample / 2;
    }

    private int compress(byte[] data, int from, int length) {
        if (compressor
                == null) { // Not before: its tables would be most of the work for a small batch.
            compressor =
                    compression == Compression.ZSTD ? new ZstdCompressor() : new Lz4Compressor();
        }
        int room = compressor.maxCompressedLength(length);
        compressed.truncate(0);
        compressed.reserve(room);
        compressed.truncate(compressor.compress(data, from, length, compressed.array(), 0, room));
        return compressed.size();
    }

    private long[] scratch(int length) {
        if (scratch.length < length) {
            scratch = new long[Math.max(length, 2 * scratch.length)];
        }
        return scratch;
    }
}
