package io.flusslite.server.kv;

import io.flusslite.common.column.BytesVector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An index over mutations that have not reached the store, which finds a key's latest. Not
 * thread-safe.
 */
final class Overlay {
    private static final long SEED = KeyBytes.newSeed();

    private static final int MIN_SLOTS = 16;

    /** What a mutation takes here, at most. */
    private static final int BYTES_FOR_KEY = 4 * (Long.BYTES + Integer.BYTES);

    private final List<Mutations> pieces = new ArrayList<>();

    /**
     * For each slot, its piece's number plus 1, and its index there. A free slot is 0. Half of them
     * are.
     */
    private long[] places = new long[MIN_SLOTS];

    private int[] hashes = new int[MIN_SLOTS];
    private int keyCount;
    private long memoryBytes;

    long memoryBytes() {
        return memoryBytes;
    }

    /** A key's row once the mutations are applied to the committed one. */
    byte @Nullable [] row(byte[] key, byte @Nullable [] committed) {
        long place = places[slotOf(key, 0, key.length, KeyBytes.hash(SEED, key))];
        return place == 0 ? committed : piece(place).row((int) place);
    }

    /** Takes in a piece's mutation. No earlier piece may get one afterwards. */
    void note(Mutations piece, int index) {
        if (pieces.isEmpty() || !pieces.get(pieces.size() - 1).equals(piece)) {
            pieces.add(piece);
        }
        if (2 * keyCount == places.length) {
            grow();
        }
        BytesVector keys = piece.keys();
        int hash = piece.hash(SEED, index);
        int slot = slotOf(keys.data(), keys.start(index), keys.start(index + 1), hash);
        keyCount += places[slot] == 0 ? 1 : 0;
        places[slot] = (long) pieces.size() << Integer.SIZE | index;
        hashes[slot] = hash;
        memoryBytes += BYTES_FOR_KEY + keys.length(index) + piece.rows().length(index);
    }

    void noteAll(Mutations piece) {
        for (int index = 0; index < piece.size(); index++) {
            note(piece, index);
        }
    }

    private Mutations piece(long place) {
        return pieces.get((int) (place >>> Integer.SIZE) - 1);
    }

    /** The key's slot, or the free one where it belongs. */
    private int slotOf(byte[] data, int from, int to, int hash) {
        int mask = places.length - 1;
        int slot = hash & mask;
        while (places[slot] != 0
                && !(hashes[slot] == hash && hasKey(places[slot], data, from, to))) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    private boolean hasKey(long place, byte[] data, int from, int to) {
        BytesVector keys = piece(place).keys();
        return Arrays.equals(
                keys.data(), keys.start((int) place), keys.start((int) place + 1), data, from, to);
    }

    private void grow() {
        long[] oldPlaces = places;
        int[] oldHashes = hashes;
        places = new long[2 * oldPlaces.length];
        hashes = new int[places.length];
        int mask = places.length - 1;
        for (int old = 0; old < oldPlaces.length; old++) {
            if (oldPlaces[old] != 0) {
                int slot = oldHashes[old] & mask;
                while (places[slot] != 0) {
                    slot = (slot + 1) & mask;
                }
                places[slot] = oldPlaces[old];
                hashes[slot] = oldHashes[old];
            }
        }
    }
}
