package io.flusslite.server.kv;

import io.flusslite.common.column.BytesVector;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The latest mutation of each key, in a hash table outside the heap. Beside a memtable's sorted
 * list it reaches a key in two steps and not twenty, and overwrites a row in place. It pays for
 * order only when it is drained. Many threads may read it, while none writes.
 *
 * <pre>
 * slot   32 bits of the key's hash | 32 bits: where its entry is; 0 if the slot is free
 * entry  head | the key, padded with zeros to whole words | room for the row
 * head   17 bits: the key's length | 22 bits: the room, in words | 25 bits: the row's length plus 1; 0 if removed
 * </pre>
 */
final class RowBuffer {
    /** What {@link #find} gives for a key that it knows nothing of. */
    static final int ABSENT = 0;

    private static final int MIN_SLOTS = PagePool.PAGE_BYTES / Long.BYTES;

    private static final int HEAD_WORDS = 1;
    private static final int ROOM_SHIFT = 25;
    private static final int KEY_SHIFT = 47;
    private static final int ROW_MASK = (1 << ROOM_SHIFT) - 1;
    private static final int ROOM_MASK = (1 << (KEY_SHIFT - ROOM_SHIFT)) - 1;

    /** As many keys as {@link #prefetch} should get at a time. */
    static final int PREFETCH_KEYS = 64;

    private static final int LINE_WORDS = 8;

    /**
     * Keeps the compiler from dropping the loads of a prefetch. Nothing reads it, so races do not
     * matter.
     */
    @SuppressWarnings("UnusedVariable")
    private long prefetched;

    /** All that a buffer is, besides its pages. */
    record Shape(long seed, int slotCount, int size, int end, long writtenWords) {
        static final int BYTES = 2 * Long.BYTES + 3 * Integer.BYTES;

        static Shape read(ByteBuffer in) {
            return new Shape(in.getLong(), in.getInt(), in.getInt(), in.getInt(), in.getLong());
        }

        void write(ByteBuffer out) {
            out.putLong(seed).putInt(slotCount).putInt(size).putInt(end).putLong(writtenWords);
        }

        long contentBytes() {
            return ((long) slotCount + end) * Long.BYTES;
        }
    }

    private final long seed;
    private final PagePool pool;
    private final Arena entries;
    private Arena slots;
    private int slotCount;
    private int size;
    private int end;
    private long writtenWords;

    RowBuffer(PagePool pool) {
        this(pool, new Shape(KeyBytes.newSeed(), 0, 0, ABSENT + 1, 0));
    }

    /** Unless the shape is an empty buffer's, the caller must fill the {@link #content}. */
    RowBuffer(PagePool pool, Shape shape) {
        this.pool = pool;
        entries = new Arena(pool);
        slots = new Arena(pool);
        seed = shape.seed();
        slotCount = shape.slotCount();
        size = shape.size();
        end = shape.end();
        writtenWords = shape.writtenWords();
    }

    Shape shape() {
        return new Shape(seed, slotCount, size, end, writtenWords);
    }

    /** Views of the memory that is in use, in a fixed order. */
    List<ByteBuffer> content() {
        List<ByteBuffer> content = new ArrayList<>(slots.views(slotCount));
        content.addAll(entries.views(end));
        return content;
    }

    int hash(byte[] key) {
        return KeyBytes.hash(seed, key);
    }

    long memoryBytes() {
        return entries.bytes() + slots.bytes();
    }

    /** Of all mutations, those that were overwritten included. */
    long writtenBytes() {
        return writtenWords * Long.BYTES;
    }

    /** Puts all in order, or none if memory runs out. */
    void putAll(Mutations mutations) {
        int count = mutations.size();
        int[] hashes = new int[count];
        int words = 0;
        for (int i = 0; i < count; i++) {
            hashes[i] = mutations.hash(seed, i);
            words +=
                    HEAD_WORDS
                            + Arena.wordsFor(mutations.keys().length(i))
                            + rowWords(mutations, i);
        }
        entries.growTo(Math.addExact(end, words));
        growSlots(size + count);
        writtenWords += words;
        for (int i = 0; i < count; i++) {
            if (i % PREFETCH_KEYS == 0) {
                prefetch(hashes, i);
            }
            put(mutations, i, hashes[i]);
        }
    }

    /**
     * Draws the slots and entries of the next keys into the processor's cache. A search spends its
     * time waiting for memory, and these loads, which depend on no other key's, wait together.
     */
    void prefetch(int[] hashes, int from) {
        if (size == 0) {
            return;
        }
        int to = Math.min(hashes.length, from + PREFETCH_KEYS);
        int mask = slotCount - 1;
        long loaded = 0;
        for (int i = from; i < to; i++) {
            loaded += slots.get(hashes[i] & mask);
        }
        int[] likely = new int[to - from];
        for (int i = from; i < to; i++) {
            likely[i - from] = (int) slots.get(nextCandidate(hashes[i], hashes[i]));
        }
        int usualWords = Math.min(end / size, 4 * LINE_WORDS);
        for (int entry : likely) {
            int last = Math.min(entry + usualWords, end - 1);
            for (int word = entry; word < last; word += LINE_WORDS) {
                loaded += entries.get(word);
            }
            loaded += entries.get(last);
        }
        prefetched = loaded;
    }

