package io.flusslite.server.node;

import io.flusslite.common.config.Option;
import io.flusslite.common.config.OptionSet;
import io.flusslite.common.config.Parsers;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.TransactionMessages;
import io.flusslite.common.protocol.Wire;
import io.flusslite.common.type.Limits;
import io.flusslite.server.bucket.Durability;
import io.flusslite.server.disk.Heap;
import io.flusslite.server.metastore.Connection;
import io.flusslite.server.remote.RemoteStores;
import io.flusslite.server.retention.LeaseRules;
import io.flusslite.server.rpc.ConnectionLimits;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The options of a server, from its file and its command line. */
public final class ServerOptions {

    private static final int DEFAULT_MAX_CONNECTIONS = 4_096;

    private static final Function<String, Duration> INTERVAL =
            Parsers.durationOfAtLeast(Duration.ofMillis(10));

    public static final Option<Path> DATA_DIR =
            Option.of("data.dir", ServerParsers::folder, "data", "The folder for all local data.");

    public static final Option<URI> REMOTE_DATA_DIR =
            Option.withoutDefault(
                    "remote.data.dir",
                    RemoteStores::parseRoot,
                    "The remote tier: a folder, or `s3://bucket/prefix`. By default `remote` in the data folder.");

    public static final Option<Long> MIN_FREE_SPACE =
            Option.of(
                    "data.min-free-space",
                    Parsers.bytesBetween(0, 1L << 50),
                    "256mb",
                    "Writes are refused while the data folder's disk has less than this free.");

    public static final Option<InetSocketAddress> BIND_LISTENERS =
            Option.of(
                    "bind.listeners",
                    ServerParsers::listener,
                    "127.0.0.1:" + Wire.DEFAULT_PORT,
                    "Where clients connect.");

    public static final Option<Integer> MAX_CONNECTIONS =
            Option.withoutDefault(
                    "connections.max",
                    Parsers.intBetween(1, 1_000_000),
                    "How many connections clients may have. By default 4,096, or fewer with a small heap.");

    public static final Option<Integer> MAX_CONNECTIONS_FOR_ADDRESS =
            Option.withoutDefault(
                    "connections.max-per-address",
                    Parsers.intBetween(1, 1_000_000),
                    "How many of those may come from one address. By default half.");

    public static final Option<Duration> STALL_TIMEOUT =
            Option.of(
                    "connections.stall-timeout",
                    INTERVAL,
                    "30s",
                    "How long a client may take to make its first call, to send one request, or to take one response.");

    public static final Option<InetSocketAddress> HTTP_LISTENER =
            Option.of(
                    "http.listener",
                    ServerParsers::listener,
                    "127.0.0.1:9124",
                    "Where the console, health and metrics are served.");

    public static final Option<List<String>> HTTP_ALLOWED_HOSTS =
            Option.withoutDefault(
                    "http.allowed-hosts",
                    ServerParsers::hostNames,
                    "Names by which HTTP may be reached, besides localhost, IP addresses and the listeners' hosts.");

