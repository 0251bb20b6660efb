package io.flusslite.common.segment;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.batch.BatchFilter;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.manifest.RemoteSegment;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Reads remote segments within their logical bounds, and only the columns that are asked for. What
 * it returns has passed its checksums; damage is CORRUPT, and names the object. Thread-safe.
 */
public final class RemoteLogReader {
    private static final int MAX_CACHED_DIRECTORIES = 128;

    /** A read of few columns of many small segments must still end soon. */
    private static final int MAX_STRIPES_FOR_READ = 8;

    private final RemoteFiles files;

    /** The least recently used first. */
    private final Map<SegmentKeys, SegmentDirectory> directories =
            new LinkedHashMap<>(16, 0.75f, true);

    public RemoteLogReader(RemoteFiles files) {
        this.files = files;
    }

    /** As many of the segments as one read can reach. */
    public static List<RemoteSegment> reachable(List<RemoteSegment> contiguous) {
        return List.copyOf(
                contiguous.subList(0, Math.min(contiguous.size(), MAX_STRIPES_FOR_READ)));
    }

    /**
     * Reads from an offset in the first segment on, in whole stripes, until it has {@code
     * wantedBytes}. So it returns at least one batch, and may return several megabytes more.
     *
     * @param prefix the key prefix of the bucket
     * @param contiguous segments of which each begins where the one before ends, physically
     * @param columnIds all columns if absent
     * @param filter the chunks of a batch that it skips are not asked for
     */
    public LogSlice read(
            String prefix,
            List<RemoteSegment> contiguous,
            long offset,
            Optional<Set<Integer>> columnIds,
            BatchFilter filter,
            int wantedBytes)
            throws IOException {
        List<ByteBuffer> batches = new ArrayList<>();
        long next = offset;
        long bytes = 0;
        int segmentIndex = 0;
        for (int stripes = 0; stripes < MAX_STRIPES_FOR_READ; stripes++) {
            RemoteSegment segment = contiguous.get(segmentIndex);
            SegmentKeys keys = new SegmentKeys(prefix, segment.id());
            long from = next;
            try {
                for (Batch batch :
                        readStripe(keys, stripe -> stripe.endOffset() > from, columnIds, filter)) {
                    if (batch.baseOffset() <= next
                            && next < Math.min(batch.endOffset(), segment.logicalEndOffset())) {
                        batches.add(batch.bytes());
                        bytes += filter.weigh(batch.length());
                        next = Math.min(batch.endOffset(), segment.logicalEndOffset());
                    }
                }
                if (next == from) {
                    throw damaged(keys.data(), "It does not hold offset " + from + ".");
                }
            } catch (IOException | FlussLiteException e) {
                if (batches.isEmpty()) {
                    throw e;
                }
                break; // The reader gets what is sound, and meets the fault with its next read.
            }
            boolean segmentEnded = next == segment.logicalEndOffset();
            if (bytes >= wantedBytes
                    || (segmentEnded
                            && (segment.isEndClipped() || ++segmentIndex == contiguous.size()))) {
                break;
            }
        }
        return new LogSlice(batches, next);
    }

    /** The first offset in the candidates that was committed at or after a time. */
    public OptionalLong offsetAt(String prefix, List<RemoteSegment> candidates, long timeMillis)
            throws IOException {
        for (RemoteSegment segment : candidates) {
            List<Batch> batches =
                    readStripe(
                            new SegmentKeys(prefix, segment.id()),
                            stripe -> stripe.lastCommitTimeMillis() >= timeMillis,
                            Optional.of(Set.of()),
                            BatchFilter.NONE);
            OptionalLong hit =
                    batches.stream()
                            .filter(batch -> batch.commitTimeMillis() >= timeMillis)
                            .mapToLong(
                                    batch ->
                                            Math.max(
                                                    batch.baseOffset(),
                                                    segment.logicalStartOffset()))
                            .findFirst();
            if (hit.orElse(Long.MAX_VALUE) < segment.logicalEndOffset()) {
                return hit;
            }
        }
        return OptionalLong.empty();
    }

    /** The batches of the first stripe that passes the test, or none. */
    private List<Batch> readStripe(
            SegmentKeys keys,
            Predicate<Stripe> test,
            Optional<Set<Integer>> columnIds,
            BatchFilter filter)
            throws IOException {
        long position = 0;
        for (Stripe stripe : directory(keys).stripes()) {
            if (test.test(stripe)) {
                long start = position;
                try {
                    return stripe.read(
                            (at, length) -> files.read(keys.data(), start + at, length),
                            columnIds,
                            filter);
                } catch (EOFException e) {
                    throw damaged(keys.data(), "It is cut short.");
                } catch (FlussLiteException e) {
                    throw e.code() == ErrorCode.CORRUPT
                            ? damaged(keys.data(), String.valueOf(e.getMessage()))
                            : e;
                }
            }
            position += stripe.length();
        }
        return List.of();
    }

    private SegmentDirectory directory(SegmentKeys keys) throws IOException {
        synchronized (directories) {
            SegmentDirectory cached = directories.get(keys);
            if (cached != null) {
                return cached;
            }
        }
        SegmentDirectory loaded =
                SegmentDirectory.decode(
                        files.read(keys.directory()),
                        "The remote object " + files.locate(keys.directory()));
        synchronized (directories) {
            directories.put(keys, loaded);
            if (directories.size() > MAX_CACHED_DIRECTORIES) {
                directories.remove(directories.keySet().iterator().next());
            }
        }
        return loaded;
    }

    private FlussLiteException damaged(String key, String how) {
        return FlussLiteException.of(
                ErrorCode.CORRUPT,
                "The remote object %s is damaged. %s Restore it from a backup.",
                files.locate(key),
                how);
    }
}
