package io.flusslite.server.kv;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.server.disk.Heap;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.rocksdb.Checkpoint;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * From encoded key to stored row: the {@link RecentRows}, over a RocksDB that is made when they are
 * first drained. A read by key looks in both; a read in key order drains first. The changelog is
 * its write-ahead log, so RocksDB's own is off, and each drain also records how much of the
 * changelog RocksDB then holds. Thread-safe; closing waits for running calls.
 */
public final class KvStore implements Closeable {

    /** One get ends with the row that takes it past this, in a buffer or in RocksDB. */
    private static final int MAX_GET_BYTES = Heap.scaled(4 << 20);

    /** So few that the rows are still in the processor's cache when they are used. */
    private static final int MAX_GET_KEYS = 512;

    private static final int MAX_KEYS_AT_HAND = 16;
    private static final int MAX_BYTES_AT_HAND = 64 << 10;

    /** The store holds the changelog below {@code offset}, whose last record has {@code epoch}. */
    public record Applied(long tableId, long offset, int epoch) {}

    /** Takes rows in key order, and says whether it wants another. */
    public interface RowSink {
        /** The array is reused after the call. */
        boolean accept(byte[] row);
    }

    private interface RowRead {
        void fill(Database database, Gathering found, int index) throws RocksDBException;
    }

    interface Call<T> {
        T run() throws RocksDBException, IOException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(KvStore.class);

    private final Path directory;
    private final Call<Database> opener;
    private final Drains drains;
    private final WriteBuffers memtables;
    private final RecentRows recent;
    private final ReadWriteLock lifetime = new ReentrantReadWriteLock();
    private final Set<KvView> views = ConcurrentHashMap.newKeySet();
    private boolean closed;

    /** Held to open the database or write to it, within the lifetime's lock. */
    private final Object draining = new Object();

    private volatile @Nullable Database database;
    private volatile Optional<Applied> applied = Optional.empty();

    private volatile boolean hasFailedToDrain;

    /** An empty store. */
    KvStore(Path directory, Call<Database> opener, Drains drains, WriteBuffers memtables) {
        this.directory = directory;
        this.opener = opener;
        this.drains = drains;
        this.memtables = memtables;
        recent = new RecentRows(drains::newBuffer);
    }

