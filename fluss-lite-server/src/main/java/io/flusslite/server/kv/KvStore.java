package io.flusslite.server.kv;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.server.disk.Heap;
import java.io.Closeable;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.rocksdb.Checkpoint;
import org.rocksdb.FlushOptions;
import org.rocksdb.MutableColumnFamilyOptions;
import org.rocksdb.MutableDBOptions;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Status;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One RocksDB database, from encoded key to stored row. Thread-safe; closing waits for running
 * calls. The changelog is its write-ahead log, so RocksDB's own is off, and each write also records
 * how much of the changelog the store then holds.
 */
public final class KvStore implements Closeable {
    /** No encoded key is empty, so this one is free, and sorts before all rows. */
    private static final byte[] APPLIED_KEY = {};

    private static final byte APPLIED_VERSION = 1;
    private static final int APPLIED_BYTES = 1 + 2 * Long.BYTES + 2 * Integer.BYTES;

    /** The most that one get may load, were every row as large as the largest. */
    private static final int MAX_GET_BYTES = Heap.scaled(8 << 20);

    private static final int MAX_GET_KEYS = 8_192;

    private static final long BUSY_MEMTABLE_BYTES = 16 << 20;
    private static final double MEMTABLE_FILTER_RATIO = 0.01;

    /** The store holds the changelog below {@code offset}, whose last record has {@code epoch}. */
    public record Applied(long tableId, long offset, int epoch) {}

    /** A key's new row, or with null its removal. */
    public record Mutation(byte[] key, byte @Nullable [] row) {}

    /** Takes rows in key order, and says whether it wants another. */
    public interface RowSink {
        /** The array is reused after the call. */
        boolean accept(byte[] row);
    }

    interface Call<T> {
        T run() throws RocksDBException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(KvStore.class);

    private final RocksDB db;
    private final WriteBuffers buffers;
    private final Path directory;
    private final ReadWriteLock lifetime = new ReentrantReadWriteLock();
    private final AtomicBoolean filtersMemtables = new AtomicBoolean();
    private final Set<KvView> views = ConcurrentHashMap.newKeySet();
    private boolean closed;

    /** Of all rows ever stored. It is kept beside {@link Applied}. */
    private volatile int largestRowBytes = 1;

    KvStore(RocksDB db, Path directory, WriteBuffers buffers) {
        this.buffers = buffers;
        this.db = db;
        this.directory = directory;
    }

