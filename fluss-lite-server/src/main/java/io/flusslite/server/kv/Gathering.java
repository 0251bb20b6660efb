package io.flusslite.server.kv;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows of some keys, as the layers of a store fill them in, one layer after the other. Once a
 * layer has given its share of bytes, the later keys are given up. So are the keys from a row on
 * that is too large to copy. Not thread-safe.
 */
final class Gathering {
    static final int NONE = -1;

    private final List<byte[]> keys;
    private final int layerBytes;
    private final int maxRowBytes;
    private final byte[] @Nullable [] rows;
    private final BitSet unknown = new BitSet();
    private int keptKeys;
    private long room;

    Gathering(List<byte[]> keys, int layerBytes, int maxRowBytes) {
        this.keys = keys;
        this.layerBytes = layerBytes;
        this.maxRowBytes = maxRowBytes;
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

    /** Whether a key's row is small enough to be copied. If not, the key is given up. */
    boolean admits(int index, int rowBytes) {
        if (rowBytes > maxRowBytes) {
            giveUpFrom(index);
        }
        return rowBytes <= maxRowBytes;
    }

    void put(int index, byte @Nullable [] row) {
        rows[index] = row;
        unknown.clear(index);
        room -= row == null ? 0 : row.length;
        if (room < 0) {
            giveUpFrom(index + 1);
        }
    }

    /** The row, or null, of each key that was not given up. */
    List<byte @Nullable []> rows() {
        return Arrays.asList(rows).subList(0, keptKeys);
    }

    private void giveUpFrom(int index) {
        unknown.clear(index, keptKeys);
        Arrays.fill(rows, index, keptKeys, null);
        keptKeys = index;
    }
}
