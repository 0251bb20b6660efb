package io.flusslite.server.control;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.admin.Database;
import io.flusslite.common.config.Option;
import io.flusslite.common.config.Spelling;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.protocol.CatalogMessages.AlterOptions;
import io.flusslite.common.protocol.CatalogMessages.CreateDatabase;
import io.flusslite.common.protocol.CatalogMessages.CreatePartition;
import io.flusslite.common.protocol.CatalogMessages.CreateTable;
import io.flusslite.common.protocol.CatalogMessages.DropDatabase;
import io.flusslite.common.table.Aggregate;
import io.flusslite.common.table.Alteration;
import io.flusslite.common.table.AutoPartitionOptions;
import io.flusslite.common.table.AutoPartitioning;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.PartitionValues;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TableOptions;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.table.ViewInfo;
import io.flusslite.common.type.Limits;
import java.time.ZoneId;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;

/**
 * The databases, tables, views and partitions that are durable. Its {@code plan} methods only
 * decide; the caller stores the result and then adds it. Each entry keeps the token of the call
 * that made it, so that a repeat of that call is no clash.
 */
public final class Catalog {
    /** In an error, what comes before a name that the caller did not give. */
    public static final String NEAREST_NAME = ", or did you mean ";

    public static final int MAX_DATABASES = 10_000;
    public static final int MAX_TABLES = 10_000;

    /** A database as it is stored. */
    public record DatabaseEntry(Database database, long token) {}

    /** A table as it is stored. */
    public record TableEntry(TableInfo table, long token) {}

    /** A partition of a partitioned table as it is stored. */
    public record PartitionEntry(long tableId, Partition partition, long token) {}

    private record Table(
            TableEntry entry,
            SortedMap<Long, Partition> partitions,
            Map<List<String>, PartitionEntry> partitionsByValues) {}

    private final SortedMap<String, DatabaseEntry> databases = new TreeMap<>();
    private final Map<Long, Table> tables = new HashMap<>();
    private final Map<TablePath, TableEntry> tablesByPath = new HashMap<>();

    private final Views views = new Views();
    private long bytes;

    public Views views() {
        return views;
    }

    public DatabaseEntry planAlter(Database changed) {
        requireDatabase(changed.name());
        requireNoLogin(changed.properties());
        return new DatabaseEntry(changed, requireNonNull(databases.get(changed.name())).token());
    }

    /** A view that is new, or that has a new name or definition. */
    public ViewInfo planView(ViewInfo view) {
        requireDatabase(view.path().database());
        requireNoLogin(view.definition().options());
        if (tablesByPath.containsKey(view.path())) {
            throw nameTaken("Table", view.path());
        }
        if (views.find(view.path()).filter(other -> other.id() != view.id()).isPresent()) {
            throw nameTaken("View", view.path());
        }
        requireRoom(views.find(view.id()).isEmpty() ? views.count() : 0, Views.MAX_VIEWS, "views");
        return view;
    }

    public List<String> viewNames(String database) {
        requireDatabase(database);
        return views.within(database).stream().map(view -> view.path().table()).toList();
    }

    public DatabaseEntry planDatabase(CreateDatabase call) {
        DatabaseEntry existing = databases.get(call.database().name());
        if (existing != null && existing.token() != call.token()) {
            throw FlussLiteException.of(
                    ErrorCode.DATABASE_EXISTS,
                    "Database %s already exists.",
                    call.database().name());
        }
        requireNoLogin(call.database().properties());
        requireRoom(existing == null ? databases.size() : 0, MAX_DATABASES, "databases");
        return new DatabaseEntry(call.database(), call.token());
    }

    /** The tables that must go with the database. */
    public List<TableInfo> planDrop(DropDatabase call) {
        if (call.name().equals(CatalogMessages.DEFAULT_DATABASE)) {
            throw FlussLiteException.invalid(
                    "The default database %s cannot be dropped. Drop its tables instead.",
                    call.name());
        }
        List<TableInfo> within = tablesOf(call.name());
        int count = within.size() + views.within(call.name()).size();
        if (count > 0 && !call.cascade()) {
            throw FlussLiteException.of(
                    ErrorCode.DATABASE_NOT_EMPTY,
                    "Database %s is not empty. Drop its %d tables and views first, or drop it with CASCADE.",
                    call.name(),
                    count);
        }
        return within;
    }

