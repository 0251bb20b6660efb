package io.flusslite.server.retention;

import io.flusslite.common.table.BucketId;
import java.util.List;
import java.util.Optional;

/**
 * A snapshot whose files are all in the remote store, and which is not yet committed.
 *
 * @param baseSnapshotId the snapshot whose files it shares, which must still exist at the commit
 */
public record SnapshotUpload(
        BucketId bucket,
        long logOffset,
        long rowCount,
        List<StoredSnapshot.File> files,
        Optional<Long> baseSnapshotId) {}
