package io.flusslite.server.coordinator;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.server.Seats;
import io.flusslite.server.WordTable;
import io.flusslite.server.metastore.Connection;
import io.flusslite.server.metastore.EmbeddedZooKeeper;
import io.flusslite.server.metastore.Installation;
import io.flusslite.server.metastore.Membership;
import io.flusslite.server.metastore.Mirror;
import io.flusslite.server.replication.InSyncRules;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ControllerTest {
    private static final Duration DAY = Duration.ofDays(1);
    private static final CoordinatorSettings SETTINGS =
            new CoordinatorSettings(
                    1, 2, new InSyncRules(Optional.empty(), 1_000), 1, DAY, DAY, DAY);

    /** A mirror has no watch until it first catches up, so this one is behind for certain. */
    @Test
    void aNewTableCountsTheNodesThatTheMirrorHasNotHeardOf(@TempDir Path folder)
            throws IOException {
        ExecutorService thread = Executors.newSingleThreadExecutor();
        try (EmbeddedZooKeeper zooKeeper = EmbeddedZooKeeper.start(folder);
                Connection connection = zooKeeper.connect();
                Mirror behind =
                        new Mirror(connection, Installation.findOrCreate(connection), thread)) {
            Controller controller = new Controller(Seats.win(connection).claim(), behind, SETTINGS);
            for (int id = 0; id < 2; id++) {
                Membership.join(
                        connection,
                        behind,
                        new Membership.Applicant(
                                id, "127.0.0.1:1", "place " + id, OptionalLong.empty(), false));
            }

            controller.requireNodes(WordTable.info(WordTable.KEYED));
            assertThatThrownBy(
                            () ->
                                    controller.requireNodes(
                                            WordTable.info(
                                                    WordTable.KEYED,
                                                    Map.of("table.replication.factor", "3"))))
                    .hasMessageContaining("needs 3 replicas, but the cluster has 2 node(s)");
        } finally {
            thread.shutdownNow();
        }
    }
}
