package io.flusslite.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.protocol.LeaseMessages.BucketSnapshot;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Nothing that one job does takes protection from another. */
class IsolationIT extends SourceFixture {
    @ParameterizedTest(name = "the other is {0}, under {1} lease name")
    @CsvSource({
        "cancelled, its own",
        "cancelled, the same",
        "finished, its own",
        "finished, the same"
    })
    void aJobKeepsItsLeaseWhenAnotherFromTheSameJvmEnds(String end, String name) {
        ModelTable table = keyedTable(2).fill();
        Read staying = read(table);
        Read leaving = read(table).bounded();
        if (name.equals("the same")) {
            staying.option("scan.kv.snapshot.lease.id", "shared");
            leaving.option("scan.kv.snapshot.lease.id", "shared");
        }
        ReadJob job = staying.startMidSnapshot();
        ReadJob other = leaving.startMidSnapshot();
        List<BucketSnapshot> leased = other.leasedSnapshots();
        table.churn();

        if (end.equals("cancelled")) {
            other.cancel();
        } else {
            other.finish();
        }

        assertThat(other.leases()).isEmpty();
        assertThat(job.assertSnapshotsHeld()).hasSameElementsAs(leased);
        assertThat(job.assertExact().rebases()).isZero();
    }

    @Test
    void aFastJobAndASlowOneFromOneSavepointBothKeepTheirSnapshots() {
        ModelTable table = keyedTable(1).wide().fill();
        ReadJob first = read(table).startMidSnapshot();
        Saved saved = first.stop().assertMidSnapshot();
        table.churn();
        ReadJob slow = read(table).restoring(saved).startMidSnapshot();
        slow.awaitThat(() -> assertThat(slow.leasedSnapshots()).isEqualTo(saved.snapshots()));

        ReadJob fast = read(table).restoring(saved).start();
        fast.assertExact().assertReleasedByACheckpoint();
        fast.awaitThat(() -> assertThat(first.leases()).isEmpty());

        assertThat(slow.assertSnapshotsHeld()).isEqualTo(saved.snapshots());
        assertThat(slow.assertExact().assertReleasedByACheckpoint().rebases()).isZero();
        assertThat(fast.rebases()).isZero();
    }

    @Test
    void aJobFromTheSavepointOfOneThatStillRunsLeavesItsLeaseAlone() {
        ModelTable table = busyTable(2);
        ReadJob running = read(table).startMidSnapshot();
        Saved saved = running.savepoint().assertMidSnapshot();

        read(table).restoring(saved).start().assertExact().assertReleasedByACheckpoint().cancel();

        assertThat(running.assertSnapshotsHeld()).hasSameElementsAs(saved.snapshots());
        assertThat(running.assertExact().rebases()).isZero();
    }
}
