package io.flusslite.server.kv;

/** What closing a store does with the rows that are only in memory. The changelog has them too. */
public enum KvCloseMode {
    /** Writes them out, so that the store opens again with nothing to replay. */
    PRESERVE_LOCAL_STATE,
    /** Drops them, which takes next to no time. The next open replays them. */
    DISCARD_UNPERSISTED_STATE
}
