package io.flusslite.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.admin.BucketStatus;
import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.admin.NodeStatus;
import io.flusslite.common.admin.Snapshot;
import io.flusslite.e2e.Testbed;
import io.flusslite.e2e.cluster.NumberedTable.Kind;
import io.flusslite.testkit.Folders;
import io.flusslite.testkit.LocalCluster;
import io.flusslite.testkit.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** The steps that docs/cluster.md gives for adding and removing nodes. */
class GrowthIT {
    private static final Path FOLDER = Path.of("target", "clusters", "GrowthIT");
    private static final Map<String, String> OPTIONS =
            Map.of(
                    "log.segment.file-size",
                    "16kb",
                    "remote.log.task-interval-duration",
                    "200ms",
                    "log.retention.check-interval",
                    "200ms",
                    "kv.snapshot.num-retained",
                    "1");

    @Test
    void aSingleNodeGrowsIntoAClusterAndLeavesItWithEveryRowAndLeaseKept() throws IOException {
        Folders.delete(FOLDER);
        Path first = FOLDER.resolve("node-0");
        ServerProcess.Builder alone =
                ServerProcess.builder().dataDir(first).logFile(FOLDER.resolve("alone.log"));
        OPTIONS.forEach(alone::option);
        List<NumberedTable> tables;
        Snapshot held;
        try (ServerProcess server = alone.start();
                FlussLiteClient client = ProxiedCluster.connect(server.bootstrapServers())) {
            tables =
                    List.of(
                            new NumberedTable(client, Kind.KEYED, 1),
                            new NumberedTable(client, Kind.LOG, 1),
                            new NumberedTable(client, Kind.LOG, 1));
            tables.forEach(table -> table.write(40));
            held = tables.get(0).lease(new LeaseId("reader", "1"));
            tables.forEach(
                    table ->
                            Testbed.eventually()
                                    .until(() -> table.localSegments(server).get(0) > 0));
        }
        Files.move(first.resolve("remote"), FOLDER.resolve("remote"));

        LocalCluster.Builder builder = LocalCluster.builder().folder(FOLDER).nodes(1);
        OPTIONS.forEach(builder::option);
        try (LocalCluster cluster = builder.start();
                FlussLiteClient client = ProxiedCluster.connect(cluster.bootstrapServers())) {
            assertThat(first.resolve("zookeeper.imported")).isDirectory();
            List<NumberedTable> grown =
                    tables.stream().map(table -> table.through(client)).toList();
            cluster.addNodes(List.of(Map.of(), Map.of()));
            replicate(client, grown, 3);
            client.cluster().rebalance(/* dryRun= */ false);
            awaitNodes(
                    client,
                    nodes ->
                            assertThat(nodes)
                                    .extracting(NodeStatus::replicas, NodeStatus::leaders)
                                    .containsExactly(tuple(3, 1), tuple(3, 1), tuple(3, 1)));
            grown.forEach(table -> table.write(5));
            grown.forEach(NumberedTable::assertWhole);
            grown.get(0).assertOutlastsNewerSnapshots(held);

            assertThatThrownBy(() -> client.cluster().decommission(0))
                    .hasMessageContaining("table.replication.factor");
            // With one copy, the bucket goes to a node that has nothing of it.
            replicate(client, grown, 1);
            int leaving = grown.get(0).status().leader();
            client.cluster().decommission(leaving);
            awaitNodes(client, nodes -> assertThat(nodes.get(leaving).replicas()).isZero());
            cluster.node(leaving).stop();
            cluster.node(leaving).wipe();
            awaitNodes(
                    client,
                    nodes ->
                            assertThat(nodes)
                                    .extracting(NodeStatus::id)
                                    .hasSize(2)
                                    .doesNotContain(leaving));

            grown.get(0).assertOutlastsNewerSnapshots(held);
            grown.forEach(NumberedTable::assertWhole);
        }
    }

    private static void replicate(FlussLiteClient client, List<NumberedTable> tables, int factor) {
        for (NumberedTable table : tables) {
            client.admin()
                    .alterOptions(
                            table.info(),
                            Map.of("table.replication.factor", "" + factor),
                            List.of());
        }
        for (NumberedTable table : tables) {
            Testbed.eventually()
                    .untilAsserted(
                            () -> {
                                BucketStatus status = table.status();
                                assertThat(status.inSync())
                                        .hasSize(factor)
                                        .hasSameElementsAs(status.replicas());
                            });
        }
    }

    private static void awaitNodes(FlussLiteClient client, Consumer<List<NodeStatus>> check) {
        Testbed.eventually()
                .untilAsserted(
                        () -> {
                            ProxiedCluster.assertHealthy(client);
                            check.accept(client.cluster().status().nodes());
                        });
    }
}
