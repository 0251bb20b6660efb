package io.flusslite.e2e.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.LogScanner;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.TableInfo;
import io.flusslite.e2e.TcpProxy;
import io.flusslite.e2e.Testbed;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ScannerIT extends ClientFixture {
    /** So long that a test ends in time only if the wait is cut short. */
    private static final String[] LONG_POLL = {"client.scanner.log.fetch.wait-max-time", "60s"};

    private static final Duration PROMPTLY = Duration.ofSeconds(30);

    @Test
    void columnsComeInTheOrderAskedFromTheOffsetSought() {
        TableInfo table = logTable(1);
        insert(table, 0, 5);
        List<Column> columns = columns(table, "name", "id", "name");
        try (LogScanner scanner = bed.client().newLogScanner(table, columns);
                LogScanner counter = bed.client().newLogScanner(table, List.of())) {
            scanner.seek(bucket(table, 0), 3);
            counter.seek(bucket(table, 0), 0);

            assertThat(texts(read(scanner, columns, 2)))
                    .containsExactly("+I[n3, 3, n3]", "+I[n4, 4, n4]");
            assertThat(read(counter, List.of(), 5)).hasSize(5);
            scanner.seek(bucket(table, 0), 0);
            assertThat(read(scanner, columns, 5).get(0)).hasToString("+I[n0, 0, n0]");
        }
    }

    @Test
    void tinyFetchesServeEveryBucketInTurn() {
        TableInfo table = logTable(3);
        range(0, 4).forEach(round -> insert(table, 100 * round, 100 * round + 100));
        try (FlussLiteClient client =
                        connect(bed.bootstrapServers(), "client.scanner.log.fetch.max-bytes", "1");
                LogScanner scanner = client.newLogScanner(table, columns(table))) {
            table.buckets(0).forEach(bucket -> scanner.seek(bucket, 0));

            List<BucketId> served = new ArrayList<>();
            while (served.size() < 6) {
                served.add(scanner.poll(Testbed.PATIENCE).get(0).bucket());
            }

            assertThat(served).extracting(BucketId::bucket).containsExactly(0, 1, 2, 0, 1, 2);
        }
    }

    @Test
    void aLongPollEndsAtAnAppendANewBucketOrAWakeUp() throws IOException {
        TableInfo table = partitionedTable();
        List<BucketId> empty = table.buckets(admin().createPartition(table, List.of("e")).id());
        List<BucketId> filled = table.buckets(admin().createPartition(table, List.of("r")).id());
        insert(table, 0, 1);
        try (TcpProxy proxy = new TcpProxy(bed.bootstrapServers());
                FlussLiteClient client = connect(proxy.bootstrapServers(), LONG_POLL);
                LogScanner scanner = client.newLogScanner(table, columns(table))) {
            empty.forEach(bucket -> scanner.seek(bucket, 0));
            CompletableFuture<List<Long>> poll =
                    inBackground(() -> ids(read(scanner, columns(table), 1)));
            Testbed.eventually().until(() -> proxy.requests(Api.FETCH) == 1);
            filled.forEach(bucket -> scanner.seek(bucket, 0));
            assertThat(poll).succeedsWithin(PROMPTLY).isEqualTo(range(0, 1));

            poll = inBackground(() -> ids(read(scanner, columns(table), 1)));
            Testbed.eventually().until(() -> proxy.requests(Api.FETCH) >= 3);
            insert(table, 1, 2);
            assertThat(poll).succeedsWithin(PROMPTLY).isEqualTo(range(1, 2));

            CompletableFuture<?> woken = inBackground(() -> scanner.poll(Testbed.PATIENCE));
            scanner.wakeUp();
            assertThat(woken).succeedsWithin(PROMPTLY).isEqualTo(List.of());
        }
    }

    @Test
    void aPausedBucketIsSilentAndThenGoesOn() {
        TableInfo table = logTable(1);
        BucketId bucket = bucket(table, 0);
        insert(table, 0, 2);
        try (LogScanner scanner = bed.client().newLogScanner(table, columns(table))) {
            scanner.seek(bucket, 0);
            read(scanner, columns(table), 2);

            scanner.pause(bucket);
            insert(table, 2, 4);
            assertThat(scanner.poll(Duration.ofMillis(200))).isEmpty();
            scanner.resume(bucket);
            assertThat(ids(read(scanner, columns(table), 2))).isEqualTo(range(2, 4));

            scanner.remove(bucket);
            scanner.pause(bucket);
            scanner.resume(bucket);
            insert(table, 4, 5);
            assertThat(scanner.poll(Duration.ofMillis(200))).isEmpty();
        }
    }

    @Test
    void aBucketThatFailsDoesSoOnceAndTheOthersGoOn() {
        TableInfo table = logTable(2);
        try (LogScanner scanner = bed.client().newLogScanner(table, columns(table))) {
            scanner.seek(bucket(table, 0), 1_000);
            scanner.seek(bucket(table, 1), 0);

            assertFails(
                    () -> read(scanner, columns(table), 1),
                    ErrorCode.OFFSET_OUT_OF_RANGE,
                    "bucket 0 of " + table.path(),
                    "1000");
            insert(table, 0, 20);
            List<Long> expected = ids(logs(table).get(1));
            assertThat(ids(read(scanner, columns(table), expected.size())))
                    .isNotEmpty()
                    .isEqualTo(expected);
            admin().dropTable(table.path());
            assertFails(
                    () -> read(scanner, columns(table), 1), ErrorCode.TABLE_NOT_FOUND, "dropped");
        }
    }
}
