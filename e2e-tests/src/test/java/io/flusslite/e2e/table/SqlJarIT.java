package io.flusslite.e2e.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.e2e.Jars;
import io.flusslite.flink.sink.FlussLiteSink;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

/** What users put in Flink's lib folder must get on with whatever else is there. */
class SqlJarIT {
    private final File jar = Jars.of(FlussLiteSink.class).toFile();

    @Test
    void isSmallAndHasNoClassOutsideItsOwnPackage() throws IOException {
        assertThat(jar.getName()).endsWith("-sql.jar");
        assertThat(jar.length()).isLessThanOrEqualTo(15_000_000);
        assertThat(files())
                .contains("io/flusslite/client/FlussLiteClient.class")
                .allMatch(
                        name ->
                                name.matches(
                                        "io/flusslite/(common|client|flink|shaded)/.*|META-INF/[\\w./-]+"))
                .noneMatch(
                        name ->
                                name.matches(
                                        "META-INF/.*\\.class|(?i).*(rocksdb|slf4j).*|.*\\.(so|dll|dylib|jnilib)"));
        assertThat(files())
                .filteredOn(name -> name.startsWith("META-INF/services/"))
                .containsExactly("META-INF/services/org.apache.flink.table.factories.Factory");
    }

    @Test
    void creditsEachLibraryThatItBundles() throws IOException {
        List<String> libraries =
                files().stream()
                        .filter(name -> name.startsWith("io/flusslite/shaded/"))
                        .map(name -> name.split("/")[3])
                        .distinct()
                        .toList();
        try (ZipFile zip = new ZipFile(jar)) {
            assertThat(libraries).contains("jackson", "aircompressor");
            assertThat(zip.getInputStream(zip.getEntry("META-INF/NOTICE")))
                    .asString(UTF_8)
                    .contains(libraries);
            assertThat(zip.getInputStream(zip.getEntry("META-INF/LICENSE")))
                    .asString(UTF_8)
                    .contains("Apache License");
        }
    }

    /** The other tests use this jar in this JVM, so they show that it needs no such flag. */
    @Test
    void isTestedWithoutOpenedModules() {
        assertThat(ManagementFactory.getRuntimeMXBean().getInputArguments())
                .noneMatch(flag -> flag.startsWith("--add-"));
    }

    private List<String> files() throws IOException {
        try (ZipFile zip = new ZipFile(jar)) {
            return zip.stream()
                    .filter(entry -> !entry.isDirectory())
                    .map(ZipEntry::getName)
                    .toList();
        }
    }
}
