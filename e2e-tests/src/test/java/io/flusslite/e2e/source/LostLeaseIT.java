package io.flusslite.e2e.source;

import static io.flusslite.e2e.Testbed.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.e2e.TcpProxy;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** A job that loses its lease, and then its snapshot, re-bases. */
class LostLeaseIT extends SourceFixture {
    @Test
    void theLeaseExpiresWhileTheJobIsStopped() {
        ModelTable table = busyTable(1);
        Saved saved = read(table).lease(SHORT_LEASE).startMidSnapshot().stop().assertMidSnapshot();

        eventually().untilAsserted(() -> assertThat(bed.leases()).isEmpty());
        outlive(table, saved.snapshots());

        assertRebases(read(table).restoring(saved).start());
    }

    @Test
    void theLeaseIsDroppedWhileTheJobIsStopped() {
        ModelTable table = busyTable(1);
        Saved saved = read(table).startMidSnapshot().stop().assertMidSnapshot();

        dropLeases();
        outlive(table, saved.snapshots());

        assertRebases(read(table).restoring(saved).start());
    }

    @Test
    void theLeaseExpiresWhileTheJobRuns() throws IOException {
        ModelTable table = keyedTable(1).wide().fill();
        TcpProxy proxy = proxy();
        ReadJob job = read(table).through(proxy).lease(SHORT_LEASE).startMidSnapshot();
        Saved saved = job.savepoint().assertMidSnapshot();

        proxy.holdReplies(); // The enumerator waits for one answer, and renews no more.
        job.awaitThat(() -> assertThat(bed.leases()).isEmpty());
        outlive(table.churn(), saved.snapshots());
        proxy.releaseReplies();

        job.awaitThat(() -> assertThat(job.leasedBuckets()).hasSize(1));
        assertRebases(job);
    }

    @Test
    void theLeaseIsDroppedWhileTheJobRuns() {
        ModelTable table = keyedTable(1).wide().fill();
        ReadJob job = read(table).startMidSnapshot();
        Saved saved = job.savepoint().assertMidSnapshot();

        table.churn();
        job.awaitThat(
                () -> {
                    dropLeases(); // Again and again, since a renewal brings it back.
                    assertThat(table.snapshots()).doesNotContainAnyElementsOf(saved.snapshots());
                });

        assertRebases(job);
    }

    private static void assertRebases(ReadJob job) {
        assertThat(job.assertExact().assertReleasedByACheckpoint().rebases()).isPositive();
    }
}
