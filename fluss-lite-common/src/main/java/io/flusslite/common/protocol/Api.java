package io.flusslite.common.protocol;

import io.flusslite.common.admin.ClusterStatus;
import io.flusslite.common.admin.Database;
import io.flusslite.common.admin.Rebalanced;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.table.ViewInfo;

/**
 * A call that the server answers. Every call may be repeated after a lost answer: it then changes
 * nothing more and succeeds again.
 *
 * @param id its number on the wire, which never changes
 */
public record Api<Q, R>(int id, Class<Q> request, Class<R> response) {
    public static final Api<CatalogMessages.CreateDatabase, Empty> CREATE_DATABASE =
            new Api<>(1, CatalogMessages.CreateDatabase.class, Empty.class);
    public static final Api<CatalogMessages.DropDatabase, Empty> DROP_DATABASE =
            new Api<>(2, CatalogMessages.DropDatabase.class, Empty.class);
    public static final Api<Empty, CatalogMessages.Databases> LIST_DATABASES =
            new Api<>(3, Empty.class, CatalogMessages.Databases.class);
    public static final Api<CatalogMessages.CreateTable, TableInfo> CREATE_TABLE =
            new Api<>(4, CatalogMessages.CreateTable.class, TableInfo.class);
    public static final Api<CatalogMessages.DropTable, Empty> DROP_TABLE =
            new Api<>(5, CatalogMessages.DropTable.class, Empty.class);
    public static final Api<CatalogMessages.ListTables, CatalogMessages.Tables> LIST_TABLES =
            new Api<>(6, CatalogMessages.ListTables.class, CatalogMessages.Tables.class);
    public static final Api<TablePath, TableInfo> GET_TABLE =
            new Api<>(7, TablePath.class, TableInfo.class);
    public static final Api<CatalogMessages.CreatePartition, Partition> CREATE_PARTITION =
            new Api<>(8, CatalogMessages.CreatePartition.class, Partition.class);
    public static final Api<CatalogMessages.DropPartition, Empty> DROP_PARTITION =
            new Api<>(9, CatalogMessages.DropPartition.class, Empty.class);
    public static final Api<CatalogMessages.ListPartitions, CatalogMessages.Partitions>
            LIST_PARTITIONS =
                    new Api<>(
                            10,
                            CatalogMessages.ListPartitions.class,
                            CatalogMessages.Partitions.class);

    public static final Api<CatalogMessages.AlterOptions, TableInfo> ALTER_OPTIONS =
            new Api<>(11, CatalogMessages.AlterOptions.class, TableInfo.class);

    /** Replaces the comment and the properties. */
    public static final Api<Database, Empty> ALTER_DATABASE =
            new Api<>(12, Database.class, Empty.class);

    /** The caller picks the id, by which the server tells a repeat from a clash. */
    public static final Api<ViewInfo, Empty> CREATE_VIEW =
            new Api<>(13, ViewInfo.class, Empty.class);

    public static final Api<TablePath, ViewMessages.Found> FIND_VIEW =
            new Api<>(14, TablePath.class, ViewMessages.Found.class);
    public static final Api<CatalogMessages.ListTables, CatalogMessages.Tables> LIST_VIEWS =
            new Api<>(15, CatalogMessages.ListTables.class, CatalogMessages.Tables.class);
    public static final Api<ViewMessages.Alter, Empty> ALTER_VIEW =
            new Api<>(16, ViewMessages.Alter.class, Empty.class);
    public static final Api<ViewMessages.Rename, Empty> RENAME_VIEW =
            new Api<>(17, ViewMessages.Rename.class, Empty.class);
    public static final Api<ViewMessages.Drop, Empty> DROP_VIEW =
            new Api<>(18, ViewMessages.Drop.class, Empty.class);
    public static final Api<CatalogMessages.GetTable, TableInfo> GET_TABLE_BY_ID =
            new Api<>(19, CatalogMessages.GetTable.class, TableInfo.class);
    public static final Api<CatalogMessages.AlterSchema, TableInfo> ALTER_SCHEMA =
            new Api<>(37, CatalogMessages.AlterSchema.class, TableInfo.class);
    public static final Api<CatalogMessages.RenameTable, TableInfo> RENAME_TABLE =
            new Api<>(38, CatalogMessages.RenameTable.class, TableInfo.class);

