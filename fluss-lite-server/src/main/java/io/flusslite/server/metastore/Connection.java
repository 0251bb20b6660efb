package io.flusslite.server.metastore;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.io.Closeable;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.state.SessionConnectionStateErrorPolicy;
import org.apache.curator.retry.RetryForever;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;

/** The link to ZooKeeper. Curator keeps it up, and begins a new session when one has expired. */
public final class Connection implements Closeable {
    private static final Duration FIRST_PATIENCE = Duration.ofSeconds(20);
    private static final int RETRY_MILLIS = 200;

    /**
     * Where the metadata is.
     *
     * @param root the znode below which all of it lies
     */
    public record Settings(String address, String root, Duration sessionTimeout) {}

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

    /** Returns when it is connected. */
    public static Connection open(Settings settings) {
        Connection connection = new Connection(settings);
        connection.curator.start();
        try {
            if (connection.curator.blockUntilConnected(
                    (int) FIRST_PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
                return connection;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        connection.close();
        throw FlussLiteException.of(
                ErrorCode.UNAVAILABLE,
                "ZooKeeper at %s did not answer within %d s. Start it ('bin/fluss-lite zookeeper' runs one), or correct zookeeper.address.",
                settings.address(),
                FIRST_PATIENCE.toSeconds());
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

    FlussLiteException unavailable(Throwable cause) {
        return new FlussLiteException(
                ErrorCode.UNAVAILABLE,
                "ZooKeeper at %s does not answer (%s)."
                        .formatted(
                                settings.address(),
                                cause instanceof KeeperException refusal ? refusal.code() : cause),
                cause);
    }
}