    public static final Option<String> ADVERTISED_LISTENERS =
            Option.withoutDefault(
                    "advertised.listeners",
                    ServerParsers::address,
                    "Where clients and other nodes reach this one. By default bind.listeners.");
    public static final Option<String> ZOOKEEPER_ADDRESS =
            Option.withoutDefault(
                    "zookeeper.address",
                    ServerParsers::ensemble,
                    "The cluster's ZooKeeper, as host:port,... Without it the server is alone, and runs its own.");
    public static final Option<String> ZOOKEEPER_ROOT =
            Option.of(
                    "zookeeper.path.root",
                    ServerParsers::znode,
                    "/fluss-lite",
                    "The znode below which the cluster keeps its metadata. At most 200 characters.");
    public static final Option<Duration> SESSION_TIMEOUT =
            Option.of(
                    "zookeeper.client.session-timeout",
                    ServerParsers::sessionTimeout,
                    "10s",
                    "How long a node may be silent before others take over from it.");
    public static final Option<Integer> NODE_ID =
            Option.of(
                    "tablet-server.id",
                    Parsers.intBetween(0, Integer.MAX_VALUE),
                    "0",
                    "This node's number in its cluster.");
    public static final Option<Integer> DEFAULT_REPLICATION_FACTOR =
            Option.of(
                    "default.replication.factor",
                    Parsers.intBetween(1, Limits.MAX_REPLICAS),
                    "1",
                    "Copies of each new bucket of a table that does not set table.replication.factor.");
    public static final Option<Integer> MIN_IN_SYNC =
            Option.withoutDefault(
                    "log.replica.min-in-sync-replicas-number",
                    Parsers.intBetween(1, Limits.MAX_REPLICAS),
                    "How many replicas a write needs, or all if a bucket has fewer. By default a majority.");
    public static final Option<Duration> MAX_LAG =
            Option.of(
                    "log.replica.max-lag-time",
                    Parsers.durationOfAtLeast(Duration.ofMillis(500)),
                    "30s",
                    "How long a follower that is up may hold up writes before it is out of sync.");
    public static final Option<Integer> DEFAULT_BUCKET_NUMBER =
            Option.of(
                    "default.bucket.number",
                    Parsers.intBetween(1, Limits.MAX_BUCKETS),
                    "1",
                    "Buckets of a table that does not set bucket.num.");

    public static final Option<Durability> LOG_DURABILITY =
            Option.of(
                    "log.durability",
                    Parsers.oneOf(Durability.class),
                    "fsync",
                    "fsync: an acknowledged write survives a power cut. os: only a killed server.");

    public static final Option<Long> SEGMENT_SIZE =
            Option.of(
                    "log.segment.file-size",
                    Parsers.bytesBetween(1 << 10, 16L << 30),
                    "256mb",
                    "The size at which a new log file is begun.");

    public static final Option<Duration> RETENTION_CHECK_INTERVAL =
            Option.of(
                    "log.retention.check-interval",
                    INTERVAL,
                    "1min",
                    "How often table.log.ttl is applied.");

    public static final Option<Boolean> ROLLS_BY_AGE =
            Option.of(
                    "log.retention.roll-active-segment.enabled",
                    Parsers::bool,
                    "true",
                    "Whether a segment is also ended by age, so that a quiet bucket is tiered and expires.");

    public static final Option<Duration> ROLL_AGE =
            Option.of(
                    "log.segment.roll-age",
                    INTERVAL,
                    "1h",
                    "That age, unless table.log.ttl is shorter.");

    public static final Option<Boolean> ACCEPTS_GAP =
            Option.of(
                    "log.recovery.accept-gap",
                    Parsers::bool,
                    "false",
                    "Whether a bucket that has lost its local log may give up its remote log to go on.");

    public static final Option<Duration> TIERING_INTERVAL =
            Option.of(
                    "remote.log.task-interval-duration",
                    Parsers.durationOfAtLeast(Duration.ZERO),
                    "1min",
                    "How often ended segments are copied to the remote tier. With 0 they never are.");

    public static final Option<Duration> DELETE_DELAY =
            Option.of(
                    "remote.log.delete-delay",
                    Parsers.durationOfAtLeast(Duration.ZERO),
                    "5min",
                    "How long a remote segment stays after it has left the manifest, for reads under way.");

    public static final Option<Duration> SWEEP_INTERVAL =
            Option.of(
                    "remote.sweep.interval",
                    INTERVAL,
                    "6h",
                    "How often the next 100,000 remote objects are checked for orphans.");

    public static final Option<Duration> ORPHAN_AGE =
            Option.of(
                    "remote.sweep.min-age",
                    Parsers.durationOfAtLeast(Duration.ofHours(1)), // Far above a commit's time.
                    "1d",
                    "Younger objects are never swept. An upload must end within half of this.");

    public static final Option<Duration> STAGING_TTL =
            Option.of(
                    "sink.staging.ttl",
                    text -> {
                        Duration ttl = Parsers.durationOfAtLeast(Duration.ofHours(1)).apply(text);
                        if (ttl.compareTo(TransactionMessages.MAX_STAGING_TTL) > 0) {
                            throw new IllegalArgumentException(
                                    "expected at most "
                                            + TransactionMessages.MAX_STAGING_TTL.toDays()
                                            + "d");
                        }
                        return ttl;
                    },
                    "30d",
                    "How long an exactly-once sink's rows wait for their commit before the sweep takes them.");

