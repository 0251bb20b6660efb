package io.flusslite.flink.source.state;

import java.util.Arrays;

/** An encoded primary key. Snapshots are read in this order. */
public record Key(byte[] bytes) implements Comparable<Key> {
    @Override
    public int compareTo(Key other) {
        return Arrays.compareUnsigned(bytes, other.bytes);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Key key && Arrays.equals(bytes, key.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }

    /** Leaves the bytes out: they are users' data, and Flink logs splits. */
    @Override
    public String toString() {
        return "a key of " + bytes.length + " bytes";
    }
}