    public static final Api<DataMessages.Write, DataMessages.Written> WRITE =
            new Api<>(20, DataMessages.Write.class, DataMessages.Written.class);
    public static final Api<DataMessages.Fetch, DataMessages.Fetched> FETCH =
            new Api<>(21, DataMessages.Fetch.class, DataMessages.Fetched.class);
    public static final Api<DataMessages.ListOffsets, DataMessages.Offsets> LIST_OFFSETS =
            new Api<>(22, DataMessages.ListOffsets.class, DataMessages.Offsets.class);
    public static final Api<DataMessages.ReadSnapshot, DataMessages.SnapshotPage> READ_SNAPSHOT =
            new Api<>(23, DataMessages.ReadSnapshot.class, DataMessages.SnapshotPage.class);
    public static final Api<DataMessages.Lookup, DataMessages.LookedUp> LOOKUP =
            new Api<>(24, DataMessages.Lookup.class, DataMessages.LookedUp.class);
    public static final Api<DataMessages.PrefixLookup, DataMessages.PrefixRows> PREFIX_LOOKUP =
            new Api<>(30, DataMessages.PrefixLookup.class, DataMessages.PrefixRows.class);

    public static final Api<RowMessages.ReadRows, RowMessages.RowPage> READ_ROWS =
            new Api<>(25, RowMessages.ReadRows.class, RowMessages.RowPage.class);
    public static final Api<RowMessages.CloseView, Empty> CLOSE_VIEW =
            new Api<>(26, RowMessages.CloseView.class, Empty.class);
    public static final Api<RowMessages.CountRows, RowMessages.RowCounts> COUNT_ROWS =
            new Api<>(27, RowMessages.CountRows.class, RowMessages.RowCounts.class);

    public static final Api<TruncateMessages.ClearRows, TruncateMessages.RowsCleared> CLEAR_ROWS =
            new Api<>(33, TruncateMessages.ClearRows.class, TruncateMessages.RowsCleared.class);
    public static final Api<TruncateMessages.CutLogs, Empty> CUT_LOGS =
            new Api<>(34, TruncateMessages.CutLogs.class, Empty.class);

    public static final Api<LeaseMessages.Acquire, LeaseMessages.Grants> ACQUIRE_LEASE =
            new Api<>(40, LeaseMessages.Acquire.class, LeaseMessages.Grants.class);
    public static final Api<LeaseMessages.Renew, LeaseMessages.Renewed> RENEW_LEASE =
            new Api<>(41, LeaseMessages.Renew.class, LeaseMessages.Renewed.class);
    public static final Api<LeaseMessages.Release, Empty> RELEASE_SNAPSHOTS =
            new Api<>(42, LeaseMessages.Release.class, Empty.class);
    public static final Api<LeaseMessages.Close, Empty> CLOSE_LEASE =
            new Api<>(43, LeaseMessages.Close.class, Empty.class);
    public static final Api<LeaseMessages.LetGo, Empty> LET_GO_OF_LEASE =
            new Api<>(44, LeaseMessages.LetGo.class, Empty.class);
    public static final Api<LeaseMessages.Drop, LeaseMessages.Dropped> DROP_LEASE =
            new Api<>(45, LeaseMessages.Drop.class, LeaseMessages.Dropped.class);
    public static final Api<Empty, LeaseMessages.Listing> LIST_LEASES =
            new Api<>(46, Empty.class, LeaseMessages.Listing.class);
    public static final Api<LeaseMessages.ListSnapshots, LeaseMessages.Snapshots> LIST_SNAPSHOTS =
            new Api<>(47, LeaseMessages.ListSnapshots.class, LeaseMessages.Snapshots.class);
    public static final Api<SavepointMessages.DescribeRetention, SavepointMessages.Retention>
            DESCRIBE_RETENTION =
                    new Api<>(
                            48,
                            SavepointMessages.DescribeRetention.class,
                            SavepointMessages.Retention.class);
    public static final Api<SavepointMessages.FindCommitTimes, SavepointMessages.CommitTimes>
            FIND_COMMIT_TIMES =
                    new Api<>(
                            49,
                            SavepointMessages.FindCommitTimes.class,
                            SavepointMessages.CommitTimes.class);
    public static final Api<SavepointMessages.Pin, SavepointMessages.Pinned> PIN =
            new Api<>(50, SavepointMessages.Pin.class, SavepointMessages.Pinned.class);

    public static final Api<TierMessages.TakeSnapshots, TierMessages.SnapshotsTaken>
            TAKE_SNAPSHOTS =
                    new Api<>(
                            60,
                            TierMessages.TakeSnapshots.class,
                            TierMessages.SnapshotsTaken.class);

