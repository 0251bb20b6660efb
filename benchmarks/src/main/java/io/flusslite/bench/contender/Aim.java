package io.flusslite.bench.contender;

import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;

/** What a workload is after. Fluss is tuned for it; fluss-lite gets only what the work needs. */
public enum Aim {
    /** Rows per second. */
    THROUGHPUT,

    /** Lookups per second. */
    LOOKUPS,
    /** A quick answer to a single lookup. */
    LOOKUP_LATENCY,
    /** A single row that is soon read. */
    WRITE_LATENCY,
    /** A quick start, and little memory with nothing to do. */
    IDLE,
    /** Rows per second, over very many buckets. Only fluss-lite runs this. */
    WIDE,
    /** Upserts and lookups per second, in a table that is larger than the memory for it. */
    LARGE_TABLE,
    /** A steady state within minutes, by quick expiry and snapshots. Only fluss-lite runs this. */
    SOAK,
    /** Few bytes on disk. */
    SIZE,

    /** Rows per second from a snapshot. */
    SNAPSHOTS,

    /** Rows per second from the remote tier, which takes small segments as soon as they end. */
    REMOTE,

    /** A quick stop and start, with many buckets. */
    RESTARTS,

    /** Rows per second into three replicas. */
    REPLICATED,

    /** Leaders that are soon replaced. Only fluss-lite runs this. */
    FAILOVER,

    /** Likewise for the coordinator. */
    TAKEOVER;

    /** The ZooKeeper session timeout of nodes that are going to be killed. */
    public static final Duration SESSION_TIMEOUT = Duration.ofSeconds(5);

    /** The buckets of every table, but for one whose drill counts them. */
    public int buckets() {
        return switch (this) {
            case RESTARTS -> 64;
            case WIDE -> 1_000;
            case FAILOVER -> 6;
            default -> 4;
        };
    }

    /** How many servers hold rows. Each has every bucket. */
    int nodes() {
        return this == REPLICATED || this == FAILOVER || this == TAKEOVER ? 3 : 1;
    }

    /** Server options that both systems get, and know by the same names. */
    Map<String, String> serverOptions() {
        Map<String, String> options = new TreeMap<>();
        if (this == REMOTE) {
            options.put("log.segment.file-size", "16mb");
            options.put("remote.log.task-interval-duration", "1s");
        }
        if (this == SOAK) {
            options.put("log.segment.file-size", "8mb");
            options.put("log.retention.check-interval", "5s");
            options.put("remote.log.task-interval-duration", "5s");
            options.put("remote.log.delete-delay", "10s");
            options.put("kv.snapshot.interval", "20s");
            options.put("kv.memory-budget", "64mb"); // So that the cache is soon full.
        }
        if (nodes() > 1) {
            options.put("default.replication.factor", Integer.toString(nodes()));
            // A majority, which is fluss-lite's default. Fluss's is 1.
            options.put("log.replica.min-in-sync-replicas-number", "2");
        }
        if (this == FAILOVER || this == TAKEOVER) {
            options.put("zookeeper.client.session-timeout", SESSION_TIMEOUT.toSeconds() + "s");
        }
        return options;
    }

    /** Likewise for tables. */
    Map<String, String> tableOptions() {
        return switch (this) {
            case REMOTE -> Map.of("table.log.tiered.local-segments", "1");
            case SOAK -> Map.of("table.log.ttl", "1min");
            default -> Map.of();
        };
    }
}
