package io.flusslite.common.segment;

import java.io.IOException;
import java.net.URI;

/**
 * Reads remote objects by key. Thread-safe. A missing object is a {@link
 * java.nio.file.NoSuchFileException}.
 */
public interface RemoteFiles {
    /** All of a small object. */
    byte[] read(String key) throws IOException;

    /**
     * Exactly {@code length} bytes, at least one, from a position.
     *
     * @throws java.io.EOFException if the object ends before them
     */
    byte[] read(String key, long position, int length) throws IOException;

    /** Where an object, or a prefix of keys, is: for messages, and for others to read it. */
    URI locate(String key);
}
