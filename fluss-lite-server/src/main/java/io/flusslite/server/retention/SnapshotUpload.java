package io.flusslite.server.retention;

import io.flusslite.common.table.BucketId;
import java.util.List;
import java.util.Optional;

/**
 * A snapshot whose files are all in the remote store, and which is not yet committed.
 *
 * @param leaderEpoch in which it was taken, and which must still be the bucket's at the commit
 * @param baseSnapshotId the snapshot whose files it shares, which must still exist at the commit
 */
public record SnapshotUpload(
        BucketId bucket,
        int leaderEpoch,
        long logOffset,
        long rowCount,
        List<StoredSnapshot.File> files,
        Optional<Long> baseSnapshotId) {}
