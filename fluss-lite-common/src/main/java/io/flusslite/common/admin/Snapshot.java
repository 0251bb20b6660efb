package io.flusslite.common.admin;

import io.flusslite.common.api.PublicApi;

/**
 * A primary-key bucket's rows after the changes below {@code logOffset}. Within a bucket, ids rise
 * and are never reused.
 */
@PublicApi
public record Snapshot(long id, long logOffset, long rowCount) {}
