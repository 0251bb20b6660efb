package io.flusslite.server.retention;

import io.flusslite.common.admin.Snapshot;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.util.List;
import java.util.regex.Pattern;

/** A snapshot with the remote files that make it up. Snapshots of one bucket share files. */
public record StoredSnapshot(Snapshot summary, List<File> files) {
    /**
     * One file of a snapshot.
     *
     * @param name what it is called in a local copy
     * @param key where it lies in the remote store
     */
    public record File(String name, String key, long bytes, int crc32c) {
        private static final Pattern NAME = Pattern.compile("\\w[\\w.-]*");

        /** A backup brings such records along, and must not choose where a node writes. */
        public File {
            if (!NAME.matcher(name).matches()) {
                throw FlussLiteException.of(
                        ErrorCode.CORRUPT,
                        "A snapshot has a file '%.100s', which is no plain name.",
                        name);
            }
        }
    }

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
