package io.flusslite.server.kv;

import io.flusslite.common.json.Json;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/**
 * What is stored along with a store's rows: its format's version, and how far it has come.
 *
 * @param largestRowBytes of all rows ever stored
 */
record Mark(KvStore.Applied applied, int largestRowBytes) {
    static final int BYTES = 1 + 2 * Long.BYTES + 2 * Integer.BYTES;

    private static final byte VERSION = 1;

    static Mark read(byte[] mark, Path directory) {
        ByteBuffer bytes = ByteBuffer.wrap(mark);
        Json.requireVersion(bytes.get(), VERSION, "The store in " + directory);
        return new Mark(
                new KvStore.Applied(bytes.getLong(), bytes.getLong(), bytes.getInt()),
                bytes.getInt());
    }

    byte[] bytes() {
        return ByteBuffer.allocate(BYTES)
                .put(VERSION)
                .putLong(applied.tableId())
                .putLong(applied.offset())
                .putInt(applied.epoch())
                .putInt(largestRowBytes)
                .array();
    }
}
