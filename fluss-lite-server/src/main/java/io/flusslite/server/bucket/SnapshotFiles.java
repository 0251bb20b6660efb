package io.flusslite.server.bucket;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.SealedJson;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.disk.Disk;
import io.flusslite.server.kv.KvEngine;
import io.flusslite.server.log.BucketState;
import io.flusslite.server.remote.RemoteStore;
import io.flusslite.server.retention.StoredSnapshot;
import io.flusslite.server.tiering.RemoteKeys;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/**
 * Moves snapshots between local folders and the remote store. A snapshot is a RocksDB checkpoint
 * and a {@link #STATE_FILE}. Each upload has keys of its own, so a failed one harms no other.
 */
public final class SnapshotFiles {
    /** The {@link BucketState} at the snapshot's offset. */
    static final String STATE_FILE = "bucket.state";

    private final RemoteStore remote;
    private final Path scratch;

    /** Remote files that a read has found damaged, which no new snapshot may share. */
    private final Set<String> damagedKeys = ConcurrentHashMap.newKeySet();

    /** {@code scratch} is on the stores' file system, and is emptied when the server starts. */
    public SnapshotFiles(RemoteStore remote, Path scratch) {
        this.remote = remote;
        this.scratch = scratch;
    }

    /** Keeps later snapshots from sharing a remote file. */
    public void noteDamaged(String key) {
        damagedKeys.add(key);
    }

    /** The name of a folder that does not exist yet. */
    Path newScratchFolder() throws IOException {
        return Files.createDirectories(scratch).resolve(UUID.randomUUID().toString());
    }

    /**
     * Uploads the folder's files, except those that {@code shared} has, whole, under their name.
     */
    List<StoredSnapshot.File> upload(BucketId bucket, Path folder, List<StoredSnapshot.File> shared)
            throws IOException {
        Map<String, StoredSnapshot.File> known = new HashMap<>();
        shared.stream()
                .filter(file -> KvEngine.isImmutable(file.name()))
                .forEach(file -> known.put(file.name(), file));
        String prefix = uploadPrefix(bucket, folder);
        List<StoredSnapshot.File> files = new ArrayList<>();
        for (Path local : Disk.list(folder)) {
            String name = local.getFileName().toString();
            StoredSnapshot.File file = known.get(name);
            if (file == null || !isSound(file)) {
                file =
                        new StoredSnapshot.File(
                                name, prefix + "/" + name, Files.size(local), crc(local));
                try (InputStream content = Files.newInputStream(local)) {
                    remote.upload(content, file.bytes(), file.key());
                }
            }
            files.add(file);
        }
        return files;
    }

    /** Deletes what was uploaded from a folder, and none of the files that it shared. */
    void discardUpload(BucketId bucket, Path folder) throws IOException {
        remote.deleteAll(uploadPrefix(bucket, folder));
    }

    /**
     * A scratch folder with the snapshot, to be read only. RocksDB checks the blocks of the large
     * files as it reads them, and the others are checked here.
     */
    Path checkOut(StoredSnapshot snapshot) throws IOException {
        Path folder = Files.createDirectory(newScratchFolder());
        try {
            for (StoredSnapshot.File file : snapshot.files()) {
                download(file, folder);
            }
            return folder;
        } catch (IOException | RuntimeException e) {
            Disk.deleteTree(folder);
            throw e;
        }
    }

    /** Fills a new folder with a verified copy of the snapshot, fit to be opened for writing. */
    void restore(StoredSnapshot snapshot, Path folder) throws IOException {
        Path checkedOut = checkOut(snapshot);
        try {
            Disk.createDirectories(folder);
            for (StoredSnapshot.File file : snapshot.files()) {
                Path source = checkedOut.resolve(file.name());
                Path target = folder.resolve(file.name());
                requireChecksum(file, source);
                // A download may be a link to the remote file, which must never be written.
                Disk.sync(
                        KvEngine.isImmutable(file.name())
                                ? Files.move(source, target)
                                : Files.copy(source, target));
            }
            Disk.sync(folder);
        } finally {
            Disk.deleteTree(checkedOut);
        }
    }

    BucketState.Saved readState(StoredSnapshot snapshot) throws IOException {
        String key =
                snapshot.files().stream()
                        .filter(file -> file.name().equals(STATE_FILE))
                        .findFirst()
                        .orElseThrow()
                        .key();
        return SealedJson.read(
                remote.read(key),
                BucketState.Saved.class,
                BucketState.VERSION,
                "The remote object " + remote.locate(key));
    }

    /** RocksDB's complaint about a checked-out file, in terms of the remote object that it is. */
    FlussLiteException explain(StoredSnapshot snapshot, FlussLiteException failure) {
        String message = String.valueOf(failure.getMessage());
        return snapshot.files().stream()
                .filter(
                        file ->
                                failure.code() == ErrorCode.CORRUPT
                                        && failure.getCause() != null
                                        && KvEngine.isImmutable(file.name())
                                        && message.contains(file.name()))
                .findFirst()
                .map(file -> damaged(file, "fails a checksum"))
                .orElse(failure);
    }

    /** Whether it is still there, and long enough. Reading it all would undo the sharing. */
    private boolean isSound(StoredSnapshot.File file) throws IOException {
        try {
            return !damagedKeys.contains(file.key())
                    && remote.read(file.key(), file.bytes() - 1, 1).length == 1;
        } catch (NoSuchFileException | EOFException e) {
            return false;
        }
    }

    private void requireChecksum(StoredSnapshot.File file, Path local) throws IOException {
        if (crc(local) != file.crc32c()) {
            throw damaged(file, "fails its checksum");
        }
    }

    private void download(StoredSnapshot.File file, Path folder) throws IOException {
        Path local = folder.resolve(file.name());
        if (!"file".equals(remote.locate(file.key()).getScheme())) { // Otherwise it is only linked.
            Disk.requireRoom(folder, file.bytes());
        }
        try {
            remote.download(file.key(), local);
        } catch (NoSuchFileException e) {
            throw damaged(file, "is missing");
        }
        if (Files.size(local) != file.bytes()) {
            throw damaged(file, "has " + Files.size(local) + " bytes, not " + file.bytes());
        }
        if (!KvEngine.isImmutable(file.name())) {
            requireChecksum(file, local);
        }
    }

    private static String uploadPrefix(BucketId bucket, Path folder) {
        return RemoteKeys.snapshots(bucket) + "/" + folder.getFileName();
    }

    private static int crc(Path file) throws IOException {
        try (CheckedInputStream in =
                new CheckedInputStream(Files.newInputStream(file), new CRC32C())) {
            in.transferTo(OutputStream.nullOutputStream());
            return (int) in.getChecksum().getValue();
        }
    }

    private FlussLiteException damaged(StoredSnapshot.File file, String how) {
        damagedKeys.add(file.key());
        return FlussLiteException.of(
                ErrorCode.CORRUPT,
                "The remote object %s %s. Restore it from a backup, or wait for the next snapshot.",
                remote.locate(file.key()),
                how);
    }
}
