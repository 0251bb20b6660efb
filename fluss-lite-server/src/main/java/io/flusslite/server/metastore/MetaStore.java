package io.flusslite.server.metastore;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.LeaseMessages.LeaseId;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TableInfo;
import io.flusslite.server.control.Catalog;
import io.flusslite.server.control.Scope;
import io.flusslite.server.retention.BucketHistory;
import io.flusslite.server.retention.Change;
import io.flusslite.server.retention.Lease;
import io.flusslite.server.retention.Ledger;
import java.io.Closeable;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where each piece of metadata lives. Every change is one write.
 *
 * <pre>
 * /databases/NAME
 * /tables/TABLE                       and its partitions: /tables/TABLE/PARTITION
 * /histories/TABLE/PARTITION/BUCKET   log start and snapshots
 * /leases/NAME@RUN
 * /dropped/TABLE[-PARTITION]          the drop itself; what it names is removed afterwards
 * /counters/...
 * </pre>
 */
public final class MetaStore implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(MetaStore.class);
    private static final String DATABASES = "/databases";
    private static final String TABLES = "/tables";
    private static final String HISTORIES = "/histories";
    private static final String LEASES = "/leases";
    private static final String DROPPED = "/dropped";

    private record StoredLease(
            String owner,
            long createdAtMillis,
            long durationMillis,
            long expiresAtMillis,
            Optional<Lease.Closed> closedAt,
            List<StoredHold> holds) {}

    private record StoredHold(BucketId bucket, long logOffset, OptionalLong snapshotId) {}

    private final Znodes znodes;

    public MetaStore(InetSocketAddress zooKeeper) {
        znodes = new Znodes(zooKeeper.getAddress().getHostAddress() + ":" + zooKeeper.getPort());
    }

    public int nextLeaderEpoch() {
        return Math.toIntExact(znodes.increment("/counters/leader-epoch"));
    }

    public long nextPartitionId() {
        return znodes.increment("/counters/partition-id");
    }

    public void put(Catalog.DatabaseEntry entry) {
        znodes.put(databasePath(entry.database().name()), entry);
    }

    public void put(Catalog.TableEntry entry) {
        znodes.put(TABLES + "/" + entry.table().id(), entry);
    }

    public void put(Catalog.PartitionEntry entry) {
        znodes.put(TABLES + "/" + entry.tableId() + "/" + entry.partition().id(), entry);
    }

    public void removeDatabase(String name) {
        znodes.delete(databasePath(name));
    }

    /** Drops a table or partition. Only what is so marked may ever have its files deleted. */
    public void markDropped(Scope scope) {
        znodes.put(DROPPED + "/" + name(scope, "-"), scope);
    }

    /** Removes the last traces of what was dropped, once its files are gone. */
    public void purge(Scope scope) {
        znodes.delete(HISTORIES + "/" + name(scope, "/"));
        znodes.delete(TABLES + "/" + name(scope, "/"));
        znodes.delete(DROPPED + "/" + name(scope, "-"));
    }

    public void write(Change change) {
        if (change instanceof Change.PutLease put) {
            znodes.put(leasePath(put.lease().id()), toStored(put.lease()));
        } else if (change instanceof Change.RemoveLease remove) {
            znodes.delete(leasePath(remove.id()));
        } else if (change instanceof Change.PutHistory put) {
            BucketId id = put.bucket();
            znodes.put(
                    HISTORIES + "/" + id.tableId() + "/" + id.partitionId() + "/" + id.bucket(),
                    put.history());
        }
    }

    /** What is dropped and not yet purged. */
    public List<Scope> loadDropped() {
        return loadChildren(DROPPED, Scope.class);
    }

    public Catalog loadCatalog(List<Scope> dropped) {
        Catalog catalog = new Catalog();
        loadChildren(DATABASES, Catalog.DatabaseEntry.class).forEach(catalog::add);
        for (Catalog.TableEntry table : loadChildren(TABLES, Catalog.TableEntry.class)) {
            // Never added, rather than removed again: a newer table may have its name.
            if (!dropped.contains(Scope.table(table.table().id()))) {
                catalog.add(table);
                loadChildren(TABLES + "/" + table.table().id(), Catalog.PartitionEntry.class)
                        .stream()
                        .filter(
                                p ->
                                        !dropped.contains(
                                                Scope.partition(p.tableId(), p.partition().id())))
                        .forEach(catalog::add);
            }
        }
        return catalog;
    }

    /** The histories of the catalog's buckets. */
    public List<Change.PutHistory> loadHistories(Catalog catalog) {
        List<Change.PutHistory> histories = new ArrayList<>();
        for (TableInfo table : catalog.tables()) {
            for (String partition : znodes.children(HISTORIES + "/" + table.id())) {
                String path = HISTORIES + "/" + table.id() + "/" + partition;
                for (String bucket : znodes.children(path)) {
                    BucketId id =
                            new BucketId(
                                    table.id(),
                                    Long.parseLong(partition),
                                    Integer.parseInt(bucket));
                    if (catalog.contains(id)) {
                        histories.add(
                                new Change.PutHistory(
                                        id, znodes.get(path + "/" + bucket, BucketHistory.class)));
                    }
                }
            }
        }
        return histories;
    }

    /** A ledger with every lease, the unreadable ones noted as such. */
    public Ledger loadLeases() {
        Ledger ledger = new Ledger();
        for (String name : znodes.children(LEASES)) {
            int at = name.indexOf('@');
            LeaseId id =
                    new LeaseId(
                            Znodes.unescape(name.substring(0, at)),
                            Znodes.unescape(name.substring(at + 1)));
            try {
                ledger.apply(
                        new Change.PutLease(
                                fromStored(id, znodes.get(leasePath(id), StoredLease.class))));
            } catch (FlussLiteException e) {
                if (e.code().isRetriable()) {
                    throw e;
                }
                LOG.error(
                        "Lease {} is unreadable, so nothing is retired until it is dropped with"
                                + " `fluss-lite lease drop`. {}",
                        id,
                        e.getMessage());
                ledger.addUnreadable(id);
            }
        }
        return ledger;
    }

    @Override
    public void close() {
        znodes.close();
    }

    private <T> List<T> loadChildren(String path, Class<T> type) {
        return znodes.children(path).stream()
                .map(name -> znodes.get(path + "/" + name, type))
                .toList();
    }

    private static String databasePath(String name) {
        return DATABASES + "/" + Znodes.escape(name);
    }

    private static String leasePath(LeaseId id) {
        return LEASES + "/" + Znodes.escape(id.name()) + "@" + Znodes.escape(id.run());
    }

    private static String name(Scope scope, String separator) {
        return scope.partitionId().isEmpty()
                ? Long.toString(scope.tableId())
                : scope.tableId() + separator + scope.partitionId().getAsLong();
    }

    private static StoredLease toStored(Lease lease) {
        List<StoredHold> holds = new ArrayList<>();
        lease.holds()
                .forEach(
                        (bucket, hold) ->
                                holds.add(
                                        new StoredHold(
                                                bucket, hold.logOffset(), hold.snapshotId())));
        return new StoredLease(
                lease.owner(),
                lease.createdAtMillis(),
                lease.durationMillis(),
                lease.expiresAtMillis(),
                lease.closedAt(),
                holds);
    }

    private static Lease fromStored(LeaseId id, StoredLease stored) {
        Map<BucketId, Lease.Hold> holds = new LinkedHashMap<>();
        stored.holds()
                .forEach(h -> holds.put(h.bucket(), new Lease.Hold(h.logOffset(), h.snapshotId())));
        return new Lease(
                id,
                stored.owner(),
                stored.createdAtMillis(),
                stored.durationMillis(),
                stored.expiresAtMillis(),
                stored.closedAt(),
                holds);
    }
}
