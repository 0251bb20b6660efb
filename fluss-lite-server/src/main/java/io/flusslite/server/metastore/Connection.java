package io.flusslite.server.metastore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.io.Closeable;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.apache.curator.framework.AuthInfo;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.imps.DefaultACLProvider;
import org.apache.curator.framework.state.SessionConnectionStateErrorPolicy;
import org.apache.curator.retry.RetryForever;
import org.apache.zookeeper.Environment;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.data.ACL;

/** The link to ZooKeeper. Curator keeps it up, and begins a new session when one has expired. */
public final class Connection implements Closeable {
    private static final Duration FIRST_PATIENCE = Duration.ofSeconds(20);
    private static final int RETRY_MILLIS = 200;
    private static final Set<KeeperException.Code> NOT_LET_IN =
            Set.of(
                    KeeperException.Code.NOAUTH,
                    KeeperException.Code.AUTHFAILED,
                    KeeperException.Code.SESSIONCLOSEDREQUIRESASLAUTH);

    /**
     * Where the metadata is.
     *
     * @param root the znode below which all of it lies
     */
    public record Settings(String address, String root, Duration sessionTimeout, Access access) {}

    private final Settings settings;
    private final CuratorFramework curator;

    private Connection(Settings settings) {
        this.settings = settings;
        // Lists of children count against this limit too.
        System.getProperties().putIfAbsent("jute.maxbuffer", Integer.toString(64 << 20));
        int sessionMillis = Math.toIntExact(settings.sessionTimeout().toMillis());
        curator =
                CuratorFrameworkFactory.builder()
                        .connectString(settings.address())
                        .zkClientConfig(clientConfig(settings.access()))
                        .authorization(
                                settings.access().logins().stream()
                                        .map(
                                                login ->
                                                        new AuthInfo(
                                                                Access.SCHEME,
                                                                login.getBytes(UTF_8)))
                                        .toList())
                        .aclProvider(
                                new DefaultACLProvider() {
                                    @Override
                                    public List<ACL> getDefaultAcl() {
                                        return acl();
                                    }

                                    @Override
                                    public List<ACL> getAclForPath(String path) {
                                        return acl();
                                    }
                                })
                        .ensembleTracker(false)
                        .defaultData(new byte[0])
                        .dontUseContainerParents()
                        .sessionTimeoutMs(sessionMillis)
                        .connectionTimeoutMs(sessionMillis)
                        // Fencing makes it safe to stay the coordinator through a short outage.
                        .connectionStateErrorPolicy(new SessionConnectionStateErrorPolicy())
                        .retryPolicy(new RetryForever(RETRY_MILLIS))
                        .build();
    }

    /** Returns when it is connected and let in, and has locked all that is to be locked. */
    public static Connection open(Settings settings) {
        settings.access()
                .authority()
                .ifPresent(
                        authority ->
                                ZooKeeperTls.requireSoundCertificate(
                                        settings.address(), authority));
        Connection connection = new Connection(settings);
        try {
            connection.connect();
            if (connection.locks()) {
                new Znodes(connection).lockAll();
            }
            return connection;
        } catch (RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    private void connect() {
        curator.start();
        try {
            if (curator.blockUntilConnected((int) FIRST_PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw FlussLiteException.of(
                ErrorCode.UNAVAILABLE,
                "ZooKeeper at %s did not answer within %d s. %s",
                settings.address(),
                FIRST_PATIENCE.toSeconds(),
                settings.access().authority().isPresent()
                        ? "With zookeeper.tls.ca, zookeeper.address must name its secureClientPort, and it needs ssl.clientAuth=none."
                        : "Start it ('bin/fluss-lite zookeeper' runs one), or correct zookeeper.address. If that port has TLS, set zookeeper.tls.ca.");
    }

    private static ZKClientConfig clientConfig(Access access) {
        ZKClientConfig config = new ZKClientConfig();
        if (System.getProperty(Environment.JAAS_CONF_KEY) == null) {
            // Trying it costs a name lookup, which can take seconds.
            config.setProperty(ZKClientConfig.ENABLE_CLIENT_SASL_KEY, "false");
        }
        access.authority().ifPresent(authority -> ZooKeeperTls.configure(config, authority));
        return config;
    }

    @Override
    public void close() {
        curator.close();
    }

    String root() {
        return settings.root();
    }

    String address() {
        return settings.address();
    }

    boolean locks() {
        return settings.access().locks();
    }

    /** For each znode that is made. */
    List<ACL> acl() {
        return settings.access().acl();
    }

    CuratorFramework curator() {
        return curator;
    }

    /** Runs the action, which must not block, whenever the link is up again. */
    public void onReconnect(Runnable action) {
        curator.getConnectionStateListenable()
                .addListener(
                        (client, state) -> {
                            if (state.isConnected()) {
                                action.run();
                            }
                        });
    }

    /** Work with the present session. */
    interface Call<T> {
        T run(ZooKeeper session) throws KeeperException, InterruptedException, ExecutionException;
    }

    /**
     * One attempt, which fails at once while the link is down. After UNAVAILABLE a write may have
     * happened, or may yet.
     */
    <T> T call(Call<T> call) {
        try {
            if (!curator.getZookeeperClient().isConnected()) {
                throw new KeeperException.ConnectionLossException();
            }
            return call.run(curator.getZookeeperClient().getZooKeeper());
        } catch (FlussLiteException e) {
            throw e;
        } catch (Exception e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw unavailable(e instanceof ExecutionException ? requireNonNull(e.getCause()) : e);
        }
    }

    /** A refusal is UNAVAILABLE too: it is this node's trouble, and not its caller's. */
    FlussLiteException unavailable(Throwable cause) {
        if (cause instanceof KeeperException refusal && NOT_LET_IN.contains(refusal.code())) {
            return new FlussLiteException(
                    ErrorCode.UNAVAILABLE,
                    "ZooKeeper at %s refuses this node the metadata in %s: %s"
                            .formatted(settings.address(), root(), settings.access().advice()),
                    cause);
        }
        return new FlussLiteException(
                ErrorCode.UNAVAILABLE,
                "ZooKeeper at %s does not answer (%s)."
                        .formatted(
                                settings.address(),
                                cause instanceof KeeperException refusal ? refusal.code() : cause),
                cause);
    }
}
