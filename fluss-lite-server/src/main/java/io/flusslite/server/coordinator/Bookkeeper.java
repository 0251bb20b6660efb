package io.flusslite.server.coordinator;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TableInfo;
import io.flusslite.server.control.Catalog;
import io.flusslite.server.metastore.CoordinatorStore;
import io.flusslite.server.peer.PeerMessages.LogSummary;
import io.flusslite.server.retention.BucketHistory;
import io.flusslite.server.retention.Change;
import io.flusslite.server.retention.Ledger;
import io.flusslite.server.retention.RetentionRules;
import io.flusslite.server.retention.SnapshotUpload;
import io.flusslite.server.retention.StoredSnapshot;
import io.flusslite.server.tiering.Janitor;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** Keeps the {@link Ledger}: the one path by which a lease or a history changes. */
final class Bookkeeper {

    private final CoordinatorStore store;
    private final Catalog catalog;
    private final Ledger ledger;
    private final RetentionRules retention;

    private final Janitor janitor;

    Bookkeeper(CoordinatorStore store, Catalog catalog, int retainedSnapshots, Janitor janitor) {
        this.store = store;
        this.catalog = catalog;
        this.janitor = janitor;
        ledger = store.loadLeases();
        retention = new RetentionRules(ledger, retainedSnapshots);
        store.loadHistories(catalog).forEach(ledger::apply);
    }

    Ledger ledger() {
        return ledger;
    }

    RetentionRules retention() {
        return retention;
    }

    /** Makes each change durable, applies it, and then removes what it has freed. */
    void commit(List<Change> changes) {
        for (Change change : changes) {
            store.write(change);
            apply(change);
        }
    }

    /**
     * The new snapshot's id; empty if its bucket, its leader or the snapshot that it builds on is
     * gone.
     */
    OptionalLong commit(SnapshotUpload upload) {
        BucketHistory history = ledger.history(upload.bucket());
        if (!catalog.contains(upload.bucket())
                || upload.baseSnapshotId().filter(id -> history.find(id).isEmpty()).isPresent()) {
            return OptionalLong.empty();
        }
        Change.PutHistory put =
                retention.add(
                        upload.bucket(), upload.logOffset(), upload.rowCount(), upload.files());
        if (!store.writeInEpoch(put, upload.leaderEpoch())) {
            return OptionalLong.empty();
        }
        apply(put);
        return OptionalLong.of(put.history().newest().orElseThrow().id());
    }

    /** Empty if the bucket is dropped. */
    Optional<BucketHistory> history(BucketId bucket) {
        return catalog.contains(bucket) ? Optional.of(ledger.history(bucket)) : Optional.empty();
    }

    /** Applies each table's TTL to its buckets. */
    void retire(Collection<LogSummary> logs) {
        for (LogSummary log : logs) {
            if (catalog.contains(log.bucket())) {
                commit(retention.retire(log.bucket(), log.age()));
            }
        }
    }

    /**
     * Moves the starts of a log table's buckets up, past any lease. Dropped buckets are passed
     * over.
     */
    void cut(List<DataMessages.BucketOffset> starts, Map<BucketId, LogSummary> logs) {
        for (DataMessages.BucketOffset start : starts) {
            BucketId bucket = start.bucket();
            if (!catalog.contains(bucket) || start.offset() <= ledger.history(bucket).logStart()) {
                continue;
            }
            TableInfo table = catalog.table(bucket.tableId());
            if (table.schema().hasPrimaryKey()) {
                throw FlussLiteException.invalid(
                        "The rows of %s depend on its log, so that cannot be cut. Use Admin.truncate.",
                        table.path());
            }
            LogSummary log = logs.get(bucket);
            if (log == null || log.endOffset() < start.offset()) {
                throw FlussLiteException.of(
                        ErrorCode.UNAVAILABLE,
                        "No leader confirms that %s has reached offset %d. See `fluss-lite cluster status`.",
                        bucket.describe(table.path()),
                        start.offset());
            }
            commit(
                    List.of(
                            new Change.PutHistory(
                                    bucket, new BucketHistory(start.offset(), List.of()))));
        }
    }

    private void apply(Change durable) {
        List<BucketId> freed = ledger.freedBy(durable);
        if (durable instanceof Change.PutHistory put) {
            janitor.delete(
                    ledger.history(put.bucket()).filesMissingFrom(put.history()).stream()
                            .map(StoredSnapshot.File::key)
                            .toList());
        }
        ledger.apply(durable);
        freed.forEach(bucket -> commit(retention.retire(bucket, RetentionRules.LogAge.YOUNG)));
    }
}
