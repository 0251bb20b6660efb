package io.flusslite.server.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.Maintenance;
import io.flusslite.client.Transaction;
import io.flusslite.client.TransactionWriter;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.protocol.MaintenanceMessages;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType;
import io.flusslite.server.WordTable;
import io.flusslite.server.node.BackupArchive;
import io.flusslite.server.node.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupCommandTest {
    private static final TablePath WORDS = new TablePath("fluss", "words");

    @TempDir Path folder;

    @Test
    void aServerThatIsBusyRestoresWithItsRowsLeasesAndStagedRows() throws IOException {
        String remote = "remote.data.dir=" + folder.resolve("remote");
        Path file = folder.resolve("a backup.zip");
        Transaction staged;
        long leased;
        AtomicInteger acknowledged = new AtomicInteger(100);
        int before;
        try (TestNode node =
                new TestNode(folder.resolve("old"), remote, "remote.log.delete-delay=0s")) {
            node.create(WordTable.KEYED, "table.log.tiered.local-segments=1");
            node.write(0, 100, "oak");
            leased = node.snapshot().id();
            node.acquire("job", LeaseMessages.Want.latest(node.bucket()));
            TransactionWriter writer = node.client().newTransactionWriter(node.table());
            writer.write(
                    ChangeKind.INSERT,
                    -1,
                    (id, row) -> {
                        JavaValues.append(row.column(0), DataType.INT, id);
                        JavaValues.append(row.column(1), DataType.STRING, "staged");
                    });
            staged = writer.prepare().orElseThrow();

            AtomicBoolean done = new AtomicBoolean();
            CompletableFuture<?> churn =
                    CompletableFuture.runAsync(
                            () -> {
                                while (!done.get()) {
                                    node.write(acknowledged.get(), acknowledged.get() + 100, "elm");
                                    acknowledged.addAndGet(100);
                                    node.snapshot();
                                    node.client().admin().tier(node.table());
                                }
                            });
            TestNode.eventually(() -> assertThat(acknowledged).hasValueGreaterThan(400));
            before = acknowledged.get();
            assertThat(backup(0, node, file)).startsWith("Backed up ");
            done.set(true);
            churn.join();

            assertThat(restore(0, file, "new", "-D", remote)).startsWith("Restored ");
            try (TestNode restored =
                    new TestNode(folder.resolve("new"), remote, "remote.log.delete-delay=0s")) {
                FlussLiteClient client = restored.client();
                TableInfo table = client.admin().table(WORDS);
                assertThat(table).isEqualTo(node.table());
                long rows = client.admin().rowCounts(table.buckets(0)).get(0);
                assertThat(rows).isBetween((long) before, (long) acknowledged.get());
                client.commit(staged);
                assertThat(client.admin().rowCounts(table.buckets(0))).containsExactly(rows + 1);
                assertThat(
                                client.admin()
                                        .leases()
                                        .get(0)
                                        .tables()
                                        .get(0)
                                        .buckets()
                                        .get(0)
                                        .snapshotId())
                        .hasValue(leased);
                Commands.run(0, List.of("verify", "--bootstrap", restored.address()), List.of());
                client.admin().dropTable(WORDS);
                TestNode.eventually(() -> assertThat(restored.files("buckets", ".log")).isEmpty());
            }
            Commands.run(0, List.of("verify", "--bootstrap", node.address()), List.of());
        }
    }

    @Test
    void nothingIsDeletedWhileABackupIsOpen() throws IOException {
        try (TestNode node = new TestNode(folder, "remote.log.delete-delay=0s")) {
            node.create(WordTable.KEYED, "table.log.tiered.local-segments=1");
            node.write(0, 100, "oak");
            node.snapshot();
            Maintenance server = node.client().maintenance();
            UUID id = UUID.randomUUID();
            List<MaintenanceMessages.BackupFile> files = server.beginBackup(id).files();
            assertThat(backup(1, node, folder.resolve("second.zip")))
                    .contains("Another backup is under way");

            node.write(0, 100, "elm");
            node.snapshot();
            node.client().admin().tier(node.table());
            for (int i = 0; i < files.size(); i++) {
                if (files.get(i).bytes() > 0) {
                    assertThat(server.readBackup(id, i, 0)).hasSize((int) files.get(i).bytes());
                }
            }
            assertThat(node.files("remote", "CURRENT")).hasSize(2);
            assertThat(node.files("buckets", "0000.log")).hasSize(1);

            server.endBackup(id);
            TestNode.eventually(
                    () -> {
                        assertThat(node.files("remote", "CURRENT")).hasSize(1);
                        assertThat(node.files("buckets", "0000.log")).isEmpty();
                    });
            assertThatThrownBy(() -> server.readBackup(id, 0, 0))
                    .hasMessageContaining("The backup has ended");
            assertThat(node.files("", ".partial")).isEmpty();
        }
    }

    @Test
    void aBackupThatFailsToBeginDoesNotHoldUpTheNext() throws IOException {
        try (TestNode node = new TestNode(folder.resolve("old"))) {
            node.create(WordTable.KEYED);
            node.write(0, 100, "oak");
            node.snapshot();
            Path object = node.files("remote", ".sst").get(0);
            Path aside = Files.move(object, folder.resolve("aside"));
            assertThat(backup(1, node, folder.resolve("backup.zip"))).contains("is missing");
            Files.move(aside, object);
            backup(0, node, folder.resolve("backup.zip"));
        }
    }

    /** Otherwise it could have the note of a commit, but not the partition which that made. */
    @Test
    void aBackupHasTheBucketsOfWhatWasCommittedUntilItListedTheStagedRows() {
        try (TestNode node = new TestNode(folder)) {
            node.remote().stall();
            node.remote().calls().clear();
            var contents =
                    CompletableFuture.supplyAsync(
                            () -> node.client().maintenance().beginBackup(UUID.randomUUID()));
            TestNode.eventually(() -> assertThat(node.remote().calls()).contains("list"));
            node.create(WordTable.PLAIN);
            node.write(0, 1, "oak");
            node.remote().recover();
            assertThat(contents.join().files())
                    .anyMatch(file -> file.name().startsWith("buckets/" + node.bucket()));
        }
    }

    @Test
    void aBackupThatIsNotWholeIsRefusedAndLeavesNothing() throws IOException {
        Path file = folder.resolve("backup.zip");
        try (TestNode node = new TestNode(folder.resolve("old"))) {
            node.create(WordTable.KEYED);
            node.write(0, 5_000, "oak");
            node.snapshot();
            backup(0, node, file);
            assertThat(backup(1, node, file)).contains("exists already");
            assertThat(restore(1, file, "old")).contains("is not empty");
        }
        assertThat(restore(0, file, "new", "--check")).startsWith("The backup is whole");
        byte[] bytes = Files.readAllBytes(file);

        bytes[bytes.length * 3 / 4] ^= 1;
        Files.write(file, bytes);
        assertThat(restore(1, file, "new", "--check")).contains("is damaged in");
        assertThat(restore(1, file, "new")).contains("is damaged in");
        assertThat(folder.resolve("new")).isEmptyDirectory();

        Files.write(file, Arrays.copyOf(bytes, bytes.length / 2));
        assertThat(restore(1, file, "new")).contains("cut short");
        assertThat(restore(1, folder.resolve("none.zip"), "new")).contains("There is no file");

        var escaping = new MaintenanceMessages.BackupFile("buckets/../../escaped", 1);
        Files.delete(file);
        BackupArchive.write(
                new MaintenanceMessages.BackupContents(0, 0, List.of(escaping)),
                (index, position) -> new byte[1],
                Files.newOutputStream(file));
        assertThat(restore(1, file, "new")).contains("is damaged in");
        assertThat(folder.resolve("escaped")).doesNotExist();
    }

    private static String backup(int status, TestNode node, Path file) {
        return Commands.run(
                status, List.of("backup", "--bootstrap", node.address()), List.of(file.toString()));
    }

    private String restore(int status, Path file, String dataDir, String... flags) {
        return Commands.run(
                status,
                List.of(
                        "restore",
                        file.toString(),
                        "--data-dir",
                        folder.resolve(dataDir).toString()),
                List.of(flags));
    }
}
