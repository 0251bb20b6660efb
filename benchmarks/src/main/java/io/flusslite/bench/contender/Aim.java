package io.flusslite.bench.contender;

/** What a workload is after. Fluss is tuned for it; fluss-lite keeps its defaults. */
public enum Aim {
    /** Rows per second. */
    THROUGHPUT,

    /** Few bytes on disk. */
    SIZE,

    /**
     * Rows per second from a snapshot. Neither system takes one on request, so for this aim both
     * take one at {@link #SNAPSHOT_INTERVAL}.
     */
    SNAPSHOTS;

    /** About as long as the slower load takes, so that a snapshot is not made of many pieces. */
    static final String SNAPSHOT_INTERVAL = "15s";
}
