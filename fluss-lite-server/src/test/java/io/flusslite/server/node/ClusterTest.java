package io.flusslite.server.node;

import static io.flusslite.server.node.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.Lookuper;
import io.flusslite.client.RowReader;
import io.flusslite.client.TableWriter;
import io.flusslite.common.admin.BucketStatus;
import io.flusslite.common.admin.Health;
import io.flusslite.common.admin.NodeStatus;
import io.flusslite.common.batch.Batch;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.SavepointMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.server.WordTable;
import io.flusslite.server.disk.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a cluster does with its nodes' folders. Kills and cut links are in the end-to-end tests. */
class ClusterTest {
    @TempDir Path folder;

    private TestCluster cluster;
    private FlussLiteClient client;
    private TableInfo table;

    @BeforeEach
    void start() {
        cluster = new TestCluster(folder);
        cluster.start(0);
        client = FlussLiteClient.connect(cluster.address(0));
    }

    @AfterEach
    void stop() {
        client.close();
        cluster.close();
    }

    @Test
    void aNodeThatDoesNotFitTheClusterIsRefusedWithTheFix() {
        create(WordTable.PLAIN, 2);
        write(0, 10, "oak");
        assertThatThrownBy(
                        () ->
                                cluster.start(
                                        2,
                                        "tablet-server.id=1",
                                        "zookeeper.client.session-timeout=1s"))
                .hasMessageContainingAll(
                        "Node 1 is already running", cluster.address(1), "tablet-server.id");
        assertThatThrownBy(() -> cluster.start(3, "remote.data.dir=" + folder.resolve("other")))
                .hasMessageContainingAll("remote.data.dir", "other nodes");

        cluster.stop(1);
        assertThatThrownBy(() -> cluster.start(1, "tablet-server.id=4"))
                .hasMessageContaining("tablet-server.id=1");
        assertThatThrownBy(() -> cluster.start(1, "zookeeper.path.root=/other"))
                .hasMessageContainingAll("another cluster", "zookeeper.path.root");
        assertThatThrownBy(() -> new TestNode(cluster.dataFolder(1)))
                .hasMessageContaining("set zookeeper.address");
        assertThatThrownBy(
                        () ->
                                client.admin()
                                        .createTable(
                                                new TablePath("fluss", "more"),
                                                TableDefinition.of(
                                                        WordTable.PLAIN,
                                                        Map.of("table.replication.factor", "3"))))
                .hasMessageContainingAll("needs 3 replicas", "has 2 node(s)");

        cluster.start(1);
        awaitHealthy();
    }

    @Test
    void aStandbyTakesOverWithoutTheRemoteStoreOrTheOldLog() throws IOException {
        create(WordTable.KEYED, 3);
        write(0, 100, "oak");
        client.admin().snapshot(table);
        cluster.stop(1);
        Disk.deleteTree(cluster.dataFolder(1));
        cluster.start(1);
        write(50, 150, "elm");
        awaitHealthy();
        cluster.remote().calls().clear();
        cluster.remote().goDown();

        try (FlussLiteClient other = FlussLiteClient.connect(cluster.address(1))) {
            cluster.stop(0);
            assertThat(other.cluster().buckets(table).get(0).leader()).isOne();
            assertThat(words(other, 0, 49, 50, 149)).containsExactly("oak", "oak", "elm", "elm");
        }
        assertThat(cluster.remote().calls()).doesNotContain("download");
    }

    @Test
    void everyLeaderTiersOnRequestAlsoAfterATakeover() {
        create(WordTable.KEYED, 3, "bucket.num=3");
        write(0, 100, "oak");
        client.admin().tier(table);
        assertThat(tieredRecords()).isEqualTo(100);

        // The new leader has not ended its segment where the old one did.
        cluster.stop(1);
        write(100, 200, "elm");
        client.admin().tier(table);
        assertThat(tieredRecords()).isEqualTo(200);
    }

