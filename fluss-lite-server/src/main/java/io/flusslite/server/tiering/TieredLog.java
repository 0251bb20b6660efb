package io.flusslite.server.tiering;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.batch.BatchFilter;
import io.flusslite.common.manifest.RemoteSegment;
import io.flusslite.common.protocol.DataMessages.RemoteBucket;
import io.flusslite.common.segment.LogSlice;
import io.flusslite.server.log.LogView;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/**
 * A bucket's whole readable log: the remote part, and then the local. Immutable. Where both have an
 * offset, the local one serves it. A method that throws IOException may block on the remote store,
 * unless it says otherwise.
 */
public final class TieredLog {
    private final LogView local;
    private final RemoteView remote;
    private final long startOffset;

    /**
     * The local view must have been taken before the remote one. A segment is published before it
     * is deleted locally, so it is then in at least one of them.
     *
     * @param logStart as the coordinator has decided it
     */
    public TieredLog(LogView local, RemoteView remote, long logStart) {
        this.local = local.from(logStart);
        this.remote = remote;
        long stored =
                remote.copiedEnd() >= local.startOffset()
                        ? Math.min(local.startOffset(), remote.startOffset().orElse(Long.MAX_VALUE))
                        : local.startOffset(); // What lies before a gap is no part of the log.
        startOffset = Math.min(Math.max(stored, logStart), local.endOffset());
    }

    public long startOffset() {
        return startOffset;
    }

    public long endOffset() {
        return local.endOffset();
    }

    public LogView local() {
        return local;
    }

    public RemoteView remote() {
        return remote;
    }

    /** Whether an offset within the log is only in the remote part. */
    public boolean isRemote(long offset) {
        return offset < local.startOffset();
    }

    /** At least one batch, from an offset below the end. From the remote part, whole stripes. */
    public LogSlice read(long offset, Optional<Set<Integer>> columnIds, int wantedBytes)
            throws IOException {
        return read(offset, columnIds, BatchFilter.NONE, wantedBytes);
    }

    /** Likewise, with only a marked header for each batch that a filter skips. */
    public LogSlice read(
            long offset, Optional<Set<Integer>> columnIds, BatchFilter filter, int wantedBytes)
            throws IOException {
        return isRemote(offset)
                ? remote.read(offset, columnIds, filter, wantedBytes)
                : LogSlice.of(
                        local.read(
                                offset,
                                new LogView.ReadLimit(
                                        columnIds, filter, wantedBytes, Integer.MAX_VALUE)));
    }

    /** Where a client finds a remote offset for itself. */
    public RemoteBucket describe(long offset) throws IOException {
        return remote.describe(offset, endOffset());
    }

    /** The first offset that was committed at or after a time, or else the end. */
    public long offsetAt(long timeMillis) throws IOException {
        long localHit = local.offsetAt(timeMillis);
        if (localHit > local.startOffset() || !isRemote(startOffset)) {
            return localHit;
        }
        return Math.max(
                startOffset, Math.min(localHit, remote.offsetAt(timeMillis).orElse(localHit)));
    }

    /** When the record at an offset was committed, if it is within the log. */
    public OptionalLong commitTimeAt(long offset) throws IOException {
        if (offset < startOffset || offset >= endOffset()) {
            return OptionalLong.empty();
        }
        return read(offset, Optional.of(Set.of()), 1).batches().stream()
                .map(Batch::header)
                .filter(header -> header.endOffset() > offset)
                .mapToLong(Batch::commitTimeMillis)
                .findFirst();
    }

    /** Like {@link #offsetAt}, or lower, by whole remote segments. It reads only the local disk. */
    public long olderThan(long timeMillis) throws IOException {
        long localHit = local.offsetAt(timeMillis);
        if (localHit > local.startOffset()) {
            return localHit;
        }
        long below = startOffset;
        for (RemoteSegment segment : remote.knownSegments()) {
            if (segment.maxTimestamp() >= timeMillis) {
                break;
            }
            below = Math.max(below, segment.logicalEndOffset());
        }
        return Math.min(below, localHit);
    }

    /** About how many bytes would go if the start rose so far. It reads only the local disk. */
    public long bytesBetween(long from, long to) throws IOException {
        long bytes = local.bytesBetween(from, to);
        for (RemoteSegment segment : remote.knownSegments()) {
            if (from < segment.logicalEndOffset() && segment.logicalEndOffset() <= to) {
                bytes += segment.sizeInBytes();
            }
        }
        return bytes;
    }

    /** The sealed local segments that are neither copied nor expired. */
    public List<LogView.Sealed> backlog() {
        long done = Math.max(remote.copiedEnd(), startOffset);
        return local.sealed().stream().filter(segment -> segment.endOffset() > done).toList();
    }
}
