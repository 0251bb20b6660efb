package io.flusslite.server.node;

import static io.flusslite.server.node.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.flusslite.client.Admin;
import io.flusslite.client.ScanResult;
import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.protocol.DataMessages.BucketOffset;
import io.flusslite.common.protocol.LeaseMessages.Renew;
import io.flusslite.common.protocol.LeaseMessages.Want;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.server.WordTable;
import io.flusslite.server.disk.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The remote log on a whole server, as a client meets it. */
class TieringTest {
    private static final String BACKLOG = "flusslite_tiering_backlog_bytes";

    @TempDir Path folder;

    private TestNode node;

    @AfterEach
    void stop() {
        node.remote().recover();
        node.close();
    }

    @Test
    void aReadCrossesFromRemoteToLocalFromAnyOffsetOrTime() throws IOException {
        start(WordTable.PLAIN);
        writeSegments(0, 5);
        long between = nextMillisecond();
        writeSegments(5, 20);
        awaitLocalSegments(2);
        node.close();
        node.start();

        for (int offset : List.of(0, 57, 500, 1_799, 1_800)) {
            assertThat(node.scan(offset, "id")).isEqualTo(ids(offset, 2_000));
        }
        assertThat(node.scan(1_234, "word", "id").get(0)).isEqualTo("+I[" + word(12) + ", 1234]");
        assertThat(node.bounds().startOffset()).isZero();
        assertThat(
                        node.client()
                                .admin()
                                .logBounds(List.of(node.bucket()), between)
                                .get(0)
                                .offsetAtTimestamp())
                .hasValue(500);
    }

    @Test
    void theLogIsTieredOnRequestOrTheCallSaysWhyNot() throws IOException {
        node = new TestNode(folder);
        node.create(WordTable.PLAIN, "table.log.tiered.local-segments=1");
        node.client().admin().tier(node.table());
        assertThat(node.manifest().segments()).isEmpty();

        node.write(0, 10, "oak");
        node.client().admin().tier(node.table());
        node.client().admin().tier(node.table());
        assertThat(node.manifest().endOffset()).hasValue(10);
        assertThat(node.manifest().segments()).hasSize(1);

        node.write(10, 20, "elm");
        node.remote().goDown();
        assertThatThrownBy(() -> node.client().admin().tier(node.table()))
                .hasMessageContainingAll("Cannot tier", "the store is down");
        node.remote().recover();
        node.client().admin().tier(node.table());
        assertThat(node.manifest().endOffset()).hasValue(20);
        awaitLocalSegments(1);
        assertThat(node.scan(0, "id")).isEqualTo(ids(0, 20));

        TableInfo table = node.table();
        node.close();
        node = new TestNode(folder, "remote.log.task-interval-duration=0s");
        assertThatThrownBy(() -> node.client().admin().tier(table))
                .hasMessageContaining("remote.log.task-interval-duration is 0");
    }

    @Test
    void aCommitTimeIsFoundInEitherTier() throws IOException {
        start(WordTable.PLAIN);
        writeSegments(0, 5);
        long between = nextMillisecond();
        writeSegments(5, 20);
        awaitLocalSegments(2);
        long end = nextMillisecond();

        assertThat(commitTimeAt(499).orElseThrow())
                .isBetween(node.table().createdAtMillis(), between - 1);
        assertThat(commitTimeAt(500).orElseThrow()).isBetween(between, end);
        assertThat(commitTimeAt(1_999).orElseThrow()).isBetween(between, end);
        assertThat(commitTimeAt(2_000)).isEmpty();
    }

    @Test
    void aQuietBucketIsRolledAndTieredUnlessThatIsTurnedOff() throws IOException {
        start(
                WordTable.PLAIN,
                "log.segment.roll-age=10ms",
                "log.retention.roll-active-segment.enabled=false");
        node.client().admin().alterOptions(node.table(), Map.of("table.log.ttl", "1ms"), List.of());
        node.write(0, 1, "w");
        eventually(() -> assertThat(node.bounds().startOffset()).isOne());
        node.close();
        assertThat(node.files("buckets", ".log"))
                .singleElement()
                .matches(file -> file.toFile().length() > 0);

        Disk.deleteTree(folder);
        start(WordTable.PLAIN, "log.segment.roll-age=10ms");
        node.write(0, 1, "w");
        eventually(() -> assertThat(node.manifest().endOffset()).hasValue(1));
    }

