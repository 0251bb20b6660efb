package io.flusslite.common.table;

/** What a primary-key table's changelog says of an update. */
public enum ChangelogImage {
    /** The old row as -U, and the new one as +U. */
    FULL,
    /** Only the +U. */
    WAL
}
