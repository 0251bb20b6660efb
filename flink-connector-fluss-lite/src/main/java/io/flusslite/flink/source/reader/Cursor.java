package io.flusslite.flink.source.reader;

import io.flusslite.common.table.KeyEncoder;
import io.flusslite.flink.source.state.Key;
import io.flusslite.flink.source.state.Split;

/**
 * Steps through one chunk's rows. A step only counts: the position, with its encoded key, is worked
 * out when somebody asks. Keys are looked at row by row only while the split has floors.
 */
public final class Cursor {
    private final Split start;
    private final Chunk.Rows chunk;
    private final KeyEncoder keys;
    private final long baseOffset;
    private final int endRow;
    private final boolean underFloors;
    private int nextRow;

    Cursor(Split start, Chunk.Rows chunk, KeyEncoder keys) {
        this.start = start;
        this.chunk = chunk;
        this.keys = keys;
        nextRow = chunk.firstRow();
        if (chunk instanceof Chunk.LogRows log) {
            baseOffset = log.baseOffset();
            long rowsToStop = start.stopOffset().orElse(Long.MAX_VALUE) - baseOffset;
            endRow = (int) Math.min(log.rows().size(), rowsToStop);
            underFloors = !start.floors().isEmpty();
        } else {
            baseOffset = 0;
            endRow = chunk.rows().size();
            underFloors = false;
        }
    }

    /** Moves to the next row to emit, if there is one. From then on it counts as emitted. */
    public boolean advance() {
        while (nextRow < endRow) {
            int row = nextRow++;
            if (!underFloors || isAtOrPastFloor(row)) {
                return true;
            }
        }
        return false;
    }

    /** The row of the chunk that the last {@link #advance} moved to. */
    public int row() {
        return nextRow - 1;
    }

    Split position() {
        return chunk.advance(start, nextRow, keys);
    }

    private boolean isAtOrPastFloor(int row) {
        return baseOffset + row >= start.floorOf(new Key(keys.encode(chunk.rows(), row)));
    }
}