    public static final Option<Duration> SNAPSHOT_INTERVAL =
            Option.of(
                    "kv.snapshot.interval",
                    INTERVAL,
                    "10min",
                    "How often each changed primary-key bucket is snapshotted.");

    public static final Option<Duration> TTL_CHECK_INTERVAL =
            Option.of(
                    "kv.ttl.check-interval",
                    INTERVAL,
                    "5min",
                    "How often table.kv.ttl is applied.");
    public static final Option<Integer> RETAINED_SNAPSHOTS =
            Option.of(
                    "kv.snapshot.num-retained",
                    Parsers.intBetween(1, 100),
                    "2",
                    "How many of a bucket's newest snapshots are kept, besides leased ones.");

    public static final Option<Duration> AUTO_PARTITION_INTERVAL =
            Option.of(
                    "auto-partition.check.interval",
                    INTERVAL,
                    "10min",
                    "How often automatic partitions are made and dropped.");

    public static final Option<Duration> LEASE_CHECK_INTERVAL =
            Option.of(
                    "kv.snapshot.lease.expiration-check-interval",
                    INTERVAL,
                    "1min",
                    "How often expired leases are removed.");

    public static final Option<Duration> LEASE_DEFAULT_DURATION =
            Option.of(
                    "kv.snapshot.lease.default-duration",
                    Parsers.durationOfAtLeast(LeaseRules.MIN_DURATION),
                    "1d",
                    "How long a lease outlives its last renewal, unless its job says otherwise.");

    public static final Option<Duration> LEASE_LOG_MAX_HOLD =
            Option.of(
                    "lease.log.max-hold",
                    Parsers.durationOfAtLeast(Duration.ZERO),
                    "7d",
                    "How long past table.log.ttl a lease can keep log. With 0 it keeps none.");

    public static final Option<Duration> LEASE_PIN_MAX_DURATION =
            Option.of(
                    "lease.pin.max-duration",
                    Parsers.durationOfAtLeast(Duration.ZERO),
                    "90d",
                    "The longest that one call can pin a savepoint for. With 0 every pin is refused.");

    public static final Option<Long> KV_MEMORY_BUDGET =
            Option.of(
                    "kv.memory-budget",
                    Parsers.bytesBetween(8 << 20, 1L << 42),
                    "512mb",
                    "Memory outside the heap for the cache and write buffers of all stores together.");

    public static final OptionSet ALL =
            new OptionSet(
                    List.of(""),
                    Stream.concat(
                                    Stream.<Option<?>>of(
                                            DATA_DIR,
                                            MIN_FREE_SPACE,
                                            REMOTE_DATA_DIR,
                                            BIND_LISTENERS,
                                            MAX_CONNECTIONS,
                                            MAX_CONNECTIONS_FOR_ADDRESS,
                                            STALL_TIMEOUT,
                                            HTTP_LISTENER,
                                            HTTP_ALLOWED_HOSTS,
                                            ADVERTISED_LISTENERS,
                                            ZOOKEEPER_ADDRESS,
                                            ZOOKEEPER_ROOT,
                                            SESSION_TIMEOUT,
                                            NODE_ID,
                                            DEFAULT_REPLICATION_FACTOR,
                                            MIN_IN_SYNC,
                                            MAX_LAG,
                                            DEFAULT_BUCKET_NUMBER,
                                            LOG_DURABILITY,
                                            SEGMENT_SIZE,
                                            RETENTION_CHECK_INTERVAL,
                                            ROLLS_BY_AGE,
                                            ROLL_AGE,
                                            ACCEPTS_GAP,
                                            TIERING_INTERVAL,
                                            DELETE_DELAY,
                                            SWEEP_INTERVAL,
                                            ORPHAN_AGE,
                                            STAGING_TTL,
                                            SNAPSHOT_INTERVAL,
                                            RETAINED_SNAPSHOTS,
                                            TTL_CHECK_INTERVAL,
                                            AUTO_PARTITION_INTERVAL,
                                            LEASE_CHECK_INTERVAL,
                                            LEASE_DEFAULT_DURATION,
                                            LEASE_LOG_MAX_HOLD,
                                            LEASE_PIN_MAX_DURATION,
                                            KV_MEMORY_BUDGET),
                                    Stream.concat(
                                            RemoteStores.OPTIONS.stream(),
                                            Stream.concat(
                                                    ServerSecurity.OPTIONS.stream(),
                                                    ZooKeeperSecurity.OPTIONS.stream())))
                            .toList(),
                    OptionSet.Foreign.all(
                            "kv.rocksdb.*",
                            "netty.server.*",
                            "server.buffer.*",
                            "server.background.threads",
                            "zookeeper.client.connection-timeout",
                            "zookeeper.client.retry-wait",
                            "zookeeper.client.max-retry-attempts",
                            "log.replica.fetch*",
                            "log.replica.high-watermark.checkpoint-interval",
                            "log.index.file-size",
                            "log.index.interval-size",
                            "log.file-preallocate",
                            "remote.log.index-file-cache-size",
                            "remote.log.data-transfer-thread-num",
                            "remote.log-manager.thread-pool-size"),
                    List.of(
                            OptionSet.Foreign.of("security.protocol.map"),
                            OptionSet.Foreign.of("security.sasl.*"),
                            OptionSet.Foreign.of("authorizer.*"),
                            OptionSet.Foreign.of("super.users")));

