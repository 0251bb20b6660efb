package io.flusslite.server.tiering;

import static io.flusslite.server.WordTable.batch;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.TierMessages.Orphan;
import io.flusslite.common.protocol.TierMessages.Sweep;
import io.flusslite.common.protocol.TierMessages.Swept;
import io.flusslite.common.segment.LogSlice;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.Faults;
import io.flusslite.server.TestTier;
import io.flusslite.server.WordTable;
import io.flusslite.server.control.Scope;
import io.flusslite.server.log.BucketState;
import io.flusslite.server.log.LocalLog;
import io.flusslite.server.metastore.ManifestPointers;
import io.flusslite.server.retention.BucketHistory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RemoteLogTest {
    @TempDir Path folder;

    private TestTier world;
    private RemoteTier tier;
    private BucketId bucket;
    private RemoteLog remote;
    private LocalLog local;
    private long logStart;
    private int epoch;
    private long tables;

    @BeforeEach
    void start() throws IOException {
        world = new TestTier(folder);
        newBucket();
    }

    @AfterEach
    void stop() throws IOException {
        local.close();
        world.close();
    }

    @ParameterizedTest
    @EnumSource
    void aFaultAtAnyStepLosesNothingAndASweepLeavesNothingElse(Faults.Kind fault)
            throws IOException {
        Set<String> spoiled = new HashSet<>();
        for (int step = 0; ; step++) {
            newBucket();
            world.faults.calls().clear();
            world.faults.arm(fault, step);
            appendSegments(0, 4, 8);
            work();
            logStart = 4;
            appendSegments(8, 12);
            work();
            if (!world.faults.hasStruck()) {
                break;
            }
            spoiled.add(world.faults.calls().get(step));
            world.faults.recover();
            if (fault == Faults.Kind.CRASH) {
                takeOver();
            }
            assertThat(read()).as("step %d", step).isEqualTo(rows(4, 12));

            IntStream.range(0, 3).forEach(round -> work());
            world.sweep(tier, bucket, BucketHistory.EMPTY);
            takeOver();
            assertThat(local.view().startOffset()).as("step %d", step).isEqualTo(12);
            assertThat(read()).as("step %d", step).isEqualTo(rows(4, 12));
            assertThat(world.keys())
                    .as("step %d", step)
                    .hasSize(7)
                    .hasSameElementsAs(remote.view().keys());
        }
        assertThat(spoiled).containsExactlyInAnyOrder("check", "upload", "write", "swap", "delete");
    }

    @Test
    void aRoundThatIsInterruptedOrOutlastsTheSweepsPatiencePublishesNothing() throws IOException {
        appendSegments(0, 4);
        for (int step = 1;
                step <= 4;
                step++) { // The three objects of the segment, and the manifest.
            world.faults.arm(Faults.Kind.INTERRUPT, step);
            assertThatThrownBy(() -> remote.round(local.view(), 0, epoch))
                    .hasStackTraceContaining("Interrupt");
            assertThat(Thread.interrupted()).isTrue();
        }
        RemoteTier hasty =
                new RemoteTier(
                        tier.store(),
                        tier.reader(),
                        tier.pointers(),
                        tier.janitor(),
                        Duration.ZERO,
                        tier.clock());
        assertThatThrownBy(() -> world.remoteLog(bucket, hasty).round(local.view(), 0, epoch))
                .hasMessageContaining("took too long");

        assertThat(tier.pointers().read(bucket)).isEmpty();
        assertThat(world.keys()).isEmpty();
    }

    @Test
    void whatLeavesTheManifestGoesOnlyAfterTheDelay() throws IOException {
        appendSegments(0, 4, 8);
        remote.round(local.view(), 0, epoch);
        local.deleteBelow(8);
        TieredLog before = log();
        logStart = 4;
        remote.round(local.view(), logStart, epoch);

        tier.janitor().tick();
        assertThat(log().startOffset()).isEqualTo(4);
        assertThat(WordTable.rows(before.read(0, Optional.empty(), 1).batches()))
                .as("a read under way")
                .isEqualTo(rows(0, 4));
        world.passTime(TestTier.DELETE_DELAY);
        tier.janitor().tick();
        assertThat(world.keys()).hasSize(4).hasSameElementsAs(remote.view().keys());
    }

    @Test
    void aNewLeaderWhoseSegmentsOverlapGoesOnTiering() throws IOException {
        appendSegments(0, 10);
        work();
        local.close();
        local = LocalLog.open(folder.resolve("replica"), 1 << 20);
        appendSegments(0, 6, 15);
        takeOver();
        work();

        assertThat(remote.view().manifest().segments())
                .extracting(
                        s ->
                                s.logicalStartOffset()
                                        + "-"
                                        + s.logicalEndOffset()
                                        + " of "
                                        + s.endOffset())
                .containsExactly("0-6 of 10", "6-15 of 15");
        assertThat(read()).isEqualTo(rows(0, 15));
        assertThat(log().offsetAt(8)).isEqualTo(8);
        assertThat(remote.view().stateAtEnd()).isEqualTo(local.state().save());

        logStart = 6;
        work();
        logStart = 0;
        assertThat(log().startOffset()).isEqualTo(6);
    }

    @Test
    void aLogThatBeginsPastTheRemoteOneWaitsForThatToExpire() throws IOException {
        appendSegments(0, 4);
        work();
        local.restartFrom(BucketState.Saved.blank(10), folder.resolve("aside"));
        appendSegments(10, 14);

        assertThat(remote.round(local.view(), 0, epoch)).isFalse();
        assertThat(log().startOffset()).isEqualTo(10);
        assertThat(log().olderThan(0)).as("what the coordinator is told").isEqualTo(10);
        logStart = 10;
        work();
        assertThat(remote.view().startOffset()).hasValue(10);
    }

    @Test
    void aDeposedLeaderOrADroppedTableUploadsNothingAndRaisesTheAlarm() throws IOException {
        appendSegments(0, 4);
        world.lead(bucket);
        assertRefusedWithoutUploading(ManifestPointers.Outcome.FENCED);

        takeOver();
        world.meta.purge(Scope.around(bucket));
        assertRefusedWithoutUploading(ManifestPointers.Outcome.INVALID);
    }

    @Test
    void afterAConflictItBuildsOnTheOtherManifest() throws IOException {
        appendSegments(0, 4);
        world.remoteLog(bucket, tier).round(local.view(), 0, epoch);
        appendSegments(4, 8);

        assertThat(
                        tier.pointers()
                                .swap(
                                        bucket,
                                        epoch,
                                        Optional.empty(),
                                        new ManifestPointers.Pointer(
                                                "other", 0, OptionalLong.empty(), 0)))
                .isEqualTo(ManifestPointers.Outcome.CONFLICT);
        assertThat(remote.round(local.view(), 0, epoch)).isFalse();
        assertThat(remote.isStuck()).isTrue();
        work();
        assertThat(remote.isStuck()).isFalse();
        assertThat(read()).isEqualTo(rows(0, 8));
        assertThat(world.keys()).hasSize(7);
    }

    @Test
    void onlyTheFirstSwapOfAPointerIsCommitted() {
        ManifestPointers.Pointer pointer =
                new ManifestPointers.Pointer("key", 0, OptionalLong.empty(), 0);

        assertThat(tier.pointers().swap(bucket, epoch, Optional.empty(), pointer))
                .isEqualTo(ManifestPointers.Outcome.COMMITTED);
        assertThat(tier.pointers().swap(bucket, epoch, Optional.empty(), pointer))
                .isEqualTo(ManifestPointers.Outcome.CONFLICT);
        assertThat(tier.pointers().read(bucket)).contains(new ManifestPointers.Current(pointer, 0));
    }

    @Test
    void aDamagedLocalSegmentIsNeverPublishedAndHoldsUpOnlyThoseAfterIt() throws IOException {
        appendSegments(0, 4, 8, 12);
        Path file = local.view().sealed().get(1).file();
        byte[] bytes = Files.readAllBytes(file);
        bytes[bytes.length - 1] ^= 1;
        Files.write(file, bytes);

        assertThatThrownBy(() -> remote.round(local.view(), 0, epoch))
                .hasMessageContainingAll(file.toString(), "checksum");
        assertThat(remote.view().copiedEnd()).isEqualTo(4);
        assertThat(world.keys()).hasSameElementsAs(remote.view().keys());
        world.faults.calls().clear();
        IntStream.range(0, 20).forEach(round -> work());
        assertThat(world.faults.calls())
                .filteredOn("upload"::equals)
                .as("it backs off")
                .hasSizeLessThan(6);
    }

    @Test
    void aSwapThatZooKeeperDoesNotAnswerIsUnknown() {
        world.connection.close();

        assertThat(
                        tier.pointers()
                                .swap(
                                        bucket,
                                        epoch,
                                        Optional.empty(),
                                        new ManifestPointers.Pointer(
                                                "key", 0, OptionalLong.empty(), 0)))
                .isEqualTo(ManifestPointers.Outcome.UNKNOWN);
    }

    @Test
    void theSweepSparesWhatIsYoungForeignOrInDoubtAndGoesOnFromItsCursor() throws IOException {
        appendSegments(0, 4);
        work();
        Path root = Path.of(world.store.locate("x")).getParent();
        Path dropped = Files.createDirectories(root.resolve("kv/999/0/0/upload"));
        for (int i = 0; i < OrphanSweep.PAGE_OBJECTS; i++) {
            Files.createFile(dropped.resolve(i + ".sst"));
        }
        world.store.write(RemoteKeys.log(bucket) + "/orphan.log", new byte[3]);
        world.store.write("notes.txt", new byte[1]);
        OrphanSweep sweep =
                new OrphanSweep(
                        tier,
                        new StagedRows(
                                tier.store(), tier.janitor(), Duration.ofDays(30), tier.clock()),
                        id -> Optional.of(BucketHistory.EMPTY).filter(h -> id.equals(bucket)));
        assertThat(sweep.page(new Sweep("", false)).orphans()).as("young").isEmpty();

        world.passTime(TestTier.ORPHAN_AGE.plusMinutes(1));
        Swept first = sweep.page(new Sweep("", true));
        Sweep rest = new Sweep(first.continueAfterKey().orElseThrow(), true);
        assertThat(first.orphans()).hasSize(OrphanSweep.PAGE_OBJECTS);
        assertThat(sweep.page(rest).orphans())
                .containsExactly(new Orphan(RemoteKeys.log(bucket) + "/orphan.log", 3));
        world.faults.arm(Faults.Kind.LOST_REPLY, 1);
        assertThat(sweep.page(rest))
                .matches(
                        page -> page.orphans().isEmpty() && page.spared().size() == 1,
                        "spares a bucket whose pointer it cannot read");

        List<String> cursors = new ArrayList<>();
        sweep.run(rest.afterKey(), cursors::add);
        world.passTime(TestTier.DELETE_DELAY);
        tier.janitor().tick();
        assertThat(cursors).containsExactly("");
        assertThat(world.keys())
                .hasSize(OrphanSweep.PAGE_OBJECTS + 5)
                .contains("notes.txt")
                .containsAll(remote.view().keys());
    }

    private void assertRefusedWithoutUploading(ManifestPointers.Outcome outcome)
            throws IOException {
        world.faults.calls().clear();
        for (int round = 0; round < 20; round++) {
            assertThat(remote.round(local.view(), 0, epoch)).isFalse();
        }
        assertThat(world.faults.calls())
                .containsOnly("check", "read")
                .filteredOn("check"::equals)
                .as("it backs off")
                .hasSizeLessThan(6);
        assertThat(remote.isStuck()).isTrue();
        assertThat(
                        tier.pointers()
                                .swap(
                                        bucket,
                                        epoch,
                                        Optional.empty(),
                                        new ManifestPointers.Pointer(
                                                "key", 0, OptionalLong.empty(), 0)))
                .isEqualTo(outcome);
    }

    private void newBucket() throws IOException {
        if (local != null) {
            local.close();
            world.store.deleteAll("log");
        }
        bucket = world.createTable(++tables, WordTable.PLAIN, Map.of()).buckets(0).get(0);
        local = LocalLog.open(folder.resolve("local-" + tables), 1 << 20);
        logStart = 0;
        takeOver();
    }

    private void takeOver() {
        tier = world.lead(bucket);
        epoch = world.assignment(bucket).value().epoch();
        remote = world.remoteLog(bucket, tier);
    }

    /** Sealed segments between the given offsets. A row's id and commit time are its offset. */
    private void appendSegments(int... bounds) throws IOException {
        for (int i = 1; i < bounds.length; i++) {
            for (int id = bounds[i - 1]; id < bounds[i]; id++) {
                local.append(batch(1, id + 1, id + "=w"), id, 1);
            }
            local.rollIfBegunBefore(Long.MAX_VALUE);
        }
    }

    /** What a node does each interval. It outlives any failure. */
    private void work() {
        try {
            remote.round(local.view(), logStart, epoch);
            world.passTime(TestTier.DELETE_DELAY);
            tier.janitor().tick();
            Thread.interrupted();
            local.deleteBelow(remote.view().copiedEnd());
        } catch (IOException | FlussLiteException e) {
            assertThat(remote.isStuck()).isTrue();
            Thread.interrupted();
        }
    }

    private TieredLog log() {
        return new TieredLog(local.view(), remote.view(), logStart);
    }

    private List<String> read() throws IOException {
        List<ByteBuffer> batches = new ArrayList<>();
        for (long next = log().startOffset(); next < log().endOffset(); ) {
            LogSlice slice = log().read(next, Optional.empty(), 1 << 20);
            batches.addAll(slice.batches());
            next = slice.endOffset();
        }
        return WordTable.rows(batches);
    }

    private static List<String> rows(int from, int to) {
        return IntStream.range(from, to).mapToObj(id -> "+I[" + id + ", w]").toList();
    }
}