    @Test
    void commitTimesComeFromEveryLeaderAndAPinSurvivesATakeover() {
        create(WordTable.KEYED, 3, "bucket.num=3");
        write(0, 100, "oak");
        List<BucketId> buckets = table.buckets(0);
        List<SavepointMessages.Need> needs =
                buckets.stream()
                        .map(
                                bucket ->
                                        new SavepointMessages.Need(
                                                bucket,
                                                OptionalLong.empty(),
                                                1,
                                                SavepointMessages.LogNeed.ALWAYS))
                        .toList();
        long expiry =
                client.leases()
                        .pin(
                                new SavepointMessages.Pin(
                                        "pin",
                                        "file:/s",
                                        3_600_000,
                                        List.of(
                                                new SavepointMessages.PinRun(
                                                        "run", needs, Optional.empty()))))
                        .join()
                        .expiresAtMillis();

        cluster.stop(1);

        assertThat(
                        client.admin()
                                .commitTimes(
                                        buckets.stream()
                                                .map(
                                                        bucket ->
                                                                new DataMessages.BucketOffset(
                                                                        bucket, 1))
                                                .toList()))
                .hasSize(3)
                .allMatch(time -> time.commitTimeMillis().orElse(0) >= table.createdAtMillis());
        assertThat(
                        client.leases()
                                .retention(
                                        new SavepointMessages.DescribeRetention(
                                                "job", needs, Optional.empty()))
                                .join()
                                .buckets())
                .map(SavepointMessages.Retained::logPinnedUntilMillis)
                .containsExactly(expiry, expiry, expiry);
    }

    @Test
    void aViewAndTheRowCountsGoOnAfterATakeover() {
        create(WordTable.KEYED, 3);
        write(0, 1_000, "oak".repeat(2_000));
        write(0, 10, "elm");
        List<Column> columns = table.schema().columns();
        List<Object> ids = new ArrayList<>();
        try (RowReader reader =
                client.newRowReader(
                        table,
                        table.buckets(0).get(0),
                        List.of(new byte[0]),
                        Optional.empty(),
                        columns)) {
            RowReader.Page page;
            do {
                page = reader.poll(Duration.ofMinutes(1)).orElseThrow();
                if (ids.isEmpty()) {
                    cluster.stop(0);
                }
                page.asRows(columns).forEach(row -> ids.add(row.values().get(0)));
            } while (!page.last());
        }

        assertThat(ids).isEqualTo(IntStream.range(0, 1_000).boxed().toList());
        assertThat(client.admin().rowCounts(table.buckets(0))).containsExactly(1_000L);
    }

    @Test
    void withoutAStandbyAFollowerHasNoStoreUntilItLeads() {
        create(WordTable.KEYED, 3, "table.kv.standby-replica.enabled=false");
        write(0, 10, "oak");
        write(10, 20, "elm");
        assertThat(bucketFolder(1).resolve("kv")).doesNotExist();

        cluster.stop(0);

        assertThat(words(client, 0, 19)).containsExactly("oak", "elm");
    }

    @Test
    void aDamagedCopyIsSetAsideAndCopiedAnew() throws IOException {
        create(WordTable.PLAIN, 3);
        IntStream.range(0, 3).forEach(batch -> write(10 * batch, 10 * batch + 10, "oak"));
        cluster.stop(2);
        byte[] sound = damageLog(2);

        cluster.start(2);

        awaitHealthy();
        assertThat(logFile(2)).hasBinaryContent(sound);
        assertThat(bucketFolder(2).resolve("log.damaged")).isNotEmptyDirectory();
    }

    @Test
    void aWholeMemberIsElectedAloneButResignsIfItCannotUseItsLog() throws IOException {
        createOnNodesOneAndTwo();
        IntStream.range(0, 3).forEach(batch -> write(10 * batch, 10 * batch + 10, "oak"));
        cluster.stop(2);
        cluster.stop(1);
        damageLog(1);

        cluster.start(1);
        eventually(() -> assertThat(bucket().waitingFor()).containsExactly(2));
        cluster.start(2);

        awaitHealthy();
        assertThat(client.admin().logBounds(table.buckets(0)).get(0).endOffset()).isEqualTo(30);
    }

