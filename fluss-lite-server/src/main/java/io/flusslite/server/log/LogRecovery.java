package io.flusslite.server.log;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.server.disk.Disk;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads a log's folder after any kind of stop. Whatever no checkpoint covers is verified.
 *
 * <p>A crash can only tear the end of the last segment, so damage with nothing sound after it is
 * cut off, and kept in a file beside the segment. Damage anywhere else may have hit rows that were
 * acknowledged. Cutting there could silently lose all later ones, so the log refuses to open.
 */
final class LogRecovery {
    private static final Logger LOG = LoggerFactory.getLogger(LogRecovery.class);

    /** No file holds this many more records, which rules out nearly all chance look-alikes. */
    private static final long MAX_SKIPPED_OFFSETS = 1L << 40;

    /**
     * A log that is sound and durable.
     *
     * @param activeBytes the size of the last segment
     */
    record Recovered(List<Segment> segments, BucketState state, long activeBytes) {}

    private final List<Segment> segments = new ArrayList<>();
    private BucketState state = new BucketState(BucketState.Saved.blank(0));
    private long bytes;

    private LogRecovery() {}

    static Recovered recover(Path directory) throws IOException {
        LogRecovery recovery = new LogRecovery();
        List<Segment> found = Segment.list(directory);
        for (int i = 0; i < found.size(); i++) {
            Optional<Segment> next = found.stream().skip(i + 1L).findFirst();
            recovery.add(found.get(i), next);
        }
        return new Recovered(List.copyOf(recovery.segments), recovery.state, recovery.bytes);
    }

    private void add(Segment listed, Optional<Segment> next) throws IOException {
        Segment segment = resume(listed);
        long checkpointed = bytes;
        try (SegmentReader reader = new SegmentReader(segment)) {
            Optional<String> damage = scan(segment, reader);
            if (damage.isPresent()) {
                if (next.isPresent() || soundBatchFollows(reader)) {
                    throw damaged(segment, damage.get());
                }
                cutTail(segment, damage.get());
            }
        }
        if (next.isPresent() && next.get().baseOffset() != state.endOffset()) {
            throw damaged(segment, "The next segment begins at " + next.get().baseOffset() + ".");
        }
        if (bytes != checkpointed) {
            Disk.sync(segment.logFile()); // After a kill it may have been in the page cache only.
            LocalLog.writeCheckpoint(segment, bytes, state);
        }
        segments.add(segment);
    }

    /** Sets state and size to the segment's checkpoint if that is usable, or else to its start. */
    private Segment resume(Segment segment) throws IOException {
        if (Files.exists(segment.indexFile())) {
            try {
                Segment.Checkpoint checkpoint = segment.readCheckpoint();
                if (checkpoint.bytes() <= Files.size(segment.logFile())) {
                    state = new BucketState(checkpoint.state());
                    bytes = checkpoint.bytes();
                    return new Segment(
                            segment.directory(),
                            segment.baseOffset(),
                            new SegmentIndex(checkpoint.index()));
                }
                LOG.error(
                        "{} once held the offsets up to {} in {} bytes,"
                                + " and has been cut short since. Acknowledged rows are missing from its end."
                                + " To get them back, stop the server and restore the file.",
                        segment.logFile(),
                        checkpoint.state().endOffset(),
                        checkpoint.bytes());
            } catch (FlussLiteException e) {
                LOG.warn("Rebuilding an index. {}", e.getMessage());
            }
            Files.delete(segment.indexFile());
            Disk.sync(segment.directory());
        }
        if (segments.isEmpty()) {
            state = new BucketState(segment.stateBefore());
        }
        bytes = 0;
        return segment;
    }

    /** Takes in batches up to the end of the file, or up to damage, which it describes. */
    private Optional<String> scan(Segment segment, SegmentReader reader) throws IOException {
        for (long size = reader.size(); bytes < size; ) {
            try {
                Batch batch = Batch.read(reader.whole(bytes, reader.header(bytes)));
                if (batch.baseOffset() != state.endOffset()) {
                    return Optional.of("A batch has the offset " + batch.baseOffset() + ".");
                }
                state.add(batch);
                segment.index().add(batch, bytes);
                bytes += batch.length();
            } catch (FlussLiteException e) {
                if (e.code() != ErrorCode.CORRUPT) {
                    throw e.during("Cannot read " + segment.logFile());
                }
                return Optional.of(String.valueOf(e.getMessage()));
            }
        }
        return Optional.empty();
    }

    private boolean soundBatchFollows(SegmentReader reader) throws IOException {
        // Where the damaged batch's length is known, what its rows contain cannot mislead.
        long position = bytes + soundHeader(reader, bytes).map(Batch::length).orElse(1);
        for (long size = reader.size(); position + Batch.FIXED_BYTES <= size; position++) {
            long ahead =
                    Batch.claimedBaseOffset(reader.peek(position, Batch.FIXED_BYTES))
                            - state.endOffset();
            if (ahead > 0
                    && ahead < MAX_SKIPPED_OFFSETS
                    && soundHeader(reader, position).isPresent()) {
                return true;
            }
        }
        return false;
    }

    private static Optional<Batch> soundHeader(SegmentReader reader, long position)
            throws IOException {
        try {
            return Optional.of(reader.header(position));
        } catch (FlussLiteException e) {
            return Optional.empty();
        }
    }

    private void cutTail(Segment segment, String damage) throws IOException {
        Path kept = segment.file("torn-at-" + bytes);
        try (FileChannel log =
                FileChannel.open(
                        segment.logFile(), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            Files.copy(
                    Channels.newInputStream(log.position(bytes)),
                    kept,
                    StandardCopyOption.REPLACE_EXISTING);
            log.truncate(bytes).force(true);
        }
        LOG.warn(
                "The log ends in an unfinished write at offset {}. {} Its bytes are moved to {},"
                        + " which may be deleted.",
                state.endOffset(),
                damage,
                kept);
    }

    private FlussLiteException damaged(Segment segment, String damage) {
        return FlussLiteException.of(
                ErrorCode.CORRUPT,
                "%s is damaged at byte %d (offset %d), and sound batches follow. %s Nothing was"
                        + " changed. Stop the server and restore the file from a backup; or, to"
                        + " give up the log from that offset on, cut the file to %d bytes and"
                        + " remove any later segments.",
                segment.logFile(),
                bytes,
                state.endOffset(),
                damage,
                bytes);
    }
}
