package io.flusslite.server.retention;

import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.table.BucketId;

/** One durable step of the {@link Ledger}. */
public sealed interface Change {
    /** Stores a lease, new or changed. */
    record PutLease(Lease lease) implements Change {}

    /** Removes a lease. */
    record RemoveLease(LeaseId id) implements Change {}

    /** Replaces a bucket's history. Once it is durable, what it leaves out may be deleted. */
    record PutHistory(BucketId bucket, BucketHistory history) implements Change {}
}
