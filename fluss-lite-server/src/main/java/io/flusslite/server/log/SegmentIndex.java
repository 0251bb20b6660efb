package io.flusslite.server.log;

import io.flusslite.common.batch.Batch;
import java.util.Arrays;
import java.util.OptionalLong;
import java.util.stream.LongStream;

/**
 * Finds a batch at or shortly before an offset or a time. Sparse: an entry at least every {@link
 * #INTERVAL_BYTES}. One thread adds to it while others look up.
 */
final class SegmentIndex {
    static final int INTERVAL_BYTES = 16 << 10;

    /** The stored form: three numbers for each entry, in rising order. */
    record Saved(long[] offsets, long[] commitTimes, long[] positions) {
        static final Saved EMPTY = new Saved(new long[0], new long[0], new long[0]);

        /** Whether it can be the index of so many bytes. */
        boolean fits(long bytes) {
            return commitTimes.length == offsets.length
                    && positions.length == offsets.length
                    && LongStream.of(positions)
                            .allMatch(position -> position >= 0 && position < bytes);
        }
    }

    private long[] offsets;
    private long[] commitTimes;
    private long[] positions;
    private int size;

    SegmentIndex(Saved saved) {
        offsets = saved.offsets();
        commitTimes = saved.commitTimes();
        positions = saved.positions();
        size = offsets.length;
    }

    synchronized Saved save() {
        return new Saved(
                Arrays.copyOf(offsets, size),
                Arrays.copyOf(commitTimes, size),
                Arrays.copyOf(positions, size));
    }

    synchronized void add(Batch batch, long position) {
        if (size > 0 && position - positions[size - 1] < INTERVAL_BYTES) {
            return;
        }
        if (size == offsets.length) {
            offsets = Arrays.copyOf(offsets, 2 * size + 1);
            commitTimes = Arrays.copyOf(commitTimes, 2 * size + 1);
            positions = Arrays.copyOf(positions, 2 * size + 1);
        }
        offsets[size] = batch.baseOffset();
        commitTimes[size] = batch.commitTimeMillis();
        positions[size++] = position;
    }

    /** Where to start looking for the batch that holds an offset. */
    synchronized long positionFor(long offset) {
        int entry = lastBelow(offsets, offset + 1);
        return entry < 0 ? 0 : positions[entry];
    }

    /** An offset that was committed before a time, and the last such that is indexed. */
    synchronized OptionalLong offsetBefore(long timeMillis) {
        int entry = lastBelow(commitTimes, timeMillis);
        return entry < 0 ? OptionalLong.empty() : OptionalLong.of(offsets[entry]);
    }

    /** Times repeat, so this is not {@link Arrays#binarySearch}. */
    private int lastBelow(long[] sorted, long limit) {
        int low = 0;
        int high = size;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (sorted[middle] < limit) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low - 1;
    }
}
