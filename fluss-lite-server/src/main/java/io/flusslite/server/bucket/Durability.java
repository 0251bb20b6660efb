package io.flusslite.server.bucket;

/** What has happened to a write when it is acknowledged. */
public enum Durability {
    /** It is on the disk, and survives a power cut. */
    FSYNC,
    /** The operating system has it: it survives a killed server, but not a power cut. */
    OS
}
