package io.flusslite.flink.source.reader;

/** What a reader does when retention has removed log that it has not read. */
public enum DataLossPolicy {
    /** Fail the job, for good. */
    FAIL,
    /** Go on from the earliest record that is left, and count those that were missed. */
    SKIP
}
