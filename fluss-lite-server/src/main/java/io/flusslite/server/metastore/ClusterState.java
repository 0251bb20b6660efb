package io.flusslite.server.metastore;

import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.server.access.Accounts;
import io.flusslite.server.control.Catalog;
import io.flusslite.server.control.Scope;
import io.flusslite.server.replication.Assignment;
import io.flusslite.server.replication.Member;
import io.flusslite.server.replication.NodeState;
import io.flusslite.server.replication.Nodes;
import io.flusslite.server.retention.BucketHistory;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;

/**
 * The catalog, the nodes and each bucket's metadata, as far as the {@link Mirror} has read them.
 * Any thread may read it. Only a drop removes a table from it: a znode that is merely missing must
 * never cost a node its files.
 */
public final class ClusterState {
    /** The run that last became the coordinator. It still is while it is live. */
    public record Reign(Member holder, int epoch) {}

    /**
     * What one reading of ZooKeeper has changed.
     *
     * @param buckets those whose table, assignment, history or pointer is new
     */
    public record Changes(Set<BucketId> buckets, List<Scope> drops, boolean nodes) {}

    private final Map<Long, TableInfo> tables = new ConcurrentHashMap<>();
    private final Map<Scope, Partition> partitions = new ConcurrentHashMap<>();
    private final Set<Scope> dropped = ConcurrentHashMap.newKeySet();
    private final NavigableMap<BucketId, Assignment.Stored> assignments =
            new ConcurrentSkipListMap<>();
    private final NavigableMap<BucketId, BucketHistory> histories = new ConcurrentSkipListMap<>();
    private final NavigableMap<BucketId, ManifestPointers.Current> pointers =
            new ConcurrentSkipListMap<>();
    private volatile Accounts accounts = Accounts.NONE;
    private volatile Nodes nodes = Nodes.NONE;
    private volatile Optional<Reign> reign = Optional.empty();

    public Accounts accounts() {
        return accounts;
    }

    public Nodes nodes() {
        return nodes;
    }

    public Optional<Reign> reign() {
        return reign;
    }

    /** A copy, in no order. */
    public List<TableInfo> tables() {
        return List.copyOf(tables.values());
    }

    public Optional<TableInfo> table(long id) {
        return Optional.ofNullable(tables.get(id));
    }

    /** Empty unless the bucket's table and partition both exist. */
    public Optional<Partition> partition(BucketId bucket) {
        return table(bucket.tableId())
                .flatMap(
                        table ->
                                table.definition().isPartitioned()
                                        ? Optional.ofNullable(partitions.get(Scope.around(bucket)))
                                        : Optional.of(Partition.WHOLE_TABLE)
                                                .filter(
                                                        whole ->
                                                                whole.id()
                                                                        == bucket.partitionId()));
    }

    /** Empty unless the bucket exists. */
    public Optional<Assignment.Stored> assignment(BucketId bucket) {
        return partition(bucket).flatMap(exists -> Optional.ofNullable(assignments.get(bucket)));
    }

    /** A copy, for all buckets that exist. */
    public SortedMap<BucketId, Assignment.Stored> assignments() {
        return existing(assignments);
    }

    /** A copy, for the buckets of a table or partition. */
    public SortedMap<BucketId, Assignment.Stored> assignments(Scope scope) {
        return existing(within(assignments, scope));
    }

    /** The bucket's leader, if it is up. */
    public Optional<Member> leader(BucketId bucket) {
        return assignment(bucket).flatMap(stored -> stored.value().leader()).filter(nodes::isLive);
    }

    /** The coordinator, if it is up. */
    public Optional<Member> coordinator() {
        return reign.map(Reign::holder).filter(nodes::isLive);
    }

    public BucketHistory history(BucketId bucket) {
        return histories.getOrDefault(bucket, BucketHistory.EMPTY);
    }

    public Optional<ManifestPointers.Current> pointer(BucketId bucket) {
        return Optional.ofNullable(pointers.get(bucket));
    }

    /** Everything, as if it had just been read. */
    Changes everything() {
        return new Changes(assignments().keySet(), List.copyOf(dropped), true);
    }

    /** The znodes whose deletion matters. */
    List<String> removablePaths() {
        return Stream.concat(
                        nodes.all().stream().map(node -> Layout.node(node.id())),
                        dropped.stream().map(Layout::dropped))
                .toList();
    }

