package io.flusslite.server.metastore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.server.ServerCnxn;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MembershipTest {
    private static final Duration ASKED = Duration.ofHours(1);
    private static final int GRANTED_LATER_MILLIS = 6_000;

    @Test
    void theLeaseFollowsAShorterTimeoutThatALaterConnectionIsGranted(@TempDir Path folder)
            throws Exception {
        ServerCnxnFactory port =
                ServerCnxnFactory.createFactory(
                        new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 10);
        ZooKeeperServer server = new ZooKeeperServer(folder.toFile(), folder.toFile(), 100);
        server.setMaxSessionTimeout((int) ASKED.toMillis());
        port.startup(server);
        ExecutorService thread = Executors.newSingleThreadExecutor();
        try (Connection connection =
                        Connection.open(
                                new Connection.Settings(
                                        "127.0.0.1:" + port.getLocalPort(),
                                        "/root",
                                        ASKED,
                                        Access.OPEN));
                Mirror mirror =
                        new Mirror(connection, Installation.findOrCreate(connection), thread)) {
            Membership node =
                    Membership.join(
                            connection,
                            mirror,
                            new Membership.Applicant(
                                    0, "127.0.0.1:1", "here", OptionalLong.empty(), false));
            server.setMaxSessionTimeout(GRANTED_LATER_MILLIS);
            port.closeAll(ServerCnxn.DisconnectReason.CLOSE_ALL_CONNECTIONS_FORCED);
            await().atMost(Duration.ofMinutes(1))
                    .ignoreExceptions()
                    .untilAsserted(
                            () -> {
                                assertThat(connection.call(ZooKeeper::getSessionTimeout))
                                        .isEqualTo(GRANTED_LATER_MILLIS);
                                node.heartbeat();
                                assertThat(node.hasSessionLease()).isTrue();
                            });

            await().atMost(Duration.ofMinutes(1)).until(() -> !node.hasSessionLease());
        } finally {
            thread.shutdownNow();
            port.shutdown();
            server.getTxnLogFactory().close();
        }
    }
}
