package io.flusslite.server.log;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.batch.BatchFilter;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.UsageMessages.Span;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A log up to some offset. Immutable, so any thread reads it without waiting for the writer. */
public final class LogView {
    private final List<Segment> segments;
    private final long startOffset;
    private final long endOffset;

    /** Sees each batch from some offset on, and says whether to go on. */
    private interface Visitor {
        boolean visit(SegmentReader reader, long position, Batch header) throws IOException;
    }

    /**
     * How much one read returns.
     *
     * @param columnIds all columns if absent
     * @param filter says which batches are skipped, and what each counts towards the limits
     * @param firstBatchBytes the limit on the first batch alone, which may exceed {@code maxBytes}
     */
    public record ReadLimit(
            Optional<Set<Integer>> columnIds,
            BatchFilter filter,
            int maxBytes,
            int firstBatchBytes) {
        /** All columns, and always at least one batch. */
        public static ReadLimit about(int maxBytes) {
            return new ReadLimit(Optional.empty(), BatchFilter.NONE, maxBytes, Integer.MAX_VALUE);
        }

        /** How many of the batches, from the first on, are within the limit. */
        public int countWithin(List<ByteBuffer> batches) {
            long bytes = 0;
            for (int count = 0; count < batches.size(); count++) {
                bytes += filter.weigh(batches.get(count).remaining());
                if (!admits(count, bytes)) {
                    return count;
                }
            }
            return batches.size();
        }

        private boolean admits(int index, long totalBytes) {
            return totalBytes <= (index == 0 ? firstBatchBytes : maxBytes);
        }
    }

    /**
     * A segment that will not change any more, and is committed to its end.
     *
     * @param stateAtEnd the file with the {@link BucketState} after it
     */
    public record Sealed(LogView view, Path file, Path stateAtEnd) {
        public long endOffset() {
            return view.endOffset();
        }
    }

    LogView(List<Segment> segments, long startOffset, long endOffset) {
        this.segments = segments;
        this.startOffset = startOffset;
        this.endOffset = endOffset;
    }

    /** The log of a bucket that has never been written. */
    public static LogView empty() {
        return new LogView(List.of(), 0, 0);
    }

    public long startOffset() {
        return startOffset;
    }

    public long endOffset() {
        return endOffset;
    }

    /** This log without what lies below an offset. */
    public LogView from(long offset) {
        return offset <= startOffset
                ? this
                : new LogView(segments, Math.min(offset, endOffset), endOffset);
    }

    /** This log without what lies at or past an offset, which is the start of a batch. */
    public LogView upTo(long offset) {
        return offset >= endOffset
                ? this
                : new LogView(segments, Math.min(startOffset, offset), offset);
    }

    List<Segment> segments() {
        return segments;
    }

    /** The state before the first segment. */
    public BucketState.Saved stateAtStart() throws IOException {
        return segments.isEmpty()
                ? BucketState.Saved.blank(startOffset)
                : segments.get(0).stateBefore();
    }

    /** The first offset of each segment, the active one included. */
    public List<Long> segmentStarts() {
        return segments.stream().map(Segment::baseOffset).toList();
    }

    /** The segments that hold any of it, with the sizes of their files. */
    public List<Span> spans() {
        List<Span> spans = new ArrayList<>();
        for (int i = 0; i < segments.size(); i++) {
            Segment segment = segments.get(i);
            long end =
                    i + 1 < segments.size()
                            ? Math.min(segments.get(i + 1).baseOffset(), endOffset)
                            : endOffset;
            long start = Math.max(segment.baseOffset(), startOffset);
            if (start < end) {
                spans.add(
                        new Span(
                                segment.baseOffset(),
                                end,
                                start,
                                end,
                                segment.logFile().toFile().length(),
                                1));
            }
        }
        return spans;
    }

