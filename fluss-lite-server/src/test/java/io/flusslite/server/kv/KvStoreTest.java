package io.flusslite.server.kv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.flusslite.common.table.KvCompression;
import io.flusslite.server.disk.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KvStoreTest {
    private static final KvStore.Applied APPLIED = new KvStore.Applied(1, 1, 1);

    @TempDir Path folder;

    private KvEngine engine;

    @BeforeEach
    void start() {
        engine = new KvEngine(16 << 20, folder);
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

    /** Each store stays far below RocksDB's own limit for a memtable, and then falls idle. */
    @Test
    void idleStoresAreFlushedToKeepAllWithinTheBudget() throws IOException {
        List<KvStore> stores = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            stores.add(engine.open(folder.resolve("store" + i), KvCompression.NONE));
            stores.get(i)
                    .apply(
                            List.of(new KvStore.Mutation(new byte[] {1}, new byte[1 << 20])),
                            APPLIED);
        }

        await().atMost(Duration.ofSeconds(60))
                .until(
                        () ->
                                IntStream.range(0, 20).filter(i -> !isFlushed("store" + i)).count()
                                        <= 6);
        stores.forEach(store -> store.close(KvCloseMode.DISCARD_UNPERSISTED_STATE));
    }

    @Test
    void aBusyStoreFiltersItsMemtablesAndStillFindsWhatIsInThem() throws IOException {
        try (KvStore store =
                new KvEngine(256 << 20, folder).open(folder.resolve("busy"), KvCompression.NONE)) {
            for (byte key = 0; key < 20; key++) {
                store.apply(
                        List.of(new KvStore.Mutation(new byte[] {key}, new byte[1 << 20])),
                        APPLIED);
            }
            store.flush();
            store.apply(
                    List.of(
                            new KvStore.Mutation(new byte[] {1}, null),
                            new KvStore.Mutation(new byte[] {2}, new byte[] {7})),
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

    private boolean isFlushed(String name) {
        return Stream.of(folder.resolve(name).toFile().list()).anyMatch(KvEngine::isImmutable);
    }

    private KvStore written(String name) throws IOException {
        KvStore store = engine.open(folder.resolve(name), KvCompression.LZ4);
        store.apply(List.of(new KvStore.Mutation(new byte[] {1}, new byte[] {2})), APPLIED);
        return store;
    }

    private Optional<KvStore.Applied> appliedAfterReopening(String name) throws IOException {
        try (KvStore store = engine.open(folder.resolve(name), KvCompression.LZ4)) {
            return store.applied();
        }
    }
}
