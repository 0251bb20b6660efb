package io.flusslite.common.admin;

import io.flusslite.common.api.PublicApi;
import io.flusslite.common.table.BucketId;
import java.util.OptionalLong;

/**
 * One entry of a lease.
 *
 * @param lag how many records the log has past {@code logOffset}
 */
@PublicApi
public record HeldBucket(BucketId bucket, OptionalLong snapshotId, long logOffset, long lag) {}