    @Test
    void theRemoteLogExpiresUpToALeaseAndThenLeavesOnlyItsManifest() throws IOException {
        start(WordTable.PLAIN);
        node.acquire("reader", Want.log(node.bucket(), 450));
        writeSegments(0, 10);
        awaitLocalSegments(2);
        node.client().admin().alterOptions(node.table(), Map.of("table.log.ttl", "1ms"), List.of());

        eventually(() -> assertThat(node.bounds().startOffset()).isEqualTo(450));
        eventually(() -> assertThat(node.manifest().startOffset()).hasValue(400));
        assertThat(node.scan(450, "id")).isEqualTo(ids(450, 1_000));
        assertThatThrownBy(() -> node.scan(449, "id"))
                .hasMessageContaining("earliest offset is 450");

        node.drop("reader");
        eventually(
                () ->
                        assertThat(node.files("remote", ""))
                                .singleElement()
                                .asString()
                                .endsWith(".manifest"));
        assertThat(node.manifest().segments()).isEmpty();
    }

    @Test
    void aReadDuringExpiryGetsRowsOrIsOutOfRange() throws IOException {
        start(WordTable.PLAIN, "log.retention.check-interval=10ms");
        node.acquire("reader", Want.log(node.bucket(), 0));
        writeSegments(0, 30);
        awaitLocalSegments(2);
        node.client().admin().alterOptions(node.table(), Map.of("table.log.ttl", "1ms"), List.of());

        for (long offset = 0; offset < 2_500; offset += 100) {
            node.client()
                    .leases()
                    .renew(
                            new Renew(
                                    new LeaseId("reader", "run"),
                                    List.of(new BucketOffset(node.bucket(), offset + 100))))
                    .join();
            ScanResult result;
            do {
                result = node.fetch(offset);
            } while (result instanceof ScanResult.Rows);
            assertThat(((ScanResult.Failed) result).failure().code())
                    .isEqualTo(ErrorCode.OFFSET_OUT_OF_RANGE);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"down", "slow"})
    void withoutTheRemoteStoreWritesGoOnAndTieringCatchesUpLater(String trouble)
            throws IOException {
        start(WordTable.PLAIN);
        writeSegments(0, 5);
        awaitLocalSegments(2);
        node.close();
        if (trouble.equals("down")) {
            node.remote().goDown();
        } else {
            node.remote().stall();
        }
        node.start();
        writeSegments(5, 10);

        assertThat(node.scan(400, "id")).isEqualTo(ids(400, 1_000));
        assertThat(node.metric(BACKLOG)).isGreaterThan(5 * 1_024);
        if (trouble.equals("down")) {
            eventually(() -> assertThat(node.metric("flusslite_tiering_stuck_buckets")).isOne());
            assertThatThrownBy(() -> node.scan(0, "id")).hasMessageContaining("the store is down");
        }
        eventually(
                () ->
                        assertThat(node.files("buckets", ".log"))
                                .as("all that is not copied")
                                .hasSize(6));

        node.remote().recover();
        awaitLocalSegments(2);
        assertThat(node.metric(BACKLOG)).isZero();
        assertThat(node.scan(0, "id")).isEqualTo(ids(0, 1_000));
    }

    @ParameterizedTest
    @ValueSource(strings = {".log", ".directory", ".manifest"})
    void aCorruptRemoteObjectIsNamed(String suffix) throws IOException {
        start(WordTable.PLAIN);
        writeSegments(0, 3);
        awaitLocalSegments(2);
        eventually(() -> assertThat(node.files("remote", "")).hasSize(7));
        String first = suffix.equals(".manifest") ? "" : node.manifest().segments().get(0).id();
        node.close();
        Path object = node.files("remote", first + suffix).get(0);
        byte[] bytes = Files.readAllBytes(object);
        bytes[bytes.length - 20] ^= 1;
        Files.write(object, bytes);
        node.start();

        assertThatThrownBy(() -> node.scan(0, "id", "word"))
                .hasMessageContaining(object.toString());
        assertThat(node.scan(100, "id")).isEqualTo(ids(100, 300));
    }

    @Test
    void anOlderSnapshotIsBroughtUpToDateFromTheRemoteLog() throws IOException {
        start(WordTable.KEYED, "kv.snapshot.num-retained=2");
        writeSegments(0, 1);
        node.snapshot();
        List<Path> inFirst = node.files("remote", ".sst");
        writeSegments(1, 8);
        eventually(() -> assertThat(node.metric(BACKLOG)).isZero());
        assertThat(node.files("buckets", "0.log"))
                .as("recovery needs them")
                .hasSizeGreaterThanOrEqualTo(7);
        node.client().admin().snapshot(node.table());
        eventually(
                () ->
                        assertThat(node.files("buckets/" + node.bucket() + "/log", ".log"))
                                .hasSize(2));
        node.close();
        Disk.deleteTree(node.bucketFolder().resolve("kv"));
        for (Path file : node.files("remote", ".sst")) {
            if (!inFirst.contains(file)) {
                Files.delete(file);
            }
        }
        node.start();
        node.write(0, 1, "new");

        assertThat(node.words(node.snapshot().id()))
                .hasSize(9)
                .containsEntry(word(0), 99L)
                .containsEntry(word(7), 100L);
    }

