package io.flusslite.common.batch;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.common.type.Limits;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/**
 * A view of one encoded batch. It knows the layout, and nothing of what is inside a chunk. Numbers
 * are little-endian.
 *
 * <pre>
 * 0   int32  length of the whole batch
 * 4   int32  CRC-32C of everything from byte 8 to the first chunk
 * 8   int8   format version
 * 9   int8   flags; a reader refuses any that it does not know. 1: see {@link #skipped}
 *             16: see {@link #isPartial}
 * 10  int16  number of chunks
 * 12  int32  number of rows, at least 1
 * 16  int64  offset of the first row             \
 * 24  int64  commit time in ms, never decreasing  } set by the server
 * 32  int32  leader epoch                        /
 * 36  int32  schema id
 * 40  int64  writer id; its top bit says that the writer commits transactions
 * 48  int64  sequence: how many rows this writer has sent to this bucket, up to this batch's end
 * 56  int32  length of the extension
 * 60  directory, for each chunk:  int32 column id | int32 length | int32 CRC-32C
 * ..  extension: {@link Statistics}, or nothing
 * ..  chunks, in the directory's order
 * </pre>
 *
 * The chunk with id {@link #KINDS_CHUNK} holds the change kinds; without it all rows are inserts.
 * Each chunk stands alone, so a projection is a new header over some of the same bytes.
 */
public final class Batch {
    public static final int VERSION = 1;

    /** The part of the header before the directory. */
    public static final int FIXED_BYTES = 60;

    static final int KINDS_CHUNK = -1;
    static final int ENTRY_BYTES = 12;

    private static final byte SKIPPED = 1;
    private static final byte PARTIAL = 16;

    private static final int LENGTH = 0;
    private static final int HEADER_CRC = 4;
    private static final int FORMAT = 8;
    private static final int FLAGS = 9;
    private static final int CHUNKS = 10;
    private static final int ROWS = 12;
    private static final int BASE_OFFSET = 16;
    private static final int COMMIT_TIME = 24;
    private static final int LEADER_EPOCH = 32;
    private static final int SCHEMA_ID = 36;
    private static final int WRITER_ID = 40;
    private static final int SEQUENCE = 48;
    private static final int EXTENSION_LENGTH = 56;

    /** Begins at the batch, and holds at least its header. */
    private final ByteBuffer bytes;

    private Batch(ByteBuffer bytes) {
        this.bytes = bytes;
    }

    /** How many bytes {@link #header} needs, given the first {@link #FIXED_BYTES} of a batch. */
    public static int headerLength(ByteBuffer start) {
        Batch batch = new Batch(view(start));
        if (batch.bytes.limit() < FIXED_BYTES) {
            throw corrupt("it is cut short");
        }
        int extension = batch.bytes.getInt(EXTENSION_LENGTH);
        if (batch.chunkCount() > Limits.MAX_COLUMNS + 1
                || extension < 0
                || extension > Limits.MAX_BATCH_BYTES
                || batch.length() < batch.firstChunk()
                || batch.length() > Limits.MAX_BATCH_BYTES) {
            throw corrupt("its header has impossible lengths");
        }
        return batch.firstChunk();
    }

    /** The base offset, if these {@link #FIXED_BYTES} are a batch: a cheap first test for one. */
    public static long claimedBaseOffset(ByteBuffer start) {
        return view(start).getLong(BASE_OFFSET);
    }

    /** The batch at the buffer's position, whose header is checked. Its chunks may be missing. */
    public static Batch header(ByteBuffer start) {
        if (headerLength(start) > start.remaining()) {
            throw corrupt("it is cut short");
        }
        Batch batch = new Batch(view(start));
        if (batch.bytes.getInt(HEADER_CRC) != batch.headerCrc()) {
            throw corrupt("its header fails its checksum");
        }
        Json.requireVersion(Byte.toUnsignedInt(batch.bytes.get(FORMAT)), VERSION, "A batch");
        if ((batch.bytes.get(FLAGS) & ~(SKIPPED | PARTIAL)) != 0) {
            throw FlussLiteException.of(
                    ErrorCode.INCOMPATIBLE,
                    "A batch uses a feature that this fluss-lite does not know. Upgrade it.");
        }
        long length = batch.firstChunk();
        for (int chunk = 0; chunk < batch.chunkCount(); chunk++) {
            length += Integer.toUnsignedLong(batch.chunkLength(chunk));
        }
        if (length != batch.length()
                || (batch.isSkipped() && length != FIXED_BYTES)
                || batch.rowCount() < 1
                || batch.rowCount() > Limits.MAX_BATCH_ROWS) {
            throw corrupt("its header contradicts itself");
        }
        if (batch.baseOffset() < 0 || batch.endOffset() < 0 || batch.commitTimeMillis() < 0) {
            throw corrupt("it has an impossible offset or time");
        }
        return batch;
    }

