package io.flusslite.server.kv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.protocol.RowMessages.ReadRows;
import io.flusslite.common.protocol.RowMessages.RowPage;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.table.KvCompression;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.server.WordTable;
import io.flusslite.server.response.Response;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A store of the ids 0 to 9, read a row at a time unless a test says otherwise. */
class OpenViewsTest {
    private static final BucketId BUCKET = new BucketId(1, 0, 0);
    private static final List<byte[]> ALL = List.of(new byte[0]);

    @TempDir Path folder;
    private final AtomicLong nanos = new AtomicLong();
    private final OpenViews views = new OpenViews(Runnable::run, nanos::get);
    private KvStore store;

    @BeforeEach
    void fill() throws IOException {
        store = open();
        put("old");
    }

    @AfterEach
    void close() {
        store.close(KvCloseMode.DISCARD_UNPERSISTED_STATE);
    }

    @Test
    void aViewIgnoresLaterWritesRepeatsAPageAndEndsWithItsLast() {
        assertThat(read(1, -1).message().fromNewView()).isTrue();
        put("new");
        store.flush();

        for (int repeat = 0; repeat < 2; repeat++) {
            Response<RowPage> page = read(1, 0);
            assertThat(page.message().fromNewView()).isFalse();
            assertThat(WordTable.rows(page.payload())).containsExactly("+I[1, old]");
        }
        assertThat(WordTable.rows(read(2, 0).payload())).containsExactly("+I[1, new]");
        assertThat(read(1, 8).message().continueAfterKey()).isEmpty();
        assertThat(store.openViewCount()).isOne();
    }

    @Test
    void aViewThatFitsOnePageIsNotKeptThoughOtherPrefixesFollow() {
        Response<RowPage> page = read(1, List.of(key(3), key(77)), -1);

        assertThat(WordTable.rows(page.payload())).containsExactly("+I[3, old]");
        assertThat(page.message().continueAfterKey()).isEmpty();
        assertThat(store.openViewCount()).isZero();
    }

    @Test
    void prefixesInAnyOrderAndWithinEachOtherGiveEachRowOnce() {
        List<byte[]> prefixes =
                List.of(key(8), new byte[] {-1}, key(2), key(8), Arrays.copyOf(key(0), 3), key(5));
        ReadRows request =
                new ReadRows(BUCKET, 1, prefixes, Optional.of(key(6)), List.of(0, 1), 1 << 20);

        assertThat(
                        WordTable.rows(
                                views.read(
                                                store,
                                                TableDefinition.of(WordTable.KEYED, Map.of()),
                                                request)
                                        .payload()))
                .containsExactly("+I[7, old]", "+I[8, old]", "+I[9, old]");
    }

    @Test
    void aViewEndsWhenItIsClosedAlsoAheadOfItsPageOrIdleOrOneTooMany() {
        read(1, -1);
        views.close(BUCKET, 1);
        views.close(BUCKET, 2);
        read(2, -1);
        assertThat(store.openViewCount()).isZero();

        read(3, -1);
        nanos.addAndGet(2 * OpenViews.MAX_IDLE.toNanos());
        views.tidy();
        assertThat(store.openViewCount()).isZero();
        assertThat(read(3, 0).message().fromNewView()).isTrue();

        for (int view = 10; view < OpenViews.MAX_OPEN + 100; view++) {
            read(view, -1);
        }
        views.tidy();
        assertThat(store.openViewCount()).isEqualTo(OpenViews.MAX_OPEN);
    }

    @Test
    void aStoreMayCloseUnderItsViews() throws IOException {
        read(1, -1);
        KvView view = store.openView();
        store.close();

        assertThatThrownBy(() -> view.scan(ALL, new byte[0], row -> true))
                .hasMessageContaining("has just closed");
        view.close();
        store = open();
        Response<RowPage> page = read(1, 0);
        assertThat(page.message().fromNewView()).isTrue();
        assertThat(WordTable.rows(page.payload())).containsExactly("+I[1, old]");
    }

    private KvStore open() throws IOException {
        return new KvEngine(16 << 20, folder, Runnable::run)
                .open(folder.resolve("store"), KvCompression.NONE);
    }

    private void put(String word) {
        String[] rows =
                IntStream.range(0, 10).mapToObj(id -> id + "=" + word).toArray(String[]::new);
        new KvWriter(WordTable.info(WordTable.KEYED), store)
                .replay(WordTable.batch(1, 10, rows), 0, 10);
    }

    private Response<RowPage> read(long view, int afterId) {
        return read(view, ALL, afterId);
    }

    private Response<RowPage> read(long view, List<byte[]> prefixes, int afterId) {
        return views.read(
                store,
                TableDefinition.of(WordTable.KEYED, Map.of()),
                new ReadRows(BUCKET, view, prefixes, Optional.of(key(afterId)), List.of(0, 1), 1));
    }

    private static byte[] key(int id) {
        return KeyEncoder.encodeExactly(WordTable.KEYED.columns().get(0), id);
    }
}