    /** {@code ids} gives random numbers, of which the first that is free is used. */
    public TableEntry planTable(
            CreateTable call, int defaultBucketCount, LongSupplier ids, long nowMillis) {
        requireDatabase(call.path().database());
        TableEntry existing = tablesByPath.get(call.path());
        if (existing != null) {
            if (existing.token() == call.token()) {
                return existing;
            }
            throw nameTaken("Table", call.path());
        }
        if (views.find(call.path()).isPresent()) {
            throw nameTaken("View", call.path());
        }
        requireRoom(tables.size(), MAX_TABLES, "tables");
        Map<String, String> options = call.definition().options();
        requireNoLogin(options);
        TableOptions.ALL.validate(options);
        int buckets = TableOptions.BUCKET_NUM.find(options).orElse(defaultBucketCount);
        requireFittingPartitions(call.definition(), buckets);
        long id =
                LongStream.generate(ids)
                        .filter(n -> !tables.containsKey(n))
                        .findFirst()
                        .orElseThrow();
        return new TableEntry(
                new TableInfo(id, call.path(), call.definition(), buckets, nowMillis),
                call.token());
    }

    public TableEntry planAlter(AlterOptions call) {
        TableEntry entry = require(call.tableId()).entry();
        TableInfo table = entry.table();
        Map<String, String> before = table.definition().options();
        Map<String, String> options = new HashMap<>(before);
        call.reset().forEach(options::remove);
        options.putAll(call.set());
        requireNoLogin(options);
        TableOptions.ALL.validate(options);
        if (!Aggregate.optionsAmong(options).equals(Aggregate.optionsAmong(before))) {
            throw FlussLiteException.invalid(
                    "The 'fields.*' options of %s cannot change, as the stored rows were aggregated by them. Create a new table, and copy the rows with INSERT INTO.",
                    table.path());
        }
        for (Option<?> fixed : TableOptions.UNALTERABLE) {
            if (!fixed.find(options).equals(fixed.find(before))) {
                throw FlussLiteException.invalid(
                        "Option '%s' of %s cannot change, as the stored rows and their readers rely on it."
                                + " Create a new table, and copy the rows with INSERT INTO.",
                        fixed.key(), table.path());
            }
        }
        TableDefinition altered = table.definition().withOptions(options);
        if (!altered.changeKinds().equals(table.definition().changeKinds())) {
            throw FlussLiteException.invalid(
                    "Only expiry can delete rows of %s, and its readers are planned by whether it has deletes. So 'table.kv.ttl' can be changed, but not added or removed. To end expiry, set a very long TTL. To begin it, copy the rows to a new table.",
                    table.path());
        }
        requireFittingPartitions(altered, table.bucketCount());
        return new TableEntry(table.with(altered), entry.token());
    }

    public TableEntry planAlter(CatalogMessages.AlterSchema call) {
        TableEntry entry = require(call.tableId()).entry();
        TableInfo table = entry.table();
        if (table.definition()
                .former(call.schemaId())
                .filter(former -> former.token() == call.token())
                .isPresent()) {
            return entry;
        }
        if (call.schemaId() != table.schema().id()) {
            throw table.schemaChanged();
        }
        TableDefinition altered =
                Alteration.apply(
                        table.definition(), call.changes(), call.engineProperties(), call.token());
        requireFittingPartitions(altered, table.bucketCount());
        return new TableEntry(table.with(altered), entry.token());
    }

    public TableEntry planRename(CatalogMessages.RenameTable call) {
        TableEntry entry = require(call.tableId()).entry();
        TableInfo table = entry.table();
        TablePath path = new TablePath(table.path().database(), call.name());
        if (tablesByPath.containsKey(path) && !path.equals(table.path())) {
            throw nameTaken("Table", path);
        }
        if (views.find(path).isPresent()) {
            throw nameTaken("View", path);
        }
        return new TableEntry(
                new TableInfo(
                        table.id(),
                        path,
                        table.definition(),
                        table.bucketCount(),
                        table.createdAtMillis()),
                entry.token());
    }

