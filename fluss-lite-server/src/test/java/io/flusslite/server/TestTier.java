package io.flusslite.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.manifest.ManifestOwner;
import io.flusslite.common.segment.RemoteLogReader;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.server.control.Catalog;
import io.flusslite.server.metastore.Connection;
import io.flusslite.server.metastore.CoordinatorStore;
import io.flusslite.server.metastore.EmbeddedZooKeeper;
import io.flusslite.server.metastore.ManifestPointers;
import io.flusslite.server.metastore.ZooKeeperPointers;
import io.flusslite.server.remote.FolderStore;
import io.flusslite.server.remote.RemoteStore;
import io.flusslite.server.replication.Assignment;
import io.flusslite.server.replication.Nodes;
import io.flusslite.server.retention.BucketHistory;
import io.flusslite.server.tiering.Janitor;
import io.flusslite.server.tiering.OrphanSweep;
import io.flusslite.server.tiering.RemoteLog;
import io.flusslite.server.tiering.RemoteTier;
import io.flusslite.server.tiering.StagedRows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** A real ZooKeeper and remote folder, with a clock and a janitor that the test drives. */
public final class TestTier implements AutoCloseable {
    public static final Duration DELETE_DELAY = Duration.ofMinutes(5);
    public static final Duration ORPHAN_AGE = Duration.ofDays(1);

    public final Faults faults = new Faults();
    public final Connection connection;
    public final CoordinatorStore meta;
    public final RemoteStore store;
    private final EmbeddedZooKeeper zooKeeper;
    private final Map<BucketId, Assignment.Stored> assignments = new HashMap<>();
    private Duration ahead = Duration.ZERO;

    public TestTier(Path folder) throws IOException {
        zooKeeper = EmbeddedZooKeeper.start(folder.resolve("zookeeper"));
        connection = Seats.connect(zooKeeper);
        meta = Seats.win(connection).claim();
        store = new FolderStore(Files.createDirectory(folder.resolve("remote")));
    }

    public TableInfo createTable(long id, Schema schema, Map<String, String> options) {
        TableInfo table =
                new TableInfo(
                        id,
                        new TablePath("db", "words"),
                        TableDefinition.of(schema, options),
                        1,
                        0);
        assignments.computeIfAbsent(
                table.buckets(0).get(0),
                bucket -> {
                    Assignment first =
                            new Assignment(
                                    List.of(0), Optional.of(Seats.SELF), 0, List.of(Seats.SELF));
                    meta.create(Map.of(bucket, first));
                    return new Assignment.Stored(first, 0);
                });
        meta.put(new Catalog.TableEntry(table, 0));
        return table;
    }

    public Assignment.Stored assignment(BucketId bucket) {
        return assignments.get(bucket);
    }

    /** A new leader's view of the stores, with the faults. It fences the one before. */
    public RemoteTier lead(BucketId bucket) {
        Assignment.Stored before = assignment(bucket);
        Assignment next = before.value().withLeader(Seats.SELF, List.of(Seats.SELF));
        assertThat(
                        meta.replace(
                                Map.of(bucket, new Assignment.Stored(next, before.version())),
                                Nodes.NONE))
                .isTrue();
        assignments.put(bucket, new Assignment.Stored(next, before.version() + 1));
        RemoteStore faulty = faults.around(store);
        InstantSource clock = () -> Instant.now().plus(ahead);
        return new RemoteTier(
                faulty,
                new RemoteLogReader(faulty),
                faults.around(ManifestPointers.class, new ZooKeeperPointers(connection)),
                new Janitor(faulty, DELETE_DELAY, clock, Runnable::run),
                ORPHAN_AGE,
                clock);
    }

    public RemoteLog remoteLog(BucketId bucket, RemoteTier tier) {
        ManifestOwner owner =
                new ManifestOwner(
                        "db", "words", Optional.empty(), bucket.tableId(), OptionalLong.empty(), 0);
        return new RemoteLog(bucket, owner, new ZooKeeperPointers(connection).read(bucket), tier);
    }

    public void passTime(Duration time) {
        ahead = ahead.plus(time);
    }

    /** Sweeps as if a day had passed, and lets the deletions come due. */
    public void sweep(RemoteTier tier, BucketId bucket, BucketHistory history) throws IOException {
        passTime(ORPHAN_AGE.plusMinutes(1));
        new OrphanSweep(
                        tier,
                        new StagedRows(
                                tier.store(), tier.janitor(), Duration.ofDays(30), tier.clock()),
                        id -> Optional.of(history).filter(h -> id.equals(bucket)))
                .run("", cursor -> {});
        passTime(DELETE_DELAY);
        tier.janitor().tick();
        ahead = Duration.ZERO;
    }

    public List<String> keys() throws IOException {
        return store.list("", Integer.MAX_VALUE).stream().map(RemoteStore.Listed::key).toList();
    }

    @Override
    public void close() throws IOException {
        connection.close();
        zooKeeper.close();
    }
}
