package io.flusslite.common.table;

/** General compression of a table's column chunks, applied after their own encodings. */
public enum Compression {
    /** LZ4 for text that a sample shows to be repetitive, such as JSON; otherwise none. */
    AUTO,
    NONE,
    /** LZ4, under the name that Apache Fluss gives it. */
    LZ4_FRAME,
    ZSTD
}
