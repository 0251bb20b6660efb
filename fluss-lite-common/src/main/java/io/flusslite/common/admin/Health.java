package io.flusslite.common.admin;

import io.flusslite.common.api.PublicApi;

/** What is wrong with a bucket, the worst first. */
@PublicApi
public enum Health {
    /** It has no leader. */
    OFFLINE,
    /** A node that should have a copy is down, or not in sync. */
    UNDER_REPLICATED,
    /** Its copies or its leadership are on their way to other nodes. */
    MOVING,
    HEALTHY
}
