package io.flusslite.server.metastore;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.LeaseMessages.LeaseId;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.control.Catalog;
import io.flusslite.server.control.Scope;
import io.flusslite.server.retention.BucketHistory;
import io.flusslite.server.retention.Change;
import io.flusslite.server.retention.Lease;
import io.flusslite.server.retention.Ledger;
import java.io.Closeable;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The metadata, in the znodes that {@link Layout} lists. Every change is one write. */
public final class MetaStore implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(MetaStore.class);

    private record StoredLease(
            String owner,
            long createdAtMillis,
            long durationMillis,
            long expiresAtMillis,
            Optional<Lease.Closed> closedAt,
            List<StoredHold> holds) {}

    private record StoredHold(BucketId bucket, long logOffset, OptionalLong snapshotId) {}

    private record Installation(String id) {}

    private record SweepCursor(String afterKey) {}

    private final Znodes znodes;

    public MetaStore(InetSocketAddress zooKeeper) {
        znodes = new Znodes(zooKeeper.getAddress().getHostAddress() + ":" + zooKeeper.getPort());
    }

    /** Random, and made at the first start. It keeps servers that share a remote store apart. */
    public String installationId() {
        if (znodes.find(Layout.INSTALLATION, Installation.class).isEmpty()) {
            znodes.transact(
                    List.of(
                            new Znodes.Create(
                                    Layout.INSTALLATION,
                                    new Installation(UUID.randomUUID().toString()))));
        }
        return znodes.get(Layout.INSTALLATION, Installation.class).id();
    }

    /** From now on, the pointers of any earlier epoch are fenced. */
    public int nextLeaderEpoch() {
        return znodes.bump(Layout.LEADER_EPOCH);
    }

    public ManifestPointers pointers(int leaderEpoch) {
        return new ZooKeeperPointers(znodes, leaderEpoch);
    }

    public Map<BucketId, ManifestPointers.Current> loadPointers() {
        Map<BucketId, ManifestPointers.Current> pointers = new HashMap<>();
        for (BucketId id : bucketsBelow(Layout.MANIFESTS)) {
            ZooKeeperPointers.read(znodes, id).ifPresent(current -> pointers.put(id, current));
        }
        return pointers;
    }

    public String sweepCursor() {
        return znodes.find(Layout.SWEEP, SweepCursor.class)
                .map(found -> found.value().afterKey())
                .orElse("");
    }

    public void saveSweepCursor(String afterKey) {
        znodes.put(Layout.SWEEP, new SweepCursor(afterKey));
    }

    public long nextPartitionId() {
        return znodes.increment(Layout.PARTITION_ID);
    }

    public void put(Catalog.DatabaseEntry entry) {
        znodes.put(Layout.database(entry.database().name()), entry);
    }

    public void put(Catalog.TableEntry entry) {
        znodes.put(Layout.entry(Scope.table(entry.table().id())), entry);
    }

    public void put(Catalog.PartitionEntry entry) {
        znodes.put(Layout.entry(Scope.partition(entry.tableId(), entry.partition().id())), entry);
    }

    public void removeDatabase(String name) {
        znodes.delete(Layout.database(name));
    }

    /** Drops a table or partition. Only what is so marked may ever have its files deleted. */
    public void markDropped(Scope scope) {
        znodes.put(Layout.dropped(scope), scope);
    }

    /** Removes the last traces of what was dropped, once its files are gone. */
    public void purge(Scope scope) {
        znodes.delete(Layout.entry(scope)); // First, as that stops any swap of a pointer.
        znodes.delete(Layout.MANIFESTS + "/" + scope.path());
        znodes.delete(Layout.HISTORIES + "/" + scope.path());
        znodes.delete(Layout.dropped(scope));
    }

    public void write(Change change) {
        if (change instanceof Change.PutLease put) {
            znodes.put(Layout.lease(put.lease().id()), toStored(put.lease()));
        } else if (change instanceof Change.RemoveLease remove) {
            znodes.delete(Layout.lease(remove.id()));
        } else if (change instanceof Change.PutHistory put) {
            znodes.put(Layout.history(put.bucket()), put.history());
        }
    }

    /** What is dropped and not yet purged. */
    public List<Scope> loadDropped() {
        return loadChildren(Layout.DROPPED, Scope.class);
    }

    public Catalog loadCatalog(List<Scope> dropped) {
        Catalog catalog = new Catalog();
        loadChildren(Layout.DATABASES, Catalog.DatabaseEntry.class).forEach(catalog::add);
        for (Catalog.TableEntry table : loadChildren(Layout.TABLES, Catalog.TableEntry.class)) {
            // Never added, rather than removed again: a newer table may have its name.
            if (!dropped.contains(Scope.table(table.table().id()))) {
                catalog.add(table);
                loadChildren(
                                Layout.entry(Scope.table(table.table().id())),
                                Catalog.PartitionEntry.class)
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
        return bucketsBelow(Layout.HISTORIES).stream()
                .filter(catalog::contains)
                .map(
                        id ->
                                new Change.PutHistory(
                                        id, znodes.get(Layout.history(id), BucketHistory.class)))
                .toList();
    }

    /** A ledger with every lease, the unreadable ones noted as such. */
    public Ledger loadLeases() {
        Ledger ledger = new Ledger();
        for (String name : znodes.children(Layout.LEASES)) {
            LeaseId id = Layout.leaseId(name);
            try {
                ledger.apply(
                        new Change.PutLease(
                                fromStored(id, znodes.get(Layout.lease(id), StoredLease.class))));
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

    private List<BucketId> bucketsBelow(String root) {
        List<BucketId> buckets = new ArrayList<>();
        for (String table : znodes.children(root)) {
            for (String partition : znodes.children(root + "/" + table)) {
                for (String bucket : znodes.children(root + "/" + table + "/" + partition)) {
                    buckets.add(
                            new BucketId(
                                    Long.parseLong(table),
                                    Long.parseLong(partition),
                                    Integer.parseInt(bucket)));
                }
            }
        }
        return buckets;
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
