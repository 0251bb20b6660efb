package io.flusslite.server.disk;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.type.Limits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;

/**
 * Refuses writes before the disk is full. What is left lets ZooKeeper, flushes and retention go on,
 * which is how room is made again.
 */
public record DiskSpace(Path folder, long reserveBytes, Callable<Long> usableBytes) {
    /** More than one write, so that a disk which has just refused one has no room. */
    private static final long MARGIN_BYTES = Limits.MAX_FRAME_BYTES;

    public static DiskSpace of(Path folder, long reserveBytes) throws IOException {
        return new DiskSpace(folder, reserveBytes, Files.getFileStore(folder)::getUsableSpace);
    }

    public boolean hasRoom() {
        return usable() - MARGIN_BYTES >= reserveBytes;
    }

    public void requireRoom(long bytes) {
        long usable = usable();
        if (usable - bytes < reserveBytes) {
            throw FlussLiteException.of(
                    ErrorCode.STORAGE,
                    "The disk of %s is full: %d MB are free, and data.min-free-space keeps %d MB."
                            + " Writes are refused until there is room. Free some space, drop a"
                            + " table or lower its 'table.log.ttl'.",
                    folder,
                    usable >> 20,
                    reserveBytes >> 20);
        }
    }

    public long usable() {
        try {
            return usableBytes.call();
        } catch (Exception e) {
            throw FlussLiteException.from(e);
        }
    }
}
