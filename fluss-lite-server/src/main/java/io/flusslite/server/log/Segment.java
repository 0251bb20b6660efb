package io.flusslite.server.log;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.SealedJson;
import io.flusslite.common.type.Limits;
import io.flusslite.server.disk.Disk;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One stretch of a log, as three files named after its first offset.
 *
 * <pre>
 * .log    batches, end to end
 * .state  the {@link BucketState} before the first batch; written once, and not for offset 0
 * .index  a {@link Checkpoint}; it can always be rebuilt from the other two
 * </pre>
 */
record Segment(Path directory, long baseOffset, SegmentIndex index) {
    static final int VERSION = 1;

    private static final Pattern LOG_FILE = Pattern.compile("(\\d{20})\\.log");

    /** What recovery need not read again: the first {@code bytes} of the file are durable. */
    record Checkpoint(long bytes, SegmentIndex.Saved index, BucketState.Saved state) {}

    /** A segment with nothing indexed. */
    static Segment at(Path directory, long baseOffset) {
        return new Segment(directory, baseOffset, new SegmentIndex(SegmentIndex.Saved.EMPTY));
    }

    /** The segments in a folder, in order. */
    static List<Segment> list(Path directory) throws IOException {
        return Disk.list(directory).stream()
                .map(file -> LOG_FILE.matcher(file.getFileName().toString()))
                .filter(Matcher::matches)
                .map(name -> at(directory, Long.parseLong(name.group(1))))
                .toList();
    }

    Path logFile() {
        return file("log");
    }

    Path stateFile() {
        return file("state");
    }

    Path indexFile() {
        return file("index");
    }

    Path file(String suffix) {
        return directory.resolve(String.format(Locale.ROOT, "%020d.%s", baseOffset, suffix));
    }

    BucketState.Saved stateBefore() throws IOException {
        if (baseOffset == 0) {
            return BucketState.Saved.blank(0);
        }
        BucketState.Saved state =
                SealedJson.read(stateFile(), BucketState.Saved.class, BucketState.VERSION);
        if (state.endOffset() != baseOffset) {
            throw FlussLiteException.of(
                    ErrorCode.CORRUPT,
                    "%s is the state at offset %d. Restore it from a backup.",
                    stateFile(),
                    state.endOffset());
        }
        return state;
    }

    Checkpoint readCheckpoint() throws IOException {
        Checkpoint checkpoint = SealedJson.read(indexFile(), Checkpoint.class, VERSION);
        long endOffset = checkpoint.state().endOffset();
        long bytes = checkpoint.bytes();
        if (bytes < 0
                || endOffset < baseOffset
                || endOffset - baseOffset
                        > (double) bytes / Batch.FIXED_BYTES * Limits.MAX_BATCH_ROWS
                || !checkpoint.index().fits(bytes)) {
            throw FlussLiteException.of(ErrorCode.CORRUPT, "%s contradicts itself.", indexFile());
        }
        return checkpoint;
    }

    /** Durably removes the batches from an offset on, and first the checkpoint that counts them. */
    void cutFrom(long offset) throws IOException {
        long position = index.positionFor(offset);
        try (SegmentReader reader = new SegmentReader(this)) {
            while (position < reader.size() && reader.header(position).endOffset() <= offset) {
                position += reader.header(position).length();
            }
        }
        Files.deleteIfExists(indexFile());
        Disk.sync(directory);
        try (FileChannel file = FileChannel.open(logFile(), StandardOpenOption.WRITE)) {
            file.truncate(position).force(true);
        }
    }

    /** The state goes last, so that a segment that is still listed can be recovered. */
    void delete() throws IOException {
        Files.deleteIfExists(indexFile());
        Files.deleteIfExists(logFile());
        Files.deleteIfExists(stateFile());
    }
}
