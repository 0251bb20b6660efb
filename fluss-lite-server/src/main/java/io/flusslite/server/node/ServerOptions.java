package io.flusslite.server.node;

import io.flusslite.common.config.Option;
import io.flusslite.common.config.OptionSet;
import io.flusslite.common.config.Parsers;
import io.flusslite.common.protocol.Wire;
import io.flusslite.common.type.Limits;
import io.flusslite.server.bucket.Durability;
import io.flusslite.server.remote.RemoteStores;
import io.flusslite.server.retention.LeaseRules;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The options of a server, from its file and its command line. */
public final class ServerOptions {
    private static final Pattern LISTENER =
            Pattern.compile("(?:\\w+://)?(\\[[0-9a-fA-F:.]+]|[\\w.-]+):(\\d{1,5})");

    private static final Function<String, Duration> INTERVAL =
            Parsers.durationOfAtLeast(Duration.ofMillis(10));

    public static final Option<Path> DATA_DIR =
            Option.of("data.dir", ServerOptions::folder, "data", "The folder for all local data.");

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
                    ServerOptions::listener,
                    "127.0.0.1:" + Wire.DEFAULT_PORT,
                    "Where clients connect.");

    public static final Option<InetSocketAddress> HTTP_LISTENER =
            Option.of(
                    "http.listener",
                    ServerOptions::listener,
                    "127.0.0.1:9124",
                    "Where health and metrics are served.");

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

    public static final Option<Duration> SNAPSHOT_INTERVAL =
            Option.of(
                    "kv.snapshot.interval",
                    INTERVAL,
                    "10min",
                    "How often each changed primary-key bucket is snapshotted.");

    public static final Option<Integer> RETAINED_SNAPSHOTS =
            Option.of(
                    "kv.snapshot.num-retained",
                    Parsers.intBetween(1, 100),
                    "2",
                    "How many of a bucket's newest snapshots are kept, besides leased ones.");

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
                                            HTTP_LISTENER,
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
                                            SNAPSHOT_INTERVAL,
                                            RETAINED_SNAPSHOTS,
                                            LEASE_CHECK_INTERVAL,
                                            LEASE_DEFAULT_DURATION,
                                            LEASE_LOG_MAX_HOLD,
                                            KV_MEMORY_BUDGET),
                                    RemoteStores.OPTIONS.stream())
                            .toList(),
                    OptionSet.Foreign.all(
                            "kv.rocksdb.*",
                            "netty.server.*",
                            "server.buffer.*",
                            "server.background.threads",
                            "log.index.file-size",
                            "log.index.interval-size",
                            "log.file-preallocate",
                            "remote.log.index-file-cache-size",
                            "remote.log.data-transfer-thread-num",
                            "remote.log-manager.thread-pool-size"),
                    List.of(
                            OptionSet.Foreign.of("zookeeper.address"),
                            OptionSet.Foreign.of("zookeeper.path.root"),
                            OptionSet.Foreign.of("zookeeper.client.*"),
                            OptionSet.Foreign.of("advertised.listeners"),
                            OptionSet.Foreign.unless("tablet-server.id", "0"),
                            OptionSet.Foreign.unless("default.replication.factor", "1"),
                            OptionSet.Foreign.of("log.replica.*"),
                            OptionSet.Foreign.of("lease.pin.max-duration"),
                            OptionSet.Foreign.of("security.*")));

    private ServerOptions() {}

    /** {@code host:port}, as {@link #BIND_LISTENERS} and a client read it. */
    public static String format(InetSocketAddress address) {
        String host = address.getHostString();
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
    }

    private static Path folder(String text) {
        if (text.contains("://")) {
            throw new IllegalArgumentException("expected the path of a local folder");
        }
        return Path.of(Parsers.text(text)).toAbsolutePath().normalize();
    }

    private static InetSocketAddress listener(String text) {
        Matcher parts = LISTENER.matcher(text);
        if (!parts.matches() || Integer.parseInt(parts.group(2)) > 0xFFFF) {
            throw new IllegalArgumentException(
                    "expected one host:port, with a port from 0 to 65535");
        }
        InetSocketAddress address =
                new InetSocketAddress(parts.group(1), Integer.parseInt(parts.group(2)));
        if (address.isUnresolved()) {
            throw new IllegalArgumentException("the host is unknown");
        }
        return address;
    }
}
