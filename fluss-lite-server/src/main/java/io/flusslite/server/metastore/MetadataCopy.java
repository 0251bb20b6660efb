package io.flusslite.server.metastore;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.replication.Assignment;
import io.flusslite.server.retention.BucketHistory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.zookeeper.data.Stat;

/**
 * All that ZooKeeper holds beyond its sessions, but for the installation's identity and secret:
 * what is restored from it is a new installation, so it can never delete the old one's remote
 * objects.
 *
 * @param znodes parents first
 */
public record MetadataCopy(List<Entry> znodes) {
    private static final int VERSION = 1;

    /** A znode, with its path below the root. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    public record Entry(String path, byte[] data) {}

    /** Not one point in time, unless nothing writes meanwhile. */
    public static MetadataCopy read(Connection zooKeeper) {
        Znodes source = new Znodes(zooKeeper);
        return new MetadataCopy(
                source.readAll(source.descendants("")).stream()
                        .filter(znode -> znode.stat().getEphemeralOwner() == 0)
                        .filter(
                                znode ->
                                        !Set.of(Layout.INSTALLATION, Layout.NODE_SECRET)
                                                .contains(znode.path()))
                        .map(znode -> new Entry(znode.path(), znode.data()))
                        .toList());
    }

    public static MetadataCopy decode(byte[] bytes, String what) {
        return Json.readVersioned(bytes, MetadataCopy.class, VERSION, what);
    }

    public byte[] encode() {
        return Json.writeVersioned(this, VERSION);
    }

    /** The identity goes last, so that a copy which is cut short does not count. */
    public void write(Connection zooKeeper, Installation identity) {
        Znodes target = new Znodes(zooKeeper);
        List<Step> steps = new ArrayList<>();
        long bytes = 0;
        for (Entry znode : znodes) {
            if (steps.size() == Znodes.MAX_STEPS
                    || bytes + znode.data().length > Znode.MAX_BYTES / 2) {
                write(target, steps);
                bytes = 0;
            }
            steps.add(new Step.Put(znode.path(), znode.data()));
            bytes += znode.data().length;
        }
        steps.add(new Step.Create(Layout.INSTALLATION, identity));
        write(target, steps);
    }

    public List<BucketId> buckets() {
        return List.copyOf(byBucket(Layout.ASSIGNMENTS, Assignment.class).keySet());
    }

    public Map<BucketId, BucketHistory> histories() {
        return byBucket(Layout.HISTORIES, BucketHistory.class);
    }

    public Map<BucketId, ManifestPointers.Pointer> pointers() {
        return byBucket(Layout.MANIFESTS, ManifestPointers.Pointer.class);
    }

    /** Whether its tables, and their buckets' leaders, are still the same in a later copy. */
    public boolean hasTablesOf(MetadataCopy later) {
        Map<String, byte[]> now =
                later.znodes.stream().collect(Collectors.toMap(Entry::path, Entry::data));
        return znodes.stream()
                .filter(
                        znode ->
                                Set.of(Layout.TABLES, Layout.ASSIGNMENTS)
                                        .contains(Layout.top(znode.path())))
                .allMatch(znode -> Arrays.equals(znode.data(), now.get(znode.path())));
    }

    private <T> Map<BucketId, T> byBucket(String top, Class<T> type) {
        Map<BucketId, T> found = new LinkedHashMap<>();
        for (Entry znode : znodes) {
            if (Layout.top(znode.path()).equals(top) && Layout.mirrored(znode.path()).isPresent()) {
                found.put(
                        Layout.bucket(znode.path()),
                        new Znode(znode.path(), znode.data(), new Stat()).as(type));
            }
        }
        return found;
    }

    private static void write(Znodes target, List<Step> steps) {
        if (!steps.isEmpty() && target.transact(steps).isPresent()) {
            throw FlussLiteException.invalid(
                    "Another node used ZooKeeper while this server's metadata was being copied there. Stop it, and start this one first, with a zookeeper.path.root that is unused.");
        }
        steps.clear();
    }
}
