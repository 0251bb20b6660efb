package io.flusslite.server.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.SealedJson;
import io.flusslite.server.disk.Disk;
import io.flusslite.server.metastore.Installation;
import io.flusslite.server.metastore.Membership;
import io.flusslite.server.replication.Member;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.zip.CRC32C;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Whose a data folder is, and how it was left.
 *
 * @param folderId random; it tells a folder from one that was made anew in its place
 */
record Identity(String installationId, int nodeId, String folderId, Optional<CleanStop> cleanStop) {
    private static final Logger LOG = LoggerFactory.getLogger(Identity.class);
    private static final int VERSION = 1;

    /**
     * A run that synced everything as it stopped.
     *
     * @param logFiles a checksum of their names and sizes, which shows if any was lost or cut since
     */
    record CleanStop(long start, long logFiles) {}

    /**
     * The folder's identity, which it gets now if it is new. Throws if it has another node's rows.
     */
    static Identity claim(DataFolder folder, Installation installation, int nodeId)
            throws IOException {
        Optional<Identity> found = read(folder);
        if (found.isPresent() && found.get().installationId.equals(installation.id())) {
            if (found.get().nodeId != nodeId) {
                throw FlussLiteException.invalid(
                        "The data folder %s is that of node %d. Start it with tablet-server.id=%d, or give node %d an empty folder.",
                        folder.root(), found.get().nodeId, found.get().nodeId, nodeId);
            }
            return found.get();
        }
        if (found.isPresent() && folder.hasRows()) {
            throw FlussLiteException.invalid(
                    "The data folder %s has rows of another cluster, or ZooKeeper has lost its data. Check zookeeper.address and zookeeper.path.root, restore ZooKeeper from a backup, or use an empty folder.",
                    folder.root());
        }
        return new Identity(
                        installation.id(), nodeId, UUID.randomUUID().toString(), Optional.empty())
                .write(folder);
    }

    /** See {@link Membership.Applicant}. A copy of the folder has another. */
    String place(DataFolder folder) throws IOException {
        return folderId + " " + folder.location();
    }

    /** The run that left the logs as they are now, if it stopped cleanly. */
    OptionalLong stoppedCleanly(DataFolder folder) throws IOException {
        return cleanStop.isPresent() && cleanStop.get().logFiles() == logFiles(folder)
                ? OptionalLong.of(cleanStop.get().start())
                : OptionalLong.empty();
    }

    void noteCleanStop(DataFolder folder, Member run) throws IOException {
        new Identity(
                        installationId,
                        nodeId,
                        folderId,
                        Optional.of(new CleanStop(run.start(), logFiles(folder))))
                .write(folder);
    }

    private static Optional<Identity> read(DataFolder folder) throws IOException {
        try {
            return Optional.of(SealedJson.read(folder.identity(), Identity.class, VERSION));
        } catch (NoSuchFileException e) {
            LOG.debug("The data folder is new to this cluster.", e);
            return Optional.empty();
        }
    }

    private Identity write(DataFolder folder) throws IOException {
        Disk.replace(folder.identity(), SealedJson.write(this, VERSION));
        return this;
    }

    private static long logFiles(DataFolder folder) throws IOException {
        CRC32C checksum = new CRC32C();
        addLogFiles(folder.buckets(), "", checksum);
        return checksum.getValue();
    }

    private static void addLogFiles(Path directory, String path, CRC32C checksum)
            throws IOException {
        for (Path entry : Disk.list(directory)) {
            String name = path + "/" + entry.getFileName();
            if (name.endsWith(".log")) {
                checksum.update((name + " " + Files.size(entry) + "\n").getBytes(UTF_8));
            } else if (name.matches("(/\\d+){1,3}(/log)?") && Files.isDirectory(entry)) {
                addLogFiles(entry, name, checksum);
            }
        }
    }
}
