package io.flusslite.server.log;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.server.disk.Findings;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;

/** Verifies every file of a local log, as the disk has it. */
public final class LogCheck {
    private LogCheck() {}

    public static void run(LogView log, Findings findings) {
        List<Segment> segments = log.segments();
        for (int i = 0; i < segments.size(); i++) {
            Segment segment = segments.get(i);
            long end =
                    i + 1 < segments.size()
                            ? Math.min(segments.get(i + 1).baseOffset(), log.endOffset())
                            : log.endOffset();
            findings.check(() -> batches(segment, end));
            if (segment.baseOffset() > 0) {
                findings.check(() -> state(segment));
            }
            if (Files.exists(segment.indexFile())) {
                findings.check(() -> index(segment));
            }
        }
    }

    private static long batches(Segment segment, long endOffset) throws IOException {
        long position = 0;
        long offset = segment.baseOffset();
        try (SegmentReader reader = new SegmentReader(segment)) {
            while (offset < endOffset) {
                Batch batch = Batch.read(reader.whole(position, reader.header(position)));
                if (batch.baseOffset() != offset) {
                    throw FlussLiteException.of(
                            ErrorCode.CORRUPT,
                            "The batch there has the offset %d.",
                            batch.baseOffset());
                }
                offset = batch.endOffset();
                position += batch.length();
            }
        } catch (FlussLiteException e) {
            throw FlussLiteException.of(
                    e.code(),
                    "%s is damaged at byte %d (offset %d). %s Restore that file from a backup, or from another node's copy.",
                    segment.logFile(),
                    position,
                    offset,
                    e.getMessage());
        }
        return position;
    }

    private static long state(Segment segment) throws IOException {
        segment.stateBefore();
        return Files.size(segment.stateFile());
    }

    private static long index(Segment segment) throws IOException {
        try {
            segment.readCheckpoint();
        } catch (FlussLiteException e) {
            throw e.during("An index, which the next start rebuilds, is damaged");
        }
        return Files.size(segment.indexFile());
    }
}
