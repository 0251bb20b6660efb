package io.flusslite.common.protocol;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Messages about what tables hold and do. Any node answers, for its own share of the buckets. */
public final class UsageMessages {
    private UsageMessages() {}

    /** Asks for the sizes and traffic of some tables. */
    public record MeasureTables(List<Long> tableIds) {
        /** More than a cluster can have. */
        private static final int MAX_TABLES = 16_384;

        public MeasureTables {
            requireAtMost(MAX_TABLES, tableIds, "tables");
        }
    }

    /** One for each table that was asked for. */
    public record Usages(List<Usage> tables) {}

    /**
     * A node's share of a table. The shares of all nodes add up to the table.
     *
     * @param measuredBuckets those that it leads and has counted in the rows and the remote bytes
     * @param unmeasuredBuckets those that it leads and could not count in time
     * @param localBytes on its disk, also for buckets that it follows
     * @param total since the node started
     */
    public record Usage(
            long tableId,
            int measuredBuckets,
            int unmeasuredBuckets,
            long rows,
            long localBytes,
            long remoteBytes,
            long snapshotBytes,
            Traffic total,
            Traffic perSecond) {
        public static Usage none(long tableId) {
            return new Usage(tableId, 0, 0, 0, 0, 0, 0, Traffic.NONE, Traffic.NONE);
        }

        public Usage plus(Usage other) {
            return new Usage(
                    tableId,
                    measuredBuckets + other.measuredBuckets,
                    unmeasuredBuckets + other.unmeasuredBuckets,
                    rows + other.rows,
                    localBytes + other.localBytes,
                    remoteBytes + other.remoteBytes,
                    snapshotBytes + other.snapshotBytes,
                    total.plus(other.total),
                    perSecond.plus(other.perSecond));
        }
    }

    /** What clients have written and read, in all or per second. Bytes are those of the batches. */
    public record Traffic(
            double rowsWritten,
            double bytesWritten,
            double rowsRead,
            double bytesRead,
            double lookups) {
        public static final Traffic NONE = new Traffic(0, 0, 0, 0, 0);

        public Traffic plus(Traffic other) {
            return new Traffic(
                    rowsWritten + other.rowsWritten,
                    bytesWritten + other.bytesWritten,
                    rowsRead + other.rowsRead,
                    bytesRead + other.bytesRead,
                    lookups + other.lookups);
        }

        public Traffic times(double factor) {
            return new Traffic(
                    rowsWritten * factor,
                    bytesWritten * factor,
                    rowsRead * factor,
                    bytesRead * factor,
                    lookups * factor);
        }
    }

    /** Asks where the records of some buckets lie. */
    public record MapBuckets(List<BucketId> buckets) {
        public static final int MAX_BUCKETS = 100;

        public MapBuckets {
            requireAtMost(MAX_BUCKETS, buckets, "buckets");
        }
    }

    /** Those that the node leads. */
    public record BucketMaps(List<BucketMap> buckets) {}

    /** A bucket's contents, as its leader sees them. */
    public record BucketMap(BucketId bucket, Contents contents) {}

    /**
     * The readable log is {@code [startOffset, endOffset)}. Each list has the oldest first.
     *
     * @param snapshots the newest of the {@code snapshotCount}
     * @param remote absent while the remote store does not give the manifest
     */
    public record Contents(
            long startOffset,
            long endOffset,
            int snapshotCount,
            List<SizedSnapshot> snapshots,
            Optional<List<Span>> remote,
            List<Span> local) {}

    /** A snapshot, and the size of its files, which others may share. */
    public record SizedSnapshot(long id, long logOffset, long rows, long bytes) {}

    /**
     * One segment, or several old ones taken together. It stores {@code [startOffset, endOffset)},
     * and serves the logical range. The rest has expired, or another segment overlaps it.
     */
    public record Span(
            long startOffset,
            long endOffset,
            long logicalStartOffset,
            long logicalEndOffset,
            long bytes,
            int segments) {
        /** At most {@code limit} spans for the same offsets and bytes: the oldest become one. */
        public static List<Span> fold(List<Span> spans, int limit) {
            if (spans.size() <= limit) {
                return spans;
            }
            int folded = spans.size() - limit + 1;
            return Stream.concat(
                            spans.stream().limit(folded).reduce(Span::followedBy).stream(),
                            spans.stream().skip(folded))
                    .toList();
        }

        private Span followedBy(Span next) {
            return new Span(
                    Math.min(startOffset, next.startOffset),
                    Math.max(endOffset, next.endOffset),
                    logicalStartOffset,
                    next.logicalEndOffset,
                    bytes + next.bytes,
                    segments + next.segments);
        }
    }

    private static void requireAtMost(int limit, List<?> asked, String what) {
        if (asked.size() > limit) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "This call takes up to %d %s, not %d. Make several.",
                    limit,
                    what,
                    asked.size());
        }
    }
}
