package io.flusslite.server.coordinator;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.table.AutoPartitioning;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.server.control.Catalog;
import io.flusslite.server.control.Scope;
import io.flusslite.server.metastore.CoordinatorStore;
import java.time.InstantSource;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes and drops the partitions that {@link AutoPartitioning} asks for, on the coordinator's
 * thread.
 */
final class PartitionKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(PartitionKeeper.class);

    private final CoordinatorStore store;
    private final Catalog catalog;
    private final Consumer<CatalogMessages.CreatePartition> create;
    private final Consumer<Scope> drop;
    private final InstantSource clock;
    private boolean behind = true;

    PartitionKeeper(
            CoordinatorStore store,
            Catalog catalog,
            Consumer<CatalogMessages.CreatePartition> create,
            Consumer<Scope> drop,
            InstantSource clock) {
        this.store = store;
        this.catalog = catalog;
        this.create = create;
        this.drop = drop;
        this.clock = clock;
    }

    /** Does what is owed after a takeover, or what had to wait for nodes. */
    void catchUp() {
        if (behind) {
            keepAll();
        }
    }

    void keepAll() {
        behind = false;
        catalog.tables().forEach(this::keep);
    }

    /** A table that cannot have its partitions does not hold up the others. */
    void keep(TableInfo table) {
        try {
            table.definition().autoPartitioning().ifPresent(rule -> keep(table, rule));
        } catch (CompletionException | FlussLiteException thrown) {
            FlussLiteException e = FlussLiteException.from(thrown);
            if (store.isInDoubt()) {
                throw e;
            }
            behind |= e.code() != ErrorCode.LIMIT_EXCEEDED;
            LOG.warn("The automatic partitions of {} must wait. {}", table.path(), e.getMessage());
        }
    }

    /** Drops first, which makes room under the limit on buckets. */
    private void keep(TableInfo table, AutoPartitioning rule) {
        long nowMillis = clock.millis();
        Predicate<List<String>> expired = rule.expired(nowMillis, ZoneId.systemDefault());
        for (Partition partition : catalog.partitions(table.id())) {
            if (expired.test(partition.values())) {
                LOG.info("Partition {} of {} is past retention.", partition.values(), table.path());
                drop.accept(Scope.partition(table.id(), partition.id()));
            }
        }
        for (List<String> values : rule.due(nowMillis, ZoneId.systemDefault())) {
            create.accept(
                    new CatalogMessages.CreatePartition(
                            table.id(), values, /* ifNotExists= */ true, 0));
        }
    }
}