    /** Takes in a reading of some paths, of which those that were not found are deleted. */
    Changes apply(Collection<String> paths, List<Znode> found) {
        Set<String> deleted = new HashSet<>(paths);
        found.forEach(znode -> deleted.remove(znode.path()));
        Set<BucketId> touched = new HashSet<>();
        List<Scope> drops = new ArrayList<>();
        Map<Integer, NodeState> registered = new TreeMap<>();
        nodes.all().stream()
                .filter(node -> !deleted.contains(Layout.node(node.id())))
                .forEach(node -> registered.put(node.id(), node));
        for (Znode znode : found) {
            switch (Layout.top(znode.path())) {
                case Layout.NODES ->
                        registered.put(Integer.valueOf(znode.name()), NodeRecord.state(znode));
                case Layout.COORDINATOR -> reign = Optional.of(znode.as(Reign.class));
                case Layout.ACCOUNTS -> accounts = znode.as(Accounts.class);
                case Layout.DROPPED -> drop(znode.as(Scope.class), drops);
                case Layout.TABLES -> putEntry(znode, touched);
                case Layout.ASSIGNMENTS ->
                        put(
                                assignments,
                                znode,
                                new Assignment.Stored(znode.as(Assignment.class), znode.version()),
                                touched);
                case Layout.HISTORIES ->
                        put(histories, znode, znode.as(BucketHistory.class), touched);
                case Layout.MANIFESTS ->
                        put(pointers, znode, ZooKeeperPointers.current(znode), touched);
                default -> throw new IllegalArgumentException("Not mirrored: " + znode.path());
            }
        }
        dropped.removeIf(scope -> deleted.contains(Layout.dropped(scope)));
        boolean nodesChanged = !nodes.all().equals(List.copyOf(registered.values()));
        nodes = new Nodes(registered.values());
        return new Changes(touched, drops, nodesChanged);
    }

    private void drop(Scope scope, List<Scope> drops) {
        if (dropped.add(scope)) {
            drops.add(scope);
            if (scope.partitionId().isEmpty()) {
                tables.remove(scope.tableId());
                partitions.keySet().removeIf(partition -> partition.tableId() == scope.tableId());
            }
            partitions.remove(scope);
            Stream.of(assignments, histories, pointers).forEach(map -> within(map, scope).clear());
        }
    }

    private void putEntry(Znode znode, Set<BucketId> touched) {
        Scope scope = Layout.scope(znode.path());
        if (isDropped(scope)) {
            return;
        }
        boolean isNews;
        if (scope.partitionId().isEmpty()) {
            TableInfo table = znode.as(Catalog.TableEntry.class).table();
            isNews = !table.equals(tables.put(table.id(), table));
        } else {
            isNews =
                    partitions.put(scope, znode.as(Catalog.PartitionEntry.class).partition())
                            == null;
        }
        if (isNews) {
            touched.addAll(within(assignments, scope).keySet());
        }
    }

    private <T> void put(Map<BucketId, T> map, Znode znode, T value, Set<BucketId> touched) {
        BucketId bucket = Layout.bucket(znode.path());
        if (!isDropped(Scope.around(bucket)) && !value.equals(map.put(bucket, value))) {
            touched.add(bucket);
        }
    }

    private boolean isDropped(Scope scope) {
        return dropped.contains(scope) || dropped.contains(Scope.table(scope.tableId()));
    }

    private SortedMap<BucketId, Assignment.Stored> existing(
            SortedMap<BucketId, Assignment.Stored> some) {
        SortedMap<BucketId, Assignment.Stored> copy = new TreeMap<>();
        some.forEach(
                (bucket, stored) ->
                        partition(bucket).ifPresent(exists -> copy.put(bucket, stored)));
        return copy;
    }

    private static <T> SortedMap<BucketId, T> within(NavigableMap<BucketId, T> map, Scope scope) {
        return map.subMap(
                new BucketId(scope.tableId(), scope.partitionId().orElse(Long.MIN_VALUE), 0),
                new BucketId(
                        scope.tableId(),
                        scope.partitionId().orElse(Long.MAX_VALUE),
                        Integer.MAX_VALUE));
    }
}