    /** Takes the next whole batch from the buffer, with every checksum verified. No copy. */
    public static Batch read(ByteBuffer buffer) {
        Batch batch = header(buffer);
        if (batch.length() > buffer.remaining()) {
            throw corrupt("it is cut short");
        }
        int at = batch.firstChunk();
        for (int chunk = 0; chunk < batch.chunkCount(); chunk++) {
            if (batch.crc(at, batch.chunkLength(chunk)) != batch.entryField(chunk, 2)) {
                throw corrupt("column " + batch.chunkId(chunk) + " fails its checksum");
            }
            at += batch.chunkLength(chunk);
        }
        buffer.position(buffer.position() + batch.length());
        return batch;
    }

    /** Reads batches until the buffer is used up. */
    public static List<Batch> readAll(ByteBuffer buffer) {
        List<Batch> batches = new ArrayList<>();
        while (buffer.hasRemaining()) {
            batches.add(read(buffer));
        }
        return batches;
    }

    /** The rows in some sound batches, less the skipped ones. It checks and consumes nothing. */
    public static long countRows(ByteBuffer batches) {
        ByteBuffer all = view(batches);
        long rows = 0;
        for (int at = 0; at < all.limit(); at += all.getInt(at + LENGTH)) {
            rows += (all.get(at + FLAGS) & SKIPPED) == 0 ? all.getInt(at + ROWS) : 0;
        }
        return rows;
    }

    public int length() {
        return bytes.getInt(LENGTH);
    }

    public int rowCount() {
        return bytes.getInt(ROWS);
    }

    public long baseOffset() {
        return bytes.getLong(BASE_OFFSET);
    }

    /** The offset after the last row. */
    public long endOffset() {
        return baseOffset() + rowCount();
    }

    public long commitTimeMillis() {
        return bytes.getLong(COMMIT_TIME);
    }

    public int leaderEpoch() {
        return bytes.getInt(LEADER_EPOCH);
    }

    public int schemaId() {
        return bytes.getInt(SCHEMA_ID);
    }

    public long writerId() {
        return bytes.getLong(WRITER_ID);
    }

    /** A writer id, marked as that of one whose batches may be sent again after a long time. */
    public static long transactional(long writerId) {
        return writerId | Long.MIN_VALUE;
    }

    public static boolean isTransactional(long writerId) {
        return writerId == transactional(writerId);
    }

    public long sequence() {
        return bytes.getLong(SEQUENCE);
    }

    /** Whether it only stands for a batch's offsets: see {@link #skipped}. */
    public boolean isSkipped() {
        return (bytes.get(FLAGS) & SKIPPED) != 0;
    }

    /** Whether its writer left columns out by choice, so that its deletes clear only the others. */
    public boolean isPartial() {
        return (bytes.get(FLAGS) & PARTIAL) != 0;
    }

    /** Makes it {@link #isPartial}, in place. */
    public void markPartial() {
        bytes.put(FLAGS, (byte) (bytes.get(FLAGS) | PARTIAL));
        bytes.putInt(HEADER_CRC, headerCrc());
    }

    /** Whether any row may be other than an insert. */
    public boolean hasKinds() {
        return chunkCount() > 0 && chunkId(0) == KINDS_CHUNK;
    }

    /** The ids of the columns that the batch holds, in its order. */
    public List<Integer> columnIds() {
        return IntStream.range(hasKinds() ? 1 : 0, chunkCount()).mapToObj(this::chunkId).toList();
    }

    /** The bytes of a whole batch, as a new view. */
    public ByteBuffer bytes() {
        return bytes.slice(0, length());
    }

    /** Gives the batch its place in a log, in place. Only the header is checksummed again. */
    public void stamp(long baseOffset, long commitTimeMillis, int leaderEpoch) {
        bytes.putLong(BASE_OFFSET, baseOffset)
                .putLong(COMMIT_TIME, commitTimeMillis)
                .putInt(LEADER_EPOCH, leaderEpoch);
        bytes.putInt(HEADER_CRC, headerCrc());
    }

    /** All that precedes the first chunk, as a new view. */
    public ByteBuffer headerBytes() {
        return bytes.slice(0, firstChunk());
    }

    /** A column's bytes, counted from the start of the batch. */
    public record Chunk(int id, int from, int length) {}

    /** The chunks in their order, that of the change kinds included. */
    public List<Chunk> chunks() {
        List<Chunk> chunks = new ArrayList<>(chunkCount());
        for (int chunk = 0, at = firstChunk(); chunk < chunkCount(); at += chunkLength(chunk++)) {
            chunks.add(new Chunk(chunkId(chunk), at, chunkLength(chunk)));
        }
        return chunks;
    }

    /** Whether a projection onto some columns has a chunk. */
    public static boolean isKept(int chunkId, Set<Integer> columnIds) {
        return chunkId == KINDS_CHUNK || columnIds.contains(chunkId);
    }

    /** A run of bytes, counted from the start of a batch. */
    public record Range(int from, int length) {}

    /** A batch with fewer columns: {@code header}, followed by {@code ranges} of the original. */
    public record Projection(byte[] header, List<Range> ranges, int length) {}

