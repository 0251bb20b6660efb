package io.flusslite.e2e.source;

import static io.flusslite.e2e.Testbed.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.admin.HeldBucket;
import io.flusslite.common.admin.LogBounds;
import io.flusslite.e2e.source.Probe.Step;
import io.flusslite.flink.source.state.Split;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A lease holds the log past its TTL. Log that is gone all the same is never passed in silence. */
class RetentionIT extends SourceFixture {
    @Test
    void aJobThatIsStoppedLongerThanTheTtlRestoresWithinItsLease() {
        ModelTable table = keyedTable(2, SHORT_TTL).fill().churn();
        ReadJob first = read(table).startMidSnapshot();
        Saved saved = first.stop().assertMidSnapshot();
        first.assertSnapshotsHeld();
        logTable(1, SHORT_TTL)
                .write(1)
                .awaitExpiry(); // Younger log is gone where nothing holds it.
        eventually()
                .untilAsserted(
                        () ->
                                assertThat(table.logs())
                                        .map(LogBounds::startOffset)
                                        .hasSameElementsAs(
                                                saved.splits().stream()
                                                        .map(Split::logOffset)
                                                        .toList()));

        ReadJob second = read(table).restoring(saved).start().assertExact();

        assertThat(second.rebases()).isZero();
        assertThat(second.metric("lostRecords")).isZero();
    }

    @Test
    void theLogExpiresBehindAJobThatCheckpoints() {
        ModelTable table = logTable(1, SHORT_TTL);
        ReadJob job = read(table).start().awaitSeen(1, Step.ADD_SPLITS);
        table.write(1, 2, 3);
        job.awaitIds(1, 2, 3).stop();

        table.awaitExpiry();

        assertThat(job.leasedBuckets()).singleElement().returns(3L, HeldBucket::logOffset);
    }

    @Test
    void withSnapshotAndChangelogGoneTheJobFailsAtOnceAndNamesTheWaysOut() {
        ModelTable table = keyedTable(1, SHORT_TTL).fill();
        Saved saved = stopAndLoseEverything(table);

        ReadJob job = read(table).restarting().restoring(saved).start();

        assertFailsForGood(
                job,
                "bucket 0 of " + table.info().path(),
                "at offset 200",
                "retained is 600",
                "without its state",
                "'scan.on-data-loss' = 'skip'");
        assertThat(job.metric("numRecordsIn")).isZero();
    }

    @Test
    void withSnapshotAndChangelogGoneTheOptInSkipsAheadAndCountsTheLoss() {
        ModelTable table = keyedTable(1, SHORT_TTL).fill();
        Map<String, String> before = table.rows();
        Saved saved = stopAndLoseEverything(table);

        ReadJob job = read(table).option("scan.on-data-loss", "skip").restoring(saved).start();
        job.awaitIds(range(0, ModelTable.KEYS));
        Map<String, String> rows = table.write(ModelTable.KEYS).rows();

        // Only the keys that were emitted before the loss have missed their update.
        IntStream.range(0, 10)
                .mapToObj(id -> Changelog.key("a", id))
                .forEach(key -> rows.put(key, before.get(key)));
        assertThat(job.awaitRows(rows).metric("lostRecords")).isEqualTo(400);
        assertThat(job.rebases()).isOne();
    }

    @Test
    void anExpiredOffsetOfALogTableIsAnErrorOrACountedSkip() {
        ModelTable table = logTable(1, SHORT_TTL);
        ReadJob first = read(table).start().awaitSeen(1, Step.ADD_SPLITS);
        table.write(ids(0, 5));
        Saved saved = first.awaitIds(range(0, 5)).stop();
        dropLeases();
        table.write(ids(5, 505)).awaitExpiry();

        assertFailsForGood(
                read(table).restarting().restoring(saved).start(),
                "bucket 0 of " + table.info().path(),
                "at offset 5",
                "retained is 505");

        ReadJob skipping = read(table).option("scan.on-data-loss", "skip").restoring(saved).start();
        skipping.awaitThat(() -> assertThat(skipping.leasedBuckets()).hasSize(1));
        table.write(505);
        assertThat(skipping.awaitIds(0, 1, 2, 3, 4, 505).metric("lostRecords")).isEqualTo(500);
    }

    /** Stops at offset 200, ten rows into the snapshot, and lets the log begin at 600. */
    private Saved stopAndLoseEverything(ModelTable table) {
        Saved saved = read(table).startMidSnapshot().stop().assertMidSnapshot();
        dropLeases();
        outlive(table, saved.snapshots());
        table.awaitExpiry();
        return saved;
    }
}
