package io.flusslite.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.server.WordTable;
import io.flusslite.server.node.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SweepCommandTest {
    @TempDir Path folder;

    @Test
    void aDryRunListsAnOrphanAndARealOneDeletesIt() throws IOException {
        try (TestNode node = new TestNode(folder, "remote.log.delete-delay=0s")) {
            node.create(WordTable.KEYED);
            node.write(0, 1, "w");
            node.snapshot();
            Path orphan =
                    Files.writeString(
                            node.files("remote", ".sst").get(0).resolveSibling("orphan"), "123");
            List<Path> files = node.files("remote", "");
            files.forEach(file -> file.toFile().setLastModified(0));

            assertThat(sweep(node, "--dry-run"))
                    .contains(
                            "/orphan\n",
                            "1 of "
                                    + files.size()
                                    + " objects are orphans, with 3 bytes. Nothing is deleted.");
            assertThat(sweep(node)).contains("/orphan\n", "They go after");
            TestNode.eventually(
                    () ->
                            assertThat(node.files("remote", ""))
                                    .hasSize(files.size() - 1)
                                    .doesNotContain(orphan));
        }
    }

    private static String sweep(TestNode node, String... flags) {
        return Commands.run(0, List.of("sweep", "--bootstrap", node.address()), List.of(flags));
    }
}
