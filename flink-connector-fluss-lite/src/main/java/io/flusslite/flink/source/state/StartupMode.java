package io.flusslite.flink.source.state;

/** Where a job without saved state begins to read. */
public enum StartupMode {
    /** A primary-key table's rows and then its changes; a log table from its earliest record. */
    FULL,
    /** The earliest record that the log retains. */
    EARLIEST,
    /** The end of the log. */
    LATEST,
    /** The first record committed at or after a given time. */
    TIMESTAMP
}
