package io.flusslite.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.e2e.Testbed;
import io.flusslite.e2e.source.Probe.Step;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The adaptive scheduler builds the whole job anew after any failure. */
class AdaptiveSchedulerIT extends SourceFixture {
    AdaptiveSchedulerIT() {
        super(new Testbed(Map.of("jobmanager.scheduler", "adaptive")));
    }

    @Test
    void aReaderFailsMidSnapshot() {
        ReadJob job = read(busyTable(4)).readers(2).restarting().startMidSnapshot();
        Saved saved = job.checkpoint().assertMidSnapshot();

        job.emit(10).failReader(1);

        assertThat(job.probe().seen(Step.START_ENUMERATOR)).as("enumerators").hasSize(2);
        assertThat(job.assertSnapshotsHeld()).containsAll(saved.snapshots());
        assertThat(job.assertExact().assertReleasedByACheckpoint().rebases()).isZero();
    }
}
