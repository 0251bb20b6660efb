package io.flusslite.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.admin.Database;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.Empty;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ServerProcessIT {
    /** The servers that the extension keeps for later tests. */
    private final List<ProcessHandle> others = ProcessHandle.current().children().toList();

    @Test
    void aKilledServerRestartsWithItsDataOnItsPortsAndLeavesNothing() {
        ServerProcess server = ServerProcess.builder().start();
        try (server;
                FlussLiteClient client = FlussLiteClient.connect(server.bootstrapServers())) {
            String http = server.httpAddress();
            client.admin().createDatabase(Database.named("kept"));

            server.kill();
            assertThat(server.handle().isAlive()).isFalse();
            server.restart();

            assertThat(client.admin().databases()).extracting(Database::name).contains("kept");
            assertThat(server.httpAddress()).isEqualTo(http);
            assertThat(server.stop()).isZero();
        }
        assertThat(server.dataDir().getParent()).doesNotExist();
    }

    @Test
    void aFailedStartGivesTheServersOrTheJvmsReason() {
        assertThatThrownBy(ServerProcess.builder().option("kv.snapshot.intervall", "1s")::start)
                .hasMessageContaining("'kv.snapshot.interval'");
        assertThatThrownBy(ServerProcess.builder().jvmOptions(List.of("-Xmx1k"))::start)
                .hasMessageContaining("Too small maximum heap");
    }

    @Test
    void aStartThatTakesTooLongLeavesNoChild() {
        assertThatThrownBy(ServerProcess.builder().startLimit(Duration.ofMillis(1))::start)
                .hasMessageContaining("not ready within 1 ms");
        assertThat(ProcessHandle.current().children()).isSubsetOf(others);
    }

    @Test
    void aPausedServerAnswersOnceResumedAndEndsWithAKilledParent(@TempDir Path folder)
            throws Exception {
        Process parent =
                new ProcessBuilder(
                                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                                "-Djava.io.tmpdir=" + folder,
                                "-cp",
                                System.getProperty("java.class.path"),
                                PausingParent.class.getName())
                        .redirectError(folder.resolve("errors").toFile())
                        .start();
        try {
            assertThat(parent.inputReader().readLine())
                    .as(Files.readString(folder.resolve("errors")))
                    .isEqualTo("paused");
            List<ProcessHandle> children = parent.descendants().toList();
            assertThat(children).as("the server, its pause, ZooKeeper and a node").hasSize(4);

            parent.destroyForcibly();

            await().atMost(Duration.ofSeconds(90))
                    .until(() -> children.stream().noneMatch(ServerProcessIT::runs));
        } finally {
            parent.destroyForcibly();
        }
    }

    /** An orphan that has ended counts as alive until it is reaped, but has no command any more. */
    private static boolean runs(ProcessHandle process) {
        return process.isAlive() && process.info().command().isPresent();
    }

    /** Pauses a server, resumes it, pauses it again, starts a cluster, and waits to be killed. */
    static final class PausingParent {
        private PausingParent() {}

        public static void main(String[] arguments) throws Exception {
            ServerProcess server = ServerProcess.builder().start();
            try (FlussLiteClient client =
                    FlussLiteClient.connect(
                            Map.of(
                                    "bootstrap.servers",
                                    server.bootstrapServers(),
                                    "client.connect-timeout",
                                    "90s"))) {
                client.admin().databases();
                server.pause();
                var answer = client.call(Api.LIST_DATABASES, new Empty());
                assertThatThrownBy(() -> answer.get(500, TimeUnit.MILLISECONDS))
                        .isInstanceOf(TimeoutException.class);
                server.resume();
                answer.join();
            }
            server.pause();
            LocalCluster.builder().nodes(1).start();
            System.out.println("paused");
            System.in.read();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "org.apache.zookeeper.ZooKeeper",
                "org.apache.curator.framework.CuratorFramework",
                "io.netty.channel.Channel",
                "software.amazon.awssdk.services.s3.S3Client",
                "picocli.CommandLine",
                "io.flusslite.server.cli.Main"
            })
    void nothingOfTheServerIsOnTheClasspath(String name) {
        assertThatThrownBy(() -> Class.forName(name)).isInstanceOf(ClassNotFoundException.class);
    }

    @Test
    void theOnlyRocksDbOnTheClasspathIsFlinks() {
        assertThat(getClass().getClassLoader().resources("org/rocksdb/RocksDB.class"))
                .singleElement()
                .asString()
                .contains("frocksdbjni");
    }
}