    /** The response's payload is the manifest in its stored form, empty if nothing is tiered. */
    public static final Api<BucketId, Empty> GET_MANIFEST =
            new Api<>(61, BucketId.class, Empty.class);

    public static final Api<TierMessages.Sweep, TierMessages.Swept> SWEEP =
            new Api<>(62, TierMessages.Sweep.class, TierMessages.Swept.class);

    public static final Api<TierMessages.TierLogs, TierMessages.LogsTiered> TIER_LOGS =
            new Api<>(63, TierMessages.TierLogs.class, TierMessages.LogsTiered.class);

    public static final Api<MaintenanceMessages.Verify, MaintenanceMessages.Verified> VERIFY =
            new Api<>(90, MaintenanceMessages.Verify.class, MaintenanceMessages.Verified.class);
    public static final Api<Empty, MaintenanceMessages.Verified> VERIFY_LEASES =
            new Api<>(91, Empty.class, MaintenanceMessages.Verified.class);
    public static final Api<MaintenanceMessages.BackupId, MaintenanceMessages.BackupContents>
            BEGIN_BACKUP =
                    new Api<>(
                            92,
                            MaintenanceMessages.BackupId.class,
                            MaintenanceMessages.BackupContents.class);
    public static final Api<MaintenanceMessages.ReadBackup, Empty> READ_BACKUP =
            new Api<>(93, MaintenanceMessages.ReadBackup.class, Empty.class);
    public static final Api<MaintenanceMessages.BackupId, Empty> END_BACKUP =
            new Api<>(94, MaintenanceMessages.BackupId.class, Empty.class);

    public static final Api<UserMessages.Login, Empty> LOGIN =
            new Api<>(95, UserMessages.Login.class, Empty.class);
    public static final Api<Empty, UserMessages.UserList> LIST_USERS =
            new Api<>(96, Empty.class, UserMessages.UserList.class);
    public static final Api<UserMessages.SetPassword, Empty> SET_PASSWORD =
            new Api<>(97, UserMessages.SetPassword.class, Empty.class);
    public static final Api<UserMessages.DropUser, Empty> DROP_USER =
            new Api<>(98, UserMessages.DropUser.class, Empty.class);
    public static final Api<UserMessages.ChangeRights, Empty> CHANGE_RIGHTS =
            new Api<>(99, UserMessages.ChangeRights.class, Empty.class);

    public static final Api<TransactionMessages.Stage, TransactionMessages.Staged> STAGE =
            new Api<>(70, TransactionMessages.Stage.class, TransactionMessages.Staged.class);
    public static final Api<TransactionMessages.ReadStaged, TransactionMessages.StagedPart>
            READ_STAGED =
                    new Api<>(
                            71,
                            TransactionMessages.ReadStaged.class,
                            TransactionMessages.StagedPart.class);
    public static final Api<TransactionMessages.EndTransaction, Empty> END_TRANSACTION =
            new Api<>(72, TransactionMessages.EndTransaction.class, Empty.class);

    public static final Api<ClusterMessages.FindLeaders, ClusterMessages.Leaders> FIND_LEADERS =
            new Api<>(80, ClusterMessages.FindLeaders.class, ClusterMessages.Leaders.class);
    public static final Api<Empty, ClusterStatus> CLUSTER_STATUS =
            new Api<>(81, Empty.class, ClusterStatus.class);
    public static final Api<ClusterMessages.DescribeBuckets, ClusterMessages.Buckets>
            DESCRIBE_BUCKETS =
                    new Api<>(
                            82,
                            ClusterMessages.DescribeBuckets.class,
                            ClusterMessages.Buckets.class);
    public static final Api<ClusterMessages.Rebalance, Rebalanced> REBALANCE =
            new Api<>(83, ClusterMessages.Rebalance.class, Rebalanced.class);
    public static final Api<ClusterMessages.Decommission, Empty> DECOMMISSION =
            new Api<>(84, ClusterMessages.Decommission.class, Empty.class);

    public static final Api<UsageMessages.MeasureTables, UsageMessages.Usages> MEASURE_TABLES =
            new Api<>(85, UsageMessages.MeasureTables.class, UsageMessages.Usages.class);
    public static final Api<UsageMessages.MapBuckets, UsageMessages.BucketMaps> MAP_BUCKETS =
            new Api<>(86, UsageMessages.MapBuckets.class, UsageMessages.BucketMaps.class);
}
