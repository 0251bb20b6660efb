package io.flusslite.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.admin.LeaseInfo;
import io.flusslite.common.protocol.LeaseMessages.BucketSnapshot;
import io.flusslite.e2e.source.Probe.Step;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A lease holds what is being read for as long as it takes, and no longer. */
class LeaseIT extends SourceFixture {
    /** A renewal would have to be four seconds late for this to lapse. */
    private static final Duration RENEWED_LEASE = Duration.ofSeconds(6);

    @Test
    void readsThatTakeThreeLeaseDurationsAreRenewedThroughAFailoverOrWithoutOne() {
        ReadJob steady = read(busyTable(1)).lease(RENEWED_LEASE).startMidSnapshot();
        ReadJob failing = read(busyTable(1)).lease(RENEWED_LEASE).restarting().startMidSnapshot();
        Saved saved = failing.checkpoint().assertMidSnapshot();
        List<BucketSnapshot> leased = steady.leasedSnapshots();
        long firstExpiry = failing.leases().get(0).expiresAtMillis();

        awaitRenewalPast(failing, firstExpiry + RENEWED_LEASE.toMillis());
        failing.failEnumerator();
        awaitRenewalPast(failing, firstExpiry + 3 * RENEWED_LEASE.toMillis());
        awaitRenewalPast(steady, firstExpiry + 3 * RENEWED_LEASE.toMillis());

        assertThat(steady.assertSnapshotsHeld()).isEqualTo(leased);
        assertThat(failing.assertSnapshotsHeld()).hasSameElementsAs(saved.snapshots());
        for (ReadJob job : List.of(steady, failing)) {
            assertThat(job.assertExact().assertReleasedByACheckpoint().rebases()).isZero();
        }
    }

    @Test
    void aTableWithNoMoreWritesIsReleasedAtTheNextCheckpoint() {
        ModelTable table = keyedTable(3).fill();
        ReadJob job = read(table).start().awaitRows(table.rows());
        job.savepoint();
        assertThat(job.leasedSnapshots()).hasSize(3);

        job.assertReleasedByACheckpoint();

        assertThat(job.output()).hasSize(ModelTable.KEYS);
    }

    @Test
    void anEmptySnapshotIsReleasedToo() {
        ModelTable table = keyedTable(1).write(1).delete(1).awaitSnapshots();
        ReadJob job = read(table).start();
        job.awaitThat(() -> assertThat(job.leasedSnapshots()).hasSize(1));
        job.awaitSeen(1, Step.ADD_SPLITS)
                .awaitThat(() -> assertThat(job.savepoint().snapshots()).isEmpty());

        assertThat(job.assertReleasedByACheckpoint().output()).isEmpty();
    }

    @Test
    void aReleasedSnapshotsFilesGoWithoutAnotherSnapshot() throws IOException {
        ModelTable table = keyedTable(1).fill();
        ReadJob job = read(table).startMidSnapshot();
        List<BucketSnapshot> leased = job.assertSnapshotsHeld();
        List<BucketSnapshot> newer = new ArrayList<>(table.snapshots());
        newer.removeAll(leased);
        Set<Path> files = snapshotFiles(table);

        job.resume().awaitRows(table.rows()).assertReleasedByACheckpoint();

        job.awaitThat(() -> assertThat(newer).containsAll(table.snapshots()));
        job.awaitThat(() -> assertThat(files).anyMatch(Files::notExists));
    }

    @Test
    void eachSnapshotIsReleasedAsSoonAsItIsRead() {
        ReadJob job =
                read(busyTable(4)).startHeld().emitUntil(state -> state.snapshots().size() < 4);

        Saved saved = job.checkpoint();

        job.awaitThat(
                () ->
                        assertThat(job.leasedSnapshots())
                                .hasSize(3)
                                .hasSameElementsAs(saved.snapshots()));
        job.assertExact();
    }

    @Test
    void aJobThatTakesNoCheckpointsLetsGoAsItReads() {
        ModelTable table = keyedTable(2).fill();
        ReadJob job = read(table).lease(SHORT_LEASE).withoutCheckpoints().start().assertExact();

        job.awaitThat(
                () ->
                        assertThat(job.leasedBuckets())
                                .hasSize(2)
                                .allMatch(held -> held.snapshotId().isEmpty() && held.lag() == 0));
    }

    @Test
    void aJobThatIsCancelledBeforeAnyCheckpointLeavesNoLease() {
        ModelTable table = busyTable(2);
        ReadJob job = read(table).withoutCheckpoints().startMidSnapshot();
        List<BucketSnapshot> leased = job.assertSnapshotsHeld();

        job.cancel();

        assertThat(bed.leases()).isEmpty();
        outlive(table, leased);
    }

    @ParameterizedTest
    @ValueSource(strings = {"STREAMING", "BATCH"})
    void aBoundedReadLeavesNoLease(String mode) {
        ModelTable table = keyedTable(2).fill();
        Map<String, String> rows = table.rows();
        ReadJob job =
                read(table)
                        .bounded()
                        .withoutCheckpoints()
                        .flink("execution.runtime-mode", mode)
                        .startHeld();
        job.awaitSeen(1, Step.ADD_SPLITS).assertSnapshotsHeld();

        job.finish().awaitRows(rows);
    }

    @Test
    void fiftyRestartsWithoutACheckpointLeaveNoPileOfLeases() {
        ReadJob job = read(busyTable(1)).restarting().startHeld();
        Set<LeaseId> runs = new HashSet<>();
        for (int restart = 1; restart <= 50; restart++) {
            List<LeaseInfo> leases = job.awaitSeen(restart, Step.ADD_SPLITS).leases();
            assertThat(leases).hasSizeBetween(1, 2).allSatisfy(lease -> runs.add(lease.id()));
            job.failEnumerator();
        }
        assertThat(runs).hasSize(50);

        job.assertExact().cancel();

        assertThat(bed.leases()).isEmpty();
    }

    @Test
    void aDamagedSnapshotEndsTheJobAndTheNextOneIsWhole() throws IOException {
        ModelTable table = keyedTable(1).fill();
        for (Path file : snapshotFiles(table)) {
            if (file.toString().endsWith(".sst")) {
                Files.deleteIfExists(file);
            }
        }

        assertFailsForGood(read(table).restarting().start(), ".sst is missing", "lease drop");

        read(table.rewrite().awaitSnapshots()).start().assertExact();
    }

    private static void awaitRenewalPast(ReadJob job, long millis) {
        job.awaitThat(
                () ->
                        assertThat(job.leases())
                                .anyMatch(lease -> lease.expiresAtMillis() >= millis));
    }

    private Set<Path> snapshotFiles(ModelTable table) throws IOException {
        Path folder;
        try (Stream<Path> installations = Files.list(bed.server().dataDir().resolve("remote"))) {
            folder =
                    installations
                            .filter(Files::isDirectory)
                            .findFirst()
                            .orElseThrow()
                            .resolve("kv/" + table.info().id());
        }
        try (Stream<Path> paths = Files.walk(folder)) {
            return paths.filter(Files::isRegularFile).collect(Collectors.toSet());
        }
    }
}
