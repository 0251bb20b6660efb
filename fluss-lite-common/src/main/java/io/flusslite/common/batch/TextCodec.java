package io.flusslite.common.batch;

import io.flusslite.common.column.ByteSink;
import io.flusslite.common.column.Words;
import java.util.Arrays;

/**
 * Encodes a run of bytes in as few bits each as its alphabet needs: 4 for digits, 6 for lower-case
 * words or identifiers, 7 for other ASCII. That is most of what an entropy coder would save on text
 * without repeats, at several times its speed.
 *
 * <pre>
 * RAW       int8 0 | the bytes
 * ALPHABET  int8 1 | int8 size, 1 to 128 | the alphabet | each byte's index in it, lowest bit first
 * </pre>
 *
 * An index takes as many bits as the highest needs, and at least 1. They are stored in groups of 8,
 * so a group takes that many whole bytes.
 */
final class TextCodec {
    private static final int RAW = 0;
    private static final int ALPHABET = 1;
    private static final int MAX_ALPHABET = 128;
    private static final int GROUP = 8;

    /** Below this the alphabet would cost about as much as it saves. */
    private static final int MIN_PACKED_BYTES = 256;

    /** How many bytes are looked at to guess the alphabet, before any is packed. */
    private static final int SAMPLE_BYTES = 2_048;

    /** Marks a byte outside the alphabet, and so sets the sign bit of its group. */
    private static final int ABSENT = -1;

    private static final int HALF_GROUP = GROUP / 2;

    /** For each place in half a group and each byte, its index, shifted to that place. */
    private int[] indexOf = new int[0];

    private final boolean[] seen = new boolean[256];

    /** Writes {@code text[0..length)}. The reader must know the length. */
    void write(byte[] text, int length, ByteSink out) {
        int start = out.size();
        Arrays.fill(seen, false);
        // Most text shows its whole alphabet early, which saves a pass over the rest.
        int sampled = Math.min(length, SAMPLE_BYTES);
        if (length >= MIN_PACKED_BYTES) {
            note(text, 0, sampled);
            if (tryPack(text, length, out)) {
                return;
            }
            out.truncate(start);
            if (alphabetSize() <= MAX_ALPHABET) {
                note(text, sampled, length);
                if (tryPack(text, length, out)) {
                    return;
                }
            }
        }
        writeRaw(text, length, out);
    }

    static void writeRaw(byte[] text, int length, ByteSink out) {
        out.writeByte(RAW);
        out.write(text, 0, length);
    }

    /** Reads {@code length} bytes into an array that may be a little longer. */
    static byte[] read(ByteReader in, int length) {
        int encoding = in.readByte();
        byte[] bytes = in.array();
        if (encoding == RAW) {
            int at = in.take(length);
            return Arrays.copyOfRange(bytes, at, at + length);
        }
        int size = in.readByte();
        if (encoding != ALPHABET || size < 1 || size > MAX_ALPHABET) {
            throw Batch.corrupt("text has the unknown encoding " + encoding);
        }
        long[] letters = new long[MAX_ALPHABET];
        for (int i = 0; i < size; i++) {
            letters[i] = in.readByte();
        }
        int width = width(size);
        int groups = (length + GROUP - 1) / GROUP;
        int at = in.take((long) groups * width);
        byte[] text = new byte[groups * GROUP];
        int mask = ((1 << width) - 1) & (MAX_ALPHABET - 1);
        for (int group = 0; group < groups; group++) {
            long packed = Words.getLongPadded(bytes, at + group * width);
            long word = 0;
            for (int i = 0; i < GROUP; i++) {
                word |= letters[(int) packed & mask] << (i * Byte.SIZE);
                packed >>>= width;
            }
            Words.putLong(text, group * GROUP, word);
        }
        return text;
    }

    private void note(byte[] text, int from, int to) {
        for (int i = from; i < to; i++) {
            seen[text[i] & 0xFF] = true;
        }
    }

    private int alphabetSize() {
        int size = 0;
        for (boolean present : seen) {
            size += present ? 1 : 0;
        }
        return size;
    }

    /** Packs with the alphabet seen so far; false if that is too large or lacks a byte. */
    private boolean tryPack(byte[] text, int length, ByteSink out) {
        int size = alphabetSize();
        if (size > MAX_ALPHABET) {
            return false;
        }
        out.writeByte(ALPHABET);
        out.writeByte(size);
        int width = width(size);
        if (indexOf.length == 0) {
            indexOf = new int[HALF_GROUP << Byte.SIZE];
        }
        int[] indexes = indexOf;
        Arrays.fill(indexes, ABSENT);
        for (int letter = 0, next = 0; letter < seen.length; letter++) {
            if (seen[letter]) {
                out.writeByte(letter);
                for (int place = 0; place < HALF_GROUP; place++) {
                    indexes[place << Byte.SIZE | letter] = next << (place * width);
                }
                next++;
            }
        }

        int wholeGroups = length / GROUP;
        int at = out.reserve((length + GROUP - 1) / GROUP * width);
        byte[] bytes = out.array();
        for (int group = 0; group < wholeGroups; group++) {
            long word = Words.getLong(text, group * GROUP);
            long packed =
                    pack((int) word, indexes)
                            | pack((int) (word >>> Integer.SIZE), indexes) << (HALF_GROUP * width);
            if (packed < 0) {
                return false;
            }
            Words.putLong(bytes, at + group * width, packed);
        }
        long tail = 0;
        for (int i = length - 1; i >= wholeGroups * GROUP; i--) {
            tail = tail << width | indexes[text[i] & 0xFF];
        }
        Words.putLong(bytes, at + wholeGroups * width, tail);
        return tail >= 0;
    }

    private static long pack(int fourBytes, int[] indexes) {
        return indexes[fourBytes & 0xFF]
                | indexes[0x100 + (fourBytes >>> 8 & 0xFF)]
                | indexes[0x200 + (fourBytes >>> 16 & 0xFF)]
                | indexes[0x300 + (fourBytes >>> 24)];
    }

    private static int width(int alphabetSize) {
        return Math.max(1, Integer.SIZE - Integer.numberOfLeadingZeros(alphabetSize - 1));
    }
}
