package io.flusslite.testkit;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.jar.JarEntry;

/**
 * The server's jar, which the kit carries as a resource so that no class of it is on the caller's
 * classpath: the server's RocksDB and Flink's cannot live in one JVM.
 */
final class ServerJar {
    private static final String RESOURCE = "server.bin";

    /** The shell lies beside a server, and so has the kit's bare jar. */
    private static final String GIVEN_BY_LAUNCHER = "fluss-lite.server-jar";

    /** Far longer than it takes from unpacking a jar to opening it. An open one may be deleted. */
    private static final Duration KEEP_UNUSED = Duration.ofHours(1);

    private ServerJar() {}

    /** A file that {@code java -jar} can run. */
    static Path locate() throws IOException {
        String given = System.getProperty(GIVEN_BY_LAUNCHER, "");
        if (!given.isEmpty()) {
            return Path.of(given);
        }
        URL resource = ServerJar.class.getResource(RESOURCE);
        if (resource == null) {
            throw FlussLiteException.of(
                    ErrorCode.UNSUPPORTED,
                    "This build of fluss-lite-testkit holds no server. Run `mvn package` first.");
        }
        if (resource.getProtocol().equals("file")) {
            try {
                return Path.of(resource.toURI());
            } catch (URISyntaxException e) {
                throw new IOException(e);
            }
        }
        return unpack(resource, cacheFolder());
    }

    /**
     * Copies a jar's entry into the cache, unless it is there. A file gets its name only when it is
     * whole, and the name follows from its content, so processes that race need no lock.
     */
    static Path unpack(URL resource, Path cache) throws IOException {
        JarURLConnection connection = (JarURLConnection) resource.openConnection();
        JarEntry entry = connection.getJarEntry();
        Path jar = cache.resolve("server-%08x-%d.jar".formatted(entry.getCrc(), entry.getSize()));
        if (jar.toFile().setLastModified(System.currentTimeMillis())
                && jar.toFile().length() == entry.getSize()) {
            return jar;
        }
        try (InputStream content = connection.getInputStream()) {
            Files.createDirectories(cache);
            deleteUnused(cache);
            Path part = Files.createTempFile(cache, "server-", ".part");
            try (OutputStream out = Files.newOutputStream(part, StandardOpenOption.WRITE)) {
                content.transferTo(out);
            }
            return Files.move(part, jar, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new FlussLiteException(
                    ErrorCode.STORAGE,
                    "Cannot unpack the server into %s (%s). Point XDG_CACHE_HOME at a folder with room that you can write to."
                            .formatted(cache, e),
                    e);
        }
    }

    private static void deleteUnused(Path cache) throws IOException {
        long oldest = System.currentTimeMillis() - KEEP_UNUSED.toMillis();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(cache, "server-*")) {
            for (Path file : files) {
                if (file.toFile().lastModified() < oldest) {
                    Files.deleteIfExists(file);
                }
            }
        }
    }

    private static Path cacheFolder() {
        String configured = System.getenv("XDG_CACHE_HOME");
        return configured == null || configured.isEmpty()
                ? Path.of(System.getProperty("user.home"), ".cache", "fluss-lite")
                : Path.of(configured, "fluss-lite");
    }
}
