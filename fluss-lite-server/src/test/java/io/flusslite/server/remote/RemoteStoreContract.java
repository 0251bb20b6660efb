package io.flusslite.server.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.server.disk.Disk;
import io.flusslite.server.remote.RemoteStore.Listed;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What every store must do. Each store's test extends this. */
abstract class RemoteStoreContract {
    @TempDir Path local;
    RemoteStore store;

    abstract RemoteStore open() throws IOException;

    @BeforeEach
    void openStore() throws IOException {
        store = open();
    }

    @AfterEach
    void closeStore() throws IOException {
        store.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 300_000})
    void returnsWhatWasStored(int size) throws IOException {
        byte[] content = bytes(size);
        store.write("a/written", content);
        store.upload(stream(size), size, "a/b/uploaded");

        store.download("a/written", local.resolve("copy"));

        assertThat(store.read("a/b/uploaded")).isEqualTo(content);
        assertThat(Files.readAllBytes(local.resolve("copy"))).isEqualTo(content);
        assertThat(Disk.list(local)).containsExactly(local.resolve("copy"));
    }

    @Test
    void readsExactlyARange() throws IOException {
        byte[] content = bytes(100);
        store.write("object", content);

        assertThat(store.read("object", 0, 100)).isEqualTo(content);
        assertThat(store.read("object", 10, 5)).isEqualTo(Arrays.copyOfRange(content, 10, 15));
        assertThat(store.read("object", 99, 1)).containsExactly(content[99]);
        assertThat(store.read("object", 10, 0)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"100, 0, 101", "100, 99, 2", "100, 100, 1", "100, 5000000000, 1", "0, 0, 1"})
    void refusesARangePastTheEnd(int size, long position, int length) throws IOException {
        store.write("short", bytes(size));

        assertThatThrownBy(() -> store.read("short", position, length))
                .isInstanceOf(EOFException.class)
                .hasMessageContaining(store.locate("short").toString());
    }

    @Test
    void namesAMissingObjectAndDownloadsNothing() throws IOException {
        assertThatThrownBy(() -> store.read("a/gone"))
                .isInstanceOf(NoSuchFileException.class)
                .hasMessageContaining("a/gone");
        assertThatThrownBy(() -> store.read("a/gone", 0, 1))
                .isInstanceOf(NoSuchFileException.class);
        assertThatThrownBy(() -> store.download("a/gone", local.resolve("copy")))
                .isInstanceOf(NoSuchFileException.class);
        assertThat(local).isEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource({"9, 10", "11, 10", "9000000, 9000001", "9000001, 9000000"})
    void storesNothingOfContentThatIsNotOfItsStatedSize(int size, int stated) throws IOException {
        assertThatThrownBy(() -> store.upload(stream(size), stated, "a/b"))
                .isInstanceOf(IOException.class)
                .hasMessageContaining("stated size");
        assertThat(keys("", 10)).isEmpty();
    }

    @Test
    void aWriteCanBeRepeatedAndADownloadOutlivesItsObject() throws IOException {
        store.write("a/b", bytes(10));
        store.download("a/b", local.resolve("copy"));
        store.write("a/b", bytes(10));
        assertThat(store.read("a/b")).isEqualTo(bytes(10));

        store.delete("a/b");
        store.delete("a/b");

        assertThat(keys("", 10)).isEmpty();
        assertThat(local.resolve("copy")).hasBinaryContent(bytes(10));
    }

    @Test
    void deletesOnlyWhatIsBelowAPrefix() throws IOException {
        for (String key : List.of("kv/1/a", "kv/1/b/c", "kv/1.x", "kv/10/a", "kv/2")) {
            store.write(key, bytes(1));
        }

        store.deleteAll("kv/1");
        store.deleteAll("kv/2");
        store.deleteAll("never/there");

        assertThat(keys("", 10)).containsExactly("kv/1.x", "kv/10/a", "kv/2");
    }

    @Test
    void listsInStringOrderFromAnyCursor() throws IOException {
        List<String> keys =
                List.of(
                        "B", "a+b=c", "a-b/c", "a.b", "a/b", "a/c/d", "a/c0", "a0", "b/10/x",
                        "b/9/x");
        for (String key : keys) {
            store.write(key, bytes(1));
        }
        List<String> cursors = new ArrayList<>(keys);
        cursors.addAll(List.of("", "a", "a/", "a/c", "a/c/", "a/c/z", "b/1", "z"));

        for (String cursor : cursors) {
            for (int limit : List.of(2, 100)) {
                assertThat(keys(cursor, limit))
                        .as("%d after '%s'", limit, cursor)
                        .isEqualTo(
                                keys.stream()
                                        .filter(key -> key.compareTo(cursor) > 0)
                                        .limit(limit)
                                        .toList());
            }
        }
    }

    @Test
    void listsSizeAndAge() throws IOException {
        long before = System.currentTimeMillis();
        store.write("a/b", bytes(42));

        Listed listed = store.list("", 1).get(0);

        assertThat(listed.bytes()).isEqualTo(42);
        // S3 keeps whole seconds.
        assertThat(listed.modifiedAtMillis())
                .isBetween(before - 1_000, System.currentTimeMillis() + 1_000);
    }

    @Test
    void deletesDisturbNoWrite() throws Exception {
        Callable<Void> churn =
                () -> {
                    for (int round = 0; round < 50; round++) {
                        String key = "deep/shared/folder/" + UUID.randomUUID();
                        store.write(key, bytes(3));
                        assertThat(store.read(key)).isEqualTo(bytes(3));
                        store.delete(key);
                        store.deleteAll("deep/other");
                    }
                    return null;
                };
        inParallel(List.of(churn, churn, churn));

        assertThat(keys("", 10)).isEmpty();
    }

    List<String> keys(String afterKey, int limit) throws IOException {
        return store.list(afterKey, limit).stream().map(Listed::key).toList();
    }

    static byte[] bytes(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }

    static InputStream stream(int size) {
        return new ByteArrayInputStream(bytes(size));
    }

    static void inParallel(List<Callable<Void>> tasks) throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(4);
        try {
            for (Future<Void> task : threads.invokeAll(tasks)) {
                task.get();
            }
        } finally {
            threads.shutdownNow();
        }
    }
}