    public List<Sealed> sealed() {
        List<Sealed> sealed = new ArrayList<>();
        for (int i = 1; i < segments.size() && segments.get(i).baseOffset() <= endOffset; i++) {
            Segment segment = segments.get(i - 1);
            Segment next = segments.get(i);
            LogView view = new LogView(List.of(segment), segment.baseOffset(), next.baseOffset());
            sealed.add(new Sealed(view, segment.logFile(), next.stateFile()));
        }
        return sealed;
    }

    /** Whole batches, beginning with the one that holds an offset within the log. */
    public List<ByteBuffer> read(long offset, ReadLimit limit) throws IOException {
        List<ByteBuffer> batches = new ArrayList<>();
        long[] bytes = {0};
        Visitor collect =
                (reader, position, header) -> {
                    Batch.Projection part =
                            header.select(limit.columnIds(), limit.filter()).orElse(null);
                    bytes[0] +=
                            limit.filter().weigh(part == null ? header.length() : part.length());
                    if (!limit.admits(batches.size(), bytes[0])) {
                        return false;
                    }
                    return batches.add(
                            part == null
                                    ? reader.whole(position, header)
                                    : reader.projected(position, part));
                };
        try {
            walk(offset, collect);
        } catch (FlussLiteException damage) {
            if (batches.isEmpty()) { // Otherwise the reader gets what is sound, and meets it next.
                throw damage;
            }
        }
        return batches;
    }

    /** The first offset that was committed at or after a time, or else the end. */
    public long offsetAt(long timeMillis) throws IOException {
        long from = startOffset;
        for (Segment segment : segments) {
            from = Math.max(from, segment.index().offsetBefore(timeMillis).orElse(from));
        }
        return Math.max(
                startOffset,
                walk(from, (reader, position, header) -> header.commitTimeMillis() < timeMillis));
    }

    /** The stored size of the records in {@code [from, to)}, to within a batch at each end. */
    public long bytesBetween(long from, long to) throws IOException {
        return from >= to ? 0 : bytesFrom(from) - bytesFrom(to);
    }

    private long bytesFrom(long offset) throws IOException {
        long from = Math.max(offset, startOffset);
        if (segments.isEmpty()) {
            return 0;
        }
        long[] bytes = {0};
        long last = Math.min(from, endOffset - 1);
        walk(
                Math.max(last, startOffset),
                (reader, position, header) -> {
                    bytes[0] -= from < endOffset ? position : position + header.length();
                    return false;
                });
        for (int i = segmentOf(Math.max(last, startOffset)); i < segments.size(); i++) {
            bytes[0] += Files.size(segments.get(i).logFile());
        }
        return bytes[0];
    }

    /** Returns the first offset of the batch at which the visitor stopped, or else the end. */
    private long walk(long from, Visitor visitor) throws IOException {
        long next = from;
        while (next < endOffset) {
            int index = segmentOf(next);
            Segment segment = segments.get(index);
            long segmentEnd =
                    index + 1 < segments.size() ? segments.get(index + 1).baseOffset() : endOffset;
            long position = segment.index().positionFor(next);
            try (SegmentReader reader = new SegmentReader(segment)) {
                while (next < Math.min(segmentEnd, endOffset)) {
                    Batch header = reader.header(position);
                    if (header.baseOffset() > next) {
                        throw FlussLiteException.of(
                                ErrorCode.CORRUPT,
                                "The batch there has the offset %d.",
                                header.baseOffset());
                    }
                    if (header.endOffset() > next && !visitor.visit(reader, position, header)) {
                        return header.baseOffset();
                    }
                    next = Math.max(next, header.endOffset());
                    position += header.length();
                }
            } catch (FlussLiteException e) {
                throw e.during(
                        "Cannot read offset %d at byte %d of %s; restore that file from a backup"
                                .formatted(next, position, segment.logFile()));
            }
        }
        return endOffset;
    }

    /** The last segment that begins at or below an offset. */
    private int segmentOf(long offset) {
        int low = 0;
        int high = segments.size() - 1;
        while (low < high) {
            int middle = (low + high + 1) >>> 1;
            if (segments.get(middle).baseOffset() <= offset) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }
}
