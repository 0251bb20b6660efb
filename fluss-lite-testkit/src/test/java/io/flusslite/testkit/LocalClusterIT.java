package io.flusslite.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.admin.NodeStatus;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LocalClusterIT {
    /** The servers that the extension keeps for later tests. */
    private final List<ProcessHandle> others = ProcessHandle.current().children().toList();

    @Test
    void aWipedNodeRejoinsOnItsPortAndClosingLeavesNothingEvenIfOneIsPaused() {
        LocalCluster cluster =
                LocalCluster.builder()
                        .nodes(2)
                        .option("zookeeper.client.session-timeout", "3s")
                        .start();
        try (cluster;
                FlussLiteClient client = FlussLiteClient.connect(cluster.bootstrapServers())) {
            String addresses = cluster.bootstrapServers();
            cluster.node(1).wipe();
            assertThat(cluster.node(1).dataDir()).doesNotExist();

            cluster.restartEndedNodes();

            assertThat(cluster.bootstrapServers()).isEqualTo(addresses);
            await().atMost(Duration.ofSeconds(90))
                    .untilAsserted(
                            () ->
                                    assertThat(client.cluster().status().nodes())
                                            .extracting(NodeStatus::up)
                                            .containsExactly(true, true));
            cluster.node(0).pause();
        }
        assertThat(ProcessHandle.current().children()).isSubsetOf(others);
        assertThat(cluster.node(0).dataDir().getParent()).doesNotExist();
    }

    @Test
    void aNodeThatCannotStartIsNamedAndEndsTheOthers() {
        LocalCluster.Builder cluster =
                LocalCluster.builder()
                        .nodes(List.of(Map.of(), Map.of("kv.snapshot.intervall", "1s")));

        assertThatThrownBy(cluster::start)
                .hasMessageContainingAll("Node 1", "'kv.snapshot.interval'");
        assertThat(ProcessHandle.current().children()).isSubsetOf(others);
    }
}
