package io.flusslite.common.table;

/**
 * The compression of a primary-key table's store. A change applies to files written from then on.
 */
public enum KvCompression {
    NONE,
    LZ4,
    ZSTD
}
