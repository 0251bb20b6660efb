package io.flusslite.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.admin.HeldBucket;
import io.flusslite.common.admin.LeaseInfo;
import io.flusslite.e2e.source.Probe.Step;
import io.flusslite.flink.source.OffsetsInitializer;
import io.flusslite.flink.source.state.Split;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Partitions and tables that come and go under a job. */
class ChangingTableIT extends SourceFixture {
    @Test
    void aPartitionThatIsDroppedMidSnapshotLeavesTheStateAndTheLease() {
        ModelTable table = partitionedKeyedTable().wide().fill("a").fill("b");
        ReadJob job = read(table).startMidSnapshot();
        job.checkpoint().assertMidSnapshot();

        table.churn().dropPartition("a");

        assertReadsOnlyTheRest(job, table);
    }

    @Test
    void aPartitionThatIsDroppedWhileTheJobIsStoppedLeavesTheStateAndTheLease() {
        ModelTable table = partitionedKeyedTable().fill("a").fill("b").churn();
        Saved saved = read(table).startMidSnapshot().stop().assertMidSnapshot();

        table.dropPartition("a");

        assertReadsOnlyTheRest(read(table).restoring(saved).start(), table);
    }

    @Test
    void aBoundedReadEndsThoughAPartitionIsDroppedUnderIt() {
        ModelTable table = partitionedKeyedTable().wide().fill("a").fill("b");
        ReadJob job = read(table).bounded().startMidSnapshot();

        table.dropPartition("a");

        assertHasTheRest(job.finish(), table.rows());
    }

    @Test
    void aPartitionThatIsCreatedAgainIsReadFromItsStart() {
        ModelTable table = partitionedLogTable().write("a", 1, 2);
        ReadJob job = read(table).start().awaitIds(1, 2);

        table.dropPartition("a");
        table.write("a", 3);

        job.awaitIds(1, 2, 3);
    }

    @Test
    void aPartitionThatIsFoundLaterIsReadFromItsStartInModeLatest() {
        ModelTable table = partitionedLogTable().write("a", 0);
        Read read = read(table).from(OffsetsInitializer.latest());
        ReadJob job = read.start().awaitSeen(1, Step.ADD_SPLITS);

        table.write("b", 1, 2);
        Saved saved = job.awaitIds(1, 2).stop();
        table.write("c", 3, 4);

        read.restoring(saved).start().awaitIds(1, 2, 3, 4);
    }

    @Test
    void aKeyedPartitionThatIsFoundLaterIsExact() {
        ModelTable table = partitionedKeyedTable();
        ReadJob job = read(table).readers(2).start();
        job.checkpoint();

        table.fill("a").churn().fill("b");

        assertThat(job.assertExact().checkpoint().readers()).map(List::size).containsExactly(1, 1);
    }

    @Test
    void theStateOfADroppedTableIsRefusedByItsSuccessor() {
        ModelTable old = logTable(1).write(1, 2, 3);
        Saved saved = read(old).start().awaitIds(1, 2, 3).stop();
        ModelTable table = recreate(old).write(9);

        ReadJob job = read(table).restarting().restoring(saved).start();

        assertFailsForGood(
                job,
                "state is of another table",
                "table id " + old.info().id(),
                "table id " + table.info().id());
        assertThat(job.output()).map(Changelog::id).doesNotContain(9);
        assertThat(bed.leases()).flatMap(LeaseInfo::tables).isEmpty();
    }

    @Test
    void aRunningJobFailsWhenItsTableIsReplaced() {
        ModelTable old = logTable(1).write(1, 2, 3);
        ReadJob job = read(old).restarting().start().awaitIds(1, 2, 3);

        recreate(old).write(9);

        assertFailsForGood(job, "table id " + old.info().id(), "has been dropped");
        assertThat(job.output()).map(Changelog::id).containsExactly(1, 2, 3);
    }

    private void assertReadsOnlyTheRest(ReadJob job, ModelTable table) {
        table.whileStill(rows -> assertHasTheRest(job.resume(), rows));
        job.awaitThat(
                () -> {
                    assertThat(job.checkpoint().splits())
                            .map(Split::bucket)
                            .isEqualTo(table.buckets());
                    assertThat(job.probe().enumeratorState().holds()).hasSize(1);
                });
        job.assertReleasedByACheckpoint().awaitThat(() -> assertThat(bed.leases()).hasSize(1));
        assertThat(job.leasedBuckets()).map(HeldBucket::bucket).isEqualTo(table.buckets());
    }

    /** Part a was begun and never finished, and the other rows are all there. */
    private static void assertHasTheRest(ReadJob job, Map<String, String> rows) {
        job.awaitThat(() -> assertThat(Changelog.fold(job.output())).containsAllEntriesOf(rows));
        assertThat(job.output())
                .filteredOn(change -> change.contains("a/"))
                .hasSizeBetween(10, ModelTable.KEYS - 1);
    }
}
