package io.flusslite.common.admin;

import io.flusslite.common.api.PublicApi;
import io.flusslite.common.table.TablePath;
import java.util.List;

/**
 * What a lease holds of one table.
 *
 * @param exclusiveBytes the snapshot files and log that would go if this lease alone did
 */
@PublicApi
public record HeldTable(TablePath table, long exclusiveBytes, List<HeldBucket> buckets) {
    /** The records past the lease's offsets, in all buckets. */
    public long lag() {
        return buckets.stream().mapToLong(HeldBucket::lag).sum();
    }

    /** How many snapshots are held. */
    public int snapshots() {
        return (int) buckets.stream().filter(bucket -> bucket.snapshotId().isPresent()).count();
    }
}
