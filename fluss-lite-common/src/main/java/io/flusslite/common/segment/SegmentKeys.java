package io.flusslite.common.segment;

import java.util.List;

/** The three objects of a remote segment, under its bucket's prefix. */
public record SegmentKeys(String prefix, String segmentId) {
    /** The batches, as {@link Stripe}s end to end. */
    public String data() {
        return prefix + "/" + segmentId + ".log";
    }

    /** The {@link SegmentDirectory}. */
    public String directory() {
        return prefix + "/" + segmentId + ".directory";
    }

    /** The bucket's state after the segment's last batch, for a server that goes on from there. */
    public String state() {
        return prefix + "/" + segmentId + ".state";
    }

    public List<String> all() {
        return List.of(data(), directory(), state());
    }
}
