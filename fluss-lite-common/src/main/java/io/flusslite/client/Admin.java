package io.flusslite.client;

import static java.util.Objects.requireNonNull;

import io.flusslite.client.transport.Futures;
import io.flusslite.client.transport.Transport;
import io.flusslite.common.admin.Database;
import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.admin.LeaseInfo;
import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.admin.Snapshot;
import io.flusslite.common.api.Internal;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.manifest.Manifest;
import io.flusslite.common.manifest.ManifestJson;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.Empty;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.protocol.SavepointMessages;
import io.flusslite.common.protocol.TierMessages;
import io.flusslite.common.protocol.ViewMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.ColumnChange;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.PartitionValues;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.table.ViewDefinition;
import io.flusslite.common.table.ViewInfo;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;

/**
 * Databases, tables, views, partitions and the bounds of logs. Every method blocks. Thread-safe.
 */
@PublicApi
public final class Admin {
    private final Transport transport;

    Admin(Transport transport) {
        this.transport = transport;
    }

    /** Fails with DATABASE_EXISTS. */
    public void createDatabase(Database database) {
        call(Api.CREATE_DATABASE, new CatalogMessages.CreateDatabase(database, Tokens.next()));
    }

    /** Fails with DATABASE_NOT_FOUND or DATABASE_NOT_EMPTY. */
    public void dropDatabase(String name) {
        drop(new CatalogMessages.DropDatabase(name, /* cascade= */ false));
    }

    /** Drops a database with all its tables and views. Fails with DATABASE_NOT_FOUND. */
    public void dropDatabaseCascade(String name) {
        drop(new CatalogMessages.DropDatabase(name, /* cascade= */ true));
    }

    /** Replaces a database's comment and properties. Fails with DATABASE_NOT_FOUND. */
    public void alterDatabase(Database database) {
        call(Api.ALTER_DATABASE, database);
    }

    public List<Database> databases() {
        return call(Api.LIST_DATABASES, new Empty()).databases();
    }

    /** Fails with DATABASE_NOT_FOUND or TABLE_EXISTS. */
    public TableInfo createTable(TablePath path, TableDefinition definition) {
        return call(
                Api.CREATE_TABLE, new CatalogMessages.CreateTable(path, definition, Tokens.next()));
    }

    /** Sets some options and removes others. Only the bucket options cannot change. */
    public TableInfo alterOptions(TableInfo table, Map<String, String> set, List<String> reset) {
        return call(Api.ALTER_OPTIONS, new CatalogMessages.AlterOptions(table.id(), set, reset));
    }

    /**
     * Makes all the changes, in order, or none. No data is rewritten. Fails with SCHEMA_CHANGED if
     * the table no longer has the schema of {@code table}.
     */
    public TableInfo alterSchema(TableInfo table, List<ColumnChange> changes) {
        return alterSchema(table, changes, Optional.empty());
    }

    /**
     * Likewise for a query engine, which replaces the table's engine properties in the same step.
     */
    @Internal
    public TableInfo alterSchema(
            TableInfo table,
            List<ColumnChange> changes,
            Optional<Map<String, String>> engineProperties) {
        return call(
                Api.ALTER_SCHEMA,
                new CatalogMessages.AlterSchema(
                        table.id(), table.schema().id(), changes, engineProperties, Tokens.next()));
    }

    /** Within its database. Fails with TABLE_NOT_FOUND or TABLE_EXISTS. */
    public TableInfo renameTable(TableInfo table, String name) {
        return call(Api.RENAME_TABLE, new CatalogMessages.RenameTable(table.id(), name));
    }

    /** Fails as {@link #table} does. */
    public void dropTable(TablePath path) {
        call(Api.DROP_TABLE, new CatalogMessages.DropTable(table(path).id()));
    }

    /** The names of a database's tables, sorted. Fails with DATABASE_NOT_FOUND. */
    public List<String> tables(String database) {
        return call(Api.LIST_TABLES, new CatalogMessages.ListTables(database)).names();
    }

    /** Fails with TABLE_NOT_FOUND or DATABASE_NOT_FOUND. */
    public TableInfo table(TablePath path) {
        return call(Api.GET_TABLE, path);
    }

    /** The table, unless it or its database is missing. */
    public Optional<TableInfo> findTable(TablePath path) {
        return find(() -> table(path));
    }

