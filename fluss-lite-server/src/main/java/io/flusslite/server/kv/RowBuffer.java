package io.flusslite.server.kv;

import io.flusslite.common.column.Words;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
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
    private static final long ODD = 0x9E3779B97F4A7C15L;

    private static final int HEAD_WORDS = 1;
    private static final int ROOM_SHIFT = 25;
    private static final int KEY_SHIFT = 47;
    private static final int ROW_MASK = (1 << ROOM_SHIFT) - 1;
    private static final int ROOM_MASK = (1 << (KEY_SHIFT - ROOM_SHIFT)) - 1;

    /** Unknown to writers, so that none can choose keys that collide. */
    private final long seed = ThreadLocalRandom.current().nextLong();

    private final PagePool pool;
    private final Arena entries;
    private Arena slots;
    private int slotCount;
    private int size;
    private int end = ABSENT + 1;
    private long writtenWords;

    RowBuffer(PagePool pool) {
        this.pool = pool;
        entries = new Arena(pool);
        slots = new Arena(pool);
    }

    long memoryBytes() {
        return entries.bytes() + slots.bytes();
    }

    /** Of all mutations, those that were overwritten included. */
    long writtenBytes() {
        return writtenWords * Long.BYTES;
    }

    /** Puts all in order, or none if memory runs out. */
    void putAll(List<KvStore.Mutation> mutations) {
        int words = 0;
        for (KvStore.Mutation mutation : mutations) {
            words += HEAD_WORDS + Arena.wordsFor(mutation.key().length) + rowWords(mutation);
        }
        entries.growTo(Math.addExact(end, words));
        growSlots(size + mutations.size());
        writtenWords += words;
        for (KvStore.Mutation mutation : mutations) {
            put(mutation);
        }
    }

    /** A key's entry, or {@link #ABSENT}. */
    int find(byte[] key) {
        return size == 0 ? ABSENT : (int) slots.get(slotOf(key, hash(key)));
    }

    byte[] key(int entry) {
        return entries.read(entry + HEAD_WORDS, keyLength(entry));
    }

    /** Null if the key is removed. */
    byte @Nullable [] row(int entry) {
        int length = ((int) entries.get(entry) & ROW_MASK) - 1;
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

    private void put(KvStore.Mutation mutation) {
        byte[] key = mutation.key();
        byte[] row = mutation.row();
        int hash = hash(key);
        int slot = slotOf(key, hash);
        int entry = (int) slots.get(slot);
        if (entry == ABSENT || roomWords(entry) < rowWords(mutation)) {
            size += entry == ABSENT ? 1 : 0;
            entry = add(key, rowWords(mutation));
            slots.set(slot, (long) hash << Integer.SIZE | entry);
        }
        entries.set(entry, (entries.get(entry) & ~ROW_MASK) | (row == null ? 0 : row.length + 1));
        if (row != null) {
            entries.write(rowStart(entry), row);
        }
    }

    private int add(byte[] key, int roomWords) {
        int entry = end;
        entries.set(entry, (long) key.length << KEY_SHIFT | (long) roomWords << ROOM_SHIFT);
        for (int at = 0; at < key.length; at += Long.BYTES) {
            entries.set(entry + HEAD_WORDS + at / Long.BYTES, Words.getLongPadded(key, at));
        }
        end = rowStart(entry) + roomWords;
        return entry;
    }

    /** The key's slot, or the free one where it belongs. */
    private int slotOf(byte[] key, int hash) {
        int mask = slotCount - 1;
        for (int slot = hash & mask; ; slot = (slot + 1) & mask) {
            long held = slots.get(slot);
            if (held == 0 || ((int) (held >>> Integer.SIZE) == hash && hasKey((int) held, key))) {
                return slot;
            }
        }
    }

    private boolean hasKey(int entry, byte[] key) {
        boolean equal = keyLength(entry) == key.length;
        for (int at = 0; equal && at < key.length; at += Long.BYTES) {
            equal =
                    entries.get(entry + HEAD_WORDS + at / Long.BYTES)
                            == Words.getLongPadded(key, at);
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

    private int hash(byte[] key) {
        long hash = seed + key.length;
        for (int at = 0; at < key.length; at += Long.BYTES) {
            hash = fold(hash ^ Words.getLongPadded(key, at));
        }
        return (int) fold(hash);
    }

    /** Both halves of a product, so that every bit of the value reaches every bit of the result. */
    private static long fold(long value) {
        return (value * ODD) ^ Math.multiplyHigh(value, ODD);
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

    private static int rowWords(KvStore.Mutation mutation) {
        byte[] row = mutation.row();
        // The head holds twice the largest row, which is more than its encoding can add.
        return row == null
                ? 0
                : Arena.wordsFor(Objects.checkIndex(row.length, ROW_MASK - Long.BYTES));
    }
}
