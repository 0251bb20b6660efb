package io.flusslite.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigFileTest {
    private static final String YAML =
            "# Données\nkv:\n  snapshot.interval: 1 min\ndefault.bucket.number: 010\n";

    @TempDir Path folder;

    @ParameterizedTest
    @CsvSource({"UTF-8, false", "UTF-8, true", "UTF-16LE, true", "UTF-16BE, true"})
    void aFileIsReadHoweverItWasSaved(String charset, boolean asOnWindows) throws IOException {
        String text = asOnWindows ? "\uFEFF" + YAML.replace("\n", "\r\n") : YAML;

        assertThat(read(text.getBytes(charset)))
                .isEqualTo(Map.of("kv.snapshot.interval", "1 min", "default.bucket.number", "010"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "# nothing yet\n", "---\n"})
    void anEmptyFileSetsNothing(String text) throws IOException {
        assertThat(read(text.getBytes(UTF_8))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    a.b: 1;a:;  b: 2 | line 3: 'a.b' is set twice
                    a: [1, 2]        | line 1: give 'a' one plain value
                    a=1              | expected lines of `key: value`
                    a: "1            | is not valid YAML
                    a: é             | Save it as UTF-8
                    """)
    void aMistakeIsNamed(String lines, String message) {
        assertThatThrownBy(
                        () -> read(lines.replace(';', '\n').getBytes(StandardCharsets.ISO_8859_1)))
                .hasMessageContainingAll("server.yaml", message);
    }

    private Map<String, String> read(byte[] content) throws IOException {
        return ConfigFile.read(Files.write(folder.resolve("server.yaml"), content));
    }
}
