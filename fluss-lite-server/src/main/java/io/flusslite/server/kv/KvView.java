package io.flusslite.server.kv;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.Snapshot;

/**
 * A store's rows as they were at one moment. Thread-safe. It pins no file or memtable: it only
 * keeps compaction from dropping the rows that it sees. It ends with its store at the latest.
 *
 * <p>Locks are taken in one order: the store's lifetime, and then this.
 */
public final class KvView implements AutoCloseable {
    private final KvStore store;
    private final RocksDB db;
    private final Snapshot snapshot;
    private volatile boolean released;

    KvView(KvStore store, RocksDB db) {
        this.store = store;
        this.db = db;
        snapshot = db.getSnapshot();
    }

    public boolean isOpen() {
        return !released;
    }

    /**
     * Gives the sink the rows after a key that begin with one of the prefixes. Throws UNAVAILABLE
     * once the view or its store is closed.
     *
     * @return the last key given, if the sink stopped and more rows follow
     */
    public Optional<byte[]> scan(List<byte[]> prefixes, byte[] afterKey, KvStore.RowSink sink) {
        return store.whileOpen(() -> scan(KeyRange.of(prefixes, afterKey), sink));
    }

    /** Waits for a running scan. A second close does nothing. */
    @Override
    public void close() {
        store.release(this);
    }

    /** The caller keeps the database open meanwhile. */
    synchronized void release() {
        if (!released) {
            released = true;
            db.releaseSnapshot(snapshot);
        }
    }

    private synchronized Optional<byte[]> scan(List<KeyRange> ranges, KvStore.RowSink sink)
            throws RocksDBException {
        if (released) {
            throw new FlussLiteException(ErrorCode.UNAVAILABLE, "The view has just closed.");
        }
        Optional<byte[]> last = Optional.empty();
        for (KeyRange range : ranges) {
            // With an upper bound, a seek does not walk the deleted rows that lie past the range.
            try (Slice end = range.to().map(Slice::new).orElse(null);
                    ReadOptions options = new ReadOptions().setSnapshot(snapshot);
                    RocksIterator rows = db.newIterator(within(options, range, end))) {
                rows.seek(range.from());
                if (last.isEmpty()) {
                    last = KvStore.feed(rows, sink);
                }
                if (rows.isValid()) {
                    return last;
                }
                rows.status(); // An iterator that fails looks like one that has ended.
            }
        }
        return Optional.empty();
    }

    /** A scan to the end would only push the rows that lookups want out of the cache. */
    private static ReadOptions within(ReadOptions options, KeyRange range, @Nullable Slice end) {
        options.setFillCache(range.to().isPresent());
        return end == null ? options : options.setIterateUpperBound(end);
    }
}
