package io.flusslite.common.error;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import io.flusslite.common.api.PublicApi;

/** Why a call failed. The names travel on the wire, so they never change. */
@PublicApi
public enum ErrorCode {
    /** The server cannot be reached, is stopping, or did not answer in time. */
    UNAVAILABLE,
    /** The server has more work queued than its limits allow. */
    BUSY,
    /** The node does not lead the bucket, or cannot be sure that it still does. */
    NOT_LEADER,
    /** The node is not the coordinator. */
    NOT_COORDINATOR,
    /** Too few of a bucket's replicas are in sync for a write to be safe. */
    NOT_ENOUGH_REPLICAS,
    /** The node has not heard of a table's newest schema yet. */
    SCHEMA_NOT_KNOWN,
    /** Another schema change came first. */
    SCHEMA_CHANGED,
    /** An argument, option or row is wrong. */
    INVALID_ARGUMENT,
    /**
     * The caller has not logged in, the password is wrong, or the server's certificate is not
     * accepted.
     */
    UNAUTHENTICATED,
    /** The user lacks a right. */
    FORBIDDEN,
    /** Something is past a stated limit. */
    LIMIT_EXCEEDED,
    /** The request is well formed, but this version does not offer it. */
    UNSUPPORTED,
    /** The other side speaks another protocol, or stored data is of a newer format. */
    INCOMPATIBLE,

    DATABASE_NOT_FOUND,
    DATABASE_EXISTS,
    DATABASE_NOT_EMPTY,
    TABLE_NOT_FOUND,
    TABLE_EXISTS,
    PARTITION_NOT_FOUND,
    PARTITION_EXISTS,
    /** The partition is older than the table keeps automatic partitions. */
    PARTITION_EXPIRED,
    /** Retention has retired the snapshot. */
    SNAPSHOT_NOT_FOUND,
    /** The offset lies before the log's start or after its end. */
    OFFSET_OUT_OF_RANGE,

    /** Rows that a checkpoint counts on were staged, not committed, and are gone. */
    STAGED_ROWS_LOST,
    /** Bytes fail their checksum or cannot be decoded. */
    CORRUPT,
    /** A disk, or the remote store, refused a read or write. */
    STORAGE,
    /** A bug, or a code that only a newer server knows. */
    @JsonEnumDefaultValue
    INTERNAL;

    /** Whether the login, a certificate or a missing right is at fault. */
    public boolean deniesAccess() {
        return this == UNAUTHENTICATED || this == FORBIDDEN;
    }

    /** Whether the same call may succeed later with nothing changed by the caller. */
    public boolean isRetriable() {
        return switch (this) {
            case UNAVAILABLE,
                    BUSY,
                    NOT_LEADER,
                    NOT_COORDINATOR,
                    NOT_ENOUGH_REPLICAS,
                    SCHEMA_NOT_KNOWN ->
                    true;
            default -> false;
        };
    }
}
