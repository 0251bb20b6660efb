package io.flusslite.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.testkit.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Builds examples/customer-totals as an outside user would: with a Maven of its own, in a folder of
 * its own, from the packaged jars and their poms.
 */
class ExampleProjectIT {
    private static final Path ROOT = Path.of("..");

    @TempDir Path folder;

    @Test
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    void itCompilesAndItsDrillPasses() throws Exception {
        try {
            String output =
                    Maven.run(
                            copyOfTheExample(),
                            repository(),
                            "-DargLine=-XX:+UseSerialGC -XX:TieredStopAtLevel=1",
                            "test");

            assertThat(output)
                    .containsPattern("Tests run: [1-9]\\d*, Failures: 0, Errors: 0, Skipped: 0");
        } finally {
            Folders.delete(folder.resolve("repository")); // Or JUnit warns of each link.
        }
    }

    private Path copyOfTheExample() throws IOException {
        Path original = ROOT.resolve("examples/customer-totals");
        Path copy = Files.createDirectory(folder.resolve("project"));
        Files.copy(original.resolve("pom.xml"), copy.resolve("pom.xml"));
        try (Stream<Path> sources = Files.walk(original.resolve("src"))) {
            for (Path path : sources.toList()) {
                Files.copy(path, copy.resolve(original.relativize(path)));
            }
        }
        return copy;
    }

    /**
     * A local repository with what a release would publish. All else is linked to the build's own
     * cache, so nothing is downloaded twice, and nothing of ours is installed there or taken from
     * there.
     */
    private Path repository() throws IOException {
        Path repository = folder.resolve("repository");

        linkAllBut("io", Maven.CACHE, repository);
        linkAllBut("flusslite", Maven.CACHE.resolve("io"), repository.resolve("io"));
        publish(ROOT.resolve("pom.xml"), repository, "fluss-lite", ".pom");
        for (String module :
                List.of("fluss-lite-common", "flink-connector-fluss-lite", "fluss-lite-testkit")) {
            publish(ROOT.resolve(module + "/pom.xml"), repository, module, ".pom");
            publish(
                    ROOT.resolve(Path.of(module, "target", module + "-" + Maven.VERSION + ".jar")),
                    repository,
                    module,
                    ".jar");
        }
        return repository;
    }

    private static void linkAllBut(String name, Path from, Path to) throws IOException {
        Files.createDirectories(to);
        try (Stream<Path> entries = Files.list(from)) {
            for (Path entry : entries.filter(path -> !path.endsWith(name)).toList()) {
                Files.createSymbolicLink(to.resolve(entry.getFileName()), entry.toAbsolutePath());
            }
        }
    }

    private static void publish(Path file, Path repository, String artifact, String extension)
            throws IOException {
        Path versionFolder =
                repository.resolve(Path.of("io", "flusslite", artifact, Maven.VERSION));
        Files.copy(
                file,
                Files.createDirectories(versionFolder)
                        .resolve(artifact + "-" + Maven.VERSION + extension));
    }
}
