package io.flusslite.common.segment;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.batch.Batch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The parts of a stripe that have been read. Positions count from the stripe's start. */
final class StripeBytes {
    private final Stripe.Source source;
    private final NavigableMap<Integer, ByteBuffer> loaded = new TreeMap<>();

    StripeBytes(Stripe.Source source) {
        this.source = source;
    }

    /** Reads ranges that do not overlap, with one request for those that lie close together. */
    void load(List<Batch.Range> ranges) throws IOException {
        List<Batch.Range> sorted =
                ranges.stream()
                        .filter(range -> range.length() > 0)
                        .sorted(Comparator.comparingInt(Batch.Range::from))
                        .toList();
        for (int next = 0; next < sorted.size(); ) {
            int from = sorted.get(next).from();
            int to = from;
            for (;
                    next < sorted.size() && sorted.get(next).from() - to <= Stripe.MAX_GAP_BYTES;
                    next++) {
                to = sorted.get(next).from() + sorted.get(next).length();
            }
            loaded.put(from, ByteBuffer.wrap(source.read(from, to - from)));
        }
    }

    /** A range that lies within one that was loaded. */
    ByteBuffer get(Batch.Range range) {
        if (range.length() == 0) {
            return ByteBuffer.allocate(0);
        }
        Map.Entry<Integer, ByteBuffer> part = requireNonNull(loaded.floorEntry(range.from()));
        return part.getValue().slice(range.from() - part.getKey(), range.length());
    }
}