    /** Opens the database, and reads how far it has come. If that fails, the store is closed. */
    KvStore load() {
        try {
            whileOpen(this::database);
            applied = whileOpen(this::stored);
            return this;
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Takes back the rows that {@link #park} set aside, if they still fit what RocksDB has. */
    KvStore unpark() {
        ParkedRows.take(directory, applied, drains::newBuffer)
                .ifPresent(
                        parked -> {
                            applied = Optional.of(parked.reached());
                            recent.resume(new RecentRows.Layer(parked.rows(), parked.reached()));
                            drains.note(this, Drains.weight(parked.rows()));
                        });
        return this;
    }

    /**
     * Sets the recent rows aside for the next open, which then need not replay them. That is a
     * plain copy, where a drain sorts and compresses. It never fails, as the log has the rows.
     */
    public void park() {
        seal();
        try {
            whileOpen(this::parkOldest);
        } catch (FlussLiteException e) {
            LOG.debug("No rows are parked: {}", e.getMessage());
        }
    }

    /** Empty if nothing was ever applied. */
    public Optional<Applied> applied() {
        return whileOpen(() -> applied);
    }

    /** The row, or null, of each of the first keys: at least one, and as many as memory allows. */
    public List<byte @Nullable []> getSome(List<byte[]> keys) {
        List<byte[]> first = keys.subList(0, Math.min(keys.size(), MAX_GET_KEYS));
        return whileOpen(() -> get(first, Integer.MAX_VALUE, Database::fill));
    }

    /**
     * The row, or null, of every key, if they are few and small, and need no wait for the disk or a
     * lock.
     */
    public Optional<List<byte @Nullable []>> getAtHand(List<byte[]> keys) {
        if (keys.size() > MAX_KEYS_AT_HAND || !lifetime.readLock().tryLock()) {
            return Optional.empty();
        }
        try {
            return closed ? Optional.empty() : recent.unlessBusy(() -> getFromMemory(keys));
        } finally {
            lifetime.readLock().unlock();
        }
    }

    /** Applies the mutations in order, all or none. For one thread at a time. */
    public void apply(Mutations mutations, Applied reached) {
        if (hasFailedToDrain) {
            drainSealed(); // Or writes would only fill memory.
        }

        long weight = whileOpen(() -> recent.putAll(mutations, reached));
        applied = Optional.of(reached);
        drains.note(this, weight);
    }

    /**
     * Gives the rows after a key to the sink, or all rows if the key is empty.
     *
     * @return the last key given, if the sink stopped and more rows follow
     */
    public Optional<byte[]> scanAfter(byte[] key, RowSink sink) {
        return iterateAfter(key, rows -> feed(rows, sink).filter(last -> rows.isValid()));
    }

    /**
     * Runs a search with an iterator that stands after a key. It reads no further than the search
     * does.
     */
    <T> T iterateAfter(byte[] key, Function<RocksIterator, T> search) {
        drain();
        return whileOpen(
                () -> {
                    try (ReadOptions options = new ReadOptions().setFillCache(false);
                            RocksIterator rows = database().rocks().newIterator(options)) {
                        rows.seek(Arrays.copyOf(key, key.length + 1)); // The next possible key.
                        T found = search.apply(rows);
                        rows.status(); // An iterator that fails looks like one that has ended.
                        return found;
                    }
                });
    }

    /** The rows as they are now, until the view or the store is closed. */
    public KvView openView() {
        drain();
        return whileOpen(
                () -> {
                    KvView view = new KvView(this, database().rocks());
                    views.add(view);
                    return view;
                });
    }

    /** A closed store has released its views already, so this then does nothing. */
    void release(KvView view) {
        lifetime.readLock().lock();
        try {
            view.release();
            views.remove(view);
        } finally {
            lifetime.readLock().unlock();
        }
    }

    int openViewCount() {
        return views.size();
    }

    /** Writes out what is in memory, so that a checkpoint right after has little to wait for. */
    public void flush() {
        drain();
        whileOpen(
                () -> {
                    memtables.forget(this);
                    database().flush();
                    return true;
                });
    }

    /** Reads every block of every file from the disk, and throws if one fails its checksum. */
    public void verify() {
        whileOpen(
                () -> {
                    database().rocks().verifyChecksum();
                    return true;
                });
    }

    /** Links a consistent copy of the store into a new folder. */
    public void checkpoint(Path target) {
        drain();
        whileOpen(
                () -> {
                    try (Checkpoint checkpoint = Checkpoint.create(database().rocks())) {
                        checkpoint.createCheckpoint(target.toString());
                        return true;
                    }
                });
    }

    /** Closes with {@link KvCloseMode#PRESERVE_LOCAL_STATE}. */
    @Override
    public void close() {
        close(KvCloseMode.PRESERVE_LOCAL_STATE);
    }

    /** Waits for running calls and frees everything. A second close does nothing. */
    public void close(KvCloseMode mode) {
        requireNonNull(mode, "A close mode is needed: the two differ in what a store keeps.");
        if (mode == KvCloseMode.PRESERVE_LOCAL_STATE) {
            seal();
            drainOrNoteFailure();
        }
        lifetime.writeLock().lock();
        try {
            if (!closed) {
                closed = true;
                views.forEach(KvView::release);
                views.clear();
                seal();
                recent.sealed().forEach(layer -> recent.dropOldest());
                memtables.forget(this);
                Optional.ofNullable(database).ifPresent(open -> open.close(mode));
            }
        } finally {
            lifetime.writeLock().unlock();
        }
    }

    /** Ends the open buffer, for the next drain to take. */
    void seal() {
        recent.seal();
        drains.forget(this);
    }

    /** For a caller who must not fail for this store's sake. The store's next write tries again. */
    void drainOrNoteFailure() {
        try {
            drainSealed();
        } catch (RuntimeException thrown) {
            FlussLiteException e = FlussLiteException.from(thrown);
            LOG.atLevel(e.code() == ErrorCode.UNAVAILABLE ? Level.DEBUG : Level.WARN)
                    .log("Rows stay in memory and in the log. {}", e.getMessage());
            hasFailedToDrain = true;
        }
    }

    /** Brings RocksDB up to all that is applied by now. */
    private void drain() {
        seal();
        drainSealed();
    }

    private void drainSealed() {
        // Another store is flushed only when this one's locks are let go.
        whileOpen(this::writeSealed).ifPresent(KvStore::startFlush);
    }

    /** Returns a store whose memtable must be flushed, if there is one. */
    private Optional<KvStore> writeSealed() throws RocksDBException, IOException {
        synchronized (draining) {
            long memtableBytes = -1;
            for (RecentRows.Layer layer : recent.sealed()) {
                memtableBytes = database().write(layer.rows(), Mark.of(layer.applied()));
                recent.dropOldest();
            }
            hasFailedToDrain = false;
            return memtableBytes < 0 ? Optional.empty() : memtables.note(this, memtableBytes);
        }
    }

    /** Only the oldest buffer lies directly on RocksDB, and there is seldom a second. */
    private boolean parkOldest() throws RocksDBException {
        synchronized (draining) {
            Optional<Applied> base = stored();
            recent.sealed().stream()
                    .limit(1)
                    .filter(layer -> drains.mayPark(layer.rows()))
                    .map(layer -> new ParkedRows(base, layer.applied(), layer.rows()))
                    .forEach(parked -> parked.write(directory));
            return true;
        }
    }

    /** For another store's writer, who must not fail for this one's sake. */
    private void startFlush() {
        try {
            whileOpen(
                    () -> {
                        database().startFlush();
                        return true;
                    });
        } catch (FlussLiteException e) {
            LOG.debug("No flush: {}", e.getMessage());
        }
    }

    private List<byte @Nullable []> get(List<byte[]> keys, int maxRowBytes, RowRead read)
            throws RocksDBException {
        Gathering found = new Gathering(keys, MAX_GET_BYTES, maxRowBytes);
        recent.fill(found);
        Database open = database; // Only now: rows may have just moved there.
        if (open != null) {
            for (int i = found.beginLayer(); i != Gathering.NONE; i = found.nextUnknown(i)) {
                read.fill(open, found, i);
            }
        }
        return found.rows();
    }

    private Optional<List<byte @Nullable []>> getFromMemory(List<byte[]> keys) {
        int maxRowBytes = MAX_BYTES_AT_HAND / Math.max(1, keys.size());
        try {
            return Optional.of(get(keys, maxRowBytes, Database::fillFromCache))
                    .filter(rows -> rows.size() == keys.size());
        } catch (RocksDBException notAtHand) {
            return Optional.empty(); // If it is worse than that, the read from the disk says so.
        }
    }

    private Database database() throws RocksDBException, IOException {
        Database open = database;
        if (open != null) {
            return open;
        }
        synchronized (draining) {
            if (database == null) {
                database = opener.run();
            }
            return database;
        }
    }

    /** If the sink stops, returns the last key given, and leaves the iterator just past it. */
    static Optional<byte[]> feed(RocksIterator rows, RowSink sink) {
        byte[] row = new byte[1 << 10];
        for (; rows.isValid(); rows.next()) {
            if (rows.value(row) > row.length) {
                row = rows.value();
            }
            if (!sink.accept(row)) {
                byte[] last = rows.key();
                rows.next();
                return Optional.of(last);
            }
        }
        return Optional.empty();
    }

    private Optional<Applied> stored() throws RocksDBException {
        Database open = database;
        return open == null
                ? Optional.empty()
                : open.mark().map(mark -> Mark.read(mark, directory));
    }

    <T> T whileOpen(Call<T> call) {
        lifetime.readLock().lock();
        try {
            if (closed) {
                throw FlussLiteException.of(
                        ErrorCode.UNAVAILABLE, "The store in %s has just closed.", directory);
            }
            return call.run();
        } catch (RocksDBException e) {
            throw Database.failure(e, directory);
        } catch (IOException e) {
            throw FlussLiteException.from(e);
        } finally {
            lifetime.readLock().unlock();
        }
    }
}
