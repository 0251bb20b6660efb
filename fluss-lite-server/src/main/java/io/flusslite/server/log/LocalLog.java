package io.flusslite.server.log;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.SealedJson;
import io.flusslite.server.disk.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The writing side of a bucket's log, for one thread at a time. It touches the disk only from the
 * first append on, and keeps only the last segment open, so that idle buckets cost next to nothing.
 */
public final class LocalLog implements Closeable {
    /** A checkpoint is written when it saves recovery from reading this much. */
    private static final long CHECKPOINT_BYTES = 8 << 20;

    private final Path directory;
    private final long segmentBytes;

    /** Replaced, never changed, as views share it. The last one is active. */
    private List<Segment> segments;

    private BucketState state;
    private @Nullable FileChannel channel;
    private long activeBytes;
    private long checkpointedBytes;
    private boolean hasUnsynced;

    /** Set when it is unknown what the disk holds. Only recovery can find that out. */
    private @Nullable IOException failure;

    private LocalLog(Path directory, long segmentBytes, LogRecovery.Recovered recovered) {
        this.directory = directory;
        this.segmentBytes = segmentBytes;
        adopt(recovered);
    }

    private void adopt(LogRecovery.Recovered recovered) {
        segments = recovered.segments();
        state = recovered.state();
        activeBytes = recovered.activeBytes();
        checkpointedBytes = activeBytes;
    }

    /** Opens and recovers the log in a folder, which need not exist. */
    public static LocalLog open(Path directory, long segmentBytes) throws IOException {
        return new LocalLog(directory, segmentBytes, LogRecovery.recover(directory));
    }

    /** The state after the last append. */
    public BucketState state() {
        return state;
    }

    /** Everything appended so far, durable or not. */
    public LogView view() {
        long start = segments.isEmpty() ? state.endOffset() : segments.get(0).baseOffset();
        return new LogView(segments, start, state.endOffset());
    }

    /** The files that the log can be recovered from, each with how many of its bytes count. */
    public Map<Path, Long> files() throws IOException {
        Map<Path, Long> files = new LinkedHashMap<>();
        for (Segment segment : segments) {
            files.put(segment.logFile(), Files.size(segment.logFile()));
            if (segment.baseOffset() > 0) {
                files.put(segment.stateFile(), Files.size(segment.stateFile()));
            }
        }
        return files;
    }

    /** Stamps a batch and writes it. If that fails, the log is as it was. */
    public void append(Batch batch, long nowMillis, int leaderEpoch) throws IOException {
        batch.stamp(state.endOffset(), state.nextCommitTime(nowMillis), leaderEpoch);
        appendCopy(batch);
    }

    /** Writes a batch as a leader has stamped it. If that fails, the log is as it was. */
    public void appendCopy(Batch batch) throws IOException {
        requireSound();
        if (batch.baseOffset() != state.endOffset()) {
            throw FlussLiteException.of(
                    ErrorCode.CORRUPT,
                    "A batch at offset %d does not continue the log in %s, which ends at %d.",
                    batch.baseOffset(),
                    directory,
                    state.endOffset());
        }
        if (segments.isEmpty()
                || (activeBytes > 0 && activeBytes + batch.length() > segmentBytes)) {
            roll();
        }
        FileChannel file = channel();
        hasUnsynced = true;
        try {
            Disk.write(file, batch.bytes(), activeBytes);
        } catch (IOException full) {
            try {
                file.truncate(activeBytes);
            } catch (IOException e) {
                failure = e;
            }
            throw full;
        }
        state.add(batch);
        active().index().add(batch, activeBytes);
        activeBytes += batch.length();
    }

    /** Makes every append durable. A failure is final: the kernel may have dropped the pages. */
    public void sync() throws IOException {
        requireSound();
        try {
            if (channel != null && hasUnsynced) {
                channel.force(false);
                hasUnsynced = false;
            }
        } catch (IOException e) {
            failure = e;
            throw e;
        }
    }

    /** Bounds the work of recovery, if enough has been written since the last time. */
    public void checkpointIfDue() throws IOException {
        if (activeBytes - checkpointedBytes >= CHECKPOINT_BYTES) {
            checkpoint();
        }
    }

