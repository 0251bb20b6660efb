package io.flusslite.e2e.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.e2e.Jars;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.Logger;

/** Keeps docs/client.md true. */
class ClientPageIT extends ClientFixture {
    private final String page = Files.readString(Path.of("..", "docs", "client.md"));

    ClientPageIT() throws IOException {}

    @Test
    void theExamplePrintsWhatThePageSays(@TempDir Path folder) throws Exception {
        Path source = Files.writeString(folder.resolve("Stock.java"), block("java"));
        Path errors = folder.resolve("errors");
        Process java =
                new ProcessBuilder(
                                ProcessHandle.current().info().command().orElseThrow(),
                                "-cp",
                                Jars.of(FlussLiteClient.class)
                                        + File.pathSeparator
                                        + Jars.of(Logger.class),
                                source.toString(),
                                bed.bootstrapServers())
                        .redirectError(errors.toFile())
                        .start();

        String printed = new String(java.getInputStream().readAllBytes(), UTF_8);

        assertThat(java.waitFor()).as(Files.readString(errors)).isZero();
        assertThat(printed).isEqualToNormalizingNewlines(block("text"));
    }

    private String block(String language) {
        String fence = "```" + language + "\n";
        int start = page.indexOf(fence) + fence.length();
        return page.substring(start, page.indexOf("```", start));
    }
}
