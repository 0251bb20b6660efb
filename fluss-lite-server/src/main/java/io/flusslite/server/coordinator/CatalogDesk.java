package io.flusslite.server.coordinator;

import io.flusslite.common.admin.Database;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.protocol.CatalogMessages.AlterOptions;
import io.flusslite.common.protocol.CatalogMessages.CreateDatabase;
import io.flusslite.common.protocol.CatalogMessages.CreatePartition;
import io.flusslite.common.protocol.CatalogMessages.CreateTable;
import io.flusslite.common.protocol.CatalogMessages.Databases;
import io.flusslite.common.protocol.CatalogMessages.DropDatabase;
import io.flusslite.common.protocol.CatalogMessages.DropPartition;
import io.flusslite.common.protocol.CatalogMessages.DropTable;
import io.flusslite.common.protocol.CatalogMessages.ListPartitions;
import io.flusslite.common.protocol.CatalogMessages.ListTables;
import io.flusslite.common.protocol.CatalogMessages.Partitions;
import io.flusslite.common.protocol.CatalogMessages.Tables;
import io.flusslite.common.protocol.Empty;
import io.flusslite.common.protocol.ViewMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TableOptions;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.table.ViewInfo;
import io.flusslite.server.control.Capacity;
import io.flusslite.server.control.Catalog;
import io.flusslite.server.control.Scope;
import io.flusslite.server.disk.Heap;
import io.flusslite.server.metastore.CoordinatorStore;
import java.time.InstantSource;
import java.time.ZoneId;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers the calls of {@link CatalogMessages}, on the coordinator's thread. */
public final class CatalogDesk {
    private static final Logger LOG = LoggerFactory.getLogger(CatalogDesk.class);

    /** Ids stay exact in any JSON reader. */
    private static final long MAX_TABLE_ID = 1L << 53;

    private static final Capacity CAPACITY = new Capacity(Heap.BYTES);

    private final CoordinatorStore store;
    private final Catalog catalog;
    private final Controller controller;
    private final Consumer<Scope> afterDrop;
    private final int defaultBucketCount;
    private final InstantSource clock;
    private final PartitionKeeper keeper;

    CatalogDesk(
            CoordinatorStore store,
            Catalog catalog,
            Controller controller,
            Consumer<Scope> afterDrop,
            int defaultBucketCount,
            InstantSource clock) {
        this.store = store;
        this.catalog = catalog;
        this.controller = controller;
        this.afterDrop = afterDrop;
        this.defaultBucketCount = defaultBucketCount;
        this.clock = clock;
        keeper = new PartitionKeeper(store, catalog, this::addPartition, this::drop, clock);
    }

    public Empty createDatabase(CreateDatabase call) {
        Catalog.DatabaseEntry entry = catalog.planDatabase(call);
        CAPACITY.requireRoom(catalog, entry.database());
        store.put(entry);
        catalog.add(entry);
        return new Empty();
    }

    public Empty dropDatabase(DropDatabase call) {
        catalog.planDrop(call).forEach(table -> drop(Scope.table(table.id())));
        catalog.views()
                .within(call.name())
                .forEach(view -> dropView(new ViewMessages.Drop(view.id())));
        store.removeDatabase(call.name());
        catalog.removeDatabase(call.name());
        return new Empty();
    }

    public Empty alterDatabase(Database changed) {
        Catalog.DatabaseEntry entry = catalog.planAlter(changed);
        CAPACITY.requireRoom(catalog, changed);
        store.put(entry);
        catalog.add(entry);
        return new Empty();
    }

    public Databases databases(Empty call) {
        return new Databases(catalog.databases());
    }

    public TableInfo createTable(CreateTable call) {
        Catalog.TableEntry entry =
                catalog.planTable(
                        call,
                        defaultBucketCount,
                        () -> ThreadLocalRandom.current().nextLong(1, MAX_TABLE_ID),
                        clock.millis());
        TableInfo table = entry.table();
        if (!catalog.contains(table.id())) {
            CAPACITY.requireRoom(catalog, table);
            if (table.definition().isPartitioned()) {
                controller.requireNodes(table);
            } else {
                controller.place(table, Partition.WHOLE_TABLE);
            }
            store.put(entry);
            catalog.add(entry);
            LOG.info("Created table {} with id {}.", table.path(), table.id());
        }
        keeper.keep(table);
        return table;
    }

