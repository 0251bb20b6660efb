package io.flusslite.common.manifest;

import java.util.List;
import java.util.function.IntPredicate;

/** Answers a manifest's lookups by binary search, with views of its list of segments. */
final class SegmentIndex {
    private final List<RemoteSegment> segments;
    private final long[] logicalEnds;

    /** For each segment, the position after the last of its physically contiguous run. */
    private final int[] runEnds;

    /** The greatest timestamp up to each segment: it rises even where the segments' own do not. */
    private final long[] newest;

    /** The same, of only those segments that are not end-clipped. */
    private final long[] newestUnclipped;

    private final boolean timestampsRise;

    SegmentIndex(List<RemoteSegment> segments) {
        int count = segments.size();
        this.segments = segments;
        logicalEnds = new long[count];
        runEnds = new int[count];
        newest = new long[count];
        newestUnclipped = new long[count];
        long any = Long.MIN_VALUE;
        long unclipped = Long.MIN_VALUE;
        boolean rising = true;
        for (int i = 0; i < count; i++) {
            RemoteSegment segment = segments.get(i);
            rising &= segment.maxTimestamp() >= any;
            any = Math.max(any, segment.maxTimestamp());
            if (!segment.isEndClipped()) {
                unclipped = Math.max(unclipped, segment.maxTimestamp());
            }
            logicalEnds[i] = segment.logicalEndOffset();
            newest[i] = any;
            newestUnclipped[i] = unclipped;
        }
        timestampsRise = rising;
        for (int i = count - 1; i >= 0; i--) {
            boolean joined = i + 1 < count && adjoin(segments.get(i), segments.get(i + 1));
            runEnds[i] = joined ? runEnds[i + 1] : i + 1;
        }
    }

    List<RemoteSegment> contiguousFrom(long offset) {
        int at = first(i -> logicalEnds[i] > offset);
        return at < segments.size() && segments.get(at).logicalStartOffset() <= offset
                ? segments.subList(at, runEnds[at])
                : List.of();
    }

    List<RemoteSegment> candidatesAt(long timestampMillis) {
        int from = first(i -> newest[i] >= timestampMillis);
        // An end-clipped segment may owe its timestamp to hidden records. Any other has the answer.
        int certain = first(i -> newestUnclipped[i] >= timestampMillis);
        List<RemoteSegment> span = segments.subList(from, Math.min(certain + 1, segments.size()));
        return timestampsRise
                ? span
                : span.stream().filter(each -> each.maxTimestamp() >= timestampMillis).toList();
    }

    private static boolean adjoin(RemoteSegment before, RemoteSegment after) {
        return before.endOffset() == after.startOffset()
                && before.logicalEndOffset() == after.logicalStartOffset();
    }

    /** The first position from which on a condition holds, or the count if there is none. */
    private int first(IntPredicate reached) {
        int low = 0;
        int high = segments.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (reached.test(middle)) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }
}
