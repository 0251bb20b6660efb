package io.flusslite.server.node;

import static io.flusslite.server.node.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.server.WordTable;
import io.flusslite.server.disk.Disk;
import io.flusslite.server.remote.TestS3;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A whole server whose remote tier is on S3. */
class S3NodeTest {
    private final TestS3 s3 = new TestS3();

    @TempDir Path folder;

    @Test
    void aTableOutlivesItsLocalFolderAndADropLeavesNothing() throws IOException {
        String[] settings =
                s3.settings(
                        "log.segment.file-size=1kb",
                        "log.segment.roll-age=50ms",
                        "remote.log.task-interval-duration=20ms",
                        "remote.log.delete-delay=0s");
        try (TestNode node = new TestNode(folder, settings)) {
            node.create(WordTable.KEYED);
            node.write(0, 500, "oak");
            assertThat(node.words(node.snapshot().id())).isEqualTo(Map.of("oak", 500L));
            // These are in no snapshot, so recovery must replay them from S3.
            node.write(400, 600, "elm");
            List<String> log = node.scan(0, "id", "word");
            assertThat(log).hasSize(800);
            eventually(() -> assertThat(node.manifest().endOffset()).hasValue(800));
            assertThat(s3.keys())
                    .anyMatch(key -> key.endsWith(".sst"))
                    .anyMatch(key -> key.endsWith(".manifest"));
            assertThat(folder.resolve("remote")).doesNotExist();

            node.close();
            Disk.deleteTree(node.bucketFolder());
            node.start();

            assertThat(node.scan(0, "id", "word")).isEqualTo(log);
            node.write(599, 600, "ash");
            assertThat(node.scan(800, "word")).containsExactly("-U[elm]", "+U[ash]");
            assertThat(node.words(node.snapshot().id()))
                    .isEqualTo(Map.of("oak", 400L, "elm", 199L, "ash", 1L));

            node.client().admin().dropTable(node.table().path());

            eventually(() -> assertThat(s3.keys()).isEmpty());
        }
    }
}
