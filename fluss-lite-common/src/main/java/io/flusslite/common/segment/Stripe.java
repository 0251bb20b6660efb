package io.flusslite.common.segment;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A few megabytes of consecutive batches, with their bytes sorted by column:
 *
 * <pre>
 * every batch's header | every chunk of one column | every chunk of the next | ...
 * </pre>
 *
 * So one request reads a column of many batches, however small they are. No byte is changed, and
 * the batches' own checksums cover them all.
 *
 * @param runs the columns, in the order in which they follow the headers
 */
public record Stripe(long endOffset, long lastCommitTimeMillis, int headerBytes, List<Run> runs) {
    /** The size at which a stripe is ended. One batch can make it larger. */
    public static final int TARGET_BYTES = 4 << 20;

    /** Ranges this close are read as one, since a request costs more than the bytes between. */
    static final int MAX_GAP_BYTES = 128 << 10;

    /** All the chunks of one column. */
    public record Run(int columnId, int bytes) {}

    /** A stripe and its bytes. */
    public record Encoded(Stripe stripe, byte[] bytes) {}

    /** Reads a range that is counted from the start of the stripe. */
    interface Source {
        byte[] read(int position, int length) throws IOException;
    }

    /** Rearranges whole batches, of which there must be one. */
    public static Encoded encode(List<Batch> batches) {
        Map<Integer, List<ByteBuffer>> columns = new LinkedHashMap<>();
        ByteBuffer out = ByteBuffer.allocate(batches.stream().mapToInt(Batch::length).sum());
        for (Batch batch : batches) {
            ByteBuffer bytes = batch.bytes();
            out.put(batch.headerBytes());
            for (Batch.Chunk chunk : batch.chunks()) {
                columns.computeIfAbsent(chunk.id(), id -> new ArrayList<>())
                        .add(bytes.slice(chunk.from(), chunk.length()));
            }
        }
        int headerBytes = out.position();
        List<Run> runs = new ArrayList<>();
        columns.forEach(
                (id, chunks) -> {
                    int start = out.position();
                    chunks.forEach(out::put);
                    runs.add(new Run(id, out.position() - start));
                });
        Batch last = batches.get(batches.size() - 1);
        return new Encoded(
                new Stripe(last.endOffset(), last.commitTimeMillis(), headerBytes, runs),
                out.array());
    }

    int length() {
        return headerBytes + runs.stream().mapToInt(Run::bytes).sum();
    }

    /**
     * Reads the wanted columns, or all if absent, and puts the batches together again, verified.
     */
    List<Batch> read(Source source, Optional<Set<Integer>> columnIds) throws IOException {
        Predicate<Integer> wanted = id -> columnIds.map(ids -> Batch.isKept(id, ids)).orElse(true);
        Map<Integer, ByteBuffer> columns = new HashMap<>();
        ByteBuffer headers = fetch(source, wanted, columns);
        List<Batch> batches = new ArrayList<>();
        while (headers.hasRemaining()) {
            Batch header = Batch.header(headers);
            ByteBuffer original = header.headerBytes();
            headers.position(headers.position() + original.remaining());
            Optional<Batch.Projection> part = columnIds.map(header::project);
            ByteBuffer batch =
                    ByteBuffer.allocate(part.map(Batch.Projection::length).orElse(header.length()));
            batch.put(part.map(p -> ByteBuffer.wrap(p.header())).orElse(original));
            for (Batch.Chunk chunk : header.chunks()) {
                if (wanted.test(chunk.id())) {
                    batch.put(take(columns.get(chunk.id()), chunk.length()));
                }
            }
            batches.add(Batch.read(batch.flip()));
        }
        return batches;
    }

    /** Returns the headers, and puts each wanted run into {@code columns}. */
    private ByteBuffer fetch(
            Source source, Predicate<Integer> wanted, Map<Integer, ByteBuffer> columns)
            throws IOException {
        // The parts to read, by position: first the headers, then the runs.
        NavigableMap<Integer, Integer> lengths = new TreeMap<>(Map.of(0, headerBytes));
        Map<Integer, Integer> positions = new HashMap<>();
        int position = headerBytes;
        for (Run run : runs) {
            if (wanted.test(run.columnId())) {
                lengths.put(position, run.bytes());
                positions.put(run.columnId(), position);
            }
            position += run.bytes();
        }
        Map<Integer, ByteBuffer> parts = new HashMap<>();
        while (!lengths.isEmpty()) {
            int from = lengths.firstKey();
            int to = from;
            Map<Integer, Integer> near = new HashMap<>();
            while (!lengths.isEmpty() && lengths.firstKey() - to <= MAX_GAP_BYTES) {
                Map.Entry<Integer, Integer> part = lengths.pollFirstEntry();
                near.put(part.getKey(), part.getValue());
                to = part.getKey() + part.getValue();
            }
            ByteBuffer range = ByteBuffer.wrap(source.read(from, to - from));
            near.forEach((at, length) -> parts.put(at, range.slice(at - from, length)));
        }
        positions.forEach((id, at) -> columns.put(id, requireNonNull(parts.get(at))));
        return requireNonNull(parts.get(0));
    }

    private static ByteBuffer take(@Nullable ByteBuffer run, int length) {
        if (run == null || run.remaining() < length) {
            throw FlussLiteException.of(
                    ErrorCode.CORRUPT, "Its batches do not match its directory.");
        }
        ByteBuffer chunk = run.slice(run.position(), length);
        run.position(run.position() + length);
        return chunk;
    }
}