    /** Reads what the store knows of itself. If that fails, the store is closed. */
    KvStore load() {
        try {
            byte[] stored =
                    whileOpen(() -> Objects.requireNonNullElse(db.get(APPLIED_KEY), APPLIED_KEY));
            if (stored.length > 0) {
                Json.requireVersion(stored[0], APPLIED_VERSION, "The store in " + directory);
                largestRowBytes = ByteBuffer.wrap(stored).getInt(APPLIED_BYTES - Integer.BYTES);
            }
            return this;
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Empty if nothing was ever applied. */
    public Optional<Applied> applied() {
        return whileOpen(
                () -> Optional.ofNullable(db.get(APPLIED_KEY)).map(KvStore::decodeApplied));
    }

    /** The row, or null, of each of the first keys: at least one, and as many as memory allows. */
    public List<byte @Nullable []> getSome(List<byte[]> keys) {
        int affordable = Math.max(1, Math.min(MAX_GET_KEYS, MAX_GET_BYTES / largestRowBytes));
        return whileOpen(
                () -> db.multiGetAsList(keys.subList(0, Math.min(keys.size(), affordable))));
    }

    /** Applies the mutations in order, all or none. */
    public void apply(List<Mutation> mutations, Applied applied) {
        Optional<KvStore> fullest =
                whileOpen(
                        () -> {
                            try (WriteBatch batch = new WriteBatch();
                                    WriteOptions options = new WriteOptions().setDisableWAL(true)) {
                                int largest = largestRowBytes;
                                for (Mutation mutation : inKeyOrder(mutations)) {
                                    if (mutation.row() == null) {
                                        batch.delete(mutation.key());
                                    } else {
                                        batch.put(mutation.key(), mutation.row());
                                        largest = Math.max(largest, mutation.row().length);
                                    }
                                }
                                largestRowBytes = largest;
                                batch.put(APPLIED_KEY, encode(applied));
                                db.write(options, batch);
                                long memtableBytes =
                                        db.getLongProperty("rocksdb.cur-size-active-mem-table");
                                filterMemtablesIfBusy(memtableBytes);
                                return buffers.note(this, memtableBytes);
                            }
                        });
        fullest.ifPresent(KvStore::startFlush);
    }

    /**
     * Gives the rows after a key to the sink, or all rows if the key is empty.
     *
     * @return the last key given, if the sink stopped and more rows follow
     */
    public Optional<byte[]> scanAfter(byte[] key, RowSink sink) {
        return iterateAfter(key, rows -> drain(rows, sink).filter(last -> rows.isValid()));
    }

    /**
     * Runs a search with an iterator that stands after a key. It reads no further than the search
     * does.
     */
    <T> T iterateAfter(byte[] key, Function<RocksIterator, T> search) {
        return whileOpen(
                () -> {
                    try (ReadOptions options = new ReadOptions().setFillCache(false);
                            RocksIterator rows = db.newIterator(options)) {
                        rows.seek(Arrays.copyOf(key, key.length + 1)); // The next possible key.
                        T found = search.apply(rows);
                        rows.status(); // An iterator that fails looks like one that has ended.
                        return found;
                    }
                });
    }

    /** The rows as they are now, until the view or the store is closed. */
    public KvView openView() {
        return whileOpen(
                () -> {
                    KvView view = new KvView(this, db);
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

    /** Writes the memtable out, so that a checkpoint right after has little to wait for. */
    public void flush() {
        whileOpen(
                () -> {
                    try (FlushOptions options = new FlushOptions().setWaitForFlush(true)) {
                        buffers.forget(this);
                        db.flush(options);
                        return true;
                    }
                });
    }

    /** Reads every block of every file from the disk, and throws if one fails its checksum. */
    public void verify() {
        whileOpen(
                () -> {
                    db.verifyChecksum();
                    return true;
                });
    }

    /** Links a consistent copy of the store into a new folder. */
    public void checkpoint(Path target) {
        whileOpen(
                () -> {
                    try (Checkpoint checkpoint = Checkpoint.create(db)) {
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
        lifetime.writeLock().lock();
        try {
            if (!closed) {
                closed = true;
                views.forEach(KvView::release);
                views.clear();
                buffers.forget(this);
                try (db) {
                    if (mode == KvCloseMode.DISCARD_UNPERSISTED_STATE) {
                        avoidFlush();
                    }
                }
            }
        } finally {
            lifetime.writeLock().unlock();
        }
    }

    /** A filter spares most gets the walk through a memtable, but is too large for every store. */
    private void filterMemtablesIfBusy(long memtableBytes) throws RocksDBException {
        if (memtableBytes > BUSY_MEMTABLE_BYTES && !filtersMemtables.getAndSet(true)) {
            db.setOptions(
                    MutableColumnFamilyOptions.builder()
                            .setMemtablePrefixBloomSizeRatio(MEMTABLE_FILTER_RATIO)
                            .build());
        }
    }

    /** On this database alone: the options that it was opened with are shared. */
    private void avoidFlush() {
        try {
            db.setDBOptions(MutableDBOptions.builder().setAvoidFlushDuringShutdown(true).build());
        } catch (RocksDBException e) {
            LOG.warn("The store in {} may flush as it closes: {}", directory, e.getMessage());
        }
    }

    /** For another store's writer, who must not fail for this one's sake. */
    private void startFlush() {
        try (FlushOptions options =
                new FlushOptions().setWaitForFlush(false).setAllowWriteStall(true)) {
            whileOpen(
                    () -> {
                        db.flush(options);
                        return true;
                    });
        } catch (FlussLiteException e) {
            LOG.debug("No flush: {}", e.getMessage());
        }
    }

    static FlussLiteException failure(RocksDBException e, Path directory) {
        boolean corrupt =
                e.getStatus() != null && e.getStatus().getCode() == Status.Code.Corruption;
        return new FlussLiteException(
                corrupt ? ErrorCode.CORRUPT : ErrorCode.STORAGE,
                "RocksDB failed in %s: %s".formatted(directory, e.getMessage()),
                e);
    }

    /**
     * Neighbours share their path through the memtable. The sort is stable, so the last still wins.
     */
    private static List<Mutation> inKeyOrder(List<Mutation> mutations) {
        List<Mutation> sorted = new ArrayList<>(mutations);
        sorted.sort((a, b) -> Arrays.compareUnsigned(a.key(), b.key()));
        return sorted;
    }

    /** If the sink stops, returns the last key given, and leaves the iterator just past it. */
    static Optional<byte[]> drain(RocksIterator rows, RowSink sink) {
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

    private byte[] encode(Applied applied) {
        return ByteBuffer.allocate(APPLIED_BYTES)
                .put(APPLIED_VERSION)
                .putLong(applied.tableId())
                .putLong(applied.offset())
                .putInt(applied.epoch())
                .putInt(largestRowBytes)
                .array();
    }

    private static Applied decodeApplied(byte[] stored) {
        ByteBuffer bytes = ByteBuffer.wrap(stored).position(1);
        return new Applied(bytes.getLong(), bytes.getLong(), bytes.getInt());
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
            throw failure(e, directory);
        } finally {
            lifetime.readLock().unlock();
        }
    }
}
