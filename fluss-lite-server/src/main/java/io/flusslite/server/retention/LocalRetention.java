package io.flusslite.server.retention;

import java.util.List;

/** What a replica keeps on its own disk. This loses nothing: it is all expired, or remote. */
public final class LocalRetention {
    private LocalRetention() {}

    /**
     * The offset below which local segments may be deleted. What is not expired stays until it is
     * copied, while it is in the newest few segments, and while recovering the store from its
     * newest snapshot would need it.
     *
     * @param segmentStarts the first offset of each local segment, the active one included
     */
    public static long deleteBelow(
            List<Long> segmentStarts,
            int keptSegments,
            long copiedEnd,
            BucketHistory history,
            boolean keyed) {
        long surplusEnd =
                segmentStarts.size() > keptSegments
                        ? segmentStarts.get(segmentStarts.size() - keptSegments)
                        : 0;
        long below = Math.min(surplusEnd, copiedEnd);
        if (keyed) {
            below = Math.min(below, history.newest().map(StoredSnapshot::logOffset).orElse(0L));
        }
        return Math.max(below, history.logStart());
    }
}
