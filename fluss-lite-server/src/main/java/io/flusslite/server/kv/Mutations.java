package io.flusslite.server.kv;

import io.flusslite.common.column.BytesVector;
import io.flusslite.common.column.RowBatch;
import org.jspecify.annotations.Nullable;

/**
 * Keys in the order of their writes, each with its new row, or with null its removal. They lie end
 * to end, since objects that wait for a commit would keep the collector busy.
 */
public record Mutations(BytesVector keys, BytesVector rows) {
    public Mutations() {
        this(new BytesVector(), new BytesVector());
    }

    /** Empty, with room for about these rows or so many bytes, whichever is less. */
    static Mutations withRoomFor(RowBatch like, int maxBytes) {
        Mutations empty = new Mutations();
        int bytes = (int) Math.min(like.memoryBytes(), maxBytes);
        empty.keys.makeRoom(like.size(), like.size() * Long.BYTES);
        empty.rows.makeRoom(like.size(), bytes);
        return empty;
    }

    public Mutations add(byte[] key, byte @Nullable [] row) {
        keys.append(key);
        if (row == null) {
            rows.appendNull();
        } else {
            rows.append(row);
        }
        return this;
    }

    int size() {
        return keys.size();
    }

    int hash(long seed, int index) {
        return KeyBytes.hash(seed, keys.data(), keys.start(index), keys.start(index + 1));
    }

    byte @Nullable [] row(int index) {
        return rows.isNull(index) ? null : rows.get(index);
    }
}