    /** {@code ids} gives rising numbers, and is asked only for a partition that is new. */
    public PartitionEntry planPartition(CreatePartition call, LongSupplier ids) {
        Table table = require(call.tableId());
        TableInfo info = requirePartitioned(table);
        List<String> values = PartitionValues.canonical(info.definition(), call.values());
        PartitionEntry existing = table.partitionsByValues().get(values);
        if (existing != null) {
            if (call.ifNotExists() || existing.token() == call.token()) {
                return existing;
            }
            throw FlussLiteException.of(
                    ErrorCode.PARTITION_EXISTS,
                    "Partition %s of %s already exists.",
                    values,
                    info.path());
        }
        requireRoom(
                table.partitions().size(),
                Limits.MAX_BUCKETS / info.bucketCount(),
                "partitions of %d buckets in %s".formatted(info.bucketCount(), info.path()));
        return new PartitionEntry(info.id(), new Partition(ids.getAsLong(), values), call.token());
    }

    /** Throws if retention has dropped the partition, or is about to. */
    public void requireKept(CreatePartition call, long nowMillis, ZoneId defaultZone) {
        TableDefinition table = table(call.tableId()).definition();
        table.autoPartitioning()
                .ifPresent(
                        rule ->
                                rule.requireKept(
                                        PartitionValues.canonical(table, call.values()),
                                        nowMillis,
                                        defaultZone));
    }

    /** Whether there is anything to drop. */
    public boolean planDrop(Scope scope) {
        Table table = tables.get(scope.tableId());
        if (table == null || scope.partitionId().isEmpty()) {
            return table != null;
        }
        requirePartitioned(table);
        return table.partitions().containsKey(scope.partitionId().getAsLong());
    }

    public void add(DatabaseEntry entry) {
        removeDatabase(entry.database().name());
        databases.put(entry.database().name(), entry);
        bytes += Capacity.bytesOf(entry.database());
    }

    /** Adds a table, or replaces its entry and keeps its partitions. */
    public void add(TableEntry entry) {
        Table before = tables.get(entry.table().id());
        Table table =
                before == null
                        ? new Table(entry, new TreeMap<>(), new HashMap<>())
                        : new Table(entry, before.partitions(), before.partitionsByValues());
        if (!entry.table().definition().isPartitioned()) {
            table.partitions().put(Partition.WHOLE_TABLE.id(), Partition.WHOLE_TABLE);
        }
        if (before != null) {
            tablesByPath.remove(before.entry().table().path());
            bytes -= Capacity.bytesOf(before.entry().table());
        }
        bytes += Capacity.bytesOf(entry.table());
        tables.put(entry.table().id(), table);
        tablesByPath.put(entry.table().path(), entry);
    }

    public void add(PartitionEntry entry) {
        Table table = require(entry.tableId());
        if (table.partitions().put(entry.partition().id(), entry.partition()) == null) {
            bytes += Capacity.bytesOf(entry.partition());
        }
        table.partitionsByValues().put(entry.partition().values(), entry);
    }

    public void removeDatabase(String name) {
        bytes -= findDatabase(name).map(Capacity::bytesOf).orElse(0L);
        databases.remove(name);
    }

    public void remove(Scope scope) {
        Table table = tables.get(scope.tableId());
        if (table == null) {
            return;
        }
        if (scope.partitionId().isEmpty()) {
            bytes -= Capacity.bytesOf(table.entry().table());
            bytes -= table.partitions().values().stream().mapToLong(Capacity::bytesOf).sum();
            tables.remove(scope.tableId());
            tablesByPath.remove(table.entry().table().path());
            return;
        }
        Partition removed = table.partitions().remove(scope.partitionId().getAsLong());
        if (removed != null) {
            table.partitionsByValues().remove(removed.values());
            bytes -= Capacity.bytesOf(removed);
        }
    }

    public List<Database> databases() {
        return databases.values().stream().map(DatabaseEntry::database).toList();
    }

    public List<TableInfo> tables() {
        return tables.values().stream().map(table -> table.entry().table()).toList();
    }

    public List<String> tableNames(String database) {
        requireDatabase(database);
        return tablesOf(database).stream().map(table -> table.path().table()).sorted().toList();
    }

    public TableInfo table(TablePath path) {
        TableEntry entry = tablesByPath.get(path);
        if (entry != null) {
            return entry.table();
        }
        if (views.find(path).isPresent()) {
            throw FlussLiteException.of(
                    ErrorCode.TABLE_NOT_FOUND,
                    "%s is a view, which only SQL can read. Name a table.",
                    path);
        }
        String hint =
                databases.containsKey(path.database())
                        ? suggest(path.table(), tableNames(path.database()))
                        : "Neither does its database. "
                                + suggest(path.database(), databases.keySet());
        throw FlussLiteException.of(
                ErrorCode.TABLE_NOT_FOUND, "Table %s does not exist. %s", path, hint);
    }

