package io.flusslite.common.segment;

import io.flusslite.common.json.SealedJson;
import java.util.List;

/** Where each column of each stripe lies in a remote segment. Stored as {@link SealedJson}. */
public record SegmentDirectory(List<Stripe> stripes) {
    private static final int VERSION = 1;

    public SegmentDirectory {
        stripes = List.copyOf(stripes);
    }

    public byte[] encode() {
        return SealedJson.write(this, VERSION);
    }

    static SegmentDirectory decode(byte[] bytes, String what) {
        return SealedJson.read(bytes, SegmentDirectory.class, VERSION, what);
    }
}
