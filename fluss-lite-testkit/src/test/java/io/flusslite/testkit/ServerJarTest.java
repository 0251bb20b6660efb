package io.flusslite.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServerJarTest {
    @TempDir Path folder;

    @Test
    void racersAllGetOneWholeFile() throws Exception {
        String content = "server".repeat(500_000);
        URL resource = resource("kit.jar", content);
        Callable<String> unpack = () -> Files.readString(ServerJar.unpack(resource, cache()));
        ExecutorService racers = Executors.newCachedThreadPool();
        try {
            for (Future<String> unpacked : racers.invokeAll(Collections.nCopies(8, unpack))) {
                assertThat(unpacked.get()).isEqualTo(content);
            }
        } finally {
            racers.shutdown();
        }
        assertThat(cache().toFile().list()).hasSize(1);
    }

    @Test
    void aTruncatedFileIsUnpackedAgain() throws IOException {
        URL resource = resource("kit.jar", "server");
        Files.writeString(ServerJar.unpack(resource, cache()), "ser");

        assertThat(ServerJar.unpack(resource, cache())).hasContent("server");
    }

    @Test
    void aNewBuildRemovesOnlyThoseLongUnused() throws IOException {
        Path unused = ServerJar.unpack(resource("1.jar", "one"), cache());
        Path recent = ServerJar.unpack(resource("2.jar", "two"), cache());
        Files.setLastModifiedTime(unused, FileTime.from(Instant.now().minus(Duration.ofDays(1))));

        assertThat(ServerJar.unpack(resource("3.jar", "new"), cache())).hasContent("new");
        assertThat(recent).hasContent("two");
        assertThat(unused).doesNotExist();
    }

    private Path cache() {
        return folder.resolve("cache");
    }

    private URL resource(String jarName, String content) throws IOException {
        Path jar = folder.resolve(jarName);
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
            out.putNextEntry(new JarEntry("server.bin"));
            out.write(content.getBytes(UTF_8));
        }
        return URI.create("jar:" + jar.toUri() + "!/server.bin").toURL();
    }
}
