package io.flusslite.server.kv;

import io.flusslite.common.json.Json;
import io.flusslite.server.kv.KvStore.Applied;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/** What is stored along with a store's rows: its format's version, and how far it has come. */
final class Mark {
    static final int BYTES = 1 + 2 * Long.BYTES + Integer.BYTES;

    private static final byte VERSION = 1;

    private Mark() {}

    static Applied read(byte[] mark, Path directory) {
        ByteBuffer bytes = ByteBuffer.wrap(mark);
        Json.requireVersion(bytes.get(), VERSION, "The store in " + directory);
        return new Applied(bytes.getLong(), bytes.getLong(), bytes.getInt());
    }

    static byte[] of(Applied applied) {
        return ByteBuffer.allocate(BYTES)
                .put(VERSION)
                .putLong(applied.tableId())
                .putLong(applied.offset())
                .putInt(applied.epoch())
                .array();
    }
}
