package io.flusslite.common.manifest;

import io.flusslite.common.error.FlussLiteException;

/**
 * A log segment in the remote tier. Its object holds the physical range, and readers may see only
 * the logical range within it. Both ranges are half-open, and neither is empty.
 *
 * @param maxTimestamp of the whole object, so it may be that of a record outside the logical range
 */
public record RemoteSegment(
        String id,
        long startOffset,
        long endOffset,
        long logicalStartOffset,
        long logicalEndOffset,
        long maxTimestamp,
        long sizeInBytes) {

    public RemoteSegment {
        if (id.isEmpty()) {
            throw FlussLiteException.invalid("The segment at offset %d has no id.", startOffset);
        }
        if (id.chars().anyMatch(c -> c == '/' || c == '\\' || c == 0)) {
            throw FlussLiteException.invalid(
                    "The id of the segment at offset %d is a path, and not a plain name.",
                    startOffset);
        }
        if (startOffset < 0 || endOffset <= startOffset) {
            throw FlussLiteException.invalid(
                    "Segment %s has the range [%d,%d), which is empty or starts below 0.",
                    id, startOffset, endOffset);
        }
        if (logicalStartOffset < startOffset
                || logicalEndOffset <= logicalStartOffset
                || endOffset < logicalEndOffset) {
            throw FlussLiteException.invalid(
                    "Segment %s has the logical range [%d,%d), which is empty or not within its physical range [%d,%d).",
                    id, logicalStartOffset, logicalEndOffset, startOffset, endOffset);
        }
        if (sizeInBytes < 0) {
            throw FlussLiteException.invalid("Segment %s has a size of %d bytes.", id, sizeInBytes);
        }
    }

    /** A segment of which readers see every record. */
    public static RemoteSegment whole(
            String id, long startOffset, long endOffset, long maxTimestamp, long sizeInBytes) {
        return new RemoteSegment(
                id, startOffset, endOffset, startOffset, endOffset, maxTimestamp, sizeInBytes);
    }

    /** Whether a later segment has taken over this one's last records. */
    public boolean isEndClipped() {
        return logicalEndOffset < endOffset;
    }

    RemoteSegment withLogicalRange(long start, long end) {
        return new RemoteSegment(id, startOffset, endOffset, start, end, maxTimestamp, sizeInBytes);
    }
}