    /** The table with an id, whatever its name is now, unless it has been dropped. */
    public Optional<TableInfo> findTable(long id) {
        return find(() -> call(Api.GET_TABLE_BY_ID, new CatalogMessages.GetTable(id)));
    }

    private static Optional<TableInfo> find(Supplier<TableInfo> lookup) {
        try {
            return Optional.of(lookup.get());
        } catch (FlussLiteException e) {
            if (e.code() == ErrorCode.TABLE_NOT_FOUND || e.code() == ErrorCode.DATABASE_NOT_FOUND) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** Fails with DATABASE_NOT_FOUND, or TABLE_EXISTS if a table or view has the name. */
    @Internal
    public ViewInfo createView(TablePath path, ViewDefinition definition) {
        ViewInfo view = new ViewInfo(Tokens.next(), path, definition);
        call(Api.CREATE_VIEW, view);
        return view;
    }

    /** The view, unless it or its database is missing. */
    @Internal
    public Optional<ViewInfo> findView(TablePath path) {
        return call(Api.FIND_VIEW, path).view();
    }

    /** The names of a database's views, sorted. Fails with DATABASE_NOT_FOUND. */
    @Internal
    public List<String> views(String database) {
        return call(Api.LIST_VIEWS, new CatalogMessages.ListTables(database)).names();
    }

    /** Fails with TABLE_NOT_FOUND if the view has been dropped. */
    @Internal
    public void alterView(ViewInfo view, ViewDefinition definition) {
        call(Api.ALTER_VIEW, new ViewMessages.Alter(view.id(), definition));
    }

    /** Within its database. Fails with TABLE_NOT_FOUND or TABLE_EXISTS. */
    @Internal
    public void renameView(ViewInfo view, String name) {
        call(Api.RENAME_VIEW, new ViewMessages.Rename(view.id(), name));
    }

    @Internal
    public void dropView(ViewInfo view) {
        call(Api.DROP_VIEW, new ViewMessages.Drop(view.id()));
    }

    /**
     * Takes a value for each column of the partition key. Fails with PARTITION_EXISTS or
     * PARTITION_EXPIRED.
     */
    public Partition createPartition(TableInfo table, List<String> values) {
        return call(
                Api.CREATE_PARTITION,
                new CatalogMessages.CreatePartition(
                        table.id(),
                        canonical(table, values),
                        /* ifNotExists= */ false,
                        Tokens.next()));
    }

    /** Fails with PARTITION_NOT_FOUND. */
    public void dropPartition(TableInfo table, List<String> values) {
        List<String> wanted = canonical(table, values);
        Partition partition =
                partitions(table).stream()
                        .filter(candidate -> candidate.values().equals(wanted))
                        .findFirst()
                        .orElseThrow(
                                () ->
                                        FlussLiteException.of(
                                                ErrorCode.PARTITION_NOT_FOUND,
                                                "%s has no partition %s.",
                                                table.path(),
                                                wanted));
        call(Api.DROP_PARTITION, new CatalogMessages.DropPartition(table.id(), partition.id()));
    }

    /** Oldest first. An unpartitioned table has the one {@link Partition#WHOLE_TABLE}. */
    public List<Partition> partitions(TableInfo table) {
        return call(Api.LIST_PARTITIONS, new CatalogMessages.ListPartitions(table.id()))
                .partitions();
    }

    /** The bounds of each bucket's log, in the order asked. Fails if any bucket does. */
    public List<LogBounds> logBounds(List<BucketId> buckets) {
        return logBounds(new DataMessages.ListOffsets(buckets, OptionalLong.empty()));
    }

    /** Likewise, with the first offset that was committed at or after a time. */
    public List<LogBounds> logBounds(List<BucketId> buckets, long timestampMillis) {
        return logBounds(new DataMessages.ListOffsets(buckets, OptionalLong.of(timestampMillis)));
    }

    /** When the record at one offset of each bucket was committed. Dropped buckets are left out. */
    @Internal
    public List<SavepointMessages.CommitTime> commitTimes(
            List<DataMessages.BucketOffset> positions) {
        CommitTimeQuery query = new CommitTimeQuery(positions);
        List<BucketId> buckets = positions.stream().map(DataMessages.BucketOffset::bucket).toList();
        Futures.await(transport.divide(Api.FIND_COMMIT_TIMES, buckets, query));
        return query.answer();
    }

    /**
     * The committed rows of each bucket, in the order asked and without a scan: a primary-key
     * bucket's live rows, or a log bucket's retained records. Fails if any bucket does.
     */
    public List<Long> rowCounts(List<BucketId> buckets) {
        RowCountQuery query = new RowCountQuery();
        Futures.await(transport.divide(Api.COUNT_ROWS, buckets, query));
        return buckets.stream().map(query::countOf).toList();
    }

    /**
     * Removes every row that was acknowledged before the call. A primary-key table logs a -D for
     * each, and must allow deletes. A log table's starts move to its ends, whatever leases hold. It
     * is not atomic, and can be repeated.
     */
    public void truncate(TableInfo table) {
        new Truncation(transport, this, table).run();
    }

    /** A bucket's snapshots, oldest first. Only a lease keeps one from being retired. */
    public List<Snapshot> snapshots(BucketId bucket) {
        return call(Api.LIST_SNAPSHOTS, new LeaseMessages.ListSnapshots(bucket)).snapshots();
    }

    /** The segments that a bucket has in the remote tier; none if nothing is tiered. */
    @Internal
    public Manifest manifest(BucketId bucket) {
        byte[] json =
                Futures.await(transport.exchange(Api.GET_MANIFEST, bucket, List.of())).payload();
        return ManifestJson.read(json, "The manifest of bucket " + bucket);
    }

    /** Returns once every write that was acknowledged before the call is in a snapshot. */
    public void snapshot(TableInfo table) {
        FlussLiteClient.requirePrimaryKey(table, "snapshots");
        TierMessages.TakeSnapshots request = new TierMessages.TakeSnapshots(logEnds(table));
        TierMessages.SnapshotsTaken answer;
        do {
            answer = call(Api.TAKE_SNAPSHOTS, request);
        } while (!answer.done());
    }

    /**
     * Returns once every write that was acknowledged before the call is in the remote tier, or has
     * expired. It ends each bucket's active segment, so frequent calls make small ones.
     */
    public void tier(TableInfo table) {
        TierMessages.TierLogs request = new TierMessages.TierLogs(logEnds(table));
        TierMessages.LogsTiered answer;
        do {
            answer = call(Api.TIER_LOGS, request);
        } while (!answer.done());
    }

    /** Each run of each lease, oldest first. */
    public List<LeaseInfo> leases() {
        return Futures.await(new Leases(transport).list()).leases();
    }

    /** Removes a lease, if it is there. A job that still runs takes a new one. */
    public void dropLease(LeaseId id) {
        Futures.await(
                new Leases(transport)
                        .drop(new LeaseMessages.Drop(id.name(), Optional.of(id.run()))));
    }

    private List<DataMessages.BucketOffset> logEnds(TableInfo table) {
        List<BucketId> buckets =
                partitions(table).stream().flatMap(p -> table.buckets(p.id()).stream()).toList();
        return logBounds(buckets).stream()
                .map(log -> new DataMessages.BucketOffset(log.bucket(), log.endOffset()))
                .toList();
    }

    private List<LogBounds> logBounds(DataMessages.ListOffsets request) {
        DataMessages.Offsets answer = call(Api.LIST_OFFSETS, request);
        if (!answer.failures().isEmpty()) {
            throw answer.failures().get(0).failure().toException();
        }
        Map<BucketId, LogBounds> byBucket = new HashMap<>();
        answer.buckets().forEach(bounds -> byBucket.put(bounds.bucket(), bounds));
        return request.buckets().stream().map(id -> requireNonNull(byBucket.get(id))).toList();
    }

    private void drop(CatalogMessages.DropDatabase request) {
        tables(request.name()); // The drop itself succeeds for a missing database; this does not.
        call(Api.DROP_DATABASE, request);
    }

    private static List<String> canonical(TableInfo table, List<String> values) {
        if (!table.definition().isPartitioned()) {
            throw FlussLiteException.invalid(
                    "%s is not partitioned. Create it with PARTITIONED BY.", table.path());
        }
        return PartitionValues.canonical(table.definition(), values);
    }

    private <Q, R> R call(Api<Q, R> api, Q request) {
        return Futures.await(transport.call(api, request));
    }
}
