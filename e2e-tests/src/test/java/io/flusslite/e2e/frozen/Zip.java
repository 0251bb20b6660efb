package io.flusslite.e2e.frozen;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/** A fixture is one zip file. Files get new dates when they are unpacked, so none is too old. */
final class Zip {
    private Zip() {}

    static void pack(Path folder, Path zip) throws IOException {
        try (FileSystem inside = FileSystems.newFileSystem(zip, Map.of("create", "true"))) {
            copy(folder, inside.getPath("/"));
        }
    }

    static Path unpack(Path zip, Path folder) throws IOException {
        try (FileSystem inside = FileSystems.newFileSystem(zip)) {
            copy(inside.getPath("/"), folder);
        }
        return folder;
    }

    private static void copy(Path from, Path to) throws IOException {
        try (Stream<Path> paths = Files.walk(from)) {
            for (Path path : paths.toList()) {
                Path copy = to.resolve(from.relativize(path).toString());
                if (Files.isDirectory(path)) {
                    Files.createDirectories(copy);
                } else {
                    Files.copy(path, copy);
                }
            }
        }
    }
}
