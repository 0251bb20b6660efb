package io.flusslite.e2e.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.LogScanner;
import io.flusslite.client.TableRow;
import io.flusslite.client.TableWriter;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.type.Limits;
import io.flusslite.e2e.TcpProxy;
import io.flusslite.e2e.Testbed;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WriterIT extends ClientFixture {
    @Test
    void upsertsAndDeletesBecomeAChangelog() {
        TableInfo table = keyedTable(1);

        try (TableWriter writer = bed.client().newWriter(table)) {
            writer.upsert(1, "a", null);
            writer.upsert(1, "b", null);
            writer.delete(2);
            writer.flush();
            writer.delete(1);
            writer.append(1, "c", null);
        }

        assertThat(log(table, "id", "name"))
                .containsExactly("+I[1, a]", "-U[1, a]", "+U[1, b]", "-D[1, b]", "+I[1, c]");
    }

    @Test
    void aLoneRowGoesAtOnceAndTheLastOfABurstAtTheTimeout() {
        TableInfo table = logTable(1);
        try (FlussLiteClient patient =
                        connect(bed.bootstrapServers(), "client.writer.batch-timeout", "1h");
                TableWriter idle = patient.newWriter(table);
                TableWriter loaded = bed.client().newWriter(table);
                LogScanner scanner = bed.client().newLogScanner(table, columns(table))) {
            scanner.seek(bucket(table, 0), 0);

            range(0, 3).forEach(id -> idle.append(id, null, null));
            assertThat(ids(read(scanner, columns(table), 3))).isEqualTo(range(0, 3));

            range(0, 100_000).forEach(id -> loaded.append(id, null, null));
            assertThat(ids(read(scanner, columns(table), 100_000))).isEqualTo(range(0, 100_000));
        }
    }

    @Test
    void threadsMayShareAWriter() {
        TableInfo table = logTable(3);
        try (TableWriter writer = bed.client().newWriter(table)) {
            List<CompletableFuture<Long>> threads = new ArrayList<>();
            for (long from : List.of(0L, 10_000L, 20_000L)) {
                threads.add(
                        inBackground(
                                () -> {
                                    for (long id : range(from, from + 10_000)) {
                                        writer.append(id, null, null);
                                        if (id % 1_000 == 0) {
                                            writer.flush();
                                        }
                                    }
                                    return from;
                                }));
            }
            threads.forEach(CompletableFuture::join);
        }

        assertThat(logs(table).stream().flatMap(rows -> ids(rows).stream()).sorted().toList())
                .isEqualTo(range(0, 30_000));
    }

    @ParameterizedTest
    @ValueSource(strings = {"log", "keyed"})
    void rowsLargerThanEveryBufferPassAndThoseOverTheLimitAreRefused(String kind) {
        TableInfo table = kind.equals("log") ? logTable(1) : keyedTable(1);
        String largest = "x".repeat(Limits.MAX_ROW_BYTES - 3 * ColumnVector.BYTES_PER_VALUE);
        try (FlussLiteClient small =
                        connect(
                                bed.bootstrapServers(),
                                "client.writer.batch-size",
                                "1kb",
                                "client.writer.buffer.memory-size",
                                "4kb",
                                "client.scanner.log.fetch.max-bytes",
                                "1kb");
                TableWriter writer = small.newWriter(table);
                LogScanner scanner = small.newLogScanner(table, columns(table))) {
            writer.append(1, "before", null);
            writer.append(2, largest, null);
            assertFails(() -> writer.append(9, largest, "y"), ErrorCode.LIMIT_EXCEEDED, "16mb");
            writer.append(3, "after", null);
            scanner.seek(bucket(table, 0), 0);

            List<TableRow> rows = read(scanner, columns(table), 3);

            assertThat(ids(rows)).containsExactly(1L, 2L, 3L);
            assertThat(largest.equals(rows.get(1).values().get(1))).isTrue();
        }
    }

    @Test
    void aNullKeyIsRefusedAndTheRowsAroundItAreKept() {
        TableInfo table = keyedTable(1);
        try (TableWriter writer = bed.client().newWriter(table)) {
            writer.upsert(1, "a", null);
            assertFails(
                    () -> writer.upsert(null, "b", null),
                    ErrorCode.INVALID_ARGUMENT,
                    "'id' is NULL");
            writer.upsert(2, "c", null);
        }

        assertThat(log(table, "name")).containsExactly("+I[a]", "+I[c]");
    }

    @Test
    void aRecreatedTableGetsNothingAndTheWriterFailsWithoutAnotherCall() {
        TableInfo old = logTable(1);
        TableWriter writer = bed.client().newWriter(old);
        admin().dropTable(old.path());
        TableInfo recreated = logTable(1);

        writer.append(1, "stray", null);

        assertThat(writer.failure()).succeedsWithin(Testbed.PATIENCE);
        String path = old.path().toString();
        assertFails(() -> writer.append(2, null, null), ErrorCode.TABLE_NOT_FOUND, path, "dropped");
        assertFails(writer::close, ErrorCode.TABLE_NOT_FOUND, path);
        assertThat(log(recreated)).isEmpty();
    }

    @Test
    void partitionsAreCreatedOnWriteAndAgainAfterADrop() {
        TableInfo table = partitionedTable();
        try (TableWriter writer = bed.client().newWriter(table)) {
            range(0, 4).forEach(id -> writer.upsert(id, "old", id % 2 == 0 ? "eu" : "us"));
            writer.flush();
            admin().dropPartition(table, List.of("eu"));
            writer.upsert(0, "new", "eu");
            writer.delete("us", 1);
        }

        assertThat(admin().partitions(table))
                .flatMap(Partition::values)
                .containsExactly("us", "eu");
        assertThat(log(table))
                .containsExactlyInAnyOrder(
                        "+I[1, old, us]", "+I[3, old, us]", "-D[1, old, us]", "+I[0, new, eu]");
    }

    @Test
    void withCreationOffADroppedPartitionFailsTheWriter() {
        TableInfo table = partitionedTable();
        String option = "client.writer.dynamic-create-partition.enabled";
        admin().createPartition(table, List.of("eu"));
        try (FlussLiteClient client = connect(bed.bootstrapServers(), option, "false")) {
            TableWriter writer = client.newWriter(table);
            writer.upsert(1, "a", "eu");
            writer.flush();
            assertThat(log(table)).containsExactly("+I[1, a, eu]");
            admin().dropPartition(table, List.of("eu"));

            writer.upsert(2, "b", "eu");

            assertFails(writer::close, ErrorCode.PARTITION_NOT_FOUND, "[eu]", option);
        }
        assertThat(admin().partitions(table)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"release", "abort"})
    void aFullBufferHoldsTheCallerUntil(String ending) throws IOException {
        TableInfo table = logTable(1);
        try (TcpProxy proxy = new TcpProxy(bed.bootstrapServers());
                FlussLiteClient client =
                        connect(
                                proxy.bootstrapServers(),
                                "client.writer.buffer.memory-size",
                                "100kb");
                TableWriter writer = client.newWriter(table)) {
            proxy.holdReplies();
            String kilobyte = "x".repeat(1_000);
            CompletableFuture<Long> writing =
                    inBackground(
                            () -> {
                                range(0, 500).forEach(id -> writer.append(id, kilobyte, null));
                                writer.flush();
                                return writer.bytesSent();
                            });
            Testbed.eventually()
                    .during(Duration.ofMillis(300))
                    .untilAsserted(() -> assertThat(writer.pendingRows()).isBetween(50L, 101L));

            if (ending.equals("abort")) {
                writer.abort();
                assertFails(writing::join, ErrorCode.INVALID_ARGUMENT, "is closed");
                assertThat(writer.failure()).isNotDone();
            } else {
                proxy.releaseReplies();
                assertThat(writing.join()).isPositive();
                assertThat(ids(logs(table).get(0))).isEqualTo(range(0, 500));
            }
            assertThat(writer.pendingRows()).isZero();
        }
    }
}
