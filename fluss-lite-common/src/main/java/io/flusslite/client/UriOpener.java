package io.flusslite.client;

import io.flusslite.common.api.PublicApi;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;

/** The way to the remote tier for a scanner that reads it directly. Called by several threads. */
@FunctionalInterface
@PublicApi
public interface UriOpener {
    /**
     * An object's bytes from a position on. The caller closes the stream, often before its end.
     *
     * @throws IOException a {@link java.nio.file.NoSuchFileException} or a {@link
     *     java.io.FileNotFoundException} if there is no such object
     */
    InputStream open(URI object, long position) throws IOException;
}
