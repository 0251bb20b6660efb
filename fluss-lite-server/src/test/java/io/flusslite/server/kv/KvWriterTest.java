package io.flusslite.server.kv;

import static io.flusslite.server.WordTable.batch;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.batch.BatchDecoder;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.protocol.DataMessages.LookedUp;
import io.flusslite.common.protocol.DataMessages.ReadSnapshot;
import io.flusslite.common.protocol.DataMessages.SnapshotPage;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.table.KvCompression;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.type.Limits;
import io.flusslite.server.WordTable;
import io.flusslite.server.response.Response;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.RocksIterator;

class KvWriterTest {
    @TempDir Path folder;

    private final List<ByteBuffer> changelog = new ArrayList<>();
    private KvEngine engine;
    private KvStore store;
    private KvWriter writer;
    private long end;

    @BeforeEach
    void open() throws IOException {
        engine = new KvEngine(32 << 20, folder, Runnable::run);
        store = engine.open(folder.resolve("store"), KvCompression.LZ4);
        writer = new KvWriter(WordTable.info(WordTable.KEYED), store);
    }

    @AfterEach
    void close() {
        store.close();
    }

    @Test
    void laterWritesSeeUncommittedOnesAndReadersDoNot() throws IOException {
        write(batch(1, 3, "1=oak", "2", "1=elm"));
        write(batch(1, 5, "1", "2=fir"));

        assertThat(WordTable.rows(changelog))
                .containsExactly(
                        "+I[1, oak]", "-U[1, oak]", "+U[1, elm]", "-D[1, elm]", "+I[2, fir]");
        assertThat(scan(store, 1)).isEmpty();
        writer.commit(3);
        assertThat(scan(store, 1)).containsExactly("+I[1, elm]");
        writer.commit(5);
        assertThat(scan(store, 1)).containsExactly("+I[2, fir]");
        assertThat(store.applied()).contains(new KvStore.Applied(1, 5, 1));
    }

    @Test
    void aRemovalGoesByUncommittedWrites() throws IOException {
        write(batch(1, 3, "1=oak", "2=elm", "3=fir"));
        writer.commit(3);
        long due = 1L << 50;
        List<byte[]> found = OldRows.find(store, new byte[0], due).keys();
        KvWriter.Changelog log =
                changes -> {
                    changes.stamp(end, due + 1, 1);
                    end = changes.endOffset();
                    changelog.add(changes.bytes());
                };
        writer.write(batch(1, 5, "1=ash", "2"), 0, due + 1, log);
        changelog.clear();

        writer.remove(new Removal(found, due, 0, 0), log);
        writer.write(batch(1, 6, "3=yew"), 0, due + 1, log);

        assertThat(WordTable.rows(changelog)).containsExactly("-D[3, fir]", "+I[3, yew]");
        writer.commit(end);
        assertThat(scan(store, 9)).containsExactly("+I[1, ash]", "+I[3, yew]");
        OldRows none = OldRows.find(store, new byte[0], due);
        assertThat(none.keys()).isEmpty();
        assertThat(none.oldestOtherMillis()).isEqualTo(due + 1);
    }

