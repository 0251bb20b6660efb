package io.flusslite.client;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.segment.RemoteFiles;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.NoSuchFileException;

/** Remote objects whose keys are whole URIs. Every failure names its object. */
record UriFiles(UriOpener opener) implements RemoteFiles {
    /** Far above any segment's directory. A larger object is cut here, and fails its checksum. */
    private static final int MAX_SMALL_OBJECT_BYTES = 64 << 20;

    @Override
    public byte[] read(String key) throws IOException {
        return readUpTo(key, 0, MAX_SMALL_OBJECT_BYTES);
    }

    @Override
    public byte[] read(String key, long position, int length) throws IOException {
        byte[] bytes = readUpTo(key, position, length);
        if (bytes.length < length) {
            throw new EOFException(key);
        }
        return bytes;
    }

    @Override
    public URI locate(String key) {
        return URI.create(key);
    }

    private byte[] readUpTo(String key, long position, int length) throws IOException {
        try (InputStream in = opener.open(locate(key), position)) {
            return in.readNBytes(length);
        } catch (NoSuchFileException | FileNotFoundException e) {
            throw (IOException) new NoSuchFileException(key).initCause(e);
        } catch (EOFException | FlussLiteException understood) {
            throw understood;
        } catch (IOException | RuntimeException e) {
            throw new FlussLiteException(
                    ErrorCode.STORAGE,
                    "Cannot read the remote object %s (%s). Check this process's access to the store, or read through the server."
                            .formatted(key, e),
                    e);
        }
    }
}
