package io.flusslite.e2e.faults;

import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What a reader has seen of one bucket, in bounded memory: a digest of all records so far, and its
 * value at some earlier offsets, which thin out as the log grows.
 */
final class Trail {
    private static final int MAX_MARKS = 4096;

    private final NavigableMap<Long, Long> marks = new TreeMap<>();
    private long stride = 1;
    private long endOffset;
    private long digest;

    long endOffset() {
        return endOffset;
    }

    void add(long offset, Change change) {
        for (long field :
                new long[] {change.kind().code(), change.key(), change.step(), change.serial()}) {
            digest = Long.rotateLeft((digest + field + 1) * 0x9E3779B97F4A7C15L, 29);
        }
        endOffset = offset + 1;
        if (endOffset % stride == 0) {
            marks.put(endOffset, digest);
        }
        if (marks.size() > MAX_MARKS) {
            stride *= 2;
            marks.keySet().removeIf(mark -> mark % stride != 0);
        }
    }

    /** Whether this trail is known to have had other records up to the other's end. */
    boolean contradicts(Trail other) {
        Long own = other.endOffset == endOffset ? Long.valueOf(digest) : marks.get(other.endOffset);
        return own != null && own != other.digest;
    }

    /** The last mark before an offset. */
    long markBefore(long offset) {
        return Optional.ofNullable(marks.lowerKey(offset)).orElse(0L);
    }
}
