package io.flusslite.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.admin.BucketStatus;
import io.flusslite.common.admin.ClusterStatus;
import io.flusslite.common.admin.Health;
import io.flusslite.common.admin.NodeStatus;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TablePath;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class MoveProgressTest {
    private static final BucketStatus COPYING =
            new BucketStatus(
                    new TablePath("fluss", "words"),
                    new BucketId(1, 0, 3),
                    Health.MOVING,
                    0,
                    1,
                    List.of(1),
                    List.of(0),
                    List.of());

    private final MoveProgress progress = new MoveProgress();

    @Test
    void onlyAChangeIsSaid() {
        assertThat(observe(4, 0))
                .containsExactly(
                        " 0:00  9 buckets: 5 healthy, 4 moving, 0 under-replicated, 0 offline.");
        assertThat(observe(4, 1)).isEmpty();
        assertThat(observe(3, 61))
                .containsExactly(
                        " 1:01  9 buckets: 6 healthy, 3 moving, 0 under-replicated, 0 offline.");
    }

    @Test
    void eachStallIsExplainedOnce() {
        String stall =
                "No bucket has finished for 15 s. First in line, bucket 3 of fluss.words waits for node 1 to catch up.";
        observe(4, 0);
        assertThat(observe(4, 15)).containsExactly(stall);
        assertThat(observe(4, 40)).isEmpty();
        observe(3, 50);
        assertThat(observe(3, 65)).containsExactly(stall);
    }

    @Test
    void aBucketThatComesAndGoesIsNoProgress() {
        observe(3, 0);
        observe(4, 5);
        observe(3, 10);
        assertThat(progress.stalledFor(Duration.ofSeconds(12))).hasSeconds(12);
    }

    private List<String> observe(int moving, int seconds) {
        List<NodeStatus> nodes =
                List.of(
                        new NodeStatus(0, "a:1", true, false, 9, 9),
                        new NodeStatus(1, "b:1", true, false, 4, 0));
        return progress.observe(
                new ClusterStatus(0, nodes, 9, 0, 0, moving, List.of(COPYING)),
                Duration.ofSeconds(seconds));
    }
}
