package io.flusslite.server.bucket;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.segment.LogSlice;
import io.flusslite.common.table.TableInfo;
import io.flusslite.server.disk.Disk;
import io.flusslite.server.kv.KvCloseMode;
import io.flusslite.server.kv.KvStore;
import io.flusslite.server.kv.KvWriter;
import io.flusslite.server.log.BucketState;
import io.flusslite.server.retention.BucketHistory;
import io.flusslite.server.retention.StoredSnapshot;
import io.flusslite.server.tiering.TieredLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings a bucket's store up to the end of its log, through the remote part if need be. It starts
 * from the first of these that is sound and whose changelog is still there: the local store, a
 * snapshot (newest first), nothing at all.
 */
record KvRecovery(
        BucketContext context,
        TableInfo table,
        Path folder,
        TieredLog log,
        BucketState state,
        Supplier<BucketHistory> histories) {
    private static final Logger LOG = LoggerFactory.getLogger(KvRecovery.class);
    private static final int READ_BYTES = 1 << 20;
    private static final int MAX_RESTORES = 5;

    /** A store from which {@link #replay} can go on. */
    KvStore open() throws IOException {
        KvStore store = openLocal();
        for (int attempt = 0; store == null; attempt++) {
            if (attempt == MAX_RESTORES) {
                throw FlussLiteException.of(
                        ErrorCode.UNAVAILABLE,
                        "Snapshots of %s are retired faster than they are downloaded. Raise kv.snapshot.interval or kv.snapshot.num-retained.",
                        table.path());
            }
            store = replaceLocal(histories.get()) ? openFolder() : null;
        }
        return store;
    }

    static long appliedOffset(KvStore store) {
        return store.applied().map(KvStore.Applied::offset).orElse(0L);
    }

    private KvStore openFolder() {
        return context.kv().open(folder, table.definition().kvCompression());
    }

    private @Nullable KvStore openLocal() throws IOException {
        if (!Files.exists(folder)) {
            return null;
        }
        KvStore store = null;
        try {
            store = openFolder();
            if (store.applied().filter(this::isInLog).isPresent()) {
                KvStore sound = store;
                store = null;
                return sound;
            }
        } catch (FlussLiteException e) {
            if (e.code() == ErrorCode.INCOMPATIBLE) {
                throw e;
            }
            context.disk().requireRoom(0); // A full disk says nothing against the store.
            LOG.warn("Rebuilding the store in {}. {}", folder, e.getMessage());
        } finally {
            if (store != null) {
                store.close(KvCloseMode.DISCARD_UNPERSISTED_STATE);
            }
        }
        return null;
    }

    private boolean isInLog(KvStore.Applied applied) {
        return applied.tableId() == table.id()
                && applied.offset() >= log.startOffset()
                && state.contains(applied.offset(), applied.epoch());
    }

    /**
     * The local store is removed only when its replacement is in hand. Returns false if the
     * snapshot was retired meanwhile.
     */
    private boolean replaceLocal(BucketHistory history) throws IOException {
        Path restored = folder.resolveSibling(folder.getFileName() + ".restoring");
        List<String> failures = new ArrayList<>();
        for (int i = history.snapshots().size() - 1; i >= 0; i--) {
            StoredSnapshot snapshot = history.snapshots().get(i);
            if (snapshot.logOffset() < log.startOffset()) {
                break;
            }
            Disk.deleteTree(restored);
            try {
                context.snapshots().restore(snapshot, restored);
            } catch (FlussLiteException e) {
                if (histories.get().find(snapshot.id()).isEmpty()) {
                    return false;
                }
                LOG.warn(
                        "Passing over snapshot {} of {}. {}",
                        snapshot.id(),
                        folder,
                        e.getMessage());
                failures.add(String.valueOf(e.getMessage()));
                continue;
            }
            new Lineage(snapshot.id()).write(restored);
            discardLocal();
            Disk.move(restored, folder);
            return true;
        }
        Disk.deleteTree(restored);
        if (log.startOffset() > 0) {
            throw FlussLiteException.of(
                    ErrorCode.CORRUPT,
                    "The rows of %s cannot be recovered: the store in %s is unusable, the log begins"
                            + " at offset %d, and no snapshot from there on is whole. %s",
                    table.path(),
                    folder,
                    log.startOffset(),
                    String.join(" ", failures));
        }
        discardLocal();
        return true;
    }

    /** By way of a rename, so that a crash cannot leave half a store that looks whole. */
    private void discardLocal() throws IOException {
        Path discarded = folder.resolveSibling(folder.getFileName() + ".discarded");
        Disk.deleteTree(discarded);
        if (Files.exists(folder)) {
            Disk.move(folder, discarded);
            Disk.deleteTree(discarded);
        }
    }

    /** Applies what the store lacks of a committed log. */
    static void replay(TableInfo table, TieredLog log, KvStore store, Path folder)
            throws IOException {
        KvWriter writer = new KvWriter(table, store);
        long offset = appliedOffset(store);
        while (offset < log.endOffset()) {
            try {
                LogSlice slice = log.read(offset, Optional.empty(), READ_BYTES);
                for (ByteBuffer bytes : slice.batches()) {
                    Batch batch = Batch.read(bytes);
                    long end = Math.min(batch.endOffset(), slice.endOffset());
                    writer.replay(batch, offset, end);
                    offset = end;
                }
            } catch (FlussLiteException e) {
                throw e.during("Cannot replay offset " + offset + " into " + folder);
            }
        }
    }
}
