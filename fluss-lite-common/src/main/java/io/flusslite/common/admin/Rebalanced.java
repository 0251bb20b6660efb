package io.flusslite.common.admin;

import io.flusslite.common.api.PublicApi;

/** How many buckets get a new copy, and how many others only a new leader. */
@PublicApi
public record Rebalanced(int copied, int handedOver) {}
