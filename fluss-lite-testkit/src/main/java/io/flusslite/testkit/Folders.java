package io.flusslite.testkit;

import io.flusslite.common.error.FlussLiteException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** Makes and removes temporary folders. */
public final class Folders {
    private Folders() {}

    public static Path createTemporary(String prefix) {
        try {
            return Files.createTempDirectory(prefix).toAbsolutePath();
        } catch (IOException e) {
            throw FlussLiteException.from(e);
        }
    }

    /** Deletes a folder and all in it, if it exists. Links are removed, never followed. */
    public static void delete(Path folder) {
        if (!Files.exists(folder)) {
            return;
        }
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(path);
            }
        } catch (IOException | UncheckedIOException e) {
            throw FlussLiteException.from(e).during("Cannot delete " + folder);
        }
    }
}
