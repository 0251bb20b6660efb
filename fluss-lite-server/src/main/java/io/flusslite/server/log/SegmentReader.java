package io.flusslite.server.log;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.server.disk.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;

/**
 * Reads batches from a segment's file. Headers and small batches come through one window, so that
 * walking them takes few system calls; large chunks are read straight into their place.
 */
final class SegmentReader implements Closeable {
    private static final int WINDOW_BYTES = 8 << 10;

    /**
     * Room for more than this is made only if the file is that long, which takes a system call to
     * know.
     */
    private static final int MAX_TRUSTED_BYTES = 1 << 20;

    private final FileChannel channel;
    private ByteBuffer window = ByteBuffer.allocate(0);
    private long windowPosition;

    SegmentReader(Segment segment) throws IOException {
        channel = FileChannel.open(segment.logFile(), StandardOpenOption.READ);
    }

    long size() throws IOException {
        return channel.size();
    }

    /** The checked header of the batch at a position. */
    Batch header(long position) throws IOException {
        int length = Batch.headerLength(peek(position, Batch.FIXED_BYTES));
        requireWithinFile(position, length);
        return Batch.header(peek(position, length));
    }

    /** The whole batch whose header was read at a position. Its chunks are not checked. */
    ByteBuffer whole(long position, Batch header) throws IOException {
        requireWithinFile(position, header.length());
        ByteBuffer batch = ByteBuffer.allocate(header.length());
        copy(position, header.length(), batch);
        return batch.flip();
    }

    /** The same batch with some columns only. The others are not read. */
    ByteBuffer projected(long position, Batch.Projection projection) throws IOException {
        requireWithinFile(position, projection.length());
        ByteBuffer batch = ByteBuffer.allocate(projection.length()).put(projection.header());
        for (Batch.Range range : projection.ranges()) {
            copy(position + range.from(), range.length(), batch);
        }
        return batch.flip();
    }

    /** At least {@code length} bytes from a position on, or as many as the file has. */
    ByteBuffer peek(long position, int length) throws IOException {
        if (!inWindow(position, length)) {
            // A new buffer, since headers that were returned are views of the old one.
            window = ByteBuffer.allocate(Math.max(length, WINDOW_BYTES));
            window.limit(Disk.read(channel, window, position));
            windowPosition = position;
        }
        int from = (int) (position - windowPosition);
        return window.slice(from, window.limit() - from);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    private boolean inWindow(long position, int length) {
        return position >= windowPosition && position + length <= windowPosition + window.limit();
    }

    private void copy(long position, int length, ByteBuffer into) throws IOException {
        if (inWindow(position, length)) {
            into.put(window.slice((int) (position - windowPosition), length));
        } else if (Disk.read(channel, into.slice(into.position(), length), position) == length) {
            into.position(into.position() + length);
        } else {
            throw cutShort();
        }
    }

    private void requireWithinFile(long position, int length) throws IOException {
        if (length > MAX_TRUSTED_BYTES && position + length > size()) {
            throw cutShort();
        }
    }

    private static FlussLiteException cutShort() {
        return FlussLiteException.of(ErrorCode.CORRUPT, "A batch is cut short.");
    }
}
