package io.flusslite.server.bucket;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.TableInfo;
import io.flusslite.server.kv.KvCloseMode;
import io.flusslite.server.kv.KvStore;
import io.flusslite.server.kv.KvWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A primary-key bucket's store through its life: recovered on first use, reopened with new options,
 * and closed after a failure, to be recovered again. The log has every row, so no failure here
 * loses one. Only {@link #ifOpen} may be called from outside the bucket's owner.
 */
final class BucketStore {
    private static final Logger LOG = LoggerFactory.getLogger(BucketStore.class);

    /** An open store and its one writer. */
    record Open(KvStore store, KvWriter writer) {}

    private final Path folder;
    private volatile @Nullable Open open;

    BucketStore(Path folder) {
        this.folder = folder;
    }

    Path folder() {
        return folder;
    }

    Optional<KvStore> ifOpen() {
        return Optional.ofNullable(open).map(Open::store);
    }

    /** Nothing may be uncommitted while it is closed. */
    KvStore open(TableInfo table, Supplier<KvRecovery> recovery) throws IOException {
        if (open == null) {
            KvStore store = recovery.get().recover();
            open = new Open(store, new KvWriter(table, store));
        }
        return require().store();
    }

    /** Throws if it has failed since it was opened. Trying again recovers it. */
    Open require() {
        Open current = open;
        if (current == null) {
            throw FlussLiteException.of(
                    ErrorCode.UNAVAILABLE, "The store in %s is being recovered.", folder);
        }
        return current;
    }

    /** Takes up a table's new options. Nothing may be uncommitted. */
    void alter(TableInfo before, TableInfo after) {
        if (before.definition().kvCompression() != after.definition().kvCompression()) {
            close(KvCloseMode.PRESERVE_LOCAL_STATE);
        }
        open = ifOpen().map(store -> new Open(store, new KvWriter(after, store))).orElse(null);
    }

    /** Applies the whole log, which must be committed. */
    void commit(long endOffset) {
        Open current = open;
        try {
            if (current != null) {
                current.writer().commit(endOffset);
            }
        } catch (FlussLiteException e) {
            LOG.warn(
                    "Closing a store, to recover it from its log when it is next needed. {}",
                    e.getMessage());
            close(KvCloseMode.DISCARD_UNPERSISTED_STATE);
        }
    }

    void close(KvCloseMode mode) {
        Optional<KvStore> closing = ifOpen();
        open = null;
        closing.ifPresent(store -> store.close(mode));
    }
}