    /**
     * What is sent in place of a batch that a filter skips: its fixed header, marked, and no chunk.
     */
    public Projection skipped() {
        ByteBuffer header = ByteBuffer.allocate(FIXED_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        header.put(bytes.slice(0, FIXED_BYTES))
                .putInt(LENGTH, FIXED_BYTES)
                .put(FLAGS, SKIPPED)
                .putShort(CHUNKS, (short) 0)
                .putInt(EXTENSION_LENGTH, 0);
        header.putInt(HEADER_CRC, new Batch(header).headerCrc());
        return new Projection(header.array(), List.of(), FIXED_BYTES);
    }

    /** What a reader gets of the batch, unless that is all of it. */
    public Optional<Projection> select(Optional<Set<Integer>> columnIds, BatchFilter filter) {
        return filter.skips(this) ? Optional.of(skipped()) : columnIds.map(this::project);
    }

    /** Plans a projection from the header alone. Neighbouring chunks make one range. */
    public Projection project(Set<Integer> columnIds) {
        ByteBuffer header = ByteBuffer.allocate(firstChunk()).order(ByteOrder.LITTLE_ENDIAN);
        header.put(bytes.slice(0, FIXED_BYTES));
        List<Range> ranges = new ArrayList<>();
        int chunkBytes = 0;
        int at = firstChunk();
        for (int chunk = 0; chunk < chunkCount(); chunk++) {
            int length = chunkLength(chunk);
            if (isKept(chunkId(chunk), columnIds)) {
                header.put(bytes.slice(FIXED_BYTES + chunk * ENTRY_BYTES, ENTRY_BYTES));
                Range last = ranges.isEmpty() ? null : ranges.get(ranges.size() - 1);
                if (last != null && last.from() + last.length() == at) {
                    ranges.set(ranges.size() - 1, new Range(last.from(), last.length() + length));
                } else {
                    ranges.add(new Range(at, length));
                }
                chunkBytes += length;
            }
            at += length;
        }
        int length = header.position() + chunkBytes;
        header.putInt(LENGTH, length)
                .putShort(CHUNKS, (short) ((header.position() - FIXED_BYTES) / ENTRY_BYTES))
                .putInt(EXTENSION_LENGTH, 0);
        header.putInt(HEADER_CRC, new Batch(header).headerCrc());
        return new Projection(Arrays.copyOf(header.array(), header.position()), ranges, length);
    }

    /**
     * Writes the header into an array that holds the extension and the chunks already.
     *
     * @param chunkEnds where each chunk ends; the first begins right after the extension
     */
    static void writeHeader(
            byte[] array,
            int[] chunkIds,
            int[] chunkEnds,
            int extensionBytes,
            int rows,
            int schemaId,
            long writerId,
            long sequence) {
        Batch batch = new Batch(view(ByteBuffer.wrap(array)));
        Arrays.fill(array, 0, FIXED_BYTES, (byte) 0);
        batch.bytes
                .putInt(LENGTH, array.length)
                .put(FORMAT, (byte) VERSION)
                .putShort(CHUNKS, (short) chunkIds.length)
                .putInt(ROWS, rows)
                .putInt(SCHEMA_ID, schemaId)
                .putLong(WRITER_ID, writerId)
                .putLong(SEQUENCE, sequence)
                .putInt(EXTENSION_LENGTH, extensionBytes);
        int at = batch.firstChunk();
        for (int chunk = 0; chunk < chunkIds.length; chunk++) {
            int entry = FIXED_BYTES + chunk * ENTRY_BYTES;
            int length = chunkEnds[chunk] - at;
            batch.bytes
                    .putInt(entry, chunkIds[chunk])
                    .putInt(entry + Integer.BYTES, length)
                    .putInt(entry + 2 * Integer.BYTES, batch.crc(at, length));
            at += length;
        }
        batch.bytes.putInt(HEADER_CRC, batch.headerCrc());
    }

    ByteBuffer extension() {
        int length = bytes.getInt(EXTENSION_LENGTH);
        return bytes.slice(firstChunk() - length, length).order(ByteOrder.LITTLE_ENDIAN);
    }

    int chunkCount() {
        return Short.toUnsignedInt(bytes.getShort(CHUNKS));
    }

    int chunkId(int chunk) {
        return entryField(chunk, 0);
    }

    int chunkLength(int chunk) {
        return entryField(chunk, 1);
    }

    int firstChunk() {
        return FIXED_BYTES + chunkCount() * ENTRY_BYTES + bytes.getInt(EXTENSION_LENGTH);
    }

    static FlussLiteException corrupt(String reason) {
        return FlussLiteException.of(ErrorCode.CORRUPT, "A batch is corrupt: %s.", reason);
    }

    private int entryField(int chunk, int field) {
        return bytes.getInt(FIXED_BYTES + chunk * ENTRY_BYTES + field * Integer.BYTES);
    }

    private int headerCrc() {
        return crc(FORMAT, firstChunk() - FORMAT);
    }

    private int crc(int from, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes.slice(from, length));
        return (int) crc.getValue();
    }

    private static ByteBuffer view(ByteBuffer start) {
        return start.slice().order(ByteOrder.LITTLE_ENDIAN);
    }
}
