package io.flusslite.server.ingest;

import java.util.stream.LongStream;

/** Recognizes keys by a 64-bit hash. When it is full, it goes on recognizing those that it has. */
final class SeenKeys {
    /** They take 64 MB. */
    static final int MAX_KEYS = 6_000_000;

    private final int maxKeys;
    private long[] slots = new long[1 << 10];
    private int size;
    private boolean overflowed;

    SeenKeys(int maxKeys) {
        this.maxKeys = maxKeys;
    }

    /** Notes a key, and tells whether it has come before. */
    boolean repeats(byte[] key) {
        long hash = hash(key);
        int slot = slotOf(hash);
        if (slots[slot] == hash) {
            return true;
        } else if (size == maxKeys) {
            overflowed = true;
            return false;
        }
        slots[slot] = hash;
        if (++size > slots.length / 4 * 3) {
            long[] old = slots;
            slots = new long[2 * old.length];
            LongStream.of(old)
                    .filter(kept -> kept != 0)
                    .forEach(kept -> slots[slotOf(kept)] = kept);
        }
        return false;
    }

    boolean overflowed() {
        return overflowed;
    }

    private int slotOf(long hash) {
        int slot = (int) (hash >>> Integer.SIZE) & (slots.length - 1);
        while (slots[slot] != 0 && slots[slot] != hash) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }

    /** Never 0, which marks a free slot. */
    private static long hash(byte[] key) {
        long hash = key.length;
        for (byte next : key) {
            hash = (hash ^ Byte.toUnsignedLong(next)) * 0x9E3779B97F4A7C15L;
            hash ^= hash >>> 29;
        }
        return hash == 0 ? 1 : hash;
    }
}
