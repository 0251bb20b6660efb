package io.flusslite.e2e.savepoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.table.TableInfo;
import io.flusslite.e2e.Testbed;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code bin/fluss-lite savepoint}, as a deployment script meets it. */
class SavepointCommandIT extends SavepointFixture {
    @TempDir Path folder;

    private record Output(String out, String err) {}

    @Test
    void theExitStatusTellsRestoresFromCannotFromCouldNotTell() throws Exception {
        TableInfo table = keyedTable("t");
        String path = startMidSnapshot(table).job().stopWithSavepoint();

        Output pinned = run(0, "savepoint", "pin", path, "--for", "30d");
        assertThat(pinned.out())
                .containsSubsequence(
                        path,
                        "reading " + table.path(),
                        "within snapshot",
                        "The savepoint restores as it is.",
                        "lease drop pin-");
        assertThat(pinned.err()).isEmpty();
        assertThat(run(0, "lease", "list").out())
                .containsPattern("pin-\\w+ +\\w+ +- +pin .* savepoint " + Pattern.quote(path));

        admin().dropTable(table.path());
        assertThat(run(3, "savepoint", "check", path, "--json").out())
                .startsWith("{")
                .contains("\"verdict\":\"CANNOT\",\"reason\":\"TABLE_DROPPED\"");

        Output nothing = run(1, "savepoint", "check", "nowhere", "--json");
        assertThat(nothing.err())
                .startsWith("fluss-lite: There is nothing at nowhere")
                .hasLineCount(1);
        assertThat(nothing.out())
                .startsWith(
                        "{\"finding\":{\"verdict\":\"UNKNOWN\"},\"error\":\"There is nothing at nowhere");

        byte[] metadata =
                Files.readAllBytes(Path.of(path.substring("file:".length()), "_metadata"));
        Files.write(folder.resolve("_metadata"), Arrays.copyOf(metadata, metadata.length / 2));
        assertThat(run(3, "savepoint", "check", ".").err())
                .contains("is damaged", "cut short")
                .hasLineCount(1);
    }

    private Output run(int status, String... arguments) throws Exception {
        Path out = folder.resolve("out");
        Path err = folder.resolve("err");
        ProcessBuilder command =
                new ProcessBuilder(Path.of("../bin/fluss-lite").toAbsolutePath().toString());
        command.command().addAll(List.of(arguments));
        command.command().addAll(List.of("--bootstrap", bed.bootstrapServers()));
        command.environment()
                .putAll(
                        Map.of(
                                "FLUSS_LITE_NO_BUILD",
                                "1",
                                "JAVA_HOME",
                                System.getProperty("java.home")));
        Process process =
                command.directory(folder.toFile())
                        .redirectOutput(out.toFile())
                        .redirectError(err.toFile())
                        .start();
        try {
            assertThat(process.waitFor(Testbed.PATIENCE.toSeconds(), TimeUnit.SECONDS))
                    .as("it has ended")
                    .isTrue();
        } finally {
            process.destroyForcibly();
        }
        Output output = new Output(Files.readString(out), Files.readString(err));

        assertThat(process.exitValue()).as("%s", output).isEqualTo(status);
        return output;
    }
}