    @Test
    void aDropLeavesNothingAndAFailedDeleteIsCountedAndTriedAgain() throws IOException {
        start(WordTable.KEYED);
        writeSegments(0, 4);
        node.snapshot();
        eventually(() -> assertThat(node.metric(BACKLOG)).isZero());
        node.remote().goDown();
        node.client().admin().dropTable(node.table().path());

        eventually(() -> assertThat(node.files("buckets", "")).isEmpty());
        eventually(() -> assertThat(node.metric("flusslite_failed_deletes_total")).isPositive());
        node.remote().recover();
        eventually(() -> assertThat(node.files("remote", "")).isEmpty());
    }

    @Test
    void thePeriodicSweepTakesAnOrphanAndNothingOfAnotherInstallation() throws IOException {
        start(WordTable.PLAIN, "remote.sweep.interval=20ms", "remote.sweep.min-age=1h");
        writeSegments(0, 3);
        awaitLocalSegments(2);
        Path orphan =
                Files.createFile(
                        node.files("remote", ".directory").get(0).resolveSibling("orphan.log"));
        Path foreign =
                Files.createFile(
                        Files.createDirectories(folder.resolve("remote/another/log/1/0/0"))
                                .resolve("theirs.log"));
        for (Path file : node.files("remote", "")) {
            file.toFile().setLastModified(0);
        }

        eventually(() -> assertThat(orphan).doesNotExist());
        assertThat(foreign).exists();
        assertThat(node.scan(0, "id")).isEqualTo(ids(0, 300));
    }

    @Test
    void alteredOptionsLastAndThoseThatPlaceRowsCannotChange() {
        start(WordTable.KEYED);
        node.write(0, 10, "w");
        Admin admin = node.client().admin();
        admin.alterOptions(
                node.table(), Map.of("table.kv.compression", "zstd", "owner", "me"), List.of());
        admin.alterOptions(node.table(), Map.of(), List.of("owner"));
        node.write(10, 20, "w");
        assertThatThrownBy(
                        () ->
                                admin.alterOptions(
                                        node.table(), Map.of("bucket.num", "2"), List.of()))
                .hasMessageContaining("'bucket.num' of fluss.words cannot change");
        node.close();
        node.start();

        assertThat(node.client().admin().table(node.table().path()).definition().options())
                .isEqualTo(Map.of("table.kv.compression", "zstd", "table.log.compression", "NONE"));
        assertThat(node.words(node.snapshot().id())).isEqualTo(Map.of("w", 20L));
    }

    @Test
    void withTieringTurnedOffTheRemoteLogStillExpires() throws IOException {
        start(WordTable.PLAIN);
        writeSegments(0, 3);
        awaitLocalSegments(2);
        node.close();
        node =
                new TestNode(
                        folder,
                        "remote.log.task-interval-duration=0",
                        "remote.log.delete-delay=0s");
        Admin admin = node.client().admin();
        admin.alterOptions(
                admin.table(new TablePath("fluss", "words")),
                Map.of("table.log.ttl", "1ms"),
                List.of());

        eventually(() -> assertThat(node.files("remote", ".log")).isEmpty());
    }

    private void start(Schema schema, String... options) {
        Stream<String> tiering =
                Stream.of(
                        "log.segment.file-size=1kb",
                        "remote.log.task-interval-duration=20ms",
                        "remote.log.delete-delay=0s");
        node =
                new TestNode(
                        folder, Stream.concat(tiering, Stream.of(options)).toArray(String[]::new));
        node.create(schema, "table.log.compression=NONE");
    }

    /** Segment n is one batch, of the ids from 100 n on. */
    private void writeSegments(int from, int to) {
        for (int n = from; n < to; n++) {
            String[] rows =
                    IntStream.range(100 * n, 100 * n + 100)
                            .boxed()
                            .map(id -> id + "=" + word(id / 100))
                            .toArray(String[]::new);
            node.write(WordTable.batch(7, 100L * n + 100, rows));
        }
    }

    private void awaitLocalSegments(int count) {
        eventually(() -> assertThat(node.metric(BACKLOG)).isZero());
        eventually(() -> assertThat(node.files("buckets", ".log")).hasSize(count));
    }

    private static long nextMillisecond() {
        long next = System.currentTimeMillis() + 1;
        await().pollInterval(Duration.ofMillis(1)).until(() -> System.currentTimeMillis() >= next);
        return next;
    }

    /** Long enough, even when packed, that a batch fills a segment. */
    private static String word(int segment) {
        return segment + "0123456789abcdef".repeat(150);
    }

    private static List<String> ids(int from, int to) {
        return IntStream.range(from, to).mapToObj(id -> "+I[" + id + "]").toList();
    }

    private OptionalLong commitTimeAt(long offset) {
        return node.client()
                .admin()
                .commitTimes(List.of(new BucketOffset(node.bucket(), offset)))
                .get(0)
                .commitTimeMillis();
    }
}
