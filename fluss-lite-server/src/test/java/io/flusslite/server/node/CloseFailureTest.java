package io.flusslite.server.node;

import static io.flusslite.server.node.TestNode.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.table.KvCompression;
import io.flusslite.server.WordTable;
import io.flusslite.server.disk.Disk;
import io.flusslite.server.kv.KvEngine;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** RocksDB really fails to set the close option here: it cannot write the file that records it. */
class CloseFailureTest {
    private static final String WARNING = "may flush as it closes";

    @TempDir Path folder;

    private final PrintStream standardError = System.err;
    private final ByteArrayOutputStream log = new ByteArrayOutputStream();
    private TestNode node;

    @BeforeEach
    void blockTheOptionsFile() throws IOException {
        node = new TestNode(folder);
        node.create(WordTable.KEYED);
        node.write(0, 5, "w");
        node.snapshot(); // Until then the store has no RocksDB.
        node.write(5, 10, "w");
        for (int number = 0; number < 50; number++) {
            Files.createDirectories(
                    node.bucketFolder().resolve("kv/OPTIONS-%06d.dbtmp/blocked".formatted(number)));
        }
        System.setErr(new PrintStream(log, true, UTF_8));
    }

    @AfterEach
    void stop() {
        System.setErr(standardError);
        node.close();
    }

    @Test
    void aShutdownWarnsAndStillFreesTheStore() throws IOException {
        node.close();
        assertThat(log.toString(UTF_8)).contains(WARNING);

        for (Path file : Disk.list(node.bucketFolder().resolve("kv"))) {
            if (Files.isDirectory(file)) {
                Disk.deleteTree(file);
            }
        }
        // RocksDB would refuse to open a store that this process had not freed.
        new KvEngine(8 << 20, folder, Runnable::run)
                .open(node.bucketFolder().resolve("kv"), KvCompression.LZ4)
                .close();
        node.start();
        assertThat(node.words(node.snapshot().id())).isEqualTo(Map.of("w", 10L));
    }

    @Test
    void aDropWarnsAndStillDeletesTheFolder() {
        node.client().admin().dropTable(node.table().path());

        eventually(() -> assertThat(node.bucketFolder()).doesNotExist());
        assertThat(log.toString(UTF_8)).contains(WARNING);
    }
}
