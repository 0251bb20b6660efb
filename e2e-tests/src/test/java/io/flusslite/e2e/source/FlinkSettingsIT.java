package io.flusslite.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.e2e.Testbed;
import io.flusslite.e2e.source.Probe.Step;
import io.flusslite.flink.row.RowDataView;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.runtime.checkpoint.CompletedCheckpointStats;
import org.junit.jupiter.api.Test;

/** The source is exact however Flink checkpoints and passes rows. */
class FlinkSettingsIT extends SourceFixture {
    @Test
    void withUnalignedCheckpoints() {
        ReadJob job =
                read(busyTable(4))
                        .readers(2)
                        .restarting()
                        .flink("execution.checkpointing.unaligned.enabled", "true")
                        .startMidSnapshot();
        job.checkpoint().assertMidSnapshot();
        job.failEnumerator().resume();
        // Flink calls a checkpoint unaligned only if it happened to catch rows in flight.
        job.awaitThat(
                () -> {
                    job.checkpoint();
                    assertThat(
                                    job.flink()
                                            .graph()
                                            .getCheckpointStatsSnapshot()
                                            .getHistory()
                                            .getLatestCompletedCheckpoint())
                            .isNotNull()
                            .matches(CompletedCheckpointStats::isUnalignedCheckpoint);
                });

        job.failReader(1).assertExact().assertReleasedByACheckpoint();
    }

    @Test
    void withConcurrentCheckpoints() {
        ReadJob job =
                read(busyTable(4))
                        .restarting()
                        .flink("execution.checkpointing.max-concurrent-checkpoints", "3")
                        .startMidSnapshot();
        // None can complete before the enumerator has begun all three.
        job.probe()
                .atNext(
                        Step.READER_SNAPSHOT,
                        call -> {
                            job.awaitSeen(3, Step.ENUMERATOR_SNAPSHOT).resume();
                            return call.proceed();
                        });

        CompletableFuture<?>[] all = {
            job.beginCheckpoint(), job.beginCheckpoint(), job.beginCheckpoint()
        };

        assertThat(CompletableFuture.anyOf(all)).succeedsWithin(Testbed.PATIENCE);
        assertThat(all[2]).succeedsWithin(Testbed.PATIENCE);
        assertThat(job.failReader(0).assertExact().assertReleasedByACheckpoint().rebases())
                .isZero();
    }

    @Test
    void withCheckpointsAndFailuresWhereverTheyFall() {
        ReadJob job =
                read(busyTable(4))
                        .readers(2)
                        .restarting()
                        .flink("execution.checkpointing.interval", "20ms")
                        .start();
        for (int round = 0; round < 3; round++) {
            job.awaitSeen(
                    job.probe().seen(Step.CHECKPOINT_COMPLETE).size() + 1,
                    Step.CHECKPOINT_COMPLETE);
            job.failReader(round % 2).failEnumerator();
        }

        job.assertExact();

        job.awaitThat(() -> assertThat(job.leases()).hasSize(1));
        job.awaitThat(() -> assertThat(job.leasedSnapshots()).isEmpty());
    }

    @Test
    void withObjectReuse() {
        // A row that Flink had copied would be filtered out, and missed.
        Read read =
                read(busyTable(4))
                        .readers(2)
                        .flink("pipeline.object-reuse", "true")
                        .pipeline(
                                rows ->
                                        Read.changes(
                                                rows.filter(row -> row instanceof RowDataView)));
        Saved saved = read.startMidSnapshot().stop().assertMidSnapshot();

        read.restoring(saved).start().assertExact().assertReleasedByACheckpoint();
    }
}
