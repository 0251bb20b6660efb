package io.flusslite.server.remote;

import java.io.IOException;
import java.nio.file.Path;

/** Storage that outlives a node. An object is written once and never changed. Thread-safe. */
public interface RemoteStore {
    /** Stores a copy of a file, durably. */
    void upload(Path file, String key) throws IOException;

    /**
     * Makes an object readable at a new local path, which must never be written.
     *
     * @throws java.nio.file.NoSuchFileException if there is no such object
     */
    void download(String key, Path file) throws IOException;

    /** Deletes an object, if it exists. */
    void delete(String key) throws IOException;

    /** Deletes every object whose key begins with {@code prefix} and a slash. */
    void deleteAll(String prefix) throws IOException;
}
