package io.flusslite.server.kv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.KvCompression;
import io.flusslite.server.disk.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KvStoreTest {
    private static final KvStore.Applied APPLIED = new KvStore.Applied(1, 1, 1);

    @TempDir Path folder;

    private KvEngine engine;

    @BeforeEach
    void start() {
        engine = new KvEngine(16 << 20, folder, Runnable::run);
    }

    @Test
    void discardingOneStoreLeavesOthersToPreserve() throws IOException {
        KvStore discarded = written("discarded");
        KvStore preserved = written("preserved");
        discarded.close(KvCloseMode.DISCARD_UNPERSISTED_STATE);
        written("opened later").close();
        preserved.close(KvCloseMode.PRESERVE_LOCAL_STATE);

        assertThat(appliedAfterReopening("discarded")).isEmpty();
        assertThat(appliedAfterReopening("preserved")).contains(APPLIED);
        assertThat(appliedAfterReopening("opened later")).contains(APPLIED);
    }

    @Test
    void aNullModeIsRefusedAndASecondCloseDoesNothing() throws IOException {
        KvStore store = written("store");
        assertThatThrownBy(() -> store.close(null)).hasMessageContaining("close mode");
        assertThat(store.applied()).contains(APPLIED);

        store.close();
        store.close(KvCloseMode.DISCARD_UNPERSISTED_STATE);
        assertThat(appliedAfterReopening("store")).contains(APPLIED);
    }

    @Test
    void closingWaitsForARunningReader() throws IOException {
        KvStore store = written("store");
        Thread closer = new Thread(store::close);
        store.scanAfter(
                new byte[0],
                row -> {
                    closer.start();
                    await().until(() -> closer.getState() == Thread.State.WAITING);
                    return true;
                });

        await().until(() -> !closer.isAlive());
        assertThatThrownBy(store::applied).hasMessageContaining("has just closed");
    }

    /** Each store stays far below the limit for one buffer, and then falls idle. */
    @Test
    void idleStoresAreFlushedToKeepAllWithinTheBudget() throws IOException {
        List<KvStore> stores = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            stores.add(engine.open(folder.resolve("store" + i), KvCompression.NONE));
            stores.get(i).apply(new Mutations().add(new byte[] {1}, new byte[1 << 20]), APPLIED);
        }

        await().atMost(Duration.ofSeconds(60))
                .until(
                        () ->
                                IntStream.range(0, 20).filter(i -> !isFlushed("store" + i)).count()
                                        <= 11); // 8 MB of buffers and 3 of memtables.
        stores.forEach(store -> store.close(KvCloseMode.DISCARD_UNPERSISTED_STATE));
    }

    @Test
    void aBusyStoreFiltersItsMemtablesAndStillFindsWhatIsInThem() throws IOException {
        try (KvStore store =
                new KvEngine(256 << 20, folder, Runnable::run)
                        .open(folder.resolve("busy"), KvCompression.NONE)) {
            for (byte key = 0; key < 20; key++) {
                store.apply(new Mutations().add(new byte[] {key}, new byte[1 << 20]), APPLIED);
                store.openView().close(); // Drains it while it is small, so into the memtable.
            }
            store.flush();
            store.apply(
                    new Mutations().add(new byte[] {1}, null).add(new byte[] {2}, new byte[] {7}),
                    APPLIED);

            assertThat(store.getSome(List.of(new byte[] {1}, new byte[] {2}, new byte[] {3})))
                    .containsExactly(null, new byte[] {7}, new byte[1 << 20]);
            assertThat(store.applied()).contains(APPLIED);
        }
        Path newestOptions =
                Disk.list(folder.resolve("busy")).stream()
                        .filter(file -> file.toString().contains("OPTIONS"))
                        .max(Path::compareTo)
                        .orElseThrow();
        assertThat(newestOptions).content().contains("memtable_prefix_bloom_size_ratio=0.01");
    }

    /** The budget is so small that rows lie in buffers, memtables and ingested files at once. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void itActsLikeASortedMapThroughDrainsAndReopening(int seed) {
        Random random = new Random(seed);
        List<byte[]> keys = Stream.generate(() -> awkwardKey(random)).limit(3_000).toList();
        TreeMap<byte[], byte[]> model = new TreeMap<>(Arrays::compareUnsigned);
        KvEngine threaded = new KvEngine(12 << 20, folder, task -> new Thread(task).start());
        KvStore store = threaded.open(folder.resolve("store"), KvCompression.LZ4);
        for (int step = 1; step <= 150; step++) {
            Mutations mutations = new Mutations();
            for (int i = random.nextInt(400); i >= 0; i--) {
                byte[] key = keys.get(random.nextInt(keys.size()));
                byte[] row = random.nextInt(5) == 0 ? null : awkwardRow(random);
                mutations.add(key, row);
                model.compute(key, (same, old) -> row);
            }
            KvStore.Applied reached = new KvStore.Applied(1, step, 1);
            store.apply(mutations, reached);
            if (random.nextInt(40) == 0) {
                store.close();
                store = threaded.open(folder.resolve("store"), KvCompression.LZ4);
            }
            assertThat(store.applied()).contains(reached);

            int from = random.nextInt(keys.size() - 100);
            List<byte[]> found = store.getSome(keys.subList(from, from + 100));
            for (int i = 0; i < found.size(); i++) {
                assertThat(found.get(i)).isEqualTo(model.get(keys.get(from + i)));
            }
            if (random.nextInt(15) == 0) {
                Iterator<byte[]> expected = model.values().iterator();
                store.scanAfter(
                        new byte[0],
                        row -> {
                            byte[] next = expected.next();
                            assertThat(Arrays.copyOf(row, next.length)).isEqualTo(next);
                            return true;
                        });
                assertThat(expected).isExhausted();
            }
        }
        store.close();
    }

    @Test
    void aDrainThatFailsStopsWritesAndLosesNoRow() throws IOException {
        KvStore store = written("store");
        Files.createFile(folder.resolve("store"));
        store.seal();
        store.drainOrNoteFailure();
        Mutations more = new Mutations().add(new byte[] {2}, new byte[] {3});

        assertThatThrownBy(() -> store.apply(more, APPLIED)).hasMessageContaining("store");
        assertThat(store.getSome(List.of(new byte[] {1}))).containsExactly(new byte[] {2});

        Files.delete(folder.resolve("store"));
        store.apply(more, APPLIED);
        store.flush();
        assertThat(store.getSome(List.of(new byte[] {1}, new byte[] {2})))
                .containsExactly(new byte[] {2}, new byte[] {3});
        store.close();
    }

    @Test
    void aDrainThatFailsUnexpectedlyStopsOnlyItsOwnStore() {
        Drains drains = new Drains(8 << 20, Runnable::run);
        KvStore broken =
                new KvStore(
                        folder.resolve("broken"),
                        () -> {
                            throw new IllegalStateException("a bug");
                        },
                        drains,
                        new WriteBuffers(8 << 20));
        Mutations fillsTheBudget = new Mutations().add(new byte[] {1}, new byte[8 << 20]);

        broken.apply(fillsTheBudget, APPLIED);

        assertThatThrownBy(() -> broken.apply(fillsTheBudget, APPLIED))
                .hasMessageContaining("a bug");
        broken.close(KvCloseMode.DISCARD_UNPERSISTED_STATE);
    }

    /** Many share a prefix, or differ only in their trailing zeros. */
    private static byte[] awkwardKey(Random random) {
        byte[] key = new byte[1 + random.nextInt(20)];
        for (int i = 0; i < key.length; i++) {
            key[i] =
                    (byte)
                            (random.nextInt(4) == 0
                                    ? random.nextInt(-2, 2) << random.nextInt(8)
                                    : 0);
        }
        return key;
    }

    /** Some span pages. */
    private static byte[] awkwardRow(Random random) {
        byte[] row = new byte[random.nextInt(random.nextInt(10) == 0 ? 40_000 : 40)];
        random.nextBytes(row);
        return row;
    }

    @Test
    void aRowIsAtHandOnlyWhileItIsInMemory() throws IOException {
        List<byte[]> key = List.of(new byte[] {1});
        try (KvStore store = written("store")) {
            assertThat(store.getAtHand(key).orElseThrow()).containsExactly(new byte[] {2});
            assertThat(store.getAtHand(Collections.nCopies(17, key.get(0)))).isEmpty();
            store.flush();
            assertThat(store.getAtHand(key)).as("on the disk").isEmpty();
            store.getSome(key);
            assertThat(store.getAtHand(key).orElseThrow()).containsExactly(new byte[] {2});
        }
    }

    @Test
    void largeRowsEndAGetAndSlowNoOther() throws IOException {
        byte[] small = {1};
        byte[] large = {2};
        byte[] stored = {3};
        try (KvStore store = written("store")) {
            store.apply(new Mutations().add(stored, new byte[3 << 20]), APPLIED);
            store.flush();
            store.apply(
                    new Mutations().add(small, new byte[] {7}).add(large, new byte[3 << 20]),
                    APPLIED);

            assertThat(store.getSome(Collections.nCopies(500, small))).hasSize(500);
            assertThat(store.getAtHand(List.of(small))).isPresent();
            assertThat(store.getAtHand(List.of(large, small))).isEmpty();
            store.getSome(List.of(stored));
            assertThat(store.getAtHand(List.of(stored))).as("in the cache").isEmpty();
            assertThat(store.getSome(List.of(small, large, stored, large, stored)))
                    .extracting(row -> row.length)
                    .containsExactly(1, 3 << 20, 3 << 20, 3 << 20);
            assertThat(store.getSome(List.of(stored, stored, large, large)))
                    .hasSize(2)
                    .doesNotContainNull();
        }
    }

    @Test
    void aDamagedBlockIsAnErrorAndNotAMissingRow() throws IOException {
        Path directory = folder.resolve("store");
        Mutations rows = new Mutations();
        List<byte[]> keys = IntStream.range(0, 100).mapToObj(i -> new byte[] {(byte) i}).toList();
        keys.forEach(key -> rows.add(key, new byte[1 << 10]));
        try (KvStore store = engine.open(directory, KvCompression.NONE)) {
            store.apply(rows, APPLIED);
        }
        Path file =
                Disk.list(directory).stream()
                        .filter(path -> KvEngine.isImmutable(path.toString()))
                        .findAny()
                        .orElseThrow();
        byte[] content = Files.readAllBytes(file);
        content[content.length / 2] ^= 1;
        Files.write(file, content);

        try (KvStore store = engine.open(directory, KvCompression.NONE)) {
            assertThatThrownBy(() -> store.getSome(keys))
                    .isInstanceOfSatisfying(
                            FlussLiteException.class,
                            e -> assertThat(e.code()).isEqualTo(ErrorCode.CORRUPT));
        }
    }

    private boolean isFlushed(String name) {
        return Stream.ofNullable(folder.resolve(name).toFile().list())
                .flatMap(Stream::of)
                .anyMatch(KvEngine::isImmutable);
    }

    private KvStore written(String name) throws IOException {
        KvStore store = engine.open(folder.resolve(name), KvCompression.LZ4);
        store.apply(new Mutations().add(new byte[] {1}, new byte[] {2}), APPLIED);
        return store;
    }

    private Optional<KvStore.Applied> appliedAfterReopening(String name) throws IOException {
        try (KvStore store = engine.open(folder.resolve(name), KvCompression.LZ4)) {
            return store.applied();
        }
    }
}
