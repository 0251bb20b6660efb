package io.flusslite.server.kv;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.rocksdb.EnvOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.IngestExternalFileOptions;
import org.rocksdb.MutableColumnFamilyOptions;
import org.rocksdb.MutableDBOptions;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.ReadTier;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileWriter;
import org.rocksdb.Status;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A store's RocksDB, and the ways into it. Its store keeps it open during a call, and lets one
 * thread write.
 */
final class Database {
    private static final Logger LOG = LoggerFactory.getLogger(Database.class);

    /** No encoded key is empty, so this one is free, and sorts before all rows. */
    private static final byte[] MARK_KEY = {};

    /** From this size on a buffer is worth a file of its own, and passes the memtable by. */
    private static final long MIN_FILE_BYTES = 4 << 20;

    private static final int USUAL_ROW_BYTES = 512;
    private static final String NEW_FILE = "draining";
    private static final long BUSY_MEMTABLE_BYTES = 16 << 20;
    private static final double MEMTABLE_FILTER_RATIO = 0.01;

    /** Takes a key's row, or with null its removal. */
    private interface Target {
        void take(byte[] key, byte @Nullable [] row) throws RocksDBException;
    }

    private final RocksDB db;
    private final Options options;
    private final Path directory;
    private boolean filtersMemtables;

    /** The options are those that it was opened with, which stay their engine's. */
    Database(RocksDB db, Options options, Path directory) {
        this.db = db;
        this.options = options;
        this.directory = directory;
    }

    static FlussLiteException failure(RocksDBException e, Path directory) {
        boolean corrupt =
                e.getStatus() != null && e.getStatus().getCode() == Status.Code.Corruption;
        return new FlussLiteException(
                corrupt ? ErrorCode.CORRUPT : ErrorCode.STORAGE,
                "RocksDB failed in %s: %s".formatted(directory, e.getMessage()),
                e);
    }

    /** For reading. */
    RocksDB rocks() {
        return db;
    }

    /** Fills in one key's row. A multi-get would answer a damaged block as if there were no row. */
    void fill(Gathering found, int index) throws RocksDBException {
        found.put(index, db.get(found.keys().get(index)));
    }

    /** Fills in one key's row. Throws rather than read from the disk. */
    void fillFromCache(Gathering found, int index) throws RocksDBException {
        byte[] key = found.keys().get(index);
        try (ReadOptions cached = new ReadOptions().setReadTier(ReadTier.BLOCK_CACHE_TIER)) {
            byte[] head = new byte[USUAL_ROW_BYTES];
            int length = db.get(cached, key, head);
            if (length != RocksDB.NOT_FOUND && found.admits(index, length)) {
                found.put(
                        index,
                        length <= head.length ? Arrays.copyOf(head, length) : db.get(cached, key));
            }
        }
    }

    /** What was written along with the latest rows. */
    Optional<byte[]> mark() throws RocksDBException {
        return Optional.ofNullable(db.get(MARK_KEY));
    }

    /** Writes a buffer's rows and a mark, all or none. Returns the size of the memtable. */
    long write(RowBuffer rows, byte[] mark) throws RocksDBException, IOException {
        if (rows.memoryBytes() < MIN_FILE_BYTES) {
            writeToMemtable(rows, mark);
        } else {
            writeAsFile(rows, mark);
        }
        long memtableBytes = db.getLongProperty("rocksdb.cur-size-active-mem-table");
        filterMemtablesIfBusy(memtableBytes);
        return memtableBytes;
    }

    void flush() throws RocksDBException {
        try (FlushOptions waiting = new FlushOptions().setWaitForFlush(true)) {
            db.flush(waiting);
        }
    }

    void startFlush() throws RocksDBException {
        try (FlushOptions atOnce =
                new FlushOptions().setWaitForFlush(false).setAllowWriteStall(true)) {
            db.flush(atOnce);
        }
    }

    void close(KvCloseMode mode) {
        try (db) {
            if (mode == KvCloseMode.DISCARD_UNPERSISTED_STATE) {
                // On this database alone: the options that it was opened with are shared.
                db.setDBOptions(
                        MutableDBOptions.builder().setAvoidFlushDuringShutdown(true).build());
            }
        } catch (RocksDBException e) {
            LOG.warn("The store in {} may flush as it closes: {}", directory, e.getMessage());
        }
    }

    private void writeToMemtable(RowBuffer rows, byte[] mark) throws RocksDBException {
        try (WriteBatch batch = new WriteBatch();
                WriteOptions unlogged = new WriteOptions().setDisableWAL(true)) {
            copy(
                    rows,
                    mark,
                    (key, row) -> {
                        if (row == null) {
                            batch.delete(key);
                        } else {
                            batch.put(key, row);
                        }
                    });
            db.write(unlogged, batch);
        }
    }

    /** Every write has the mark, so RocksDB finds an overlap and flushes the older ones first. */
    private void writeAsFile(RowBuffer rows, byte[] mark) throws RocksDBException, IOException {
        Path file = directory.resolve(NEW_FILE);
        Files.deleteIfExists(file); // After a crash it may be a link to a live file.
        try (EnvOptions environment = new EnvOptions();
                SstFileWriter writer = new SstFileWriter(environment, options);
                IngestExternalFileOptions moving =
                        new IngestExternalFileOptions().setMoveFiles(true)) {
            writer.open(file.toString());
            copy(
                    rows,
                    mark,
                    (key, row) -> {
                        if (row == null) {
                            writer.delete(key);
                        } else {
                            writer.put(key, row);
                        }
                    });
            writer.finish();
            db.ingestExternalFile(List.of(file.toString()), moving);
        } finally {
            Files.deleteIfExists(file);
        }
    }

    private static void copy(RowBuffer rows, byte[] mark, Target target) throws RocksDBException {
        target.take(MARK_KEY, mark);
        for (int entry : rows.inKeyOrder()) {
            target.take(rows.key(entry), rows.row(entry));
        }
    }

    /** A filter spares most gets the walk through a memtable, but is too large for every store. */
    private void filterMemtablesIfBusy(long memtableBytes) throws RocksDBException {
        if (memtableBytes > BUSY_MEMTABLE_BYTES && !filtersMemtables) {
            filtersMemtables = true;
            db.setOptions(
                    MutableColumnFamilyOptions.builder()
                            .setMemtablePrefixBloomSizeRatio(MEMTABLE_FILTER_RATIO)
                            .build());
        }
    }
}
