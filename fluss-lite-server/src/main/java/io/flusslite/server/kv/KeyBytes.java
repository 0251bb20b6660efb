package io.flusslite.server.kv;

import io.flusslite.common.column.Words;
import java.util.concurrent.ThreadLocalRandom;

/** Reads an encoded key, {@code data[from..to)}, a word at a time. */
final class KeyBytes {
    private static final long ODD = 0x9E3779B97F4A7C15L;

    private KeyBytes() {}

    /** Eight bytes, little-endian, with zeros from {@code to} on. */
    static long word(byte[] data, int at, int to) {
        long word = Words.getLongPadded(data, at);
        return to - at >= Long.BYTES ? word : word & ~(-1L << (Byte.SIZE * (to - at)));
    }

    /** Unknown to writers, so that none can choose keys that collide. */
    static long newSeed() {
        return ThreadLocalRandom.current().nextLong();
    }

    static int hash(long seed, byte[] data, int from, int to) {
        long hash = seed + to - from;
        for (int at = from; at < to; at += Long.BYTES) {
            hash = fold(hash ^ word(data, at, to));
        }
        return (int) fold(hash);
    }

    static int hash(long seed, byte[] key) {
        return hash(seed, key, 0, key.length);
    }

    /** Both halves of a product, so that every bit of the value reaches every bit of the result. */
    private static long fold(long value) {
        return (value * ODD) ^ Math.multiplyHigh(value, ODD);
    }
}
