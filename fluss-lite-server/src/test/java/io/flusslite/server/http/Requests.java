package io.flusslite.server.http;

import io.flusslite.client.Admin;
import io.flusslite.common.admin.Database;
import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.admin.Permission;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.protocol.ClusterMessages;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.DataMessages.BucketOffset;
import io.flusslite.common.protocol.Empty;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.protocol.MaintenanceMessages;
import io.flusslite.common.protocol.RowMessages;
import io.flusslite.common.protocol.SavepointMessages;
import io.flusslite.common.protocol.TierMessages;
import io.flusslite.common.protocol.TransactionMessages;
import io.flusslite.common.protocol.TruncateMessages;
import io.flusslite.common.protocol.UsageMessages;
import io.flusslite.common.protocol.UserMessages;
import io.flusslite.common.protocol.ViewMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.ColumnChange;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.table.ViewDefinition;
import io.flusslite.common.table.ViewInfo;
import io.flusslite.server.WordTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;

/**
 * A request of every kind, about a new table, a new view, and a lease that the reader has on that
 * table.
 */
final class Requests {
    final TableInfo table;
    final LeaseId lease;
    private final Map<Api<?, ?>, Object> byApi = new HashMap<>();

    Requests(Callers callers, String name) {
        Admin admin = callers.admin.admin();
        table =
                admin.createTable(
                        new TablePath("shop", name), TableDefinition.of(WordTable.KEYED, Map.of()));
        lease = new LeaseId(name, "run");
        LeaseMessages.Acquire acquire =
                new LeaseMessages.Acquire(
                        lease,
                        "a job",
                        OptionalLong.empty(),
                        List.of(LeaseMessages.Want.log(table.buckets(0).get(0), 0)));
        callers.as("reader").leases().acquire(acquire).join();
        put(Api.ACQUIRE_LEASE, acquire);
        ViewDefinition query =
                new ViewDefinition(List.of(), "SELECT 1", "SELECT 1", Optional.empty(), Map.of());
        catalog(
                admin.createView(new TablePath("shop", name + "_view"), query),
                new TablePath("shop", name + "_new"));
        rows(table.buckets(0).get(0));
        leases(table.buckets(0).get(0));
        operations(table.buckets(0).get(0));
    }

    /** Between nodes the request does not matter: it is refused unread. */
    @SuppressWarnings("unchecked")
    <Q> Q of(Api<Q, ?> api) {
        return (Q) byApi.getOrDefault(api, new Empty());
    }

    private void catalog(ViewInfo view, TablePath unused) {
        long id = table.id();
        put(Api.CREATE_DATABASE, new CatalogMessages.CreateDatabase(Database.named("shop"), 1));
        put(Api.ALTER_DATABASE, Database.named("shop"));
        put(Api.DROP_DATABASE, new CatalogMessages.DropDatabase("shop", false));
        put(Api.CREATE_TABLE, new CatalogMessages.CreateTable(unused, table.definition(), 1));
        put(Api.GET_TABLE, table.path());
        put(Api.GET_TABLE_BY_ID, new CatalogMessages.GetTable(id));
        put(Api.LIST_TABLES, new CatalogMessages.ListTables("shop"));
        put(
                Api.ALTER_OPTIONS,
                new CatalogMessages.AlterOptions(id, Map.of("table.log.ttl", "1d"), List.of()));
        put(
                Api.ALTER_SCHEMA,
                new CatalogMessages.AlterSchema(
                        id,
                        table.schema().id(),
                        List.of(ColumnChange.drop("word")),
                        Optional.empty(),
                        1));
        put(Api.RENAME_TABLE, new CatalogMessages.RenameTable(id, unused.table()));
        put(Api.DROP_TABLE, new CatalogMessages.DropTable(id));
        put(Api.CREATE_PARTITION, new CatalogMessages.CreatePartition(id, List.of("x"), true, 1));
        put(Api.DROP_PARTITION, new CatalogMessages.DropPartition(id, 1));
        put(Api.LIST_PARTITIONS, new CatalogMessages.ListPartitions(id));
        put(Api.CREATE_VIEW, new ViewInfo(view.id() + 1, unused, view.definition()));
        put(Api.FIND_VIEW, view.path());
        put(Api.LIST_VIEWS, new CatalogMessages.ListTables("shop"));
        put(Api.ALTER_VIEW, new ViewMessages.Alter(view.id(), view.definition()));
        put(Api.RENAME_VIEW, new ViewMessages.Rename(view.id(), unused.table()));
        put(Api.DROP_VIEW, new ViewMessages.Drop(view.id()));
    }

