package io.flusslite.common.admin;

import io.flusslite.common.api.PublicApi;
import io.flusslite.common.table.BucketId;
import java.util.OptionalLong;

/**
 * The readable log is {@code [startOffset, endOffset)}. Its end never splits a -U/+U pair.
 *
 * @param offsetAtTimestamp the first offset committed at or after the time, or else the end
 */
@PublicApi
public record LogBounds(
        BucketId bucket, long startOffset, long endOffset, OptionalLong offsetAtTimestamp) {}
