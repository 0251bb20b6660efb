package io.flusslite.server.kv;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.table.KvCompression;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ParkedRowsTest {
    private static final int KEYS = 3_000;

    @TempDir Path folder;

    private final Random random = new Random(1);
    private final Map<Integer, byte[]> model = new HashMap<>();
    private long offset;

    @Test
    void rowsAndRemovalsOutliveEachRestartAndTakeMoreWrites() {
        for (int restart = 0; restart < 6; restart++) {
            KvStore store = open(16 << 20);
            assertHasTheModel(store);
            change(store);
            if (restart == 2) {
                store.flush();
                change(store);
            }
            stop(store);
        }
    }

    @Test
    void theyAreTakenOnceAndNeedNoDatabase() {
        stop(change(open(16 << 20)));

        KvStore store = open(16 << 20);
        assertHasTheModel(store);
        store.close(KvCloseMode.DISCARD_UNPERSISTED_STATE);
        assertThat(file().getParent()).isEmptyDirectory();
    }

    @Test
    void aFileThatIsDamagedOrCutAnywhereIsPassedOver() throws IOException {
        stop(change(open(16 << 20)));
        byte[] whole = Files.readAllBytes(file());

        for (int at = 0; at < whole.length; at += at < 100 ? 1 : 9_973) {
            byte[] flipped = whole.clone();
            flipped[at] ^= 1;
            for (byte[] damaged : List.of(flipped, Arrays.copyOf(whole, at))) {
                Files.write(file(), damaged);
                assertOpensAt(0, 16 << 20);
            }
        }
    }

    @Test
    void rowsThatLayOnADiscardedMemtableArePassedOver() {
        KvStore store = change(open(16 << 20));
        store.flush();
        change(store).openView().close(); // Drains into the memtable.
        stop(change(store));

        assertOpensAt(1, 16 << 20);
    }

    @Test
    void rowsThatALowerBudgetHasNoRoomForArePassedOver() {
        KvStore store = open(16 << 20);
        store.apply(new Mutations().add(key(1), new byte[3 << 20]), new KvStore.Applied(1, 1, 1));
        stop(store);
        assertThat(file()).exists();

        assertOpensAt(0, 4 << 20);
    }

    private KvStore open(long budgetBytes) {
        return new KvEngine(budgetBytes, folder, Runnable::run)
                .open(file().getParent(), KvCompression.LZ4);
    }

    private Path file() {
        return folder.resolve("store").resolve(ParkedRows.FILE);
    }

    private static void stop(KvStore store) {
        store.park();
        store.close(KvCloseMode.DISCARD_UNPERSISTED_STATE);
    }

    private KvStore change(KvStore store) {
        Mutations mutations = new Mutations();
        for (int i = 0; i < KEYS; i++) {
            int key = random.nextInt(KEYS);
            byte[] row = new byte[1 + random.nextInt(100)];
            random.nextBytes(row);
            model.put(key, random.nextInt(4) == 0 ? null : row);
            mutations.add(key(key), model.get(key));
        }
        store.apply(mutations, new KvStore.Applied(1, ++offset, 1));
        return store;
    }

    private void assertOpensAt(long expected, long budgetBytes) {
        try (KvStore store = open(budgetBytes)) {
            assertThat(store.applied().map(KvStore.Applied::offset).orElse(0L)).isEqualTo(expected);
        }
        assertThat(file()).doesNotExist();
    }

    private void assertHasTheModel(KvStore store) {
        assertThat(store.applied().map(KvStore.Applied::offset).orElse(0L)).isEqualTo(offset);
        List<String> found = new ArrayList<>();
        List<String> expected = new ArrayList<>();
        for (int key = 0; key < KEYS; key++) {
            found.add(text(store.getSome(List.of(key(key))).get(0)));
            expected.add(text(model.get(key)));
        }
        assertThat(found).isEqualTo(expected);
    }

    private static byte[] key(int number) {
        return new byte[] {1, (byte) (number >> 8), (byte) number};
    }

    private static String text(byte[] row) {
        return row == null ? "none" : HexFormat.of().formatHex(row);
    }
}