    @Test
    void aCleanStopCountsOnlyWhileTheLogFilesAreAsItLeftThem() throws IOException {
        createOnNodesOneAndTwo();
        write(0, 10, "oak");
        cluster.stop(2);
        cluster.stop(1);
        cluster.start(2);
        eventually(() -> assertThat(bucket().leader()).isEqualTo(2));

        cluster.stop(2);
        Files.write(logFile(2), new byte[0]);
        cluster.start(2);
        assertThat(bucket().waitingFor()).containsExactly(1);

        cluster.start(1);
        awaitHealthy();
        assertThat(logFile(2)).isNotEmptyFile().hasSameBinaryContentAs(logFile(1));
    }

    @Test
    void oneDamagedLogDoesNotHoldUpAnElectionAmongCopiesThatAreNotWhole() throws IOException {
        createOnNodesOneAndTwo();
        IntStream.range(0, 3).forEach(batch -> write(10 * batch, 10 * batch + 10, "oak"));
        for (int node : List.of(1, 2)) {
            cluster.stop(node);
            Files.delete(cluster.dataFolder(node).resolve("node.json"));
        }
        damageLog(1);

        cluster.start(1);
        cluster.start(2);

        awaitHealthy();
        assertThat(client.admin().logBounds(table.buckets(0)).get(0).endOffset()).isEqualTo(30);
    }

    @Test
    void aBucketStaysWhereItIsWhileItsNewNodeCannotBuildTheStore() {
        create(WordTable.KEYED, 1);
        write(0, 10, "oak");
        client.admin().snapshot(table);
        cluster.start(1);
        cluster.remote().goDown();

        client.cluster().decommission(0);
        eventually(() -> assertThat(cluster.remote().calls()).contains("download"));
        write(10, 20, "elm");
        eventually(() -> assertThat(logFile(1)).hasSameBinaryContentAs(logFile(0)));
        assertThat(bucket().inSync()).containsExactly(0);

        cluster.remote().recover();
        eventually(() -> assertThat(bucketFolder(0)).doesNotExist());
        assertThat(words(client, 0, 19)).containsExactly("oak", "elm");
    }

    @Test
    void aLeaderWhoseDiskIsFullLetsAnotherTakeTheWrites() {
        client.close();
        cluster.stop(0);
        cluster.start(0, "data.min-free-space=1000000gb");
        client = FlussLiteClient.connect(cluster.address(0));
        cluster.start(1, "log.replica.max-lag-time=1s");
        cluster.start(2);
        table =
                client.admin()
                        .createTable(
                                new TablePath("fluss", "words"),
                                TableDefinition.of(
                                        WordTable.PLAIN, Map.of("table.replication.factor", "3")));
        assertThat(bucket().leader()).isZero();

        write(0, 10, "oak");

        assertThat(bucket().leader()).isNotZero();
    }

    @Test
    void aNodeThatIsGoneForGoodIsReplacedAndForgotten() {
        create(WordTable.PLAIN, 2);
        write(0, 10, "oak");
        cluster.start(2);
        cluster.stop(1);

        client.cluster().decommission(1);

        eventually(
                () ->
                        assertThat(client.cluster().status().nodes())
                                .extracting(NodeStatus::id)
                                .containsExactly(0, 2));
        write(10, 20, "elm");
    }

    @Test
    void aNodeThatMissedADropDeletesItsFilesWhenItReturns() {
        create(WordTable.KEYED, 2);
        write(0, 10, "oak");
        client.admin().snapshot(table);
        cluster.stop(1);

        client.admin().dropTable(table.path());

        eventually(
                () ->
                        assertThat(files(folder.resolve("remote")))
                                .as("only the nodes' marks")
                                .map(file -> file.getFileName().toString())
                                .containsExactlyInAnyOrder("node-0.json", "node-1.json"));
        assertThat(bucketFolder(0)).doesNotExist();
        assertThat(bucketFolder(1)).exists();
        cluster.start(1);
        eventually(() -> assertThat(bucketFolder(1)).doesNotExist());
        try (CuratorFramework curator = curator()) {
            eventually(
                    () ->
                            assertThat(curator.getChildren().forPath("/fluss-lite/dropped"))
                                    .isEmpty());
        }
    }

