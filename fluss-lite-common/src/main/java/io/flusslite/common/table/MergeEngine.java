package io.flusslite.common.table;

/** What a primary-key table does with a row whose key it has. With none, the last row wins. */
public enum MergeEngine {
    /** Keeps the row that it has. */
    FIRST_ROW,
    /** Takes the new row unless its version is NULL or lower. */
    VERSIONED,
    /** Combines the two, each column by its {@link Aggregate}. */
    AGGREGATION
}
