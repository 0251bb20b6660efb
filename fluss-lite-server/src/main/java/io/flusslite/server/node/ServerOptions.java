package io.flusslite.server.node;

import io.flusslite.common.config.Option;
import io.flusslite.common.config.OptionSet;
import io.flusslite.common.config.Parsers;
import io.flusslite.common.protocol.Wire;
import io.flusslite.common.type.Limits;
import io.flusslite.server.bucket.Durability;
import io.flusslite.server.retention.LeaseRules;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The options of a server, from its file and its command line. */
public final class ServerOptions {
    private static final Pattern LISTENER =
            Pattern.compile("(?:\\w+://)?(\\[[0-9a-fA-F:.]+]|[\\w.-]+):(\\d{1,5})");

    private static final Function<String, Duration> INTERVAL =
            Parsers.durationOfAtLeast(Duration.ofMillis(10));

    public static final Option<Path> DATA_DIR =
            Option.of("data.dir", ServerOptions::folder, "data", "The folder for all local data.");

    public static final Option<Path> REMOTE_DATA_DIR =
            Option.withoutDefault(
                    "remote.data.dir",
                    ServerOptions::folder,
                    "The folder for snapshots. By default `remote` in the data folder.");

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
                    List.of(
                            DATA_DIR,
                            REMOTE_DATA_DIR,
                            BIND_LISTENERS,
                            HTTP_LISTENER,
                            DEFAULT_BUCKET_NUMBER,
                            LOG_DURABILITY,
                            SEGMENT_SIZE,
                            RETENTION_CHECK_INTERVAL,
                            SNAPSHOT_INTERVAL,
                            RETAINED_SNAPSHOTS,
                            LEASE_CHECK_INTERVAL,
                            LEASE_DEFAULT_DURATION,
                            LEASE_LOG_MAX_HOLD,
                            KV_MEMORY_BUDGET),
                    OptionSet.Foreign.all(
                            "kv.rocksdb.*",
                            "netty.server.*",
                            "server.buffer.*",
                            "server.background.threads",
                            "log.index.file-size",
                            "log.index.interval-size",
                            "log.file-preallocate"),
                    List.of(
                            OptionSet.Foreign.of("zookeeper.address"),
                            OptionSet.Foreign.of("zookeeper.path.root"),
                            OptionSet.Foreign.of("zookeeper.client.*"),
                            OptionSet.Foreign.of("advertised.listeners"),
                            OptionSet.Foreign.unless("tablet-server.id", "0"),
                            OptionSet.Foreign.unless("default.replication.factor", "1"),
                            OptionSet.Foreign.of("log.replica.*"),
                            OptionSet.Foreign.unless(
                                    "log.retention.roll-active-segment.enabled", "true"),
                            OptionSet.Foreign.of("remote.log.*"),
                            OptionSet.Foreign.of("lease.pin.max-duration"),
                            OptionSet.Foreign.of("security.*")));

    private ServerOptions() {}

    /** {@code host:port}, as {@link #BIND_LISTENERS} and a client read it. */
    public static String format(InetSocketAddress address) {
        String host = address.getHostString();
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
    }

    private static Path folder(String text) {
        if (text.startsWith("file:")) {
            return Path.of(URI.create(text.replace(" ", "%20")));
        }
        if (text.contains("://")) {
            throw new IllegalArgumentException(
                    "this version stores only in a local or mounted folder");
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
