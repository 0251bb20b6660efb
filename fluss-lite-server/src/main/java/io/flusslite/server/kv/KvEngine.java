package io.flusslite.server.kv;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.KvCompression;
import io.flusslite.server.disk.Disk;
import io.flusslite.server.disk.Heap;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.Executor;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompressionType;
import org.rocksdb.DataBlockIndexType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.WriteBufferManager;

/**
 * Opens stores that all share one memory budget. RocksDB is loaded when the first needs it, so a
 * server with only log tables never pays for it. What is shared lives as long as the process.
 */
public final class KvEngine {
    private static final long MAX_MEMTABLE_BYTES = 64 << 20;
    private static final int BLOCK_BYTES = 8 << 10;
    private static final int BLOOM_BITS_PER_KEY = 10;

    private final long rocksBytes;
    private final Path libraryDirectory;
    private final Drains drains;
    private final WriteBuffers memtables;
    private final Map<KvCompression, Options> options = new EnumMap<>(KvCompression.class);

    /** RocksDB's library is unpacked into {@code libraryDirectory}, where a kill leaks nothing. */
    public KvEngine(long memoryBudgetBytes, Path libraryDirectory, Executor drainers) {
        this.libraryDirectory = libraryDirectory;
        // By default the JVM allows as much direct memory as heap, and the network needs some.
        long bufferBytes = Math.min(memoryBudgetBytes / 2, Heap.BYTES / 3);
        drains = new Drains(bufferBytes, drainers);
        rocksBytes = memoryBudgetBytes - bufferBytes;
        memtables = new WriteBuffers(rocksBytes * 3 / 8); // Below RocksDB's own trigger.
    }

    /** Opens the store in a folder. Without the folder it is empty, and makes that when it must. */
    public KvStore open(Path directory, KvCompression compression) {
        KvStore store =
                new KvStore(
                        directory,
                        () -> {
                            Disk.createDirectories(directory);
                            Options shared = options(compression);
                            return new Database(
                                    RocksDB.open(shared, directory.toString()), shared, directory);
                        },
                        drains,
                        memtables);
        return (hasDatabase(directory) ? store.load() : store).unpark();
    }

    /** Opens a snapshot's files without changing any. */
    public KvStore openReadOnly(Path directory) {
        return new KvStore(
                        directory,
                        () -> {
                            Options shared = options(KvCompression.NONE);
                            return new Database(
                                    RocksDB.openReadOnly(shared, directory.toString()),
                                    shared,
                                    directory);
                        },
                        drains,
                        memtables)
                .load();
    }

    /** Whether a file of a checkpoint never changes, so that later snapshots can share it. */
    public static boolean isImmutable(String fileName) {
        return fileName.endsWith(".sst");
    }

    private static boolean hasDatabase(Path directory) {
        try {
            return Files.exists(directory)
                    && Disk.list(directory).stream()
                            .anyMatch(file -> !file.endsWith(ParkedRows.FILE));
        } catch (IOException e) {
            throw FlussLiteException.from(e);
        }
    }

    private synchronized Options options(KvCompression compression) throws IOException {
        if (options.isEmpty()) {
            loadLibrary();
            Options shared = newOptions();
            options.put(
                    KvCompression.NONE, shared.setCompressionType(CompressionType.NO_COMPRESSION));
            options.put(
                    KvCompression.LZ4,
                    new Options(shared).setCompressionType(CompressionType.LZ4_COMPRESSION));
            options.put(
                    KvCompression.ZSTD,
                    new Options(shared).setCompressionType(CompressionType.ZSTD_COMPRESSION));
        }
        return requireNonNull(options.get(compression));
    }

    private void loadLibrary() throws IOException {
        Files.createDirectories(libraryDirectory);
        try {
            NativeLibraryLoader.getInstance().loadLibrary(libraryDirectory.toString());
        } catch (UnsatisfiedLinkError e) {
            throw new FlussLiteException(
                    ErrorCode.STORAGE,
                    "Cannot load RocksDB from %s (%s). The data folder must not be mounted noexec."
                            .formatted(libraryDirectory, e.getMessage()),
                    e);
        }
    }

    /** Memtables take up to half of RocksDB's share, charged to the cache, which has the rest. */
    private Options newOptions() {
        LRUCache cache = new LRUCache(rocksBytes);
        BlockBasedTableConfig tables =
                new BlockBasedTableConfig()
                        .setBlockCache(cache)
                        .setBlockSize(BLOCK_BYTES)
                        .setDataBlockIndexType(DataBlockIndexType.kDataBlockBinaryAndHash)
                        .setFilterPolicy(new BloomFilter(BLOOM_BITS_PER_KEY))
                        .setCacheIndexAndFilterBlocks(true)
                        .setPinL0FilterAndIndexBlocksInCache(true);
        return new Options()
                .setCreateIfMissing(true)
                .setTableFormatConfig(tables)
                .setWriteBufferManager(new WriteBufferManager(rocksBytes / 2, cache))
                .setWriteBufferSize(Math.min(MAX_MEMTABLE_BYTES, rocksBytes / 4))
                .setArenaBlockSize(256 << 10)
                .setAllowConcurrentMemtableWrite(false)
                .setMemtableWholeKeyFiltering(true)
                .setMaxBackgroundJobs(Math.max(2, Runtime.getRuntime().availableProcessors() / 2))
                .setMaxFileOpeningThreads(1)
                // Preallocating would take tens of megabytes of disk for each bucket.
                .setAllowFAllocate(false)
                .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
                .setKeepLogFileNum(2)
                .setMaxLogFileSize(1 << 20)
                .setMaxManifestFileSize(4 << 20)
                .setStatsDumpPeriodSec(0)
                .setStatsPersistPeriodSec(0);
    }
}
