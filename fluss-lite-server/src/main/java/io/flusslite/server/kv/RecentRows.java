package io.flusslite.server.kv;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A store's rows that have not reached RocksDB: an open buffer, and sealed ones that wait to be
 * drained. A buffer leaves only once RocksDB has its rows, so a key that is not here is up to date
 * there. Thread-safe.
 */
final class RecentRows {
    /** A buffer, and what the store holds with it. */
    record Layer(RowBuffer rows, KvStore.Applied applied) {}

    private final Supplier<RowBuffer> newBuffer;
    private final ReadWriteLock lock = new ReentrantReadWriteLock();

    /** The newest is first. */
    private final Deque<Layer> layers = new ArrayDeque<>();

    private @Nullable RowBuffer open;

    RecentRows(Supplier<RowBuffer> newBuffer) {
        this.newBuffer = newBuffer;
    }

    /** Returns the open buffer's {@link Drains#weight}. */
    long putAll(Mutations mutations, KvStore.Applied applied) {
        lock.writeLock().lock();
        try {
            RowBuffer rows = open == null ? newBuffer.get() : open;
            rows.putAll(mutations);
            if (open != null) {
                layers.removeFirst();
            }
            layers.addFirst(new Layer(rows, applied));
            open = rows;
            return Drains.weight(rows);
        } finally {
            lock.writeLock().unlock();
        }
    }

    /** Fills in the rows of the keys that are here. */
    void fill(Gathering found) {
        List<byte[]> keys = found.keys();
        int[] hashes = new int[keys.size()];
        lock.readLock().lock();
        try {
            for (Layer layer : layers) {
                RowBuffer rows = layer.rows();
                Arrays.setAll(hashes, i -> rows.hash(keys.get(i)));
                int prefetchedTo = 0;
                for (int i = found.beginLayer(); i != Gathering.NONE; i = found.nextUnknown(i)) {
                    if (i >= prefetchedTo) {
                        rows.prefetch(hashes, i);
                        prefetchedTo = i + RowBuffer.PREFETCH_KEYS;
                    }
                    int entry = rows.find(keys.get(i), hashes[i]);
                    if (entry != RowBuffer.ABSENT && found.admits(i, rows.rowLength(entry))) {
                        found.put(i, rows.row(entry));
                    }
                }
            }
        } finally {
            lock.readLock().unlock();
        }
    }

    /** Runs a read, unless a write is under way. */
    <T> Optional<T> unlessBusy(Supplier<Optional<T>> read) {
        if (!lock.readLock().tryLock()) {
            return Optional.empty();
        }
        try {
            return read.get();
        } finally {
            lock.readLock().unlock();
        }
    }

    /** Begins with a buffer from before a restart, which takes later writes too. */
    void resume(Layer layer) {
        lock.writeLock().lock();
        try {
            layers.addFirst(layer);
            open = layer.rows();
        } finally {
            lock.writeLock().unlock();
        }
    }

    /** Later writes go to a new buffer. */
    void seal() {
        lock.writeLock().lock();
        try {
            open = null;
        } finally {
            lock.writeLock().unlock();
        }
    }

    /** The sealed buffers, oldest first. They stay as they are until they are dropped. */
    List<Layer> sealed() {
        lock.readLock().lock();
        try {
            List<Layer> sealed =
                    new ArrayList<>(layers).subList(open == null ? 0 : 1, layers.size());
            Collections.reverse(sealed);
            return sealed;
        } finally {
            lock.readLock().unlock();
        }
    }

    /** Frees the oldest buffer, which must be sealed. */
    void dropOldest() {
        lock.writeLock().lock();
        try {
            layers.removeLast().rows().release();
        } finally {
            lock.writeLock().unlock();
        }
    }
}