    private void rows(BucketId bucket) {
        List<BucketOffset> start = List.of(new BucketOffset(bucket, 0));
        var transaction = new TransactionMessages.TransactionId(table.id(), 1, 1);
        put(Api.WRITE, new DataMessages.Write(List.of(new DataMessages.BucketBytes(bucket, 0))));
        put(Api.STAGE, new TransactionMessages.Stage(transaction));
        put(Api.READ_STAGED, new TransactionMessages.ReadStaged(transaction, UUID.randomUUID(), 1));
        put(Api.END_TRANSACTION, new TransactionMessages.EndTransaction(transaction, false));
        put(Api.CLEAR_ROWS, new TruncateMessages.ClearRows(bucket, 1, 1, new byte[0]));
        put(Api.CUT_LOGS, new TruncateMessages.CutLogs(start));
        put(
                Api.FETCH,
                new DataMessages.Fetch(
                        start,
                        Optional.empty(),
                        Optional.empty(),
                        table.schema().id(),
                        1,
                        1,
                        0,
                        false));
        put(Api.LIST_OFFSETS, new DataMessages.ListOffsets(List.of(bucket), OptionalLong.empty()));
        put(Api.COUNT_ROWS, new RowMessages.CountRows(List.of(bucket)));
        put(
                Api.READ_SNAPSHOT,
                new DataMessages.ReadSnapshot(bucket, 1, Optional.empty(), List.of(), 1));
        put(Api.LOOKUP, new DataMessages.Lookup(bucket, List.of()));
        put(Api.PREFIX_LOOKUP, new DataMessages.PrefixLookup(bucket, List.of(), Optional.empty()));
        put(
                Api.READ_ROWS,
                new RowMessages.ReadRows(bucket, 1, List.of(), Optional.empty(), List.of(), 1));
        put(Api.CLOSE_VIEW, new RowMessages.CloseView(bucket, 1));
        put(Api.FIND_COMMIT_TIMES, new SavepointMessages.FindCommitTimes(start));
        put(Api.GET_MANIFEST, bucket);
    }

    private void leases(BucketId bucket) {
        List<SavepointMessages.Need> needs =
                List.of(
                        new SavepointMessages.Need(
                                bucket, OptionalLong.empty(), 0, SavepointMessages.LogNeed.ALWAYS));
        put(Api.RENEW_LEASE, new LeaseMessages.Renew(lease, List.of()));
        put(Api.RELEASE_SNAPSHOTS, new LeaseMessages.Release(lease, List.of()));
        put(Api.CLOSE_LEASE, new LeaseMessages.Close(lease, OptionalLong.empty()));
        put(Api.LET_GO_OF_LEASE, new LeaseMessages.LetGo(lease, 1));
        put(Api.DROP_LEASE, new LeaseMessages.Drop(lease.name(), Optional.empty()));
        put(Api.LIST_SNAPSHOTS, new LeaseMessages.ListSnapshots(bucket));
        put(
                Api.DESCRIBE_RETENTION,
                new SavepointMessages.DescribeRetention(lease.name(), needs, Optional.empty()));
        put(
                Api.PIN,
                new SavepointMessages.Pin(
                        "pin " + lease.name(),
                        "a path",
                        60_000,
                        List.of(new SavepointMessages.PinRun("0", needs, Optional.empty()))));
    }

    private void operations(BucketId bucket) {
        List<BucketOffset> start = List.of(new BucketOffset(bucket, 0));
        UUID backup = new UUID(0, 0);
        put(Api.FIND_LEADERS, new ClusterMessages.FindLeaders(List.of(table.id())));
        put(Api.DESCRIBE_BUCKETS, new ClusterMessages.DescribeBuckets(table.id()));
        put(Api.MEASURE_TABLES, new UsageMessages.MeasureTables(List.of(table.id())));
        put(Api.MAP_BUCKETS, new UsageMessages.MapBuckets(List.of(bucket)));
        put(Api.TAKE_SNAPSHOTS, new TierMessages.TakeSnapshots(start));
        put(Api.TIER_LOGS, new TierMessages.TierLogs(start));
        put(
                Api.VERIFY,
                new MaintenanceMessages.Verify(
                        UUID.randomUUID(), bucket, MaintenanceMessages.Tier.LOCAL, 0));
        put(Api.SWEEP, new TierMessages.Sweep("", true));
        put(Api.REBALANCE, new ClusterMessages.Rebalance(true));
        put(Api.DECOMMISSION, new ClusterMessages.Decommission(7));
        put(Api.BEGIN_BACKUP, new MaintenanceMessages.BackupId(backup));
        put(Api.READ_BACKUP, new MaintenanceMessages.ReadBackup(backup, 0, 0));
        put(Api.END_BACKUP, new MaintenanceMessages.BackupId(backup));
        put(Api.SET_PASSWORD, new UserMessages.SetPassword("nobody", "a new password", false));
        put(Api.DROP_USER, new UserMessages.DropUser("nobody"));
        put(
                Api.CHANGE_RIGHTS,
                new UserMessages.ChangeRights(
                        "reader",
                        List.of(Permission.onTable(Permission.Right.READ, table.path())),
                        List.of()));
    }

    private <Q> void put(Api<Q, ?> api, Q request) {
        byApi.put(api, request);
    }
}
