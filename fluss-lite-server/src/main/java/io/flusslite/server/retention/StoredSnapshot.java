package io.flusslite.server.retention;

import io.flusslite.common.protocol.LeaseMessages.Snapshot;
import java.util.List;

/** A snapshot with the remote files that make it up. Snapshots of one bucket share files. */
public record StoredSnapshot(Snapshot summary, List<File> files) {
    /**
     * One file of a snapshot.
     *
     * @param name what it is called in a local copy
     * @param key where it lies in the remote store
     */
    public record File(String name, String key, long bytes, int crc32c) {}

    public StoredSnapshot {
        files = List.copyOf(files);
    }

    public long id() {
        return summary.id();
    }

    public long logOffset() {
        return summary.logOffset();
    }
}
