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

/** The ranges of a remote object that have been read, in as few requests as pays. */
public final class ByteRanges {
    /** Ranges this close are read as one, since a request costs more than the bytes between. */
    static final int MAX_GAP_BYTES = 128 << 10;

    /** Reads exactly one range. */
    public interface Source {
        byte[] read(int position, int length) throws IOException;
    }

    private final Source source;
    private final NavigableMap<Integer, ByteBuffer> loaded = new TreeMap<>();

    private long skippableBytes;

    /** It reads at most {@code maxSkippedBytes} that nobody has asked for. */
    public ByteRanges(Source source, long maxSkippedBytes) {
        this.source = source;
        skippableBytes = maxSkippedBytes;
    }

    /** Reads ranges, with one request for those that lie close together. */
    public void load(List<Batch.Range> ranges) throws IOException {
        List<Batch.Range> sorted =
                ranges.stream()
                        .filter(range -> range.length() > 0)
                        .sorted(Comparator.comparingInt(Batch.Range::from))
                        .toList();
        for (int next = 0; next < sorted.size(); ) {
            int from = sorted.get(next).from();
            int to = from;
            for (;
                    next < sorted.size()
                            && sorted.get(next).from() - to
                                    <= Math.min(MAX_GAP_BYTES, skippableBytes);
                    next++) {
                skippableBytes -= Math.max(0, sorted.get(next).from() - to);
                to = Math.max(to, sorted.get(next).from() + sorted.get(next).length());
            }
            loaded.put(from, ByteBuffer.wrap(source.read(from, to - from)));
        }
    }

    /** A range that lies within one that was loaded. */
    public ByteBuffer get(Batch.Range range) {
        if (range.length() == 0) {
            return ByteBuffer.allocate(0);
        }
        Map.Entry<Integer, ByteBuffer> part = requireNonNull(loaded.floorEntry(range.from()));
        return part.getValue().slice(range.from() - part.getKey(), range.length());
    }

    /** How much it holds, with what lay between the ranges. */
    public long bytes() {
        return loaded.values().stream().mapToLong(ByteBuffer::capacity).sum();
    }
}
