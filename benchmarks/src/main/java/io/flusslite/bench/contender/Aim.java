package io.flusslite.bench.contender;

import java.util.Map;

/** What a workload is after. Fluss is tuned for it; fluss-lite gets only what the work needs. */
public enum Aim {
    /** Rows per second. */
    THROUGHPUT,

    /** Few bytes on disk. */
    SIZE,

    /** Rows per second from a snapshot. */
    SNAPSHOTS,

    /** Rows per second from the remote tier, which takes small segments as soon as they end. */
    REMOTE,

    /** A quick stop and start, with many buckets. */
    RESTARTS;

    /** The buckets of every table. */
    int buckets() {
        return this == RESTARTS ? 64 : 4;
    }

    /** Server options that both systems get, and know by the same names. */
    Map<String, String> serverOptions() {
        return this == REMOTE
                ? Map.of("log.segment.file-size", "16mb", "remote.log.task-interval-duration", "1s")
                : Map.of();
    }

    /** Likewise for tables. */
    Map<String, String> tableOptions() {
        return this == REMOTE ? Map.of("table.log.tiered.local-segments", "1") : Map.of();
    }
}
