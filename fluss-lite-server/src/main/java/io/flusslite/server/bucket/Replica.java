package io.flusslite.server.bucket;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.batch.BatchFilter;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TableOptions;
import io.flusslite.server.disk.Disk;
import io.flusslite.server.kv.KvCloseMode;
import io.flusslite.server.kv.KvStore;
import io.flusslite.server.log.BucketState;
import io.flusslite.server.log.LocalLog;
import io.flusslite.server.log.LogView;
import io.flusslite.server.retention.BucketHistory;
import io.flusslite.server.retention.LocalRetention;
import io.flusslite.server.tiering.RemoteLog;
import io.flusslite.server.tiering.TieredLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One node's copy of a bucket: its log, its store, and how much of them is committed. Only the
 * bucket's owner changes it. Any thread may take its views, which are immutable.
 */
final class Replica {
    private static final Logger LOG = LoggerFactory.getLogger(Replica.class);

    private static final Set<ErrorCode> OWN_FAULTS =
            EnumSet.of(ErrorCode.STORAGE, ErrorCode.CORRUPT, ErrorCode.INTERNAL);

    /** Replaying so many records takes a second or so. */
    private static final long SHORT_REPLAY_RECORDS = 1 << 18;

    private static final int TAIL_READ_BYTES = 1 << 20;

    private final BucketId id;
    private final Path folder;
    private final Supplier<BucketHistory> history;
    private final RemoteLog remoteLog;
    private final BucketContext context;
    private final BooleanSupplier hasStandIn;
    private final BucketStore store;
    private final Set<Runnable> watchers = ConcurrentHashMap.newKeySet();
    private volatile TableInfo table;
    private volatile LogView appended = LogView.empty();
    private volatile LogView committed = LogView.empty();

    /** Why it serves nothing. */
    private volatile @Nullable FlussLiteException outOfService;

    private @Nullable LocalLog log;

    Replica(
            BucketId id,
            TableInfo table,
            Path folder,
            Supplier<BucketHistory> history,
            RemoteLog remoteLog,
            BucketContext context,
            BooleanSupplier hasStandIn) {
        this.hasStandIn = hasStandIn;
        this.id = id;
        this.table = table;
        this.folder = folder;
        this.history = history;
        this.remoteLog = remoteLog;
        this.context = context;
        store = new BucketStore(folder.resolve("kv"));
    }

    BucketId id() {
        return id;
    }

    TableInfo table() {
        return table;
    }

    String name() {
        return id.describe(table.path());
    }

    BucketHistory history() {
        return history.get();
    }

    RemoteLog remoteLog() {
        return remoteLog;
    }

    BucketStore store() {
        return store;
    }

    Set<Runnable> watchers() {
        return watchers;
    }

    Optional<FlussLiteException> failure() {
        return Optional.ofNullable(outOfService);
    }

    /** The local log as of the last {@link #show}, committed or not. */
    LogView appended() {
        return appended;
    }

    /** The local log below the high watermark. */
    LogView committed() {
        return committed;
    }

    /** The log that readers may see. Throws if it is out of service. */
    TieredLog readable() {
        requireInService();
        return new TieredLog(committed, remoteLog.view(), history().logStart());
    }

    LocalLog log() {
        requireInService();
        return requireNonNull(log);
    }

    /** A primary-key bucket's rows at the high watermark: all, less what the tail after it adds. */
    long committedRowCount() throws IOException {
        long rows = log().state().rowCount();
        LogView all = log().view();
        LogView.ReadLimit kindsOnly =
                new LogView.ReadLimit(
                        Optional.of(Set.of()),
                        BatchFilter.NONE,
                        TAIL_READ_BYTES,
                        Integer.MAX_VALUE);
        for (long offset = committed.endOffset(); offset < all.endOffset(); ) {
            for (ByteBuffer bytes : all.read(offset, kindsOnly)) {
                Batch batch = Batch.read(bytes);
                rows -= BucketState.rowsAdded(batch);
                offset = batch.endOffset();
            }
        }
        return rows;
    }

    /** Recovers the log. Of what it has, only what is no longer local is known to be committed. */
    void open() {
        try {
            closeLog();
            log = LocalLog.open(folder.resolve("log"), context.log().segmentBytes());
            outOfService = null;
            show(log.view().startOffset());
        } catch (IOException | RuntimeException e) {
            takeOutOfService(explain(e));
        }
    }

    /** Moves a log that cannot be opened to {@code log.SUFFIX}, and opens an empty one. */
    void setAside(String suffix) throws IOException {
        Disk.move(folder.resolve("log"), aside(suffix));
        open();
    }

    /** Makes every append durable, as far as log.durability asks. */
    void sync() {
        LocalLog local = log();
        try {
            if (context.log().durability() == Durability.FSYNC) {
                local.sync();
            }
        } catch (IOException | RuntimeException e) {
            throw fail(e); // What the disk holds is now unknown, and only recovery can tell.
        }
    }

