package io.flusslite.server.kv;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Keeps one kind of write buffer within a limit over all stores, by naming the fullest. RocksDB
 * alone would flush whichever memtable is being written, however small, and leave idle ones full.
 */
final class WriteBuffers {
    private final long limitBytes;
    private final Map<KvStore, Long> bytesByStore = new HashMap<>();
    private long totalBytes;

    WriteBuffers(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    /** Notes the size of a store's buffer, and returns a store to write out, if one must be. */
    synchronized Optional<KvStore> note(KvStore store, long bytes) {
        totalBytes += bytes - Objects.requireNonNullElse(bytesByStore.put(store, bytes), 0L);
        if (totalBytes <= limitBytes) {
            return Optional.empty();
        }
        KvStore fullest =
                Collections.max(bytesByStore.entrySet(), Map.Entry.comparingByValue()).getKey();
        forget(fullest);
        return Optional.of(fullest);
    }

    synchronized void forget(KvStore store) {
        totalBytes -= Objects.requireNonNullElse(bytesByStore.remove(store), 0L);
    }
}
