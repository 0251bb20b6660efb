package io.flusslite.common.type;

/** The fixed limits. docs/limits.md lists them for users. */
public final class Limits {
    /** One row in memory: its text and bytes, plus 8 bytes for each value. */
    public static final int MAX_ROW_BYTES = 16 << 20;

    /** One encoded primary key. */
    public static final int MAX_KEY_BYTES = 64 << 10;

    /** One batch, both as stored and as decoded. */
    public static final int MAX_BATCH_BYTES = 64 << 20;

    public static final int MAX_BATCH_ROWS = 1 << 16;

    /** One request or response. */
    public static final int MAX_FRAME_BYTES = 96 << 20;

    public static final int MAX_LOOKUP_KEYS = 1 << 14;

    /** The decoded rows that the lookup of one prefix may gather before its last page. */
    public static final int MAX_PREFIX_BYTES = 256 << 20;

    public static final int MAX_COLUMNS = 4_096;

    /** The schemas that a table has had before its present one, and all their columns. */
    public static final int MAX_FORMER_SCHEMAS = 1_000;

    public static final int MAX_FORMER_COLUMNS = 50_000;

    public static final int MAX_TYPE_DEPTH = 32;
    public static final int MAX_NAME_CHARS = 200;

    /** Buckets of one table, over all its partitions. A lease can hold as many. */
    public static final int MAX_BUCKETS = 50_000;

    public static final int MAX_PRECREATED_PARTITIONS = 1_000;

    public static final int MAX_REPLICAS = 9;

    private Limits() {}
}
