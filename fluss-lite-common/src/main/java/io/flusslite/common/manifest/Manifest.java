package io.flusslite.common.manifest;

import io.flusslite.common.error.FlussLiteException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A bucket's remote log: segments whose objects may overlap, shown as one log in which each offset
 * belongs to one segment. Immutable; {@link #trimAndMerge} is the only way to another one.
 *
 * <p>Logical ranges rise and never overlap. A merge leaves no gap between them, but a manifest that
 * Apache Fluss wrote may have some.
 */
public final class Manifest {
    /** Offsets, half-open, that lie between two segments and in neither. */
    public record Gap(long startOffset, long endOffset) {}

    private final ManifestOwner owner;
    private final List<RemoteSegment> segments;
    private final OptionalLong highestCopiedEndOffset;
    private final SegmentIndex index;

    /** Refuses segments that do not form a log, or that end past the highest offset. */
    Manifest(
            ManifestOwner owner,
            List<RemoteSegment> segments,
            OptionalLong highestCopiedEndOffset) {
        this.owner = owner;
        this.segments = List.copyOf(segments);
        this.highestCopiedEndOffset = highestCopiedEndOffset;
        requireConsistent();
        this.index = new SegmentIndex(this.segments);
    }

    public static Manifest empty(ManifestOwner owner) {
        return new Manifest(owner, List.of(), OptionalLong.empty());
    }

    public ManifestOwner owner() {
        return owner;
    }

    /** In the order of their logical ranges. */
    public List<RemoteSegment> segments() {
        return segments;
    }

    /** The first offset that readers see; none if there is no segment. */
    public OptionalLong startOffset() {
        return segments.isEmpty()
                ? OptionalLong.empty()
                : OptionalLong.of(segments.get(0).logicalStartOffset());
    }

    /** The offset after the last that readers see; none if there is no segment. */
    public OptionalLong endOffset() {
        return endOf(segments);
    }

    /** Where copying resumes. It never falls, and outlives the segments that raised it. */
    public OptionalLong highestCopiedEndOffset() {
        return highestCopiedEndOffset;
    }

    /**
     * Takes out the deleted segments, matched by id, then puts in the added ones in order of
     * physical start. An addition that reaches no further than the log is left out. One that does
     * takes over from its own start, though it never brings back offsets that have expired.
     *
     * <p>A deleted segment that is not here is passed over, so a change can be made twice.
     *
     * @throws FlussLiteException INVALID_ARGUMENT if the deleted segments are not a prefix, or an
     *     addition would leave a gap
     */
    public Manifest trimAndMerge(
            Collection<RemoteSegment> deleted, Collection<RemoteSegment> added) {
        List<RemoteSegment> log = new ArrayList<>(without(deleted));
        List<RemoteSegment> additions = new ArrayList<>(added);
        additions.sort(Comparator.comparingLong(RemoteSegment::startOffset));
        additions.forEach(addition -> extend(log, addition));
        Set<String> addedIds = idsOf(added);
        requireDistinctIds(
                log.stream().filter(segment -> addedIds.contains(segment.id())).toList());
        OptionalLong highest =
                LongStream.concat(highestCopiedEndOffset.stream(), endOf(log).stream()).max();
        return new Manifest(owner, log, highest);
    }

    /** The segment whose logical range holds an offset. O(log n). */
    public Optional<RemoteSegment> segmentAt(long offset) {
        return index.contiguousFrom(offset).stream().findFirst();
    }

    /**
     * The segments for one fetch: the one that holds an offset, and those after it for as long as
     * each object starts where the last one ends. Empty if none holds it. O(log n).
     */
    public List<RemoteSegment> contiguousFrom(long offset) {
        return index.contiguousFrom(offset);
    }

    /**
     * The segments to search, in order, for the first record at or after a time; empty if all are
     * older. A hit at or past a segment's logical end does not count, and the search goes on. A hit
     * below its logical start gives that start. O(log n) where timestamps rise.
     */
    public List<RemoteSegment> candidatesAt(long timestampMillis) {
        return index.candidatesAt(timestampMillis);
    }

    public List<Gap> gaps() {
        return IntStream.range(1, segments.size())
                .mapToObj(
                        i ->
                                new Gap(
                                        segments.get(i - 1).logicalEndOffset(),
                                        segments.get(i).logicalStartOffset()))
                .filter(gap -> gap.startOffset() < gap.endOffset())
                .toList();
    }

    static OptionalLong endOf(List<RemoteSegment> log) {
        return log.isEmpty() ? OptionalLong.empty() : OptionalLong.of(last(log).logicalEndOffset());
    }

    /** An id names objects, so deleting one of two segments that shared it would lose the other. */
    static void requireDistinctIds(List<RemoteSegment> segments) {
        Set<String> seen = new HashSet<>();
        for (RemoteSegment segment : segments) {
            if (!seen.add(segment.id())) {
                throw FlussLiteException.invalid("Two segments have the id %s.", segment.id());
            }
        }
    }

    private static Set<String> idsOf(Collection<RemoteSegment> segments) {
        return segments.stream().map(RemoteSegment::id).collect(Collectors.toSet());
    }

    private List<RemoteSegment> without(Collection<RemoteSegment> deleted) {
        Set<String> ids = idsOf(deleted);
        int expired = 0;
        while (expired < segments.size() && ids.contains(segments.get(expired).id())) {
            expired++;
        }
        List<RemoteSegment> kept = segments.subList(expired, segments.size());
        for (RemoteSegment segment : kept) {
            if (ids.contains(segment.id())) {
                throw FlussLiteException.invalid(
                        "Cannot delete the segment at offset %d while the one at offset %d stays: expiry takes a prefix of the log.",
                        segment.logicalStartOffset(), kept.get(0).logicalStartOffset());
            }
        }
        return kept;
    }

    private void extend(List<RemoteSegment> log, RemoteSegment addition) {
        // Whatever was copied once and lies below the log's start has expired.
        long floor =
                log.isEmpty() ? highestCopiedEndOffset.orElse(0) : log.get(0).logicalStartOffset();
        long end = endOf(log).orElse(floor);
        if (addition.logicalEndOffset() <= end) {
            return;
        }
        long start = Math.max(addition.logicalStartOffset(), floor);
        if (!log.isEmpty() && start > end) {
            throw FlussLiteException.invalid(
                    "Segment %s would leave a gap: the remote log ends at offset %d, and it starts at offset %d.",
                    addition.id(), end, start);
        }
        while (!log.isEmpty() && last(log).logicalStartOffset() >= start) {
            log.remove(log.size() - 1);
        }
        if (!log.isEmpty() && last(log).logicalEndOffset() > start) {
            RemoteSegment overlapped = last(log);
            log.set(
                    log.size() - 1,
                    overlapped.withLogicalRange(overlapped.logicalStartOffset(), start));
        }
        log.add(addition.withLogicalRange(start, addition.logicalEndOffset()));
    }

    private void requireConsistent() {
        long end = 0;
        for (RemoteSegment segment : segments) {
            if (segment.logicalStartOffset() < end) {
                throw FlussLiteException.invalid(
                        "Logical ranges overlap: segment %s starts at offset %d, but the one before it ends at offset %d.",
                        segment.id(), segment.logicalStartOffset(), end);
            }
            end = segment.logicalEndOffset();
        }
        if (highestCopiedEndOffset.orElse(0) < end) {
            throw FlussLiteException.invalid(
                    "The highest copied end offset is below the end of the log, offset %d.", end);
        }
    }

    private static RemoteSegment last(List<RemoteSegment> log) {
        return log.get(log.size() - 1);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Manifest that
                && owner.equals(that.owner)
                && highestCopiedEndOffset.equals(that.highestCopiedEndOffset)
                && segments.equals(that.segments);
    }

    @Override
    public int hashCode() {
        return Objects.hash(owner, highestCopiedEndOffset, segments);
    }

    @Override
    public String toString() {
        return "Manifest[" + owner + ", " + segments + ", highest=" + highestCopiedEndOffset + "]";
    }
}
