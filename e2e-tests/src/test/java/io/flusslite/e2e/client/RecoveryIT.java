package io.flusslite.e2e.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.LogScanner;
import io.flusslite.client.Lookuper;
import io.flusslite.client.TableRow;
import io.flusslite.client.TableWriter;
import io.flusslite.common.batch.Batch;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.table.TableInfo;
import io.flusslite.e2e.Testbed;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** The server is killed, and its files are damaged. */
class RecoveryIT extends ClientFixture {
    private static final int KEYS = 1_000;

    @Test
    void everyRowIsThereOnceAndInOrderThroughKillsAndAStop() {
        TableInfo log = logTable(3);
        TableInfo keyed = keyedTable(3);
        AtomicBoolean enough = new AtomicBoolean();
        AtomicLong acknowledged = new AtomicLong();
        CompletableFuture<Long> writing =
                inBackground(() -> write(log, keyed, acknowledged, enough));
        List<TableRow> tailed = new ArrayList<>();
        try (LogScanner scanner = bed.client().newLogScanner(log, columns(log))) {
            log.buckets(0).forEach(bucket -> scanner.seek(bucket, 0));
            for (int round = 0; round < 4; round++) {
                long target = acknowledged.get() + 10_000;
                Testbed.eventually().until(() -> acknowledged.get() > target || writing.isDone());
                tailed.addAll(read(scanner, columns(log), 1));
                if (round < 2) {
                    bed.server().kill();
                }
                if (round < 3) {
                    bed.server().restart();
                }
            }
            enough.set(true);
            tailed.addAll(read(scanner, columns(log), writing.join() - tailed.size()));
        } finally {
            enough.set(true);
        }

        long written = writing.join();
        assertThat(ids(tailed).stream().sorted().toList()).isEqualTo(range(0, written));
        List<List<Long>> logs = logs(log).stream().map(ClientFixture::ids).toList();
        logs.forEach(ids -> assertThat(ids).isSorted());
        assertThat(logs.stream().flatMap(List::stream).sorted().toList())
                .isEqualTo(range(0, written));
        assertEachKeyCountedUp(keyed, written / KEYS);
    }

    @Test
    void aTornTailIsCutOffAndTheLogGoesOn() throws IOException {
        TableInfo table = logTable(1);
        range(0, 3).forEach(id -> insert(table, id, id + 1));
        bed.server().kill();
        byte[] whole = Files.readAllBytes(segment(table));
        Files.write(segment(table), Arrays.copyOf(whole, whole.length - 5));

        bed.server().restart();
        insert(table, 9, 10);

        assertThat(ids(logs(table).get(0))).containsExactly(0L, 1L, 9L);
    }

    @Test
    void aCorruptBatchIsNamedAndTheRestCanBeRead() throws IOException {
        TableInfo table = logTable(1);
        range(0, 3).forEach(id -> insert(table, id, id + 1));
        byte[] bytes = Files.readAllBytes(segment(table));
        List<Batch> batches = Batch.readAll(ByteBuffer.wrap(bytes));
        bytes[batches.get(0).length() + batches.get(1).length() - 1] ^= 1;
        Files.write(segment(table), bytes, StandardOpenOption.WRITE);

        try (LogScanner scanner = bed.client().newLogScanner(table, columns(table))) {
            scanner.seek(bucket(table, 0), 0);
            assertFails(
                    () -> read(scanner, columns(table), 3),
                    ErrorCode.CORRUPT,
                    "bucket 0 of " + table.path() + " at offset 1",
                    "checksum");

            scanner.seek(bucket(table, 0), 2);
            assertThat(ids(read(scanner, columns(table), 1))).containsExactly(2L);
        }
    }

    /** Appends 0, 1, 2 and so on, and gives each key the names 0, 1, 2 and so on. */
    private long write(
            TableInfo log, TableInfo keyed, AtomicLong acknowledged, AtomicBoolean enough) {
        long next = 0;
        try (TableWriter appends = bed.client().newWriter(log);
                TableWriter upserts = bed.client().newWriter(keyed)) {
            while (!enough.get()) {
                for (long end = next + 2 * KEYS; next < end; next++) {
                    appends.append(next, null, null);
                    upserts.upsert(next % KEYS, "" + next / KEYS, null);
                }
                appends.flush();
                upserts.flush();
                acknowledged.set(next);
            }
        }
        return next;
    }

    private void assertEachKeyCountedUp(TableInfo table, long rounds) {
        List<String> expected = new ArrayList<>(List.of("+I0"));
        range(1, rounds)
                .forEach(round -> expected.addAll(List.of("-U" + (round - 1), "+U" + round)));
        Map<Object, List<String>> histories = new HashMap<>();
        for (TableRow row : logs(table).stream().flatMap(List::stream).toList()) {
            List<Object> values = row.values();
            histories
                    .computeIfAbsent(values.get(0), id -> new ArrayList<>())
                    .add(row.kind().symbol() + values.get(1));
        }
        assertThat(histories).hasSize(KEYS);
        try (Lookuper lookuper = bed.client().newLookuper(table, columns(table, "name"))) {
            histories.forEach(
                    (id, history) -> {
                        assertThat(history).as("key %s", id).isEqualTo(expected);
                        assertThat(lookuper.lookup(id).join().orElseThrow().values())
                                .containsExactly("" + (rounds - 1));
                    });
        }
    }

    private Path segment(TableInfo table) {
        return bed.server()
                .dataDir()
                .resolve("buckets/" + bucket(table, 0) + "/log/" + "0".repeat(20) + ".log");
    }
}
