package io.flusslite.server.remote;

import io.flusslite.common.segment.RemoteFiles;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;

/**
 * Storage that outlives a node. An object is written once and never changed, and nothing names it
 * until its write has returned. Keys are ASCII paths. Thread-safe, and every call ends in time.
 */
public interface RemoteStore extends RemoteFiles, Closeable {
    /** An object in a listing. */
    record Listed(String key, long bytes, long modifiedAtMillis) {}

    /** Stores a small object, durably. */
    void write(String key, byte[] content) throws IOException;

    /**
     * Stores an object of any size, durably. {@code content} is read once, and has {@code bytes}.
     */
    void upload(InputStream content, long bytes, String key) throws IOException;

    /**
     * Makes an object readable at a new local path, which must never be written. The file appears
     * only when it is complete.
     *
     * @throws java.nio.file.NoSuchFileException if there is no such object
     */
    void download(String key, Path file) throws IOException;

    /** Deletes an object, if it exists. */
    void delete(String key) throws IOException;

    /** Deletes every object whose key begins with {@code prefix} and a slash. */
    void deleteAll(String prefix) throws IOException;

    /**
     * The first {@code limit} objects whose keys sort after {@code afterKey}, in the order of
     * {@link String#compareTo}. Fewer means that none is left. The empty key sorts before all.
     */
    List<Listed> list(String afterKey, int limit) throws IOException;
}
