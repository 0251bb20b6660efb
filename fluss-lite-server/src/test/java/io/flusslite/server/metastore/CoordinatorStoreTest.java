package io.flusslite.server.metastore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.admin.Database;
import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.protocol.SavepointMessages.NewPartitions;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.server.Seats;
import io.flusslite.server.WordTable;
import io.flusslite.server.control.Catalog;
import io.flusslite.server.control.Scope;
import io.flusslite.server.replication.Assignment;
import io.flusslite.server.replication.NodeState;
import io.flusslite.server.replication.Nodes;
import io.flusslite.server.retention.BucketHistory;
import io.flusslite.server.retention.Change;
import io.flusslite.server.retention.Lease;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import org.apache.curator.framework.CuratorFramework;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CoordinatorStoreTest {
    private static final Assignment FIRST =
            new Assignment(List.of(0), Optional.of(Seats.SELF), 1, List.of(Seats.SELF));

    @TempDir Path folder;

    private EmbeddedZooKeeper zooKeeper;
    private Connection connection;
    private Seat seat;
    private CoordinatorStore store;

    @BeforeEach
    void start() throws IOException {
        zooKeeper = EmbeddedZooKeeper.start(folder);
        connection = Seats.connect(zooKeeper);
        seat = Seats.win(connection);
        store = seat.claim();
    }

    @AfterEach
    void stop() throws IOException {
        connection.close();
        zooKeeper.close();
    }

    @Test
    void anyPrintableNameIsStoredAsItIs() throws IOException {
        List<String> names = List.of(".", "..", "a/b", "a@b", "100% +", "世界 🌍", "zookeeper");
        for (String name : names) {
            store.put(new Catalog.DatabaseEntry(Database.named(name), 1));
            store.write(new Change.PutLease(lease(new LeaseId(name, name))));
        }
        int epoch = store.reign().epoch();
        zooKeeper.purge();
        stop();
        start();

        assertThat(store.loadCatalog(List.of()).databases())
                .extracting(Database::name)
                .containsExactlyInAnyOrderElementsOf(names);
        assertThat(store.loadLeases().leases())
                .containsExactlyInAnyOrderElementsOf(
                        names.stream().map(name -> lease(new LeaseId(name, name))).toList());
        assertThat(store.reign().epoch()).isGreaterThan(epoch);
    }

    @Test
    void aDropThatWasCutShortHidesItsTableAndNotItsSuccessor() {
        TableInfo first = WordTable.info(WordTable.KEYED);
        TableInfo second = new TableInfo(0, first.path(), first.definition(), 1, 0);
        store.put(new Catalog.TableEntry(first, 1));
        store.markDropped(Scope.table(first.id()));
        store.put(new Catalog.TableEntry(second, 2));

        assertThat(store.loadCatalog(store.loadDropped()).table(first.path())).isEqualTo(second);
        store.purge(Scope.table(first.id()));
        assertThat(store.loadDropped()).isEmpty();
        assertThat(store.loadCatalog(List.of()).tables()).containsExactly(second);
    }

    @Test
    void anUnreadableLeaseIsNotedAndNewerMetadataIsRefused() throws Exception {
        CuratorFramework curator = connection.curator();
        curator.create()
                .creatingParentsIfNeeded()
                .forPath("/fluss-lite/leases/job@run", "{".getBytes(UTF_8));
        curator.create()
                .creatingParentsIfNeeded()
                .forPath("/fluss-lite/databases/db", "{\"version\":2}".getBytes(UTF_8));

        assertThat(store.loadLeases().unreadableLeases())
                .containsExactly(new LeaseId("job", "run"));
        assertThatThrownBy(() -> store.loadCatalog(List.of()))
                .hasMessageContainingAll("/databases/db", "version 2", "up to version 1");
    }

    @Test
    void noWriteOfADeposedCoordinatorHappens() {
        TableInfo table = WordTable.info(WordTable.KEYED);
        BucketId bucket = table.buckets(0).get(0);
        LeaseId id = new LeaseId("job", "run");
        store.create(Map.of(bucket, FIRST));
        store.put(new Catalog.TableEntry(table, 1));
        store.put(new Catalog.DatabaseEntry(Database.named("db"), 1));
        store.write(new Change.PutLease(lease(id)));
        Change.PutHistory history = new Change.PutHistory(bucket, new BucketHistory(5, List.of()));
        seat.claim();
        Map<String, Integer> before = versions();

        List<Runnable> writes =
                List.of(
                        () -> store.put(new Catalog.DatabaseEntry(Database.named("new"), 1)),
                        () -> store.put(new Catalog.TableEntry(table, 2)),
                        () ->
                                store.put(
                                        new Catalog.PartitionEntry(
                                                table.id(), new Partition(1, List.of("a")), 1)),
                        () -> store.removeDatabase("db"),
                        () -> store.markDropped(Scope.table(table.id())),
                        () -> store.purge(Scope.table(table.id())),
                        () -> store.write(new Change.PutLease(lease(id))),
                        () -> store.write(new Change.RemoveLease(id)),
                        () -> store.write(history),
                        () -> store.writeInEpoch(history, FIRST.epoch()),
                        () -> store.create(Map.of(new BucketId(9, 9, 9), FIRST)),
                        () ->
                                store.replace(
                                        Map.of(bucket, new Assignment.Stored(FIRST.resigned(), 0)),
                                        Nodes.NONE),
                        () -> store.forget(new NodeState(Seats.SELF, "", 1, false, false, true, 0)),
                        () -> store.nextPartitionId(),
                        () -> store.saveSweepCursor("key"));
        assertThat(writes)
                .allSatisfy(
                        write ->
                                assertThatThrownBy(write::run)
                                        .hasMessageContaining("is not the coordinator"));
        assertThat(versions()).isEqualTo(before);
        assertThat(store.isInDoubt()).isTrue();
    }

    @Test
    void aSnapshotIsCommittedOnlyInItsLeadersEpoch() {
        TableInfo table = WordTable.info(WordTable.KEYED);
        BucketId bucket = table.buckets(0).get(0);
        store.create(Map.of(bucket, FIRST));
        store.put(new Catalog.TableEntry(table, 1));
        Change.PutHistory first = new Change.PutHistory(bucket, new BucketHistory(1, List.of()));
        assertThat(store.writeInEpoch(first, FIRST.epoch())).isTrue();

        store.replace(Map.of(bucket, new Assignment.Stored(FIRST.resigned(), 0)), Nodes.NONE);

        assertThat(
                        store.writeInEpoch(
                                new Change.PutHistory(bucket, new BucketHistory(2, List.of())),
                                FIRST.epoch()))
                .isFalse();
        assertThat(store.loadHistories(store.loadCatalog(List.of()))).containsExactly(first);
    }

    @Test
    void anElectionFailsIfANodeHasRegisteredSinceItWasDecided() {
        BucketId bucket = new BucketId(1, 0, 0);
        store.create(Map.of(bucket, FIRST));
        Installation installation = Installation.findOrCreate(connection);
        Mirror unused = new Mirror(connection, installation, never -> {});
        Membership.Applicant node =
                new Membership.Applicant(0, "here:1", "here", OptionalLong.empty(), true);
        Membership.join(connection, unused, node);
        Nodes seen = Mirror.readOnce(connection, installation).nodes();
        Map<BucketId, Assignment.Stored> election =
                Map.of(bucket, new Assignment.Stored(FIRST.resigned(), 0));

        Membership.join(connection, unused, node);

        assertThat(store.replace(election, seen)).isFalse();
        assertThat(store.replace(election, Mirror.readOnce(connection, installation).nodes()))
                .isTrue();
    }

    @Test
    void theAssignmentsOfACreationThatWasCutShortAreRemoved() {
        TableInfo table = WordTable.info(WordTable.KEYED);
        BucketId kept = table.buckets(0).get(0);
        store.create(Map.of(kept, FIRST, new BucketId(table.id() + 1, 0, 0), FIRST));
        store.put(new Catalog.TableEntry(table, 1));

        store.removeUnfinished(store.loadCatalog(List.of()), List.of());

        assertThat(new Znodes(connection).below(Layout.ASSIGNMENTS, Layout.BUCKET_LEVELS))
                .containsExactly(Layout.assignment(kept));
    }

    private Map<String, Integer> versions() {
        Znodes znodes = new Znodes(connection);
        return znodes.readAll(znodes.descendants("")).stream()
                .collect(Collectors.toMap(Znode::path, Znode::version));
    }

    private static Lease lease(LeaseId id) {
        return new Lease(
                id,
                "owner",
                Optional.of("ada"),
                true,
                1,
                2,
                3,
                Optional.of(new Lease.Closed(OptionalLong.of(4))),
                Map.of(new BucketId(5, 6, 7), new Lease.Hold(8, OptionalLong.of(9))),
                Optional.of(new NewPartitions(5, 10)));
    }
}
