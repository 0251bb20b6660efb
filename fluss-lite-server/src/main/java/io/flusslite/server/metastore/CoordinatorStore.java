package io.flusslite.server.metastore;

import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.ViewInfo;
import io.flusslite.server.control.Catalog;
import io.flusslite.server.control.Scope;
import io.flusslite.server.replication.Assignment;
import io.flusslite.server.replication.NodeState;
import io.flusslite.server.replication.Nodes;
import io.flusslite.server.retention.BucketHistory;
import io.flusslite.server.retention.Change;
import io.flusslite.server.retention.Ledger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The metadata for one epoch of the coordinator. Every write is a transaction that checks it. */
public final class CoordinatorStore {
    private static final Logger LOG = LoggerFactory.getLogger(CoordinatorStore.class);

    private record SweepCursor(String afterKey) {}

    private record Counter(long last) {}

    private final Znodes znodes;
    private final ClusterState.Reign reign;
    private final Step fence;
    private volatile boolean inDoubt;

    CoordinatorStore(Znodes znodes, ClusterState.Reign reign, int version) {
        this.znodes = znodes;
        this.reign = reign;
        fence = new Step.Check(Layout.COORDINATOR, version);
    }

    public ClusterState.Reign reign() {
        return reign;
    }

    /** Whether a write was fenced or went unanswered, so that what was loaded may be wrong. */
    public boolean isInDoubt() {
        return inDoubt;
    }

    public void doubt() {
        inDoubt = true;
    }

    public String sweepCursor() {
        return znodes.find(Layout.SWEEP)
                .map(found -> found.as(SweepCursor.class).afterKey())
                .orElse("");
    }

    public void saveSweepCursor(String afterKey) {
        put(Layout.SWEEP, new SweepCursor(afterKey));
    }

    /** A number above 0 that has never been given before. */
    public long nextPartitionId() {
        long next =
                znodes.find(Layout.PARTITION_ID)
                                .map(found -> found.as(Counter.class).last())
                                .orElse(0L)
                        + 1;
        put(Layout.PARTITION_ID, new Counter(next));
        return next;
    }

    public void put(Catalog.DatabaseEntry entry) {
        put(Layout.database(entry.database().name()), entry);
    }

    public void put(Catalog.TableEntry entry) {
        put(Layout.entry(Scope.table(entry.table().id())), entry);
    }

    public void put(Catalog.PartitionEntry entry) {
        put(Layout.entry(Scope.partition(entry.tableId(), entry.partition().id())), entry);
    }

    public void put(ViewInfo view) {
        put(Layout.view(view.id()), view);
    }

    public void removeView(long id) {
        delete(Layout.view(id));
    }

    public void removeDatabase(String name) {
        delete(Layout.database(name));
    }

    /** Drops a table or partition. Only what is so marked may ever have its files deleted. */
    public void markDropped(Scope scope) {
        put(Layout.dropped(scope), scope);
    }

    /** Removes the last traces of what was dropped, once its files are gone. */
    public void purge(Scope scope) {
        delete(Layout.entry(scope)); // First, as that stops any swap of a pointer.
        for (String top : List.of(Layout.ASSIGNMENTS, Layout.MANIFESTS, Layout.HISTORIES)) {
            delete(top + "/" + scope.path());
        }
        delete(Layout.dropped(scope));
    }

    public void write(Change change) {
        if (change instanceof Change.PutLease put) {
            put(Layout.lease(put.lease().id()), StoredLease.of(put.lease()));
        } else if (change instanceof Change.RemoveLease remove) {
            delete(Layout.lease(remove.id()));
        } else if (change instanceof Change.PutHistory put) {
            put(Layout.history(put.bucket()), put.history());
        }
    }

    /** Writes a history unless the bucket has left a leader epoch, and says whether it did. */
    public boolean writeInEpoch(Change.PutHistory put, int leaderEpoch) {
        return fenced(
                List.of(Step.put(Layout.history(put.bucket()), put.history())),
                steps -> LeaderFence.transact(znodes, put.bucket(), leaderEpoch, steps));
    }

    /** Comes before the entry of their table or partition, without which they mean nothing. */
    public void create(Map<BucketId, Assignment> assignments) {
        List<Step> steps = new ArrayList<>();
        assignments.forEach(
                (bucket, first) -> steps.add(new Step.Create(Layout.assignment(bucket), first)));
        require(inParts(List.of(), steps));
    }

    /**
     * Replaces each given version, provided that no node has registered since {@code seen}. Returns
     * whether all were; otherwise some may have been.
     */
    public boolean replace(Map<BucketId, Assignment.Stored> assignments, Nodes seen) {
        List<Step> steps = new ArrayList<>();
        assignments.forEach(
                (bucket, next) ->
                        steps.add(
                                new Step.Replace(
                                        Layout.assignment(bucket), next.version(), next.value())));
        return inParts(
                seen.all().stream()
                        .<Step>map(node -> new Step.Check(Layout.node(node.id()), node.version()))
                        .toList(),
                steps);
    }

