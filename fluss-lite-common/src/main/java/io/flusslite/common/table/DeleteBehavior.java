package io.flusslite.common.table;

/** What a primary-key table does with a -D, or with a -U unless it aggregates. */
public enum DeleteBehavior {
    /** Removes the key's row. */
    ALLOW,
    /** Acknowledges it, and changes nothing. */
    IGNORE,
    /** Refuses it. */
    DISABLE
}
