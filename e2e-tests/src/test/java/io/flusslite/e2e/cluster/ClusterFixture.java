package io.flusslite.e2e.cluster;

import io.flusslite.client.Admin;
import io.flusslite.common.table.TablePath;
import io.flusslite.e2e.Testbed;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;

/**
 * A cluster for the tests of one class. Each test finds it healthy and empty. It takes snapshots
 * only when asked, and retains one.
 */
abstract class ClusterFixture {
    /** More rows than a segment of any node holds. */
    static final int SEGMENT_ROWS =
            Collections.max(ProxiedCluster.SEGMENT_BYTES) / NumberedTable.ROW_BYTES + 1;

    static ProxiedCluster cluster;

    @BeforeAll
    static void startCluster(TestInfo test) throws IOException {
        Path folder =
                Path.of("target", "clusters", test.getTestClass().orElseThrow().getSimpleName());
        cluster =
                new ProxiedCluster(
                        folder,
                        Map.of(
                                "zookeeper.client.session-timeout",
                                "6s",
                                "kv.snapshot.num-retained",
                                "1"));
    }

    @AfterAll
    static void stopCluster() throws IOException {
        if (cluster != null) {
            cluster.close();
            cluster = null;
        }
    }

    @BeforeEach
    void healAndEmpty() {
        cluster.heal();
        Admin admin = cluster.client().admin();
        admin.tables("fluss").forEach(table -> admin.dropTable(new TablePath("fluss", table)));
        awaitHealthy();
    }

    static void awaitHealthy() {
        Testbed.eventually().untilAsserted(() -> ProxiedCluster.assertHealthy(cluster.client()));
    }

    /** A table whose replicas, the preferred leader first, are as wanted. New tables take turns. */
    static NumberedTable table(NumberedTable.Kind kind, Integer... replicas) {
        NumberedTable table =
                Testbed.eventually()
                        .until(
                                () -> new NumberedTable(cluster.client(), kind, replicas.length),
                                created -> created.status().replicas().equals(List.of(replicas)));
        awaitHealthy();
        return table;
    }
}
