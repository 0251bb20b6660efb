package io.flusslite.server.metastore;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.api.transaction.CuratorOp;
import org.apache.curator.framework.imps.GzipCompressionProvider;
import org.apache.curator.framework.recipes.atomic.AtomicValue;
import org.apache.curator.framework.recipes.atomic.DistributedAtomicLong;
import org.apache.curator.retry.RetryUntilElapsed;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.data.Stat;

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

    /** A znode's content and version, read as one. */
    record Found<T>(T value, int version) {}

    /** One part of a transaction. */
    sealed interface Step {}

    /** The znode must exist, and have this version if one is given. */
    record Check(String path, OptionalInt version) implements Step {}

    /** Its parents are made beforehand, outside the transaction. */
    record Create(String path, Record value) implements Step {}

    record Replace(String path, int version, Record value) implements Step {}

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

    void put(String path, Record value) {
        byte[] data = encode(path, value);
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

    /** A znode that is known to exist. */
    <T> T get(String path, Class<T> type) {
        return find(path, type).orElseThrow().value();
    }

    <T> Optional<Found<T>> find(String path, Class<T> type) {
        Stat stat = new Stat();
        Optional<byte[]> data =
                call(
                        () -> {
                            try {
                                byte[] stored = curator.getData().storingStatIn(stat).forPath(path);
                                return Optional.of(Objects.requireNonNullElse(stored, new byte[0]));
                            } catch (KeeperException.NoNodeException absent) {
                                return Optional.empty();
                            }
                        });
        return data.map(bytes -> new Found<>(decode(path, bytes, type), stat.getVersion()));
    }

    /** Does all the steps or none, and returns the index of the one that ZooKeeper refused. */
    OptionalInt transact(List<Step> steps) {
        return call(
                () -> {
                    List<CuratorOp> operations = new ArrayList<>();
                    for (Step step : steps) {
                        operations.add(operation(step));
                    }
                    try {
                        curator.transaction().forOperations(operations);
                        return OptionalInt.empty();
                    } catch (KeeperException.BadVersionException
                            | KeeperException.NoNodeException
                            | KeeperException.NodeExistsException refused) {
                        List<OpResult> results = refused.getResults();
                        return IntStream.range(0, results.size())
                                .filter(i -> ((OpResult.ErrorResult) results.get(i)).getErr() != 0)
                                .findFirst();
                    }
                });
    }

    /** Raises a znode's version, so that it can fence a transaction, and returns it. */
    int bump(String path) {
        return call(
                () -> {
                    curator.create().orSetData().forPath(path);
                    return curator.setData().forPath(path).getVersion();
                });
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

    private CuratorOp operation(Step step) throws Exception {
        if (step instanceof Check check) {
            return curator.transactionOp()
                    .check()
                    .withVersion(check.version().orElse(-1))
                    .forPath(check.path());
        }
        if (step instanceof Replace replace) {
            return curator.transactionOp()
                    .setData()
                    .withVersion(replace.version())
                    .forPath(replace.path(), encode(replace.path(), replace.value()));
        }
        Create create = (Create) step;
        curator.checkExists().creatingParentsIfNeeded().forPath(create.path());
        return curator.transactionOp()
                .create()
                .forPath(create.path(), encode(create.path(), create.value()));
    }

    private byte[] encode(String path, Record value) {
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
        return data;
    }

    private <T> T decode(String path, byte[] data, Class<T> type) {
        String what = "The znode /" + ROOT + path;
        try {
            boolean zipped = data.length > 0 && data[0] == GZIP_FIRST_BYTE;
            return Json.readVersioned(
                    zipped ? gzip.decompress(path, data) : data, type, VERSION, what);
        } catch (IOException e) {
            throw new FlussLiteException(ErrorCode.CORRUPT, what + " is damaged: " + e, e);
        }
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
