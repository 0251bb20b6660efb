package io.flusslite.e2e.tier;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.LogScanner;
import io.flusslite.client.ScanResult;
import io.flusslite.client.UriOpener;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.table.BucketId;
import io.flusslite.e2e.Testbed;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A scanner that reads the remote tier itself, from a store that fails in each way. */
class DirectScannerIT {
    @RegisterExtension final TieredTable table = new TieredTable();

    @BeforeEach
    void fill() {
        table.write(1_000);
        table.pushToRemote();
    }

    @Test
    void bucketsAreReadSideBySideOnThreadsThatCloseEnds() {
        Set<Thread> readers = ConcurrentHashMap.newKeySet();
        CountDownLatch bothReading = new CountDownLatch(2);
        UriOpener opener =
                (object, position) -> {
                    readers.add(Thread.currentThread());
                    bothReading.countDown();
                    block(bothReading);
                    return open(object, position);
                };

        assertThat(ids(scan(table.client(), opener))).isEqualTo(table.idsFrom(0));
        assertThat(readers).hasSizeBetween(2, 4).noneMatch(Thread::isAlive);
    }

    @Test
    void anObjectThatIsGoneOnceIsAskedForAgain() {
        AtomicBoolean gone = new AtomicBoolean(true);
        UriOpener opener =
                (object, position) -> {
                    if (gone.getAndSet(false)) {
                        throw new NoSuchFileException(object.getPath());
                    }
                    return open(object, position);
                };

        assertThat(ids(scan(table.client(), opener))).isEqualTo(table.idsFrom(0));
        assertThat(gone).isFalse();
    }

    @Test
    void anObjectThatCannotBeReadFailsItsBucketAloneAndIsNamed() {
        assertFails(
                table.client(),
                ErrorCode.STORAGE,
                "cannot find it",
                (object, position) -> {
                    throw new NoSuchFileException(object.getPath());
                });
        assertFails(
                table.client(),
                ErrorCode.STORAGE,
                "no route",
                (object, position) -> {
                    throw new IOException("no route");
                });
        assertFails(
                table.client(),
                ErrorCode.CORRUPT,
                "cut short",
                (object, position) -> InputStream.nullInputStream());
        assertFails(
                table.client(),
                ErrorCode.CORRUPT,
                "damaged",
                (object, position) -> {
                    byte[] bytes = Files.readAllBytes(Path.of(object));
                    bytes[bytes.length / 2] ^= 1;
                    return new ByteArrayInputStream(bytes, (int) position, bytes.length);
                });
    }

    @Test
    void aStoreThatHangsIsGivenUpOn() {
        Map<String, String> options =
                Map.of(
                        "bootstrap.servers",
                        table.bootstrapServers(),
                        "client.request-timeout",
                        "3s",
                        "client.retry-timeout",
                        "0s");
        try (FlussLiteClient client = FlussLiteClient.connect(options)) {
            assertFails(
                    client,
                    ErrorCode.STORAGE,
                    "within 3000 ms",
                    (object, position) -> {
                        block(new CountDownLatch(1));
                        return open(object, position);
                    });
        }
    }

    /** Scans with a fault in the first segment of the first bucket. */
    private void assertFails(
            FlussLiteClient client, ErrorCode code, String words, UriOpener faulty) {
        BucketId bucket = table.buckets().get(0);
        String name = client.admin().manifest(bucket).segments().get(0).id() + ".log";
        List<ScanResult> results =
                scan(
                        client,
                        (object, position) ->
                                object.getPath().endsWith(name)
                                        ? faulty.open(object, position)
                                        : open(object, position));

        assertThat(results)
                .filteredOn(result -> result.bucket().equals(bucket))
                .singleElement()
                .isInstanceOfSatisfying(
                        ScanResult.Failed.class,
                        failed -> {
                            assertThat(failed.failure()).hasMessageContainingAll(name, words);
                            assertThat(failed.failure().code()).isEqualTo(code);
                        });
        assertThat(results).filteredOn(ScanResult.Failed.class::isInstance).hasSize(1);
    }

    /** All results, until each bucket has ended or failed. */
    private List<ScanResult> scan(FlussLiteClient client, UriOpener opener) {
        List<ScanResult> results = new ArrayList<>();
        Set<BucketId> unfinished = new HashSet<>(table.buckets());
        try (LogScanner scanner =
                client.newLogScanner(table.info(), table.info().schema().columns(), opener)) {
            unfinished.forEach(bucket -> scanner.seek(bucket, 0));
            while (!unfinished.isEmpty()) {
                List<ScanResult> polled = scanner.poll(Testbed.PATIENCE);
                assertThat(polled).isNotEmpty();
                results.addAll(polled);
                polled.stream()
                        .filter(
                                result ->
                                        !(result instanceof ScanResult.Rows rows)
                                                || rows.nextOffset() == rows.logEndOffset())
                        .forEach(result -> unfinished.remove(result.bucket()));
            }
        }
        return results;
    }

    private List<Object> ids(List<ScanResult> results) {
        return results.stream()
                .flatMap(
                        result ->
                                ((ScanResult.Rows) result)
                                        .asRows(table.info().schema().columns()).stream())
                .map(row -> row.values().get(0))
                .sorted()
                .toList();
    }

    private static InputStream open(URI object, long position) throws IOException {
        InputStream in = Files.newInputStream(Path.of(object));
        in.skipNBytes(position);
        return in;
    }

    private static void block(CountDownLatch until) throws InterruptedIOException {
        try {
            until.await();
        } catch (InterruptedException e) {
            throw new InterruptedIOException();
        }
    }
}
