package io.flusslite.common.admin;

import io.flusslite.common.api.PublicApi;
import java.util.List;

/**
 * The cluster as its coordinator sees it.
 *
 * @param troubles the first of the buckets that are not healthy, the worst first
 */
@PublicApi
public record ClusterStatus(
        int coordinator,
        List<NodeStatus> nodes,
        int buckets,
        int offline,
        int underReplicated,
        int moving,
        List<BucketStatus> troubles) {}
