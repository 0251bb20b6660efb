package io.flusslite.server.log;

import static io.flusslite.server.WordTable.batch;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.batch.BatchFilter;
import io.flusslite.server.WordTable;
import io.flusslite.server.disk.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LocalLogTest {
    private static final long ONE_SEGMENT = 1 << 30;

    @TempDir Path folder;

    /** Offsets, times, reads and sizes agree with a plain list, through rolls, trims and stops. */
    @RepeatedTest(8)
    void behavesLikeAList(RepetitionInfo run) throws IOException {
        Random random = new Random(run.getCurrentRepetition());
        record Stored(long baseOffset, long time, int bytes, List<String> rows) {}
        List<Stored> model = new ArrayList<>();
        long segmentBytes = 1L << random.nextInt(13, 18);
        LocalLog log = LocalLog.open(folder, segmentBytes);
        long clock = 1_000;
        for (int step = 0; step < 400; step++) {
            clock += random.nextInt(-2, 4);
            String word = "w".repeat(random.nextInt(30) == 0 ? 30_000 : random.nextInt(200));
            Batch batch =
                    batch(
                            1,
                            10L * step + 10,
                            Collections.nCopies(random.nextInt(1, 4), step + "=" + word)
                                    .toArray(String[]::new));
            log.append(batch, clock, 1);
            model.add(
                    new Stored(
                            batch.baseOffset(),
                            batch.commitTimeMillis(),
                            batch.length(),
                            WordTable.rows(List.of(batch.bytes()))));
            switch (random.nextInt(60)) {
                case 0 -> log.close();
                case 1 -> log.deleteBelow(random.nextLong(batch.endOffset() + 1));
                case 2 -> {} // Killed: opened again without a close.
                default -> {
                    continue;
                }
            }
            BucketState.Saved state = log.state().save();
            log = LocalLog.open(folder, segmentBytes);
            assertThat(log.state().save()).isEqualTo(state);
        }

        LogView view = log.view();
        model.removeIf(stored -> stored.baseOffset() < view.startOffset());
        assertThat(model).extracting(Stored::time).isSorted();
        for (int i = 0; i < model.size(); i++) {
            Stored stored = model.get(i);
            long inside = stored.baseOffset() + random.nextInt(stored.rows().size());
            assertThat(WordTable.rows(view.read(inside, LogView.ReadLimit.about(1))))
                    .isEqualTo(stored.rows());
            assertThat(view.offsetAt(stored.time()))
                    .isEqualTo(
                            model.stream()
                                    .filter(s -> s.time() >= stored.time())
                                    .findFirst()
                                    .orElseThrow()
                                    .baseOffset());
            assertThat(view.bytesBetween(stored.baseOffset(), view.endOffset()))
                    .isEqualTo(model.stream().skip(i).mapToLong(Stored::bytes).sum());
        }
        assertThat(view.offsetAt(Long.MAX_VALUE)).isEqualTo(view.endOffset());
        assertThat(all(log))
                .isEqualTo(model.stream().flatMap(stored -> stored.rows().stream()).toList());
    }

    @Test
    void aViewDoesNotSeeLaterAppendsAndAProjectionLeavesColumnsOut() throws IOException {
        LocalLog log = threeBatches(ONE_SEGMENT);
        LogView view = log.view();
        log.append(batch(1, 4, "4=yew"), 0, 1);

        LogView.ReadLimit onlyIds =
                new LogView.ReadLimit(Optional.of(Set.of(0)), BatchFilter.NONE, 1 << 20, 1 << 20);
        assertThat(WordTable.rows(view.read(1, onlyIds)))
                .containsExactly("+I[2, null]", "+I[3, null]");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTailCutAnywhereLosesOnlyItsBatch(boolean closedFirst) throws IOException {
        LocalLog written = threeBatches(ONE_SEGMENT);
        if (closedFirst) {
            written.close();
        }
        Map<Path, byte[]> files = new HashMap<>();
        for (Path file : Disk.list(folder)) {
            files.put(file, Files.readAllBytes(file));
        }
        byte[] whole = files.get(segment(0));
        for (int cut = 1; cut < whole.length / 3; cut += 7) {
            Disk.deleteTree(folder);
            Files.createDirectory(folder);
            for (Path file : files.keySet()) {
                Files.write(file, files.get(file));
            }
            Files.write(segment(0), Arrays.copyOf(whole, whole.length - cut));

            try (LocalLog log = LocalLog.open(folder, ONE_SEGMENT)) {
                assertThat(log.state().rowsAlreadyWritten(batch(1, 3, "3=fir"))).isZero();
                log.append(batch(1, 3, "3=new"), 0, 2);
                assertThat(all(log)).containsExactly("+I[1, oak]", "+I[2, elm]", "+I[3, new]");
            }
            assertThat(folder).isDirectoryContaining("glob:**.torn-at-*");
        }
    }

    @Test
    void aTailOfZerosIsCutOff() throws IOException {
        threeBatches(ONE_SEGMENT);
        Files.write(segment(0), new byte[40_000], StandardOpenOption.APPEND);

        assertThat(all(LocalLog.open(folder, ONE_SEGMENT))).hasSize(3);
    }

    @Test
    void damageBeforeSoundBatchesIsRefusedAndNothingIsCut() throws IOException {
        threeBatches(ONE_SEGMENT);
        byte[] whole = Files.readAllBytes(segment(0));
        for (int at = whole.length / 3; at < 2 * whole.length / 3; at++) {
            byte[] damaged = whole.clone();
            damaged[at] ^= 0x40;
            Files.write(segment(0), damaged);

            assertThatThrownBy(() -> LocalLog.open(folder, ONE_SEGMENT))
                    .as("byte %d", at)
                    .hasMessageContainingAll(
                            segment(0).toString(),
                            "(offset 1)",
                            "cut the file to " + whole.length / 3);
            assertThat(segment(0)).hasBinaryContent(damaged);
        }
    }

    @Test
    void damageUnderACheckpointIsMetByTheReadThatReachesIt() throws IOException {
        threeBatches(ONE_SEGMENT).close();
        byte[] bytes = Files.readAllBytes(segment(0));
        bytes[bytes.length / 3 + 20] ^= 1;
        Files.write(segment(0), bytes);
        LocalLog log = LocalLog.open(folder, ONE_SEGMENT);

        assertThat(all(log)).containsExactly("+I[1, oak]");
        assertThatThrownBy(() -> log.view().read(1, LogView.ReadLimit.about(1)))
                .hasMessageContainingAll("offset 1", segment(0).toString(), "checksum");
    }

    @Test
    void aMissingSegmentIsRefused() throws IOException {
        threeBatches(1).close();
        Files.delete(segment(1));

        assertThatThrownBy(() -> LocalLog.open(folder, 1))
                .hasMessageContaining("The next segment begins at 2");
    }

    @Test
    void damagedIndexesAreRebuiltAlsoAfterTheHeadIsDeleted() throws IOException {
        LocalLog log = threeBatches(1);
        log.deleteBelow(1);
        log.close();
        for (Path file : Disk.list(folder)) {
            if (file.toString().endsWith(".index")) {
                Files.writeString(
                        file, Files.readString(file).replace("\"row_count\":", "\"row_count\":9"));
            }
        }
        LocalLog reopened = LocalLog.open(folder, 1);

        assertThat(reopened.state().save()).isEqualTo(log.state().save());
        assertThat(all(reopened)).containsExactly("+I[2, elm]", "+I[3, fir]");
    }

    @Test
    void deletingEverythingKeepsOffsetsAndWriters() throws IOException {
        LocalLog written = threeBatches(ONE_SEGMENT);
        written.rollIfBegunBefore(0);
        written.deleteBelow(3);
        assertThat(segment(0)).as("still active").exists();
        written.rollIfBegunBefore(1);
        written.deleteBelow(3);
        LocalLog log = LocalLog.open(folder, ONE_SEGMENT);

        assertThat(segment(0)).doesNotExist();
        assertThat(List.of(log.view().startOffset(), log.view().endOffset()))
                .containsExactly(3L, 3L);
        assertThat(log.state().rowsAlreadyWritten(batch(1, 3, "3=fir"))).isOne();
    }

    /** A follower's log is cut at every batch, in segments of every size, checkpointed or not. */
    @ParameterizedTest
    @ValueSource(longs = {1, 400, ONE_SEGMENT})
    void aLogThatIsCutIsAsIfTheRestHadNeverBeenWritten(long segmentBytes) throws IOException {
        for (int kept = 0; kept <= 6; kept++) {
            Path directory = folder.resolve("cut-" + kept);
            LocalLog log = LocalLog.open(directory, segmentBytes);
            List<BucketState.Saved> states = new ArrayList<>(List.of(log.state().save()));
            for (int i = 0; i < 6; i++) {
                log.append(batch(i % 2, i + 1, i + "=oak"), i, 1 + i / 2);
                states.add(log.state().save());
                if (i == 3) {
                    log.close();
                    log = LocalLog.open(directory, segmentBytes);
                }
            }

            log.truncate(kept);

            assertThat(log.state().save()).isEqualTo(states.get(kept));
            log.append(batch(7, 1, "9=a longer word than was there"), 9, 9);
            List<String> rows =
                    Stream.concat(
                                    IntStream.range(0, kept).mapToObj(i -> "+I[" + i + ", oak]"),
                                    Stream.of("+I[9, a longer word than was there]"))
                            .toList();
            assertThat(all(log)).isEqualTo(rows);
            assertThat(all(LocalLog.open(directory, segmentBytes)))
                    .as("after a kill")
                    .isEqualTo(rows);
        }
    }

    @Test
    void aFollowerCopiesWhatItsLeaderAcceptedFromAWriterThatItHasForgotten() throws IOException {
        LocalLog leader = threeBatches(ONE_SEGMENT);
        LocalLog follower = LocalLog.open(folder.resolve("follower"), ONE_SEGMENT);
        follower.restartFrom(BucketState.Saved.blank(3), folder.resolve("aside"));
        Batch fourth = batch(1, 4, "4=yew");
        leader.append(fourth, 0, 1);

        follower.appendCopy(fourth);

        assertThat(all(follower)).containsExactly("+I[4, yew]");
        assertThat(follower.state().rowsAlreadyWritten(fourth)).isOne();
        assertThatThrownBy(() -> follower.appendCopy(fourth))
                .hasMessageContaining("does not continue");
    }

    @Test
    void nothingPastTheHighWatermarkIsReadOrSealed() throws IOException {
        LogView committed = threeBatches(1).view().upTo(1);

        assertThat(WordTable.rows(committed.read(0, LogView.ReadLimit.about(1 << 20))))
                .containsExactly("+I[1, oak]");
        assertThat(committed.sealed()).extracting(LogView.Sealed::endOffset).containsExactly(1L);
    }

    private LocalLog threeBatches(long segmentBytes) throws IOException {
        LocalLog log = LocalLog.open(folder, segmentBytes);
        log.append(batch(1, 1, "1=oak"), 0, 1);
        log.append(batch(1, 2, "2=elm"), 0, 1);
        log.append(batch(1, 3, "3=fir"), 0, 1);
        return log;
    }

    private Path segment(long baseOffset) {
        return Segment.at(folder, baseOffset).logFile();
    }

    private static List<String> all(LocalLog log) throws IOException {
        return WordTable.rows(
                log.view().read(log.view().startOffset(), LogView.ReadLimit.about(1 << 30)));
    }
}