    public TableInfo alterOptions(AlterOptions call) {
        Catalog.TableEntry entry = catalog.planAlter(call);
        if (call.set().containsKey(TableOptions.REPLICATION_FACTOR.key())) {
            controller.requireNodes(entry.table());
        }
        keeper.keep(put(entry));
        return entry.table();
    }

    public TableInfo alterSchema(CatalogMessages.AlterSchema call) {
        return put(catalog.planAlter(call));
    }

    public TableInfo renameTable(CatalogMessages.RenameTable call) {
        return put(catalog.planRename(call));
    }

    public TableInfo tableById(CatalogMessages.GetTable call) {
        return catalog.table(call.tableId());
    }

    public Empty dropTable(DropTable call) {
        return drop(Scope.table(call.tableId()));
    }

    public Tables tables(ListTables call) {
        return new Tables(catalog.tableNames(call.database()));
    }

    public TableInfo table(TablePath path) {
        return catalog.table(path);
    }

    public Empty createView(ViewInfo view) {
        return catalog.views().find(view.id()).isPresent() ? new Empty() : put(view);
    }

    public Empty alterView(ViewMessages.Alter call) {
        ViewInfo view = catalog.views().require(call.viewId());
        return put(new ViewInfo(view.id(), view.path(), call.definition()));
    }

    public Empty renameView(ViewMessages.Rename call) {
        ViewInfo view = catalog.views().require(call.viewId());
        return put(
                new ViewInfo(
                        view.id(),
                        new TablePath(view.path().database(), call.name()),
                        view.definition()));
    }

    public Empty dropView(ViewMessages.Drop call) {
        store.removeView(call.viewId());
        catalog.views().remove(call.viewId());
        return new Empty();
    }

    public ViewMessages.Found view(TablePath path) {
        return new ViewMessages.Found(catalog.views().find(path));
    }

    public Tables views(ListTables call) {
        return new Tables(catalog.viewNames(call.database()));
    }

    public Partition createPartition(CreatePartition call) {
        catalog.requireKept(call, clock.millis(), ZoneId.systemDefault());
        return addPartition(call);
    }

    private Partition addPartition(CreatePartition call) {
        Catalog.PartitionEntry entry = catalog.planPartition(call, store::nextPartitionId);
        if (!catalog.contains(new BucketId(entry.tableId(), entry.partition().id(), 0))) {
            CAPACITY.requireRoom(catalog, entry);
            controller.place(catalog.table(entry.tableId()), entry.partition());
            store.put(entry);
            catalog.add(entry);
        }
        return entry.partition();
    }

    public Empty dropPartition(DropPartition call) {
        return drop(Scope.partition(call.tableId(), call.partitionId()));
    }

    public Partitions partitions(ListPartitions call) {
        return new Partitions(catalog.partitions(call.tableId()));
    }

    /** Makes the default database if it is missing. */
    void open() {
        if (catalog.databases().stream()
                .noneMatch(d -> d.name().equals(CatalogMessages.DEFAULT_DATABASE))) {
            createDatabase(new CreateDatabase(Database.named(CatalogMessages.DEFAULT_DATABASE), 0));
        }
    }

    PartitionKeeper keeper() {
        return keeper;
    }

    private TableInfo put(Catalog.TableEntry entry) {
        CAPACITY.requireRoom(catalog, entry.table());
        store.put(entry);
        catalog.add(entry);
        return entry.table();
    }

    private Empty put(ViewInfo view) {
        CAPACITY.requireRoom(catalog, catalog.planView(view));
        store.put(view);
        catalog.views().add(view);
        return new Empty();
    }

    private Empty drop(Scope scope) {
        if (catalog.planDrop(scope)) {
            TablePath path = catalog.table(scope.tableId()).path();
            store.markDropped(scope);
            catalog.remove(scope);
            afterDrop.accept(scope);
            LOG.info(
                    "Dropped {} {}.",
                    scope.partitionId().isEmpty() ? "table" : "a partition of",
                    path);
        }
        return new Empty();
    }
}
