package io.flusslite.bench.contender;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.fluss.config.ConfigOptions;

/**
 * Every setting in which Apache Fluss departs from its defaults here, each to its advantage. Its
 * checksums and idempotent writes stay on, as ours do.
 *
 * @param overrides settings from the command line, which win over those below
 */
public record FlussTuning(Map<String, String> overrides) {
    private static final String CLIENT = "client.";
    private static final String TABLE = "table.";

    /** Fluss takes none on request. About as long as its load, so that one has few pieces. */
    private static final String SNAPSHOT_INTERVAL = "15s";

    /** The overrides that Fluss would silently ignore. */
    public List<String> unknownKeys() {
        return overrides.keySet().stream()
                .filter(key -> ConfigOptions.getConfigOption(key) == null)
                .toList();
    }

    Map<String, String> server(Aim aim) {
        Map<String, String> options = new TreeMap<>(aim.serverOptions());
        // 0 turns them off. By default a bucket's first comes at a random time within 10 minutes.
        options.put("kv.snapshot.interval", aim == Aim.SNAPSHOTS ? SNAPSHOT_INTERVAL : "0s");
        // Both are for each bucket, and enough that upserts neither flush nor miss the cache.
        options.put("kv.rocksdb.block.cache-size", "256mb");
        options.put("kv.rocksdb.writebuffer.size", "256mb");
        if (aim == Aim.LARGE_TABLE) {
            // With two memtables each, four buckets then have half as much again as our budget.
            options.put("kv.rocksdb.block.cache-size", "64mb");
            options.put("kv.rocksdb.writebuffer.size", "64mb");
        }
        options.put("kv.rocksdb.compression.per.level", "NO,NO,NO,NO,NO,NO,NO");
        if (aim == Aim.REPLICATED) {
            // A follower then takes several of the writer's batches in one round trip.
            options.put("log.replica.fetch.max-bytes-for-bucket", "8mb");
            // An append does not wake a follower's fetch, so each write can wait this long.
            options.put("log.replica.fetch.wait-max-time", "10ms");
            // A follower of a new table may ask before its leader is ready.
            options.put("log.replica.fetch.backoff-interval", "10ms");
        }
        return overridden(options, key -> !key.startsWith(CLIENT) && !key.startsWith(TABLE));
    }

    Map<String, String> client(Aim aim) {
        Map<String, String> options = new TreeMap<>();
        options.put("client.scanner.log.fetch.wait-max-time", "10ms");
        options.put("client.scanner.log.fetch.max-bytes-for-bucket", "4mb");
        options.put("client.scanner.log.max-poll-records", "4096");
        options.put("client.writer.dynamic-batch-size.enabled", "false");
        if (aim != Aim.SIZE) {
            // Its sender sleeps this long whenever no batch is ready, even during a flush.
            options.put("client.writer.batch-timeout", "20ms");
        }
        if (aim == Aim.REMOTE) {
            // A download for each bucket, and the next segment of each at hand.
            options.put("client.remote-file.download-thread-num", "4");
            options.put("client.scanner.remote-log.prefetch-num", "8");
        }
        if (aim == Aim.LOOKUPS || aim == Aim.LARGE_TABLE) {
            // Large requests, of which several are in flight, and no long wait for one to fill.
            options.put("client.lookup.max-batch-size", "2048");
            options.put("client.lookup.batch-timeout", "5ms");
        }
        if (aim == Aim.LOOKUP_LATENCY) {
            // A batch of one is full, and so leaves at once.
            options.put("client.lookup.max-batch-size", "1");
        }
        if (aim == Aim.WRITE_LATENCY) {
            // Its sender then spins for as long as the client is open.
            options.put("client.writer.batch-timeout", "0ms");
            options.put("client.scanner.log.fetch.wait-max-time", "1ms");
        }
        if (aim == Aim.RESTARTS) {
            // A batch for each of 64 buckets must fit the writer's buffer.
            options.put("client.writer.batch-size", "256kb");
            options.put("client.lookup.batch-timeout", "10ms");
            // The harness retries, with pauses that leave the cores to the starting server.
            options.put("client.lookup.max-retries", "0");
        }
        return overridden(options, key -> key.startsWith(CLIENT));
    }

    Map<String, String> table(Aim aim, Table.Kind kind) {
        Map<String, String> options = new TreeMap<>(aim.tableOptions());
        if (aim != Aim.SIZE) {
            // Over loopback and into the page cache, compression costs more time than it saves.
            options.put("table.log.arrow.compression.type", "NONE");
        }
        if (kind == Table.Kind.PRIMARY_KEY) {
            // The changelog then takes rows as they are stored, with no conversion to columns.
            options.put("table.log.format", "COMPACTED");
        }
        return overridden(options, key -> key.startsWith(TABLE));
    }

    private Map<String, String> overridden(Map<String, String> options, Predicate<String> scope) {
        overrides.keySet().stream()
                .filter(scope)
                .forEach(key -> options.put(key, requireNonNull(overrides.get(key))));
        return options;
    }
}