    @Test
    void aNodeWhoseRegistrationIsGoneMustStop() throws Exception {
        Node node = cluster.start(1, "zookeeper.client.session-timeout=3s");
        try (CuratorFramework curator = curator()) {
            curator.delete().forPath("/fluss-lite/nodes/1/live");
            eventually(
                    () ->
                            assertThat(curator.checkExists().forPath("/fluss-lite/nodes/1/live"))
                                    .isNotNull());
            assertThat(node.expulsion()).isNotDone();

            curator.transaction()
                    .forOperations(
                            curator.transactionOp().delete().forPath("/fluss-lite/nodes/1/live"),
                            curator.transactionOp().delete().forPath("/fluss-lite/nodes/1"));
        }

        assertThat(node.expulsion().get(1, TimeUnit.MINUTES))
                .hasMessageContaining("replaced or removed");
    }

    /** On nodes 0 to {@code replicas - 1}, of which 0 leads. */
    private void create(Schema schema, int replicas, String... settings) {
        IntStream.range(1, replicas).forEach(cluster::start);
        Map<String, String> options = new HashMap<>(TestNode.parse(settings));
        options.put("table.replication.factor", Integer.toString(replicas));
        table =
                client.admin()
                        .createTable(
                                new TablePath("fluss", "words"),
                                TableDefinition.of(schema, options));
    }

    private void createOnNodesOneAndTwo() {
        create(WordTable.PLAIN, 2);
        cluster.start(2);
        client.cluster().decommission(0);
        eventually(() -> assertThat(bucket().inSync()).containsExactly(1, 2));
        awaitHealthy();
    }

    private void write(int from, int to, String word) {
        try (TableWriter writer = client.newWriter(table)) {
            IntStream.range(from, to).forEach(id -> writer.append(id, word));
        }
    }

    private List<Object> words(FlussLiteClient through, int... ids) {
        try (Lookuper lookuper = through.newLookuper(table, table.schema().columns())) {
            return IntStream.of(ids)
                    .mapToObj(id -> lookuper.lookup(id).join().orElseThrow().values().get(1))
                    .toList();
        }
    }

    private long tieredRecords() {
        return table.buckets(0).stream()
                .mapToLong(bucket -> client.admin().manifest(bucket).endOffset().orElseThrow())
                .sum();
    }

    private BucketStatus bucket() {
        return client.cluster().buckets(table).get(0);
    }

    private void awaitHealthy() {
        eventually(() -> assertThat(bucket().health()).isEqualTo(Health.HEALTHY));
    }

    private Path bucketFolder(int node) {
        return cluster.dataFolder(node).resolve("buckets/" + table.buckets(0).get(0));
    }

    private Path logFile(int node) {
        return bucketFolder(node).resolve("log/" + "0".repeat(20) + ".log");
    }

    /**
     * Spoils the first batch where recovery finds it, leaving the size, and returns what was there.
     */
    private byte[] damageLog(int node) throws IOException {
        byte[] sound = Files.readAllBytes(logFile(node));
        byte[] damaged = sound.clone();
        damaged[Batch.FIXED_BYTES - 1] ^= 1;
        Files.write(logFile(node), damaged);
        Files.delete(logFile(node).resolveSibling("0".repeat(20) + ".index"));
        return sound;
    }

    private CuratorFramework curator() {
        CuratorFramework curator =
                CuratorFrameworkFactory.newClient(cluster.zooKeeperAddress(), new RetryOneTime(1));
        curator.start();
        return curator;
    }

    private static List<Path> files(Path root) throws IOException {
        try (Stream<Path> all = Files.walk(root)) {
            return all.filter(Files::isRegularFile).toList();
        }
    }
}
