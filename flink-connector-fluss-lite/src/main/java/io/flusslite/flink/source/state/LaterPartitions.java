package io.flusslite.flink.source.state;

/** What a read does about a partition that is created after it began. */
public enum LaterPartitions {
    /** The read is bounded or does not look for any, or the table can have none. */
    IGNORED,
    /** It needs the whole log. */
    FROM_OFFSET_ZERO,
    /** It takes the rows, and then their changes. */
    FROM_SNAPSHOT
}
