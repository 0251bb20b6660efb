package io.flusslite.server.remote;

import static java.util.Objects.requireNonNull;

import io.flusslite.server.disk.Disk;
import io.flusslite.server.remote.RemoteStore.Listed;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * A remote store in a folder, which may be on a network file system. Folders below the root exist
 * only while they hold an object. No lock is taken, so several processes can share the root.
 */
public final class FolderStore implements RemoteStore {
    /** An attempt is lost only to a delete that lands between two system calls. */
    private static final int MAX_CREATE_ATTEMPTS = 1_000;

    private interface Content {
        void writeTo(Path object) throws IOException;
    }

    private final Path root;

    public FolderStore(Path root) {
        this.root = root.toAbsolutePath().normalize();
    }

    @Override
    public byte[] read(String key) throws IOException {
        return read(key, 0, Math.toIntExact(Files.size(path(key))));
    }

    @Override
    public byte[] read(String key, long position, int length) throws IOException {
        try {
            return Disk.read(path(key), position, length);
        } catch (EOFException e) {
            throw new EOFException(locate(key) + " ends before byte " + (position + length));
        }
    }

    @Override
    public URI locate(String key) {
        return RemoteStores.child(root.toUri(), key);
    }

    @Override
    public void write(String key, byte[] content) throws IOException {
        store(
                key,
                object -> {
                    try (FileChannel file = FileChannel.open(object, StandardOpenOption.WRITE)) {
                        Disk.write(file, ByteBuffer.wrap(content), 0);
                    }
                });
    }

    @Override
    public void upload(InputStream content, long bytes, String key) throws IOException {
        store(
                key,
                object -> {
                    Disk.requireRoom(root, bytes);
                    try (OutputStream out = Files.newOutputStream(object)) {
                        if (content.transferTo(out) != bytes) {
                            throw new IOException(
                                    "The content of "
                                            + locate(key)
                                            + " is not of its stated size.");
                        }
                    }
                });
    }

    @Override
    public void download(String key, Path file) throws IOException {
        Path object = path(key);
        try {
            Files.createLink(file, object);
        } catch (FileSystemException | UnsupportedOperationException otherFileSystem) {
            Downloads.complete(
                    file,
                    partial -> Files.copy(object, partial, StandardCopyOption.REPLACE_EXISTING));
        }
    }

    @Override
    public void delete(String key) throws IOException {
        deleteUpwards(path(key));
    }

    @Override
    public void deleteAll(String prefix) throws IOException {
        Path folder = path(prefix);
        if (Files.isDirectory(folder)) {
            deleteContent(folder);
            deleteUpwards(folder);
        }
    }

    /**
     * Takes paths from a queue in key order. A folder goes back in with its slash, because "a.b"
     * sorts between "a" and "a/b". Only folders that can hold a key of this page are opened.
     */
    @Override
    public List<Listed> list(String afterKey, int limit) throws IOException {
        List<Listed> page = new ArrayList<>();
        Queue<String> pending = new PriorityQueue<>(entries("", afterKey));
        while (page.size() < limit && !pending.isEmpty()) {
            String key = pending.remove();
            if (key.endsWith("/")) {
                pending.addAll(entries(key, afterKey));
                continue;
            }
            BasicFileAttributes entry;
            try {
                entry =
                        Files.readAttributes(
                                root.resolve(key),
                                BasicFileAttributes.class,
                                LinkOption.NOFOLLOW_LINKS);
            } catch (NoSuchFileException deletedMeanwhile) {
                continue;
            }
            if (entry.isDirectory()) {
                pending.add(key + "/");
            } else if (key.compareTo(afterKey) > 0) {
                page.add(new Listed(key, entry.size(), entry.lastModifiedTime().toMillis()));
            }
        }
        return page;
    }

    @Override
    public void close() {}

    /** The keys in a folder that are, or may lead to, keys after the cursor. */
    private List<String> entries(String folder, String afterKey) throws IOException {
        return Disk.list(root.resolve(folder)).stream()
                .map(entry -> folder + entry.getFileName())
                .filter(
                        key ->
                                (key + "/").compareTo(afterKey) > 0
                                        || afterKey.startsWith(key + "/"))
                .toList();
    }

    /** A crash can leave a partial object. Nothing names it, so it is an orphan like any other. */
    private void store(String key, Content content) throws IOException {
        Path object = path(key);
        try {
            create(object);
            content.writeTo(object);
            // Up to the root: whoever made a folder on the way may not have synced it yet.
            for (Path made = object;
                    made != null && made.startsWith(root);
                    made = made.getParent()) {
                Disk.sync(made);
            }
        } catch (IOException e) {
            try {
                deleteUpwards(object);
            } catch (IOException alsoFailed) {
                e.addSuppressed(alsoFailed);
            }
            throw e;
        }
    }

    /** Makes an empty file. Until it is there, a delete can take its folders away again. */
    private static void create(Path object) throws IOException {
        // An earlier try at this key is unlinked, not overwritten: a download may share its bytes.
        Files.deleteIfExists(object);
        for (int attempt = 1; ; attempt++) {
            try {
                Files.createDirectories(requireNonNull(object.getParent()));
                Files.createFile(object);
                return;
            } catch (NoSuchFileException | FileAlreadyExistsException e) {
                if (attempt == MAX_CREATE_ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    private static void deleteContent(Path folder) throws IOException {
        for (Path entry : Disk.list(folder)) {
            if (Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
                deleteContent(entry);
            }
            deleteUnlessOccupied(entry);
        }
    }

    /** Deletes a file or an empty folder, and then each folder that this leaves empty. */
    private void deleteUpwards(Path entry) throws IOException {
        Path next = entry;
        while (!next.equals(root) && deleteUnlessOccupied(next)) {
            next = requireNonNull(next.getParent());
            if (Files.isSymbolicLink(next)) {
                return;
            }
        }
    }

    private static boolean deleteUnlessOccupied(Path entry) throws IOException {
        try {
            Files.deleteIfExists(entry);
            return true;
        } catch (DirectoryNotEmptyException e) {
            return false;
        }
    }

    private Path path(String key) {
        Path path = root.resolve(RemoteStores.requireKey(key)).normalize();
        if (!path.startsWith(root) || path.equals(root)) {
            throw new IllegalArgumentException("'" + key + "' is not a key below " + root);
        }
        return path;
    }
}