    private ServerOptions() {}

    /** {@code host:port}, as {@link #BIND_LISTENERS} and a client read it. */
    public static String format(InetSocketAddress address) {
        String host = address.getHostString();
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
    }

    static ConnectionLimits connectionLimits(Map<String, String> options) {
        int max = MAX_CONNECTIONS.find(options).orElse(Heap.scaled(DEFAULT_MAX_CONNECTIONS));
        return new ConnectionLimits(
                max,
                MAX_CONNECTIONS_FOR_ADDRESS.find(options).orElse(max - max / 2),
                STALL_TIMEOUT.get(options));
    }

    /** Throws for an option that is wrong, or wrong beside another. */
    static void validate(Map<String, String> options) {
        ALL.validate(options);
        ZooKeeperSecurity.validate(options);
        if (ZOOKEEPER_ADDRESS.find(options).isEmpty()) {
            if (DEFAULT_REPLICATION_FACTOR.get(options) > 1) {
                throw FlussLiteException.invalid(
                        "default.replication.factor is %d, but a server without zookeeper.address is alone. Set that to make it a cluster's node.",
                        DEFAULT_REPLICATION_FACTOR.get(options));
            }
        } else if (REMOTE_DATA_DIR.find(options).isEmpty()) {
            throw FlussLiteException.invalid(
                    "With zookeeper.address, set remote.data.dir to a store that all nodes share: an S3 prefix, or a folder that each has mounted.");
        } else if (BIND_LISTENERS.get(options).getAddress().isAnyLocalAddress()
                && ADVERTISED_LISTENERS.find(options).isEmpty()) {
            throw FlussLiteException.invalid(
                    "bind.listeners is every address of this machine. Set advertised.listeners to the host:port at which clients and other nodes reach it.");
        }
    }

    static String advertised(Map<String, String> options, InetSocketAddress bound) {
        return ADVERTISED_LISTENERS.find(options).orElse(format(bound));
    }

    /** The names that this server has been given. None is looked up. */
    static List<String> httpHosts(Map<String, String> options) {
        List<String> hosts = new ArrayList<>(HTTP_ALLOWED_HOSTS.find(options).orElse(List.of()));
        hosts.add(HTTP_LISTENER.get(options).getHostString());
        hosts.add(BIND_LISTENERS.get(options).getHostString());
        ADVERTISED_LISTENERS.find(options).ifPresent(hosts::add);
        return hosts;
    }

    /** Empty for a single server. */
    static Optional<Connection.Settings> sharedZooKeeper(Map<String, String> options) {
        return ZOOKEEPER_ADDRESS
                .find(options)
                .map(
                        address ->
                                new Connection.Settings(
                                        address,
                                        ZOOKEEPER_ROOT.get(options),
                                        SESSION_TIMEOUT.get(options),
                                        ZooKeeperSecurity.access(options)));
    }
}
