package io.flusslite.common.admin;

import io.flusslite.common.api.PublicApi;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TablePath;
import java.util.List;

/**
 * Where a bucket is.
 *
 * @param replicas where it should be, the preferred leader first
 * @param waitingFor if it is offline, the nodes that are down and may have its newest rows
 */
@PublicApi
public record BucketStatus(
        TablePath table,
        BucketId bucket,
        Health health,
        int leader,
        int epoch,
        List<Integer> replicas,
        List<Integer> inSync,
        List<Integer> waitingFor) {}
