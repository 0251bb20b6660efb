package io.flusslite.server.bucket;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.TableInfo;
import io.flusslite.server.kv.KvCloseMode;
import io.flusslite.server.kv.KvStore;
import io.flusslite.server.kv.KvWriter;
import io.flusslite.server.tiering.TieredLog;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A primary-key bucket's store through its life. It only ever holds committed rows. A follower
 * replays them from the log; a leader applies them through its writer, and serves lookups for as
 * long as it has that. After a failure it is closed, to be recovered again: the log has every row.
 */
final class BucketStore {
    private static final Logger LOG = LoggerFactory.getLogger(BucketStore.class);

    /** A store that is up to date, and the one writer that keeps it so. */
    private record Serving(KvStore store, KvWriter writer) {}

    private final Path folder;
    private @Nullable KvStore open;
    private volatile @Nullable Serving serving;

    BucketStore(Path folder) {
        this.folder = folder;
    }

    Path folder() {
        return folder;
    }

    boolean isOpen() {
        return open != null;
    }

    Optional<KvStore> ifOpen() {
        return Optional.ofNullable(open);
    }

    /** How much of the log the store has; 0 while it is closed. */
    long appliedOffset() {
        return open == null ? 0 : KvRecovery.appliedOffset(open);
    }

    /** The store, if it has all that is committed. Any thread may ask. */
    Optional<KvStore> ifServing() {
        return Optional.ofNullable(serving).map(Serving::store);
    }

    /** Opens the store if need be, and applies what it lacks of a committed log. */
    KvStore catchUp(TableInfo table, TieredLog log, Supplier<KvRecovery> recovery)
            throws IOException {
        if (open != null && appliedOffset() < log.startOffset()) {
            close(KvCloseMode.DISCARD_UNPERSISTED_STATE);
        }
        KvStore store = open == null ? recovery.get().open() : open;
        open = store;
        try {
            KvRecovery.replay(table, log, store, folder);
            return store;
        } catch (IOException | RuntimeException e) {
            if (!awaitsSchema(e)) {
                close(KvCloseMode.DISCARD_UNPERSISTED_STATE);
            }
            throw e;
        }
    }

    /**
     * Whether a replay has only stopped before a batch whose schema the node has yet to hear of.
     */
    static boolean awaitsSchema(Exception failure) {
        return FlussLiteException.from(failure).code() == ErrorCode.SCHEMA_NOT_KNOWN;
    }

    /** The store must have caught up with a log that has nothing uncommitted. */
    void serve(TableInfo table) {
        KvStore store = requireNonNull(open);
        serving = new Serving(store, new KvWriter(table, store));
    }

    /** Throws if it has been dropped since the store was served. Trying again brings a new one. */
    KvWriter writer() {
        Serving current = serving;
        if (current == null) {
            throw beingRecovered();
        }
        return current.writer();
    }

    FlussLiteException beingRecovered() {
        return FlussLiteException.of(
                ErrorCode.UNAVAILABLE, "The store in %s is being recovered.", folder);
    }

    /** Only the loss of every in-sync copy can cut a log below what its store has. */
    void closeIfPast(long offset) {
        if (appliedOffset() > offset) {
            close(KvCloseMode.DISCARD_UNPERSISTED_STATE);
        }
    }

    /** Forgets what is uncommitted. The store stays open, and falls behind. */
    void dropWriter() {
        serving = null;
    }

    /** Applies what the writer has below a committed offset. */
    void commit(long offset) {
        Serving current = serving;
        try {
            if (current != null) {
                current.writer().commit(offset);
            }
        } catch (FlussLiteException e) {
            LOG.warn(
                    "Closing a store, to recover it from its log when it is next needed. {}",
                    e.getMessage());
            close(KvCloseMode.DISCARD_UNPERSISTED_STATE);
        }
    }

    void close(KvCloseMode mode) {
        KvStore closing = open;
        serving = null;
        open = null;
        if (closing != null) {
            closing.close(mode);
        }
    }
}