    @RepeatedTest(5)
    void theChangelogIsThatOfAMapAndReplaysToTheSameRows(RepetitionInfo run) throws IOException {
        Random random = new Random(run.getCurrentRepetition());
        SortedMap<Integer, String> model = new TreeMap<>();
        List<String> expected = new ArrayList<>();
        for (int step = 0; step < 30; step++) {
            String[] rows = new String[random.nextInt(1, 1_500)];
            for (int i = 0; i < rows.length; i++) {
                int id = random.nextInt(-500, 500);
                String word = random.nextInt(4) == 0 ? null : "w" + random.nextInt();
                rows[i] = word == null ? "" + id : id + "=" + word;
                String before = word == null ? model.remove(id) : model.put(id, word);
                if (before != null) {
                    expected.add((word == null ? "-D" : "-U") + List.of(id, before));
                }
                if (word != null) {
                    expected.add((before == null ? "+I" : "+U") + List.of(id, word));
                }
            }
            write(batch(1, 10_000L * (step + 1), rows));
            writer.commit(random.nextLong(end + 1));
        }
        writer.commit(end);

        List<String> rows =
                model.entrySet().stream()
                        .map(e -> "+I" + List.of(e.getKey(), e.getValue()))
                        .toList();
        assertThat(WordTable.rows(changelog)).isEqualTo(expected);
        assertThat(scan(store, random.nextInt(1, 4_000))).isEqualTo(rows);
        try (KvStore replica = engine.open(folder.resolve("replica"), KvCompression.ZSTD)) {
            KvWriter replay = new KvWriter(WordTable.info(WordTable.KEYED), replica);
            for (ByteBuffer bytes :
                    changelog) { // In two parts, as where a remote segment is clipped.
                Batch batch = Batch.read(bytes);
                long middle = random.nextLong(batch.baseOffset(), batch.endOffset());
                replay.replay(batch, batch.baseOffset(), middle);
                assertThat(replica.applied().orElseThrow().offset()).isEqualTo(middle);
                replay.replay(batch, middle, batch.endOffset());
            }
            assertThat(scan(replica, 1 << 20)).isEqualTo(rows);
        }
    }

    @Test
    void aWriteThatFailsHalfWayGoesOnExactlyWhereItStopped() throws IOException {
        String big = "x".repeat(2 << 20);
        Batch incoming = batch(1, 3, "1=" + big, "2=small", "2=" + big);
        KvWriter.Changelog fullAfterOne =
                batch -> {
                    if (!changelog.isEmpty()) {
                        throw new IOException("No space left on device");
                    }
                    append(batch);
                };
        assertThatThrownBy(() -> writer.write(incoming, 0, 0, fullAfterOne))
                .hasMessageContaining("No space");
        assertThat(Batch.header(changelog.get(0)).sequence()).isOne();

        writer.write(incoming, 1, 0, this::append);
        assertThat(WordTable.rows(changelog))
                .extracting(row -> row.substring(0, 7))
                .containsExactly("+I[1, x", "+I[2, s", "-U[2, s", "+U[2, x");
    }

    @Test
    void aStoreWithALargeRowIsReadInSmallStepsAlsoAfterReopening() throws IOException {
        write(batch(1, 1, "1=" + "x".repeat(3 << 20)));
        assertThat(writer.isFull()).isFalse();
        write(batch(1, 3, "2=" + "x".repeat(3 << 20), "3=" + "x".repeat(3 << 20)));
        assertThat(writer.isFull()).isTrue();
        writer.commit(end);
        assertThat(writer.isFull()).isFalse();
        store.close();
        store = engine.open(folder.resolve("store"), KvCompression.LZ4);

        byte[] key = store.iterateAfter(new byte[0], RocksIterator::key);
        assertThat(store.getSome(Collections.nCopies(600, key))).hasSize(2);
    }

    @Test
    void theFirstRowStaysWhetherCommittedOrNot() throws IOException {
        useOption("table.merge-engine", "first_row");
        write(batch(1, 3, "1=oak", "1=elm", "1"));
        write(batch(2, 2, "1=fir", "2=ash"));
        writer.commit(end);
        write(batch(1, 6, "2", "2=yew", "1=box"));

        assertThat(WordTable.rows(changelog)).containsExactly("+I[1, oak]", "+I[2, ash]");
        assertThat(scan(store, 1)).containsExactly("+I[1, oak]", "+I[2, ash]");
        assertThat(changelog)
                .extracting(bytes -> Batch.header(bytes).sequence())
                .containsExactly(3L, 2L);
    }

