package io.flusslite.common.segment;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.batch.BatchFilter;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.type.Limits;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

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

    /** All the chunks of one column. */
    public record Run(int columnId, int bytes) {}

    /** Refuses sizes that no stripe has, before a reader makes room for them. */
    public Stripe {
        runs = List.copyOf(runs);
        if (headerBytes < Batch.FIXED_BYTES
                || runs.stream().anyMatch(run -> run.bytes() < 0)
                || headerBytes + runs.stream().mapToLong(Run::bytes).sum()
                        > TARGET_BYTES + Limits.MAX_BATCH_BYTES) {
            throw new IllegalArgumentException("A stripe has impossible lengths.");
        }
    }

    /** A stripe and its bytes. */
    public record Encoded(Stripe stripe, byte[] bytes) {}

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

    /** A batch as it is returned: a header, and where its chunks lie in the stripe. */
    private record Plan(ByteBuffer header, List<Batch.Range> chunks) {
        Batch assemble(ByteRanges bytes) {
            ByteBuffer batch =
                    ByteBuffer.allocate(
                            header.remaining()
                                    + chunks.stream().mapToInt(Batch.Range::length).sum());
            batch.put(header);
            chunks.forEach(chunk -> batch.put(bytes.get(chunk)));
            return Batch.read(batch.flip());
        }
    }

    /**
     * Reads the wanted columns, or all if absent, and puts the batches together again, verified.
     * With a filter the headers come first, since they say which chunks are needed.
     */
    List<Batch> read(ByteRanges.Source source, Optional<Set<Integer>> columnIds, BatchFilter filter)
            throws IOException {
        Predicate<Integer> wanted = id -> columnIds.map(ids -> Batch.isKept(id, ids)).orElse(true);
        Batch.Range allHeaders = new Batch.Range(0, headerBytes);
        List<Batch.Range> first = new ArrayList<>(List.of(allHeaders));
        Map<Integer, Batch.Range> unread = new HashMap<>();
        int position = headerBytes;
        for (Run run : runs) {
            if (wanted.test(run.columnId())) {
                unread.put(run.columnId(), new Batch.Range(position, run.bytes()));
            }
            position += run.bytes();
        }
        if (filter.skipsNothing()) {
            first.addAll(unread.values());
        }
        ByteRanges bytes = new ByteRanges(source, TARGET_BYTES);
        bytes.load(first);

        List<Plan> plans = new ArrayList<>();
        for (ByteBuffer headers = bytes.get(allHeaders); headers.hasRemaining(); ) {
            Batch header = Batch.header(headers);
            ByteBuffer original = header.headerBytes();
            headers.position(headers.position() + original.remaining());
            List<Batch.Range> chunks = new ArrayList<>();
            for (Batch.Chunk chunk : header.chunks()) {
                if (wanted.test(chunk.id())) {
                    chunks.add(take(unread, chunk));
                }
            }
            plans.add(
                    filter.skips(header)
                            ? new Plan(ByteBuffer.wrap(header.skipped().header()), List.of())
                            : new Plan(
                                    columnIds
                                            .map(
                                                    ids ->
                                                            ByteBuffer.wrap(
                                                                    header.project(ids).header()))
                                            .orElse(original),
                                    chunks));
        }
        if (!filter.skipsNothing()) {
            bytes.load(plans.stream().flatMap(plan -> plan.chunks().stream()).toList());
        }
        return plans.stream().map(plan -> plan.assemble(bytes)).toList();
    }

    /** Takes a chunk off the front of what is left of its column's run. */
    private static Batch.Range take(Map<Integer, Batch.Range> unread, Batch.Chunk chunk) {
        Batch.Range run = unread.get(chunk.id());
        if (run == null || run.length() < chunk.length()) {
            throw FlussLiteException.of(
                    ErrorCode.CORRUPT, "Its batches do not match its directory.");
        }
        unread.put(
                chunk.id(),
                new Batch.Range(run.from() + chunk.length(), run.length() - chunk.length()));
        return new Batch.Range(run.from(), chunk.length());
    }
}
