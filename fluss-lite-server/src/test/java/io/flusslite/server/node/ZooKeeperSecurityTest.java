package io.flusslite.server.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TablePath;
import io.flusslite.server.Certificates;
import io.flusslite.server.QuietPort;
import io.flusslite.server.WordTable;
import io.flusslite.server.metastore.AccountStore;
import io.flusslite.server.metastore.Connection;
import io.flusslite.server.metastore.EmbeddedZooKeeper;
import io.netty.pkitesting.CertificateBuilder;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZKUtil;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.server.ZooKeeperServerMain;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ZooKeeperSecurityTest {
    private static final String ROOT = "/fluss-lite";
    private static final String OLD = "the old password";
    private static final String NEW = "the new password";

    @TempDir Path folder;

    @Test
    void aPasswordLocksWhatWasThereAndWhatFollows() throws Exception {
        try (TestCluster cluster = new TestCluster(folder)) {
            cluster.start(0);
            createTable(cluster, "before");
            cluster.stop(0);
            cluster.start(0, passwords(OLD));
            createTable(cluster, "after");

            try (ZooKeeper owner = session(cluster, OLD);
                    ZooKeeper stranger = session(cluster)) {
                List<String> paths = ZKUtil.listSubTreeBFS(owner, ROOT);
                assertThat(paths)
                        .filteredOn(path -> path.matches(ROOT + "/tables/\\d+"))
                        .hasSize(2);
                for (String path : paths) {
                    assertThatThrownBy(() -> stranger.getData(path, false, null), path)
                            .isInstanceOf(KeeperException.NoAuthException.class);
                    assertThatThrownBy(
                                    () ->
                                            stranger.create(
                                                    path + "/more",
                                                    new byte[0],
                                                    ZooDefs.Ids.OPEN_ACL_UNSAFE,
                                                    CreateMode.PERSISTENT),
                                    path)
                            .isInstanceOf(KeeperException.NoAuthException.class);
                }
            }
            assertThatThrownBy(() -> cluster.start(1)).hasMessageContaining("it needs a password");
            assertThatThrownBy(() -> cluster.start(1, passwords(NEW)))
                    .hasMessageContaining("the password is wrong")
                    .hasMessageNotContaining(NEW);
        }
    }

    @Test
    void thePasswordChangesOneNodeAtATime() throws Exception {
        try (TestCluster cluster = new TestCluster(folder)) {
            cluster.start(0, passwords(OLD));
            cluster.start(1, passwords(OLD));
            int tables = 0;
            for (String step : List.of(passwords(OLD, NEW), passwords(NEW))) {
                for (int node = 0; node < 2; node++) {
                    cluster.stop(node);
                    cluster.start(node, step);
                    createTable(cluster, "t" + tables++);
                }
            }

            try (ZooKeeper current = session(cluster, NEW);
                    ZooKeeper former = session(cluster, OLD)) {
                assertThat(current.getChildren(ROOT + "/tables", false)).hasSize(tables);
                for (String path : ZKUtil.listSubTreeBFS(current, ROOT)) {
                    assertThatThrownBy(() -> former.getData(path, false, null), path)
                            .isInstanceOf(KeeperException.NoAuthException.class);
                }
            }
        }
    }

    @Test
    void theNodesSecretIsReplacedOnceSinceAnyoneCouldReadIt() throws Exception {
        String admin =
                "security.admin.password-file="
                        + Files.writeString(folder.resolve("admin"), "admin's own");
        try (TestCluster cluster = new TestCluster(folder);
                ZooKeeper owner = session(cluster, OLD)) {
            cluster.start(0, admin);
            String exposed = nodeSecret(owner);
            cluster.stop(0);

            cluster.start(0, admin, passwords(OLD));
            String replaced = nodeSecret(owner);
            cluster.start(1, admin, passwords(OLD));

            assertThat(replaced).isNotEqualTo(exposed).isEqualTo(nodeSecret(owner));
        }
    }

    @Test
    void aSingleServersZooKeeperHangsUpOnEveryoneElse() throws Exception {
        try (EmbeddedZooKeeper embedded = EmbeddedZooKeeper.start(folder.resolve("zookeeper"));
                Connection own = embedded.connect()) {
            assertThat(new AccountStore(own).nodeSecret()).isNotEmpty();

            for (boolean guesses : List.of(false, true)) {
                try (ZooKeeper stranger =
                        new ZooKeeper(
                                ServerOptions.format(embedded.address()), 30_000, event -> {})) {
                    if (guesses) {
                        stranger.addAuthInfo("digest", "owner:a guess".getBytes(UTF_8));
                    }
                    assertThatThrownBy(() -> nodeSecret(stranger))
                            .isInstanceOf(KeeperException.ConnectionLossException.class);
                }
            }
        }
    }

    @Test
    void aNodeReachesZooKeeperOverTlsIfItsCertificateIsSound() throws Exception {
        Certificates ours = new Certificates(folder.resolve("ours"));
        Certificates theirs = new Certificates(folder.resolve("theirs"));
        int port = QuietPort.find();
        Process zooKeeper = startWithTls(ours, Certificates.forHost("localhost"), port);
        try (TestCluster cluster = new TestCluster(folder)) {
            TestNode.eventually(() -> assertThat(listens(port)).isTrue());
            String byName = "zookeeper.address=localhost:" + port;
            String trusted = "zookeeper.tls.ca=" + ours.ca();

            assertThatThrownBy(() -> cluster.start(0, byName, "zookeeper.tls.ca=" + theirs.ca()))
                    .hasMessageContainingAll("ZooKeeper at", "is not trusted", "zookeeper.tls.ca");
            assertThatThrownBy(
                            () -> cluster.start(0, "zookeeper.address=127.0.0.1:" + port, trusted))
                    .hasMessageContaining("is not for the host name '127.0.0.1'");

            cluster.start(0, byName, trusted, passwords(OLD));
            createTable(cluster, "t");
        } finally {
            zooKeeper.destroyForcibly().waitFor();
        }
    }

    /** The refusal comes before anything is connected to. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    zookeeper.password-file=p | no effect without zookeeper.address
                    zookeeper.tls.ca=ca.pem   | no effect without zookeeper.address
                    zookeeper.username=u      | no effect without zookeeper.password-file
                    zookeeper.address=zk.invalid:2181 security.admin.password-file=p | Set zookeeper.password-file
                    """)
    void optionsThatProtectNothingAreRefused(String settings, String advice) {
        assertThatThrownBy(() -> ZooKeeperSecurity.validate(TestNode.parse(settings.split(" "))))
                .hasMessageContaining(advice);
    }

    private String passwords(String... lines) throws IOException {
        return "zookeeper.password-file="
                + Files.write(
                        Files.createTempFile(folder, "zookeeper", ".password"), List.of(lines));
    }

    private Process startWithTls(Certificates authority, CertificateBuilder certificate, int port)
            throws Exception {
        authority.issue(certificate);
        Path keys =
                Files.writeString(
                        folder.resolve("keys.pem"),
                        Files.readString(authority.ca().resolveSibling("node.key"))
                                + Files.readString(authority.ca().resolveSibling("node.pem")));
        Path config =
                Files.writeString(
                        folder.resolve("zoo.cfg"),
                        """
                        dataDir=%s
                        secureClientPort=%d
                        secureClientPortAddress=127.0.0.1
                        serverCnxnFactory=org.apache.zookeeper.server.NettyServerCnxnFactory
                        ssl.keyStore.location=%s
                        ssl.clientAuth=none
                        admin.enableServer=false
                        """
                                .formatted(folder.resolve("secure"), port, keys));
        return new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        ZooKeeperServerMain.class.getName(),
                        config.toString())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("zookeeper.log").toFile())
                .start();
    }

    private static boolean listens(int port) {
        try (Socket socket = new Socket("127.0.0.1", port)) {
            return socket.isConnected();
        } catch (IOException refused) {
            return false;
        }
    }

    private static ZooKeeper session(TestCluster cluster, String... passwords) throws IOException {
        ZooKeeper session = new ZooKeeper(cluster.zooKeeperAddress(), 60_000, event -> {});
        for (String password : passwords) {
            session.addAuthInfo("digest", ("fluss-lite:" + password).getBytes(UTF_8));
        }
        return session;
    }

    private static String nodeSecret(ZooKeeper session) throws Exception {
        return new String(session.getData(ROOT + "/node-secret", false, null), UTF_8)
                .replaceAll("(?s).*(\\p{XDigit}{64}).*", "$1");
    }

    private static void createTable(TestCluster cluster, String name) {
        try (FlussLiteClient client =
                FlussLiteClient.connect(Map.of("bootstrap.servers", cluster.address(0)))) {
            client.admin()
                    .createTable(
                            new TablePath("fluss", name),
                            TableDefinition.of(WordTable.PLAIN, Map.of()));
        }
    }
}