    @Test
    void aFirstRowThatDidNotReachTheLogDoesNotKeepOthersOut() throws IOException {
        useOption("table.merge-engine", "first_row");
        KvWriter.Changelog full =
                batch -> {
                    throw new IOException("No space left on device");
                };
        assertThatThrownBy(() -> writer.write(batch(1, 1, "1=oak"), 0, 0, full))
                .hasMessageContaining("No space");

        write(batch(2, 1, "1=elm"));
        write(batch(1, 1, "1=oak"));

        assertThat(WordTable.rows(changelog)).containsExactly("+I[1, elm]");
    }

    @Test
    void anIgnoredDeleteLeavesTheRowToBeUpdated() throws IOException {
        useOption("table.delete.behavior", "ignore");
        write(batch(1, 4, "1=oak", "1", "1=elm", "1"));

        assertThat(WordTable.rows(changelog))
                .containsExactly("+I[1, oak]", "-U[1, oak]", "+U[1, elm]");
    }

    @Test
    void aDisabledDeleteRefusesItsWholeBatch() {
        useOption("table.delete.behavior", "disable");

        assertThatThrownBy(() -> write(batch(1, 2, "1=oak", "2")))
                .hasMessageContaining("'disable' and takes no -D");
        assertThat(changelog).isEmpty();
    }

    @Test
    void aBadRowRefusesItsWholeBatch() {
        assertThatThrownBy(() -> write(batch(1, 2, "1=oak", "null=elm")))
                .hasMessageContaining("Key column 'id' is NULL");
        assertThatThrownBy(
                        () -> write(batch(1, 2, "1=oak", "2=" + "x".repeat(Limits.MAX_ROW_BYTES))))
                .hasMessageContaining("the limit is");
        assertThat(changelog).isEmpty();
    }

    @Test
    void aLookupThatFillsItsBatchSaysHowFarItCame() throws IOException {
        String big = "x".repeat(5 << 20);
        Batch incoming = batch(1, 3, "1=" + big, "3=" + big, "4=last");
        write(incoming);
        writer.commit(end);
        RowBatch wanted =
                new BatchDecoder(WordTable.KEYED.columns()).decode(batch(1, 4, "1", "2", "3", "4"));
        KeyEncoder encoder = new KeyEncoder(WordTable.KEYED.columns(), List.of("id"));
        List<byte[]> keys =
                IntStream.range(0, 4).mapToObj(row -> encoder.encode(wanted, row)).toList();

        LookedUp answer =
                KvReads.lookup(
                                store,
                                TableDefinition.of(WordTable.KEYED, Map.of()),
                                List.of(0, 1),
                                keys)
                        .message();
        assertThat(answer.answeredKeys()).isEqualTo(3);
        assertThat(BitSet.valueOf(answer.found()).stream()).containsExactly(0, 2);
    }

    @Test
    void aClosedStoreRefusesCallsInsteadOfCrashing() {
        store.close();

        assertThatThrownBy(store::applied).hasMessageContaining("has just closed");
    }

    private void useOption(String key, String value) {
        writer = new KvWriter(WordTable.info(WordTable.KEYED, Map.of(key, value)), store);
    }

    private void write(Batch incoming) throws IOException {
        writer.write(incoming, 0, 0, this::append);
    }

    private void append(Batch batch) {
        batch.stamp(end, 0, 1);
        end = batch.endOffset();
        changelog.add(batch.bytes());
    }

    private static List<String> scan(KvStore store, int pageBytes) {
        List<ByteBuffer> pages = new ArrayList<>();
        Optional<byte[]> after = Optional.empty();
        do {
            Response<SnapshotPage> page =
                    KvReads.page(
                            store,
                            TableDefinition.of(WordTable.KEYED, Map.of()),
                            new ReadSnapshot(
                                    new BucketId(1, 0, 0), 0, after, List.of(0, 1), pageBytes));
            pages.addAll(page.payload());
            after = page.message().continueAfterKey();
        } while (after.isPresent());
        return WordTable.rows(pages);
    }
}
