package io.flusslite.server.metastore;

import io.flusslite.common.table.BucketId;
import java.util.Optional;
import java.util.OptionalLong;

/** Which manifest is each bucket's current one. A leader changes that by compare-and-set. */
public interface ManifestPointers {
    /**
     * Names a manifest, and repeats its bounds, so that a bucket opens without the remote store.
     *
     * @param startOffset absent if the manifest is empty; otherwise it ends at {@code copiedEnd}
     */
    record Pointer(String manifestKey, int crc32c, OptionalLong startOffset, long copiedEnd) {}

    /** A pointer and its version, read as one. */
    record Current(Pointer pointer, int version) {}

    /** How a swap ended. */
    enum Outcome {
        COMMITTED,
        /** The pointer is not the one that was expected. */
        CONFLICT,
        /** There is a newer leader. */
        FENCED,
        /** The bucket's table or partition is gone. */
        INVALID,
        /** It may have happened, and may yet. Nothing can be deleted on account of it. */
        UNKNOWN
    }

    Optional<Current> read(BucketId bucket);

    /** Why a swap would be refused now, if it would be. It changes nothing. */
    Optional<Outcome> check(BucketId bucket, int epoch, Optional<Current> expected);

    /** After COMMITTED the version is one above the expected, or 0 if none was expected. */
    Outcome swap(BucketId bucket, int epoch, Optional<Current> expected, Pointer next);
}
