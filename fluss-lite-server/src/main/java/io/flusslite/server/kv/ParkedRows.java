package io.flusslite.server.kv;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import io.flusslite.server.disk.Disk;
import io.flusslite.server.kv.KvStore.Applied;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.zip.CRC32C;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A row buffer that waits out a restart in a file, as it lay in memory. The log has the same rows,
 * so the file only spares their replay: it is not synced, and one that is in any doubt is passed
 * over.
 *
 * <pre>
 * file  head | CRC-32C of the head | the buffer's content
 * head  int8 version | the mark of the RocksDB that the rows lie on, or zeros | the mark with them
 *       | the buffer's shape | CRC-32C of the content
 * </pre>
 *
 * @param base what RocksDB held
 * @param reached what the store holds with the rows
 */
record ParkedRows(Optional<Applied> base, Applied reached, RowBuffer rows) {
    static final String FILE = "parked-rows";

    private static final Logger LOG = LoggerFactory.getLogger(ParkedRows.class);

    /** It covers {@link RowBuffer}'s layout and {@link KeyBytes#hash}. */
    private static final byte VERSION = 1;

    private static final int HEAD_BYTES =
            1 + 2 * Mark.BYTES + RowBuffer.Shape.BYTES + Integer.BYTES;

    /** One call into the kernel for each page would take longer than the copy. */
    private interface Transfer {
        long move(ByteBuffer[] buffers, int first, int count) throws IOException;
    }

    void write(Path folder) {
        Path file = folder.resolve(FILE);
        List<ByteBuffer> content = rows.content();
        ByteBuffer head = ByteBuffer.allocate(HEAD_BYTES + Integer.BYTES);
        head.put(VERSION).put(bytes(base)).put(Mark.of(reached));
        rows.shape().write(head);
        head.putInt(checksum(content));
        head.putInt(checksum(List.of(head.slice(0, HEAD_BYTES)))).flip();
        try {
            Files.createDirectories(folder);
            Disk.requireRoom(folder, rows.memoryBytes());
            try (FileChannel out = FileChannel.open(file, CREATE, TRUNCATE_EXISTING, WRITE)) {
                moveAll(List.of(head), out::write);
                moveAll(content, out::write);
            }
        } catch (IOException e) {
            LOG.info(
                    "The next start replays the rows that {} could not take: {}",
                    file,
                    e.toString());
        }
    }

    /** Deletes a folder's file, and returns its rows if they are whole and lie on {@code base}. */
    static Optional<ParkedRows> take(
            Path folder,
            Optional<Applied> base,
            Function<RowBuffer.Shape, Optional<RowBuffer>> memory) {
        Path file = folder.resolve(FILE);
        if (!Files.exists(file)) {
            return Optional.empty();
        }
        try (FileChannel in = FileChannel.open(file)) {
            Files.delete(file);
            return read(in, base, memory, folder);
        } catch (IOException e) {
            LOG.info("Replaying the rows of {} from the log: {}", file, e.toString());
            return Optional.empty();
        }
    }

    private static Optional<ParkedRows> read(
            FileChannel in,
            Optional<Applied> base,
            Function<RowBuffer.Shape, Optional<RowBuffer>> memory,
            Path folder)
            throws IOException {
        ByteBuffer head = ByteBuffer.allocate(HEAD_BYTES + Integer.BYTES);
        moveAll(List.of(head), in::read);
        requireChecksum(List.of(head.slice(0, HEAD_BYTES)), head.getInt(HEAD_BYTES));
        if (head.flip().get() != VERSION || !Arrays.equals(nextMark(head), bytes(base))) {
            return Optional.empty();
        }
        Applied reached = Mark.read(nextMark(head), folder);
        Optional<RowBuffer> rows = memory.apply(RowBuffer.Shape.read(head));
        if (rows.isPresent()) {
            fill(rows.get(), in, head.getInt());
        }
        return rows.map(filled -> new ParkedRows(base, reached, filled));
    }

    private static void fill(RowBuffer rows, FileChannel in, int checksum) throws IOException {
        try {
            List<ByteBuffer> content = rows.content();
            moveAll(content, in::read);
            content.forEach(ByteBuffer::rewind);
            requireChecksum(content, checksum);
        } catch (IOException e) {
            rows.release();
            throw e;
        }
    }

    private static void moveAll(List<ByteBuffer> buffers, Transfer transfer) throws IOException {
        ByteBuffer[] all = buffers.toArray(ByteBuffer[]::new);
        for (int first = 0; first < all.length; first++) {
            while (all[first].hasRemaining()) {
                if (transfer.move(all, first, all.length - first) < 0) {
                    throw new EOFException("it is cut short");
                }
            }
        }
    }

    private static void requireChecksum(List<ByteBuffer> buffers, int expected) throws IOException {
        if (checksum(buffers) != expected) {
            throw new IOException("it fails its checksum");
        }
    }

    private static int checksum(List<ByteBuffer> buffers) {
        CRC32C crc = new CRC32C();
        for (ByteBuffer buffer : buffers) {
            crc.update(buffer);
            buffer.rewind();
        }
        return (int) crc.getValue();
    }

    private static byte[] nextMark(ByteBuffer head) {
        byte[] mark = new byte[Mark.BYTES];
        head.get(mark);
        return mark;
    }

    private static byte[] bytes(Optional<Applied> mark) {
        return mark.map(Mark::of).orElse(new byte[Mark.BYTES]);
    }
}
