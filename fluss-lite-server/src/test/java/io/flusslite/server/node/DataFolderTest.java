package io.flusslite.server.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.client.Admin;
import io.flusslite.client.TableWriter;
import io.flusslite.common.admin.Database;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType;
import io.flusslite.server.retention.StoredSnapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataFolderTest {
    private static final Schema SCHEMA =
            Schema.builder()
                    .column("id", DataType.INT)
                    .column("word", DataType.STRING)
                    .primaryKey("id", "word")
                    .build();

    @TempDir Path folder;

    @Test
    void noNameBecomesAPath() throws IOException {
        Path data = folder.resolve("a/b/c/d/data");
        List<String> names =
                List.of("..", "../../../../escaped", "/escaped", "..\\escaped", "%2E%2E%2Fescaped");
        try (TestNode node = new TestNode(data)) {
            Admin admin = node.client().admin();
            for (String name : names) {
                admin.createDatabase(new Database(name, Optional.empty(), Map.of()));
                TableInfo table =
                        admin.createTable(
                                new TablePath(name, name),
                                new TableDefinition(
                                        SCHEMA,
                                        List.of("word"),
                                        Map.of(),
                                        Optional.empty(),
                                        Map.of()));
                try (TableWriter writer = node.client().newWriter(table)) {
                    writer.append(1, name);
                }
                admin.snapshot(table);
                admin.tier(table);
            }
        }
        try (TestNode node = new TestNode(data)) {
            Admin admin = node.client().admin();
            for (String name : names) {
                assertThat(admin.partitions(admin.table(new TablePath(name, name))))
                        .singleElement()
                        .satisfies(
                                partition -> assertThat(partition.values()).containsExactly(name));
            }
            assertThat(node.files("remote", ".sst")).hasSize(names.size());
        }
        try (Stream<Path> all = Files.walk(folder)) {
            assertThat(all.toList())
                    .allMatch(path -> path.startsWith(data) || data.startsWith(path))
                    .noneMatch(path -> path.toString().contains("escaped"));
        }
    }

    @Test
    void whatWouldShareAZnodeOrLeaveAFolderIsRefused() {
        assertThatThrownBy(() -> new TablePath("db", "half " + Character.MIN_HIGH_SURROGATE))
                .hasMessageContaining("name");
        assertThatThrownBy(() -> new StoredSnapshot.File("../CURRENT", "key", 1, 0))
                .hasMessageContaining("no plain name");
    }

    @Test
    void aNewFolderIsItsOwnersAloneAndAnOldOneKeepsItsMode() throws IOException {
        Path shared = Files.createDirectory(folder.resolve("shared"));
        Files.setPosixFilePermissions(shared, PosixFilePermissions.fromString("rwxr-x---"));

        DataFolder.open(folder.resolve("new")).close();
        DataFolder.open(shared).close();

        assertThat(Files.getPosixFilePermissions(folder.resolve("new")))
                .isEqualTo(PosixFilePermissions.fromString("rwx------"));
        assertThat(Files.getPosixFilePermissions(shared))
                .isEqualTo(PosixFilePermissions.fromString("rwxr-x---"));
    }
}
