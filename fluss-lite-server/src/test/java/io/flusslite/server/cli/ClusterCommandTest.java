package io.flusslite.server.cli;

import static io.flusslite.server.node.TestNode.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.TableWriter;
import io.flusslite.common.admin.ClusterStatus;
import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.admin.NodeStatus;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.ClusterMessages.Buckets;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.server.WordTable;
import io.flusslite.server.node.TestCluster;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClusterCommandTest {
    private static final int ROWS = 100;

    @TempDir Path folder;

    private TestCluster cluster;
    private FlussLiteClient client;

    /** Node 0 is first, so it is the coordinator. No test stops it. */
    @BeforeEach
    void startTwoNodes() {
        cluster = new TestCluster(folder);
        cluster.start(0);
        client = FlussLiteClient.connect(cluster.address(0));
        client.cluster().status();
        cluster.start(1);
    }

    @AfterEach
    void stopAll() {
        client.close();
        cluster.close();
    }

    @Test
    void statusSaysWhatIsWrongAndWhatItWaitsFor() {
        TableInfo words = create("words", 2, 2);
        assertThat(run(0, "status").lines())
                .satisfiesExactly(
                        line -> assertThat(line).matches("NODE +ADDRESS +STATE +COPIES +LEADS"),
                        line ->
                                assertThat(line)
                                        .matches(
                                                "0 +"
                                                        + cluster.address(0)
                                                        + " +up, coordinator +2 +1"),
                        line -> assertThat(line).matches("1 +\\S+ +up +2 +1"),
                        line -> assertThat(line).isEmpty(),
                        line ->
                                assertThat(line)
                                        .isEqualTo(
                                                "2 buckets: 2 healthy, 0 moving, 0 under-replicated, 0 offline."));
        assertThat(json(ClusterStatus.class, "status", "--json"))
                .isEqualTo(client.cluster().status());
        assertThat(json(Buckets.class, "status", "fluss.words", "--json").buckets())
                .isEqualTo(client.cluster().buckets(words));
        assertThat(run(1, "status", "fluss.typo")).contains("fluss.typo").hasLineCount(1);

        create("lone", 2, 1);
        cluster.stop(1);
        eventually(
                () ->
                        assertThat(run(4, "status"))
                                .containsPattern("\n1 +\\S+ +down +3 +0\n")
                                .contains(
                                        "1 healthy, 0 moving, 2 under-replicated, 1 offline.",
                                        "Node 1 is down. Start it.")
                                .containsPattern(
                                        "fluss.lone +- +\\d +offline +- +1 +- +node 1 to start"));
        assertThat(run(3, "status", "fluss.words"))
                .containsPattern("fluss.words +- +0 +under-replicated +0 .* node 1 to start");
        assertThat(run(1, "rebalance", "--stall-timeout", "0s"))
                .contains("Node 1 is down.", "waits for node 1 to start. The moves go on");
        assertThat(run(0, "rebalance", "--no-wait"))
                .contains("The moves go on")
                .doesNotContain("Waiting");

        cluster.start(1);
        eventually(() -> assertThat(run(0, "status")).contains("4 healthy"));
    }

    @Test
    void aNodeIsAddedAndAnotherTakenOut() {
        TableInfo words = create("words", 6, 2);
        assertThat(run(1, "decommission", "1")).contains("fluss.words").hasLineCount(1);
        assertThat(run(1, "decommission", "7"))
                .contains("no node 7. Its nodes are 0,1.")
                .hasLineCount(1);

        cluster.start(2);
        assertThat(run(0, "rebalance", "--dry-run"))
                .contains("Would move a copy of 4 buckets", "Nothing has moved");
        assertThat(copies()).containsExactly(6, 6, 0);
        assertThat(run(0, "rebalance"))
                .contains("Moving a copy of 4 buckets", "The cluster is balanced.");
        assertThat(copies()).containsExactly(4, 4, 4);
        assertThat(run(0, "rebalance", "--dry-run")).contains("already").hasLineCount(1);

        assertThat(run(0, "decommission", "1"))
                .contains("Moving 4 buckets off node 1.", "Node 1 has no buckets. Stop it");
        assertThat(copies()).containsExactly(6, 0, 6);
        cluster.stop(1);
        eventually(() -> assertThat(copies()).containsExactly(6, 6));
        assertThat(
                        client.admin().logBounds(words.buckets(0)).stream()
                                .mapToLong(LogBounds::endOffset)
                                .sum())
                .isEqualTo(ROWS);
    }

    @Test
    void aBucketIsShownUnderItsPartitionsValue() {
        TableDefinition byWord =
                new TableDefinition(
                        WordTable.PLAIN, List.of("word"), Map.of(), Optional.empty(), Map.of());
        TableInfo table = client.admin().createTable(new TablePath("fluss", "days"), byWord);
        assertThat(run(0, "status", "fluss.days")).isEqualTo("fluss.days has no partitions.");
        client.admin().createPartition(table, List.of("monday"));
        assertThat(run(0, "status", "fluss.days"))
                .containsPattern("fluss.days +monday +0 +healthy");
    }

    private TableInfo create(String name, int buckets, int factor) {
        Map<String, String> options =
                Map.of("bucket.num", "" + buckets, "table.replication.factor", "" + factor);
        TableInfo table =
                client.admin()
                        .createTable(
                                new TablePath("fluss", name),
                                TableDefinition.of(WordTable.KEYED, options));
        try (TableWriter writer = client.newWriter(table)) {
            IntStream.range(0, ROWS).forEach(id -> writer.upsert(id, "word"));
        }
        return table;
    }

    private List<Integer> copies() {
        return client.cluster().status().nodes().stream().map(NodeStatus::replicas).toList();
    }

    private <T> T json(Class<T> type, String... arguments) {
        return Json.read(run(0, arguments).getBytes(UTF_8), type, "output");
    }

    private String run(int status, String... arguments) {
        List<String> command = Stream.concat(Stream.of("cluster"), Stream.of(arguments)).toList();
        return Commands.run(status, command, List.of("--bootstrap", cluster.address(0)));
    }
}
