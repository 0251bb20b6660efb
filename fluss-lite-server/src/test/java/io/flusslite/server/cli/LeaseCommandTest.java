package io.flusslite.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.LeaseMessages.Listing;
import io.flusslite.common.protocol.LeaseMessages.Want;
import io.flusslite.server.WordTable;
import io.flusslite.server.node.TestNode;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LeaseCommandTest {
    @TempDir Path folder;

    @Test
    void aLeakIsFoundAndDropped() {
        try (TestNode node = new TestNode(folder)) {
            assertThat(run(node, 0, "list")).isEqualTo("There are no leases.");
            node.create(WordTable.KEYED);
            node.write(0, 10, "old");
            node.snapshot();
            node.acquire("leak", Want.latest(node.bucket()));
            node.write(0, 3, "new");
            node.snapshot();

            assertThat(run(node, 0, "list").lines())
                    .satisfiesExactly(
                            heading ->
                                    assertThat(heading)
                                            .matches(
                                                    "NAME +RUN +USER +STATE +EXPIRES +TABLE +SNAPSHOTS +LAG +ONLY IT HOLDS +OWNER"),
                            line ->
                                    assertThat(line)
                                            .matches(
                                                    "leak +run +- +open +\\S+Z +fluss.words +1 +6 +[\\d.]+ KiB +a \\?\\[2J job"));
            assertThat(
                            Json.read(
                                    run(node, 0, "list", "--json").getBytes(UTF_8),
                                    Listing.class,
                                    "output"))
                    .isEqualTo(node.client().leases().list().join());

            assertThat(run(node, 1, "drop", "leak", "--run", "other"))
                    .contains("There is no lease 'leak' with the run 'other'");
            assertThat(run(node, 0, "drop", "leak")).isEqualTo("Dropped 1 run of lease leak.");
            assertThat(run(node, 1, "drop", "leak"))
                    .startsWith("fluss-lite: There is no lease 'leak'.")
                    .hasLineCount(1);
        }
    }

    private static String run(TestNode node, int status, String... arguments) {
        List<String> command = Stream.concat(Stream.of("lease"), Stream.of(arguments)).toList();
        return Commands.run(status, command, List.of("--bootstrap", node.address()));
    }
}