    /** Marks a node, unless its record has just changed, and says whether it did. */
    public boolean decommission(int node) {
        return znodes.find(Layout.node(node))
                .filter(
                        found ->
                                transact(
                                        List.of(
                                                new Step.Replace(
                                                        found.path(),
                                                        found.version(),
                                                        found.as(NodeRecord.class)
                                                                .asDecommissioned()))))
                .isPresent();
    }

    /** Removes a node, unless it is up or has registered again, and says whether it did. */
    public boolean forget(NodeState node) {
        return transact(List.of(new Step.Delete(Layout.node(node.id()), node.version())));
    }

    /** What is dropped and not yet purged. */
    public List<Scope> loadDropped() {
        return load(Layout.DROPPED, 1, Scope.class);
    }

    public Catalog loadCatalog(List<Scope> dropped) {
        Catalog catalog = new Catalog();
        load(Layout.DATABASES, 1, Catalog.DatabaseEntry.class).forEach(catalog::add);
        load(Layout.VIEWS, 1, ViewInfo.class).forEach(catalog.views()::add);
        // Never added, rather than removed again: a newer table may have its name.
        load(Layout.TABLES, 1, Catalog.TableEntry.class).stream()
                .filter(entry -> !dropped.contains(Scope.table(entry.table().id())))
                .forEach(catalog::add);
        load(Layout.TABLES, 2, Catalog.PartitionEntry.class).stream()
                .filter(
                        entry ->
                                catalog.contains(entry.tableId())
                                        && !dropped.contains(
                                                Scope.partition(
                                                        entry.tableId(), entry.partition().id())))
                .forEach(catalog::add);
        return catalog;
    }

    /** Deletes the assignments of a table or partition whose creation was cut short. */
    public void removeUnfinished(Catalog catalog, List<Scope> dropped) {
        for (String path : znodes.below(Layout.ASSIGNMENTS, 2)) {
            BucketId first = Layout.bucket(path + "/0");
            if (!catalog.contains(first)
                    && dropped.stream().noneMatch(scope -> scope.contains(first))) {
                delete(Layout.ASSIGNMENTS + "/" + Scope.around(first).path());
            }
        }
    }

    /** The histories of the catalog's buckets. */
    public List<Change.PutHistory> loadHistories(Catalog catalog) {
        return znodes.readAll(znodes.below(Layout.HISTORIES, Layout.BUCKET_LEVELS)).stream()
                .filter(znode -> catalog.contains(Layout.bucket(znode.path())))
                .map(
                        znode ->
                                new Change.PutHistory(
                                        Layout.bucket(znode.path()), znode.as(BucketHistory.class)))
                .toList();
    }

    /** A ledger with every lease, the unreadable ones noted as such. */
    public Ledger loadLeases() {
        Ledger ledger = new Ledger();
        for (Znode znode : znodes.readAll(znodes.below(Layout.LEASES, 1))) {
            LeaseId id = Layout.leaseId(znode.name());
            try {
                ledger.apply(new Change.PutLease(znode.as(StoredLease.class).named(id)));
            } catch (FlussLiteException e) {
                LOG.error(
                        "Lease {} is unreadable, so nothing is retired until it is dropped with `fluss-lite lease drop`. {}",
                        id,
                        e.getMessage());
                ledger.addUnreadable(id);
            }
        }
        return ledger;
    }

    private <T> List<T> load(String top, int levels, Class<T> type) {
        return znodes.readAll(znodes.below(top, levels)).stream()
                .map(znode -> znode.as(type))
                .toList();
    }

    private void put(String path, Record value) {
        require(transact(List.of(Step.put(path, value))));
    }

    /** Deletes a znode with all below it, if it exists. */
    private void delete(String path) {
        if (znodes.find(path).isPresent()) {
            List<Step> steps =
                    Stream.concat(Stream.of(path), znodes.descendants(path).stream())
                            .<Step>map(below -> new Step.Delete(below, Step.ANY_VERSION))
                            .collect(Collectors.toCollection(ArrayList::new));
            Collections.reverse(steps);
            require(inParts(List.of(), steps));
        }
    }

    private boolean inParts(List<Step> guards, List<Step> steps) {
        boolean all = true;
        for (int from = 0; from < steps.size(); from += Znodes.MAX_STEPS) {
            all &=
                    transact(
                            Stream.concat(
                                            guards.stream(),
                                            steps.stream().skip(from).limit(Znodes.MAX_STEPS))
                                    .toList());
        }
        return all;
    }

    private boolean transact(List<Step> steps) {
        return fenced(steps, znodes::transact);
    }

    private boolean fenced(List<Step> steps, Function<List<Step>, OptionalInt> transaction) {
        try {
            OptionalInt refused =
                    transaction.apply(Stream.concat(Stream.of(fence), steps.stream()).toList());
            if (refused.equals(OptionalInt.of(0))) {
                throw Seat.notCoordinator(reign.holder());
            }
            return refused.isEmpty();
        } catch (FlussLiteException e) {
            if (e.code().isRetriable()) {
                doubt();
            }
            throw e;
        }
    }

    /** For znodes that only the coordinator writes. */
    private void require(boolean written) {
        if (!written) {
            inDoubt = true;
            throw FlussLiteException.of(
                    ErrorCode.UNAVAILABLE,
                    "The metadata in ZooKeeper has changed unexpectedly, and is loaded again.");
        }
    }
}