    /** Shows followers all that is appended, and readers what lies below the high watermark. */
    void show(long highWatermark) {
        boolean moved = highWatermark != committed.endOffset();
        appended = log().view();
        committed = appended.upTo(highWatermark);
        if (moved) {
            wakeWatchers();
        }
    }

    void wakeWatchers() {
        watchers.forEach(Runnable::run);
    }

    /** Cuts off the records from an offset on, none of which is committed. */
    void truncate(long offset) {
        try {
            store.closeIfPast(offset);
            log().truncate(offset);
        } catch (IOException | RuntimeException e) {
            throw fail(e);
        }
        show(committed.endOffset());
    }

    /** Moves the log to {@code log.SUFFIX}, which it returns, and begins anew from a state. */
    Path restartFrom(BucketState.Saved state, String suffix) {
        try {
            store.close(KvCloseMode.DISCARD_UNPERSISTED_STATE);
            Path aside = aside(suffix);
            log().restartFrom(state, aside);
            show(state.endOffset());
            return aside;
        } catch (IOException | RuntimeException e) {
            throw fail(e);
        }
    }

    /**
     * Where {@link #catchUpStore} should run. A short one must not queue behind long recoveries.
     */
    Executor poolForStore() {
        long from = store.appliedOffset();
        boolean isShort =
                (store.isOpen() || history().snapshots().isEmpty())
                        && from >= committed.startOffset()
                        && committed.endOffset() - from <= SHORT_REPLAY_RECORDS;
        return isShort ? context.owners() : context.recoverers();
    }

    /** Recovers the store if need be, and brings it up to the high watermark. */
    KvStore catchUpStore() throws IOException {
        return store.catchUp(
                table,
                readable(),
                () ->
                        new KvRecovery(
                                context,
                                table,
                                store.folder(),
                                readable(),
                                log().state(),
                                history));
    }

    /** Takes up the table's new options. The store needs a new writer afterwards. */
    void alter(TableInfo altered) {
        store.dropWriter();
        if (table.definition().kvCompression() != altered.definition().kvCompression()) {
            store.close(KvCloseMode.PRESERVE_LOCAL_STATE);
        }
        table = altered;
    }

    /** Deletes and rolls local segments as they are due, and bounds the next recovery's work. */
    void tidy() throws IOException {
        LocalLog local = log();
        Map<String, String> options = table.definition().options();
        long highWatermark = committed.endOffset();
        long deleteBelow =
                Math.min(
                        highWatermark,
                        LocalRetention.deleteBelow(
                                local.view().segmentStarts(),
                                TableOptions.LOCAL_SEGMENTS.get(options),
                                remoteLog.view().copiedEnd(),
                                history(),
                                table.schema().hasPrimaryKey()));
        // Asked last: a backup that begins after this reads metadata which allows the deletion.
        if (context.remote().janitor().isHeld()) {
            deleteBelow = 0;
        }
        committed = committed.from(deleteBelow); // Readers must know before a file is gone.
        local.deleteBelow(deleteBelow); // First, as all else here needs room on the disk.
        Optional<Duration> rollAge = context.log().rollAge();
        if (rollAge.isPresent()) {
            long ageMillis =
                    Math.min(
                            rollAge.get().toMillis(), TableOptions.LOG_TTL.get(options).toMillis());
            local.rollIfBegunBefore(context.clock().millis() - ageMillis);
        }
        show(highWatermark);
        local.checkpointIfDue();
    }

    /** Frees everything. Later calls fail with {@code reason}. */
    void close(FlussLiteException reason) throws IOException {
        try {
            closeLog();
        } finally {
            takeOutOfService(reason);
            store.close(KvCloseMode.DISCARD_UNPERSISTED_STATE);
        }
    }

    /** Takes it out of service, and returns what to throw. */
    FlussLiteException fail(Exception cause) {
        FlussLiteException failure = explain(cause);
        takeOutOfService(failure);
        return forClients(failure);
    }

    /** A fault of this copy alone is no reason to give up, if another is about to take over. */
    FlussLiteException forClients(FlussLiteException failure) {
        return OWN_FAULTS.contains(failure.code()) && hasStandIn.getAsBoolean()
                ? new FlussLiteException(
                        ErrorCode.NOT_LEADER,
                        String.valueOf(failure.getMessage()),
                        failure.getCause())
                : failure;
    }

    private FlussLiteException explain(Exception cause) {
        FlussLiteException failure =
                FlussLiteException.from(cause).during(name() + " is out of service");
        LOG.error("{}", failure.getMessage(), failure.getCause());
        return failure;
    }

    private void takeOutOfService(FlussLiteException reason) {
        outOfService = reason;
        wakeWatchers();
    }

    private void requireInService() {
        FlussLiteException reason = outOfService;
        if (reason != null) {
            throw forClients(reason);
        }
    }

    private void closeLog() throws IOException {
        LocalLog closing = log;
        log = null;
        if (closing != null) {
            closing.close();
        }
    }

    private Path aside(String suffix) {
        Path aside = folder.resolve("log." + suffix);
        return Files.exists(aside) ? aside(suffix + "+") : aside;
    }
}
