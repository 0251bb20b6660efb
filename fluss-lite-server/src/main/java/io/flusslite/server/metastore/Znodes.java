package io.flusslite.server.metastore;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import java.io.Closeable;
import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.imps.GzipCompressionProvider;
import org.apache.curator.framework.recipes.atomic.AtomicValue;
import org.apache.curator.framework.recipes.atomic.DistributedAtomicLong;
import org.apache.curator.retry.RetryUntilElapsed;
import org.apache.zookeeper.KeeperException;

/**
 * Versioned records in ZooKeeper. Each write can be repeated, so Curator's retries are safe. When
 * they run out the failure is UNAVAILABLE, and it is unknown whether the write happened.
 */
final class Znodes implements Closeable {
    private static final int VERSION = 1;
    private static final String ROOT = "fluss-lite";
    private static final int SESSION_MILLIS = 40_000;
    private static final int PATIENCE_MILLIS = 15_000;

    /** Smaller records stay readable in ZooKeeper's own tools. */
    private static final int GZIP_ABOVE_BYTES = 32 << 10;

    /** ZooKeeper drops the connection on a request above 1 MB. */
    private static final int MAX_BYTES = 1_000_000;

    private static final byte GZIP_FIRST_BYTE = 0x1F;

    private final CuratorFramework curator;
    private final GzipCompressionProvider gzip = new GzipCompressionProvider();

    Znodes(String address) {
        // Lists of children count against this limit too.
        System.getProperties().putIfAbsent("jute.maxbuffer", Integer.toString(64 << 20));
        curator =
                CuratorFrameworkFactory.builder()
                        .connectString(address)
                        .namespace(ROOT)
                        .ensembleTracker(false)
                        .defaultData(new byte[0])
                        .dontUseContainerParents()
                        .sessionTimeoutMs(SESSION_MILLIS)
                        .connectionTimeoutMs(PATIENCE_MILLIS)
                        .retryPolicy(new RetryUntilElapsed(PATIENCE_MILLIS, 100))
                        .build();
        curator.start();
    }

    /** A znode's name for any text. It has no '@', which therefore can join two. */
    static String escape(String text) {
        return URLEncoder.encode(text, UTF_8).replace(".", "%2E");
    }

    static String unescape(String name) {
        return URLDecoder.decode(name, UTF_8);
    }

    void put(String path, Record value) {
        byte[] json = Json.writeVersioned(value, VERSION);
        byte[] data = json.length > GZIP_ABOVE_BYTES ? call(() -> gzip.compress(path, json)) : json;
        if (data.length > MAX_BYTES) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "The metadata %s takes %d bytes when compressed; the limit is %d.",
                    path,
                    data.length,
                    MAX_BYTES);
        }
        call(
                () -> {
                    try {
                        return curator.setData().forPath(path, data);
                    } catch (KeeperException.NoNodeException absent) {
                        return curator.create()
                                .orSetData()
                                .creatingParentsIfNeeded()
                                .forPath(path, data);
                    }
                });
    }

    <T> T get(String path, Class<T> type) {
        String what = "The znode /" + ROOT + path;
        byte[] data =
                call(
                        () ->
                                Objects.requireNonNullElse(
                                        curator.getData().forPath(path), new byte[0]));
        try {
            boolean zipped = data.length > 0 && data[0] == GZIP_FIRST_BYTE;
            return Json.readVersioned(
                    zipped ? gzip.decompress(path, data) : data, type, VERSION, what);
        } catch (IOException e) {
            throw new FlussLiteException(ErrorCode.CORRUPT, what + " is damaged: " + e, e);
        }
    }

    /** The names of a znode's children, sorted; none if it does not exist. */
    List<String> children(String path) {
        return call(
                () -> {
                    try {
                        return curator.getChildren().forPath(path).stream().sorted().toList();
                    } catch (KeeperException.NoNodeException absent) {
                        return List.of();
                    }
                });
    }

    /** Deletes a znode with all below it, if it exists. */
    void delete(String path) {
        call(
                () ->
                        Optional.ofNullable(
                                curator.delete()
                                        .quietly()
                                        .deletingChildrenIfNeeded()
                                        .forPath(path)));
    }

    /** A number above 0 that this counter has never given before. */
    long increment(String path) {
        return call(
                () -> {
                    AtomicValue<Long> value =
                            new DistributedAtomicLong(
                                            curator,
                                            path,
                                            new RetryUntilElapsed(PATIENCE_MILLIS, 1))
                                    .increment();
                    if (!value.succeeded()) {
                        throw new TimeoutException("the counter " + path + " is contended");
                    }
                    return value.postValue();
                });
    }

    @Override
    public void close() {
        curator.close();
    }

    private static <T> T call(Callable<T> call) {
        try {
            return call.call();
        } catch (Exception e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw new FlussLiteException(
                    ErrorCode.UNAVAILABLE,
                    "ZooKeeper does not answer (%s). See the server's log.".formatted(e),
                    e);
        }
    }
}
