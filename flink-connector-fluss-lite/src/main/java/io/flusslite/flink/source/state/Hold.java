package io.flusslite.flink.source.state;

import io.flusslite.common.table.BucketId;
import java.util.OptionalLong;

/**
 * What a read needs the server to keep of one bucket: the log from an offset, perhaps a snapshot.
 */
public record Hold(BucketId bucket, OptionalLong snapshotId, long logOffset) {}
