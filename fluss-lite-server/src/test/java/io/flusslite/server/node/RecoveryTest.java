package io.flusslite.server.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.batch.Batch;
import io.flusslite.server.WordTable;
import io.flusslite.server.disk.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a server makes of a data folder that lost something while it was stopped. */
class RecoveryTest {
    private static final Map<Object, Long> ALL_ROWS =
            Map.of("first", 5L, "second", 10L, "third", 10L);

    @TempDir Path folder;

    private TestNode node;
    private List<Path> onlyInSecondSnapshot;

    /** Two snapshots, and more writes after them. */
    @BeforeEach
    void fillAndStop() throws IOException {
        node = new TestNode(folder, "kv.snapshot.num-retained=2");
        node.create(WordTable.KEYED);
        node.write(0, 10, "first");
        node.snapshot();
        List<Path> inFirst = node.files("remote", ".sst");
        node.write(5, 20, "second");
        node.snapshot();
        onlyInSecondSnapshot =
                node.files("remote", ".sst").stream()
                        .filter(file -> !inFirst.contains(file))
                        .toList();
        node.write(15, 25, "third");
        node.close();
    }

    @AfterEach
    void stop() {
        node.close();
    }

    @Test
    void aLostStoreIsRestoredFromTheNewestSnapshotAndSharesItsFiles() throws IOException {
        Disk.deleteTree(node.bucketFolder().resolve("kv"));
        node.start();

        assertThat(node.words(node.snapshot().id())).isEqualTo(ALL_ROWS);
        assertThat(node.files("remote", ".sst")).hasSize(3);
    }

    @Test
    void aStopParksTheRecentRowsAndTheNextStartTakesThem() throws IOException {
        Path parked = node.bucketFolder().resolve("kv/parked-rows");
        assertThat(parked).isNotEmptyFile();
        node.start();

        assertThat(node.words(node.snapshot().id())).isEqualTo(ALL_ROWS);
        assertThat(parked).doesNotExist();
    }

    @Test
    void aDamagedStoreIsReplaced() throws IOException {
        Files.writeString(node.bucketFolder().resolve("kv/CURRENT"), "rubbish");
        node.start();

        assertThat(node.words(node.snapshot().id())).isEqualTo(ALL_ROWS);
    }

    @Test
    void aBrokenNewestSnapshotIsPassedOver() throws IOException {
        Disk.deleteTree(node.bucketFolder().resolve("kv"));
        byte[] bytes = Files.readAllBytes(onlyInSecondSnapshot.get(0));
        bytes[10] ^= 1;
        Files.write(onlyInSecondSnapshot.get(0), bytes);
        node.start();

        assertThatThrownBy(() -> node.words(1))
                .hasMessageContainingAll(
                        "Cannot read snapshot 1",
                        "checksum",
                        onlyInSecondSnapshot.get(0).toString());
        assertThat(node.words(node.snapshot().id())).isEqualTo(ALL_ROWS);
    }

    @Test
    void withNoStoreAndNoSnapshotTheLogIsReplayed() throws IOException {
        Disk.deleteTree(node.bucketFolder().resolve("kv"));
        Disk.deleteTree(folder.resolve("remote"));
        node.start();

        assertThat(node.words(node.snapshot().id())).isEqualTo(ALL_ROWS);
    }

    @Test
    void aStoreThatIsAheadOfItsLogIsNotTrusted() throws IOException {
        Path log = node.files("buckets", "00000000000000000000.log").get(0);
        List<Batch> batches = Batch.readAll(ByteBuffer.wrap(Files.readAllBytes(log)));
        try (FileChannel file = FileChannel.open(log, StandardOpenOption.WRITE)) {
            file.truncate(
                    batches.stream()
                                    .filter(batch -> batch.baseOffset() < 30)
                                    .mapToLong(Batch::length)
                                    .sum()
                            + 5);
        }
        node.start();
        node.write(100, 101, "after");

        assertThat(node.words(node.snapshot().id()))
                .isEqualTo(Map.of("first", 5L, "second", 15L, "after", 1L));
    }

    @Test
    void aLostBucketGoesOnFromItsSnapshotAndReusesNoOffsetBelowIt() throws IOException {
        Disk.deleteTree(node.bucketFolder());
        node.start();
        node.write(100, 101, "after");

        assertThat(List.of(node.bounds().startOffset(), node.bounds().endOffset()))
                .containsExactly(30L, 31L);
        assertThat(node.words(node.snapshot().id()))
                .isEqualTo(Map.of("first", 5L, "second", 15L, "after", 1L));
    }

    @Test
    void aDamagedLogTakesOnlyItsBucketOutOfService() throws IOException {
        Path log = node.files("buckets", "00000000000000000000.log").get(0);
        byte[] bytes = Files.readAllBytes(log);
        bytes[30] ^= 1;
        Files.write(log, bytes);
        Files.delete(node.files("buckets", ".index").get(0));
        node.start();

        assertThatThrownBy(() -> node.write(0, 1, "w"))
                .hasMessageContainingAll(
                        "bucket 0 of fluss.words is out of service", log.toString());
        assertThat(node.words(1)).isEqualTo(Map.of("first", 5L, "second", 15L));
        assertThat(node.http("/metrics")).contains("flusslite_out_of_service_buckets 1.0");
        assertThat(log).hasBinaryContent(bytes);
    }

    @Test
    void missingMetadataIsRefusedRatherThanStartedAfresh() throws IOException {
        Disk.deleteTree(folder.resolve("zookeeper"));

        assertThatThrownBy(node::start).hasMessageContaining("its metadata (zookeeper) is missing");
    }
}
