package io.flusslite.server.remote;

import static java.util.Objects.requireNonNull;

import io.flusslite.server.disk.Disk;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A remote store in a folder, which may be on a network file system. */
public final class FolderStore implements RemoteStore {
    private static final Logger LOG = LoggerFactory.getLogger(FolderStore.class);

    private final Path root;

    public FolderStore(Path root) {
        this.root = root;
    }

    /** A crash can leave a partial object, but nothing names an object until this has returned. */
    @Override
    public void upload(Path file, String key) throws IOException {
        Path object = root.resolve(key);
        Path folder = requireNonNull(object.getParent());
        Disk.createDirectories(folder);
        Files.copy(file, object);
        Disk.sync(object);
        Disk.sync(folder);
    }

    @Override
    public void download(String key, Path file) throws IOException {
        Path object = root.resolve(key);
        try {
            Files.createLink(file, object);
        } catch (FileSystemException | UnsupportedOperationException otherFileSystem) {
            Files.copy(object, file);
        }
    }

    @Override
    public void delete(String key) throws IOException {
        Path object = root.resolve(key);
        Files.deleteIfExists(object);
        try {
            Files.deleteIfExists(requireNonNull(object.getParent()));
        } catch (DirectoryNotEmptyException e) {
            LOG.trace("Other objects remain beside {}", object);
        }
    }

    @Override
    public void deleteAll(String prefix) throws IOException {
        Disk.deleteTree(root.resolve(prefix));
    }
}
