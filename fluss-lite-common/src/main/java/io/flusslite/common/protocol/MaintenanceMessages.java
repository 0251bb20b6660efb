package io.flusslite.common.protocol;

import io.flusslite.common.table.BucketId;
import java.util.List;
import java.util.UUID;

/** Messages that verify and back up what a server stores. */
public final class MaintenanceMessages {
    private MaintenanceMessages() {}

    /** Which of a bucket's files to verify. */
    public enum Tier {
        /** One node's log and store. */
        LOCAL,
        /** The manifest, the segments and the snapshots, which any node can read. */
        REMOTE
    }

    /**
     * Begins a check on a node, or asks how it is getting on.
     *
     * @param run chosen by the caller, and the same in each repeat
     */
    public record Verify(UUID run, BucketId bucket, Tier tier, int node) {}

    /**
     * What a check has found.
     *
     * @param done false if it goes on, and the call is to be made again
     * @param problems each names a file or a reference, what is wrong with it, and the fix
     */
    public record Verified(boolean done, long files, long bytes, List<String> problems) {}

    /** Names a backup. The caller chooses it. */
    public record BackupId(UUID id) {}

    /** What makes up a backup. Nothing in it is deleted until the backup ends. */
    public record BackupContents(int node, long takenAtMillis, List<BackupFile> files) {}

    /** A file by its name in the backup. */
    public record BackupFile(String name, long bytes) {}

    /**
     * Asks for the next part of a file, which is the response's payload.
     *
     * @param file its index in the contents
     */
    public record ReadBackup(UUID id, int file, long position) {}
}
