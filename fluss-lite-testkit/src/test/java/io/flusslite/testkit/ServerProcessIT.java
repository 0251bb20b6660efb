package io.flusslite.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.protocol.CatalogMessages.Database;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ServerProcessIT {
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
        assertThat(ProcessHandle.current().children()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "org.rocksdb.RocksDB",
                "org.apache.zookeeper.ZooKeeper",
                "io.netty.channel.Channel",
                "io.flusslite.server.cli.Main"
            })
    void nothingOfTheServerIsOnTheClasspath(String name) {
        assertThatThrownBy(() -> Class.forName(name)).isInstanceOf(ClassNotFoundException.class);
    }
}