    public TableInfo table(long id) {
        return require(id).entry().table();
    }

    public List<Partition> partitions(long tableId) {
        return List.copyOf(require(tableId).partitions().values());
    }

    public boolean contains(long tableId) {
        return tables.containsKey(tableId);
    }

    public boolean contains(BucketId bucket) {
        Table table = tables.get(bucket.tableId());
        return table != null
                && table.partitions().containsKey(bucket.partitionId())
                && bucket.bucket() >= 0
                && bucket.bucket() < table.entry().table().bucketCount();
    }

    /** The error for a table that is named by an id which no table has. */
    public static FlussLiteException tableDropped(long id) {
        return FlussLiteException.of(
                ErrorCode.TABLE_NOT_FOUND,
                "The table with table id %d has been dropped. A new table of the same name has"
                        + " another id: start the job or client again to use that one.",
                id);
    }

    public static FlussLiteException noSnapshots(TableInfo logTable) {
        return FlussLiteException.invalid(
                "%s is a log table. Only a table with a primary key has snapshots.",
                logTable.path());
    }

    Optional<Database> findDatabase(String name) {
        return Optional.ofNullable(databases.get(name)).map(DatabaseEntry::database);
    }

    /** What all entries take, as {@link Capacity} estimates it. */
    long bytes() {
        return bytes + views.bytes();
    }

    long bucketCount() {
        return tables.values().stream()
                .mapToLong(
                        table ->
                                (long) table.partitions().size()
                                        * table.entry().table().bucketCount())
                .sum();
    }

    private Table require(long id) {
        Table table = tables.get(id);
        if (table == null) {
            throw tableDropped(id);
        }
        return table;
    }

    private List<TableInfo> tablesOf(String database) {
        return tables().stream().filter(table -> table.path().database().equals(database)).toList();
    }

    private void requireDatabase(String name) {
        if (!databases.containsKey(name)) {
            throw FlussLiteException.of(
                    ErrorCode.DATABASE_NOT_FOUND,
                    "Database %s does not exist. %s",
                    name,
                    suggest(name, databases.keySet()));
        }
    }

    private static TableInfo requirePartitioned(Table table) {
        TableInfo info = table.entry().table();
        if (!info.definition().isPartitioned()) {
            throw FlussLiteException.invalid(
                    "%s has no partitions: it was not created with PARTITIONED BY.", info.path());
        }
        return info;
    }

    /** Also under a prefix or in another case, where it would do nothing but be shown. */
    private static void requireNoLogin(Map<String, String> stored) {
        for (String key : stored.keySet()) {
            if (key.toLowerCase(Locale.ROOT).contains("client.security.")) {
                throw FlussLiteException.invalid(
                        "Option '%s' cannot be stored on the server, where other users would see it. Set it on the catalog or the client.",
                        key);
            }
        }
    }

    private static FlussLiteException nameTaken(String by, TablePath path) {
        return FlussLiteException.of(ErrorCode.TABLE_EXISTS, "%s %s already exists.", by, path);
    }

    private static void requireFittingPartitions(TableDefinition table, int buckets) {
        int partitions = table.autoPartitioning().map(AutoPartitioning::partitionsAtOnce).orElse(0);
        if ((long) partitions * buckets > Limits.MAX_BUCKETS) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "%d automatic partitions of %d buckets are more than a table's limit of %d buckets. Lower '%s' or '%s', or use fewer buckets.",
                    partitions,
                    buckets,
                    Limits.MAX_BUCKETS,
                    AutoPartitionOptions.RETENTION.key(),
                    AutoPartitionOptions.PRECREATE.key());
        }
    }

    private static String suggest(String typed, Collection<String> names) {
        return Spelling.nearest(typed, names)
                .map(nearest -> "Create it" + NEAREST_NAME + nearest + "?")
                .orElse("Create it first.");
    }

    private static void requireRoom(int count, int limit, String what) {
        if (count >= limit) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "There are %d %s already, which is the limit. Drop some first.",
                    count,
                    what);
        }
    }
}
