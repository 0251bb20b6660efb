package io.flusslite.server.coordinator;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TableOptions;
import io.flusslite.server.control.Catalog;
import io.flusslite.server.metastore.MetaStore;
import io.flusslite.server.retention.BucketHistory;
import io.flusslite.server.retention.Change;
import io.flusslite.server.retention.Ledger;
import io.flusslite.server.retention.RetentionRules;
import io.flusslite.server.retention.SnapshotUpload;
import io.flusslite.server.retention.StoredSnapshot;
import io.flusslite.server.tiering.Janitor;
import io.flusslite.server.tiering.TieredLog;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the {@link Ledger}: the one path by which a lease or a history changes. */
final class Bookkeeper {
    private static final Logger LOG = LoggerFactory.getLogger(Bookkeeper.class);

    private final MetaStore store;
    private final Catalog catalog;
    private final Ledger ledger;
    private final RetentionRules retention;
    private final Duration maxLogHold;
    private final Tablets tablets;
    private final Janitor janitor;

    Bookkeeper(
            MetaStore store,
            Catalog catalog,
            CoordinatorSettings settings,
            Tablets tablets,
            Janitor janitor) {
        this.store = store;
        this.catalog = catalog;
        this.tablets = tablets;
        this.janitor = janitor;
        maxLogHold = settings.maxLogHold();
        ledger = store.loadLeases();
        retention = new RetentionRules(ledger, settings.retainedSnapshots());
        for (Change.PutHistory loaded : store.loadHistories(catalog)) {
            ledger.apply(loaded);
            tablets.publish(loaded.bucket(), loaded.history());
        }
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
            List<BucketId> freed = ledger.freedBy(change);
            store.write(change);
            if (change instanceof Change.PutHistory put) {
                BucketHistory before = ledger.history(put.bucket());
                tablets.publish(put.bucket(), put.history());
                janitor.delete(
                        before.filesMissingFrom(put.history()).stream()
                                .map(StoredSnapshot.File::key)
                                .toList());
            }
            ledger.apply(change);
            freed.forEach(bucket -> commit(retention.retire(bucket, RetentionRules.LogAge.YOUNG)));
        }
    }

    /** The new snapshot's id; empty if its bucket, or the snapshot that it builds on, is gone. */
    OptionalLong commit(SnapshotUpload upload) {
        BucketHistory history = ledger.history(upload.bucket());
        if (!catalog.contains(upload.bucket())
                || upload.baseSnapshotId().filter(id -> history.find(id).isEmpty()).isPresent()) {
            return OptionalLong.empty();
        }
        Change.PutHistory put =
                retention.add(
                        upload.bucket(), upload.logOffset(), upload.rowCount(), upload.files());
        commit(List.of(put));
        return OptionalLong.of(put.history().newest().orElseThrow().id());
    }

    /** Empty if the bucket is dropped. */
    Optional<BucketHistory> history(BucketId bucket) {
        return catalog.contains(bucket) ? Optional.of(ledger.history(bucket)) : Optional.empty();
    }

    /** Applies each table's TTL to its buckets. */
    void retire(long nowMillis) {
        tablets.logs()
                .forEach(
                        (bucket, log) -> {
                            if (catalog.contains(bucket)) {
                                commit(retention.retire(bucket, age(bucket, log, nowMillis)));
                            }
                        });
    }

    /** A log that cannot be read counts as young, so that it loses nothing. */
    RetentionRules.LogAge age(BucketId bucket, TieredLog log, long nowMillis) {
        TableInfo table = catalog.table(bucket.tableId());
        long ttlCut = nowMillis - TableOptions.LOG_TTL.get(table.definition().options()).toMillis();
        try {
            return new RetentionRules.LogAge(
                    log.olderThan(ttlCut),
                    log.olderThan(ttlCut - maxLogHold.toMillis()),
                    table.schema().hasPrimaryKey());
        } catch (IOException | FlussLiteException e) {
            LOG.warn("Cannot tell the age of {}. {}", bucket.describe(table.path()), e.toString());
            return RetentionRules.LogAge.YOUNG;
        }
    }
}