    /** A key's entry, or {@link #ABSENT}. */
    int find(byte[] key, int hash) {
        return size == 0 ? ABSENT : (int) slots.get(slotOf(key, 0, key.length, hash));
    }

    byte[] key(int entry) {
        return entries.read(entry + HEAD_WORDS, keyLength(entry));
    }

    /** Negative if the key is removed. */
    int rowLength(int entry) {
        return ((int) entries.get(entry) & ROW_MASK) - 1;
    }

    /** Null if the key is removed. */
    byte @Nullable [] row(int entry) {
        int length = rowLength(entry);
        return length < 0 ? null : entries.read(rowStart(entry), length);
    }

    /** Every entry, in the order of the keys' unsigned bytes. */
    int[] inKeyOrder() {
        int[] all = new int[size];
        for (int slot = 0, found = 0; found < size; slot++) {
            int entry = (int) slots.get(slot);
            if (entry != ABSENT) {
                all[found++] = entry;
            }
        }
        Arrays.sort(all); // So that the keys are first read as they lie in memory.
        KeySort.sort(all, this::keyLength, (entry, word) -> entries.get(entry + HEAD_WORDS + word));
        return all;
    }

    void release() {
        entries.release();
        slots.release();
        size = 0;
    }

    private void put(Mutations mutations, int index, int hash) {
        BytesVector keys = mutations.keys();
        BytesVector rows = mutations.rows();
        int slot = slotOf(keys.data(), keys.start(index), keys.start(index + 1), hash);
        int entry = (int) slots.get(slot);
        if (entry == ABSENT || roomWords(entry) < rowWords(mutations, index)) {
            size += entry == ABSENT ? 1 : 0;
            entry =
                    add(
                            keys.data(),
                            keys.start(index),
                            keys.start(index + 1),
                            rowWords(mutations, index));
            slots.set(slot, (long) hash << Integer.SIZE | entry);
        }
        entries.set(
                entry,
                (entries.get(entry) & ~ROW_MASK)
                        | (rows.isNull(index) ? 0 : rows.length(index) + 1));
        entries.write(rowStart(entry), rows.data(), rows.start(index), rows.length(index));
    }

    private int add(byte[] key, int from, int to, int roomWords) {
        int entry = end;
        entries.set(entry, (long) (to - from) << KEY_SHIFT | (long) roomWords << ROOM_SHIFT);
        for (int at = from, word = entry + HEAD_WORDS; at < to; at += Long.BYTES, word++) {
            entries.set(word, KeyBytes.word(key, at, to));
        }
        end = rowStart(entry) + roomWords;
        return entry;
    }

    /** The key's slot, or the free one where it belongs. */
    private int slotOf(byte[] key, int from, int to, int hash) {
        for (int slot = nextCandidate(hash, hash); ; slot = nextCandidate(slot + 1, hash)) {
            int entry = (int) slots.get(slot);
            if (entry == ABSENT || hasKey(entry, key, from, to)) {
                return slot;
            }
        }
    }

    /** The first slot from a position on that is free or has the hash. */
    private int nextCandidate(int position, int hash) {
        int mask = slotCount - 1;
        for (int slot = position & mask; ; slot = (slot + 1) & mask) {
            long held = slots.get(slot);
            if (held == 0 || (int) (held >>> Integer.SIZE) == hash) {
                return slot;
            }
        }
    }

    private boolean hasKey(int entry, byte[] key, int from, int to) {
        boolean equal = keyLength(entry) == to - from;
        for (int at = from, word = entry + HEAD_WORDS; equal && at < to; at += Long.BYTES, word++) {
            equal = entries.get(word) == KeyBytes.word(key, at, to);
        }
        return equal;
    }

    /** A quarter of the slots stays free, which keeps the probes short. */
    private void growSlots(int keys) {
        int count = Math.max(slotCount, MIN_SLOTS);
        while (keys > count / 4 * 3) {
            count *= 2;
        }
        if (count == slotCount) {
            return;
        }
        Arena grown = new Arena(pool);
        grown.growTo(count);
        grown.fillWithZeros();
        for (int old = 0; old < slotCount; old++) {
            long held = slots.get(old);
            if (held != 0) {
                int slot = (int) (held >>> Integer.SIZE) & (count - 1);
                while (grown.get(slot) != 0) {
                    slot = (slot + 1) & (count - 1);
                }
                grown.set(slot, held);
            }
        }
        slots.release();
        slots = grown;
        slotCount = count;
    }

    private int keyLength(int entry) {
        return (int) (entries.get(entry) >>> KEY_SHIFT);
    }

    private int roomWords(int entry) {
        return (int) (entries.get(entry) >>> ROOM_SHIFT) & ROOM_MASK;
    }

    private int rowStart(int entry) {
        return entry + HEAD_WORDS + Arena.wordsFor(keyLength(entry));
    }

    private static int rowWords(Mutations mutations, int index) {
        // The head holds twice the largest row, which is more than its encoding can add.
        return Arena.wordsFor(
                Objects.checkIndex(mutations.rows().length(index), ROW_MASK - Long.BYTES));
    }
}