    /** Ends the active segment if its first batch was committed before a time. */
    public void rollIfBegunBefore(long timeMillis) throws IOException {
        if (activeBytes > 0 && active().index().offsetBefore(timeMillis).isPresent()) {
            roll();
        }
    }

    /** Ends the active segment if it has a record below an offset. */
    public void rollIfBeginsBelow(long offset) throws IOException {
        requireSound();
        if (activeBytes > 0 && active().baseOffset() < offset) {
            roll();
        }
    }

    /** Deletes the sealed segments that lie wholly below an offset. */
    public void deleteBelow(long offset) throws IOException {
        int deleted = 0;
        try {
            while (deleted + 1 < segments.size()
                    && segments.get(deleted + 1).baseOffset() <= offset) {
                segments.get(deleted++).delete();
            }
        } finally {
            segments = List.copyOf(segments.subList(deleted, segments.size()));
        }
    }

    /**
     * Durably removes the records from an offset on, which lies within the log and begins a batch.
     * The newest go first, so a crash leaves a prefix. After a failure the log is of no more use.
     */
    public void truncate(long offset) throws IOException {
        sync();
        closeChannel();
        checkpointedBytes = activeBytes; // Closing must not describe what a failure left half cut.
        int last = segments.size() - 1;
        while (segments.get(last).baseOffset() > offset) {
            segments.get(last--).delete();
            Disk.sync(directory);
        }
        segments.get(last).cutFrom(offset);
        adopt(LogRecovery.recover(directory));
    }

    /** Moves the log's folder, if any, to {@code aside}, and begins anew from a later state. */
    public void restartFrom(BucketState.Saved later, Path aside) throws IOException {
        closeChannel();
        if (Files.exists(directory)) {
            Disk.move(directory, aside);
        }
        segments = List.of();
        state = new BucketState(later);
        activeBytes = 0;
        checkpointedBytes = 0;
        roll();
    }

    @Override
    public void close() throws IOException {
        try {
            if (failure == null) {
                checkpoint();
            }
        } finally {
            closeChannel();
        }
    }

    /** It need not be durable, as it is checksummed and can be rebuilt. That keeps a stop quick. */
    static void writeCheckpoint(Segment segment, long bytes, BucketState state) throws IOException {
        Segment.Checkpoint checkpoint =
                new Segment.Checkpoint(bytes, segment.index().save(), state.save());
        Disk.replaceUnsynced(segment.indexFile(), SealedJson.write(checkpoint, Segment.VERSION));
    }

    private void checkpoint() throws IOException {
        if (activeBytes > checkpointedBytes) {
            sync();
            writeCheckpoint(active(), activeBytes, state);
            checkpointedBytes = activeBytes;
        }
    }

    /** The old segment is durable before the new one exists, so only the last can be torn. */
    private void roll() throws IOException {
        checkpoint();
        closeChannel();
        Segment next = Segment.at(directory, state.endOffset());
        Disk.createDirectories(directory);
        if (next.baseOffset() > 0) {
            Disk.replace(next.stateFile(), SealedJson.write(state.save(), BucketState.VERSION));
        }
        Files.createFile(next.logFile());
        Disk.sync(directory);
        segments = Stream.concat(segments.stream(), Stream.of(next)).toList();
        activeBytes = 0;
        checkpointedBytes = 0;
    }

    private FileChannel channel() throws IOException {
        if (channel == null) {
            Disk.sync(directory); // A kill may have come between making the file and that sync.
            channel = FileChannel.open(active().logFile(), StandardOpenOption.WRITE);
        }
        return channel;
    }

    private void closeChannel() throws IOException {
        FileChannel open = channel;
        channel = null;
        if (open != null) {
            open.close();
        }
    }

    private Segment active() {
        return segments.get(segments.size() - 1);
    }

    private void requireSound() {
        if (failure != null) {
            throw FlussLiteException.of(
                    ErrorCode.STORAGE,
                    "The log in %s takes no more writes, because its disk failed (%s). Repair the"
                            + " disk and restart the server; no acknowledged row is lost.",
                    directory,
                    failure);
        }
    }
}
