package io.flusslite.server.kv;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows of some keys, as the layers of a store fill them in, one layer after the other. Once a
 * layer has given its share of bytes, the later keys are given up. Not thread-safe.
 */
final class Gathering {
    static final int NONE = -1;

    private final List<byte[]> keys;
    private final int layerBytes;
    private final byte[] @Nullable [] rows;
    private final BitSet unknown = new BitSet();
    private int keptKeys;
    private long room;

    Gathering(List<byte[]> keys, int layerBytes) {
        this.keys = keys;
        this.layerBytes = layerBytes;
        rows = new byte[keys.size()][];
        keptKeys = keys.size();
        unknown.set(0, keptKeys);
    }

    List<byte[]> keys() {
        return keys;
    }

    /** Returns the index of the first key that is still unknown, or {@link #NONE}. */
    int beginLayer() {
        room = layerBytes;
        return unknown.nextSetBit(0);
    }

    int nextUnknown(int after) {
        return unknown.nextSetBit(after + 1);
    }

    void put(int index, byte @Nullable [] row) {
        rows[index] = row;
        unknown.clear(index);
        room -= row == null ? 0 : row.length;
        if (room < 0) {
            unknown.clear(index, keptKeys);
            Arrays.fill(rows, index + 1, keptKeys, null);
            keptKeys = index + 1;
        }
    }

    /** The row, or null, of each key that was not given up: at least the first. */
    List<byte @Nullable []> rows() {
        return Arrays.asList(rows).subList(0, keptKeys);
    }
}
