package io.flusslite.server.cli;

import static io.flusslite.server.node.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.TableWriter;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.server.WordTable;
import io.flusslite.server.node.TestCluster;
import io.flusslite.server.node.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class VerifyCommandTest {
    private TestNode node;

    /** A keyed table with files of every kind, in both tiers. */
    @BeforeAll
    void fill(@TempDir Path folder) throws IOException {
        node = new TestNode(folder, "remote.log.delete-delay=0s");
        node.create(WordTable.KEYED);
        node.write(0, 2_000, "oak");
        node.snapshot();
        node.client().admin().tier(node.table());
        node.write(2_000, 2_100, "elm");
        node.acquire("job", LeaseMessages.Want.latest(node.bucket()));
    }

    @AfterAll
    void stop() {
        node.close();
    }

    @Test
    void aSoundServerPasses() {
        assertThat(verify(0))
                .matches("All is sound in 1 bucket of 1 table: \\d\\d files, .* KiB\\.");
        assertThat(verify(0, "fluss.words", "--json")).contains("\"buckets\":1", "\"problems\":[]");
        assertThat(verify(1, "fluss.wordz")).contains("fluss.wordz");
    }

    @ParameterizedTest(name = "{1} in {0}")
    @CsvSource({
        "buckets, 0000.log, on node 0",
        "buckets, 2000.log, on node 0",
        "buckets, 2000.state, on node 0",
        "buckets, .index, on node 0",
        "buckets, .sst, Stop the node and delete that folder",
        "remote, .log, in the remote tier",
        "remote, .directory, in the remote tier",
        "remote, .state, in the remote tier",
        "remote, .manifest, in the remote tier",
        "remote, .sst, of a snapshot",
        "remote, CURRENT, of a snapshot"
    })
    void oneChangedByteOrALostFileIsFoundAndNamed(String part, String suffix, String words)
            throws IOException {
        Path file =
                node.files(part, suffix).stream()
                        .max(Comparator.comparingLong(found -> found.toFile().length()))
                        .orElseThrow();
        String name = file.getFileName().toString();
        byte[] sound = Files.readAllBytes(file);
        byte[] damaged = sound.clone();
        damaged[sound.length / 3] ^= 1;
        try {
            Files.write(file, damaged);
            assertThat(verify(3)).contains(name, words, "1 problem in");
            if (part.equals("remote") || suffix.endsWith(".log")) {
                Files.delete(file);
                assertThat(verify(3)).contains(name, "missing");
            }
        } finally {
            Files.write(file, sound);
        }
        verify(0);
    }

    @Test
    void retentionThatRunsMeanwhileIsNoDamage(@TempDir Path folder) {
        try (TestNode busy = new TestNode(folder, "remote.log.delete-delay=0s")) {
            busy.create(WordTable.KEYED, "table.log.tiered.local-segments=1");
            CompletableFuture<?> churn =
                    CompletableFuture.runAsync(
                            () -> {
                                for (int round = 0; round < 10; round++) {
                                    busy.write(0, 200, "word " + round);
                                    busy.snapshot();
                                    busy.client().admin().tier(busy.table());
                                }
                            });
            while (!churn.isDone()) {
                Commands.run(0, List.of("verify", "--bootstrap", busy.address()), List.of());
            }
            churn.join();
        }
    }

    @Test
    void eachCopyInAClusterIsVerifiedOnItsOwnNode(@TempDir Path folder) throws IOException {
        try (TestCluster cluster = new TestCluster(folder)) {
            IntStream.range(0, 2).forEach(cluster::start);
            List<String> verify = List.of("verify", "--bootstrap", cluster.address(0));
            try (FlussLiteClient client = FlussLiteClient.connect(cluster.address(0))) {
                TableInfo table =
                        client.admin()
                                .createTable(
                                        new TablePath("fluss", "words"),
                                        TableDefinition.of(
                                                WordTable.PLAIN,
                                                Map.of("table.replication.factor", "2")));
                try (TableWriter writer = client.newWriter(table)) {
                    writer.append(1, "oak");
                }
                Path log =
                        folder.resolve(
                                "node-1/buckets/"
                                        + table.buckets(0).get(0)
                                        + "/log/"
                                        + "0".repeat(20)
                                        + ".log");
                Commands.run(0, verify, List.of());
                Files.write(log, new byte[(int) Files.size(log)]);
                eventually(
                        () ->
                                assertThat(Commands.run(3, verify, List.of()))
                                        .contains("on node 1: " + log, "1 problem"));
                assertThat(
                                Commands.run(
                                        1,
                                        List.of("backup", "--bootstrap", cluster.address(0)),
                                        List.of(folder + "/b.zip")))
                        .contains("a cluster of 2 nodes");
                cluster.stop(1);
                eventually(
                        () ->
                                assertThat(Commands.run(3, verify, List.of()))
                                        .contains("on node 1: The node is down"));
            }
        }
    }

    private String verify(int status, String... arguments) {
        return Commands.run(
                status, List.of("verify", "--bootstrap", node.address()), List.of(arguments));
    }
}
