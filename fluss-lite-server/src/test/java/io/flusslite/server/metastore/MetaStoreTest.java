package io.flusslite.server.metastore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.protocol.CatalogMessages.Database;
import io.flusslite.common.protocol.LeaseMessages.LeaseId;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TableInfo;
import io.flusslite.server.WordTable;
import io.flusslite.server.control.Catalog;
import io.flusslite.server.control.Scope;
import io.flusslite.server.retention.Change;
import io.flusslite.server.retention.Lease;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetaStoreTest {
    @TempDir Path folder;

    private EmbeddedZooKeeper zooKeeper;
    private MetaStore store;

    @BeforeEach
    void start() throws IOException {
        zooKeeper = EmbeddedZooKeeper.start(folder);
        store = new MetaStore(zooKeeper.address());
    }

    @AfterEach
    void stop() throws IOException {
        store.close();
        zooKeeper.close();
    }

    @Test
    void anyPrintableNameIsStoredAsItIs() throws IOException {
        List<String> names = List.of(".", "..", "a/b", "a@b", "100% +", "世界 🌍", "zookeeper");
        for (String name : names) {
            store.put(new Catalog.DatabaseEntry(Database.named(name), 1));
            store.write(new Change.PutLease(lease(new LeaseId(name, name))));
        }
        int epoch = store.nextLeaderEpoch();
        zooKeeper.purge();
        stop();
        start();

        assertThat(store.loadCatalog(List.of()).databases())
                .extracting(Database::name)
                .containsExactlyInAnyOrderElementsOf(names);
        assertThat(store.loadLeases().leases())
                .containsExactlyInAnyOrderElementsOf(
                        names.stream().map(name -> lease(new LeaseId(name, name))).toList());
        assertThat(store.nextLeaderEpoch()).isGreaterThan(epoch);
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
        try (CuratorFramework curator =
                CuratorFrameworkFactory.newClient(
                        "127.0.0.1:" + zooKeeper.address().getPort(), new RetryOneTime(1))) {
            curator.start();
            curator.create()
                    .creatingParentsIfNeeded()
                    .forPath("/fluss-lite/leases/job@run", "{".getBytes(UTF_8));
            curator.create()
                    .creatingParentsIfNeeded()
                    .forPath("/fluss-lite/databases/db", "{\"version\":2}".getBytes(UTF_8));
        }

        assertThat(store.loadLeases().unreadableLeases())
                .containsExactly(new LeaseId("job", "run"));
        assertThatThrownBy(() -> store.loadCatalog(List.of()))
                .hasMessageContainingAll(
                        "/fluss-lite/databases/db", "version 2", "up to version 1");
    }

    private static Lease lease(LeaseId id) {
        return new Lease(
                id,
                "owner",
                1,
                2,
                3,
                Optional.of(new Lease.Closed(OptionalLong.of(4))),
                Map.of(new BucketId(5, 6, 7), new Lease.Hold(8, OptionalLong.of(9))));
    }
}
