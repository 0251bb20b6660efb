package io.flusslite.common.admin;

import io.flusslite.common.api.PublicApi;

/**
 * A node and its share of the buckets.
 *
 * @param replicas how many buckets it has, or should have, a copy of
 */
@PublicApi
public record NodeStatus(
        int id, String address, boolean up, boolean decommissioned, int replicas, int leaders) {}
