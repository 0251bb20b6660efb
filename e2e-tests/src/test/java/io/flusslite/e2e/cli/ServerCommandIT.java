package io.flusslite.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.e2e.cli.Terminal.Command;
import io.flusslite.testkit.ServerProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ServerCommandIT {
    private static final Pattern READY =
            Pattern.compile(
                    "fluss-lite is ready on (127\\.0\\.0\\.1:\\d+) \\(HTTP on 127\\.0\\.0\\.1:\\d+\\)\\n");

    @RegisterExtension final Terminal terminal = new Terminal();

    @Test
    void theLauncherBecomesAServerThatSaysItIsReadyAndStopsCleanly() throws Exception {
        Command server = server();
        server.awaitOutput("\n");

        Matcher ready = READY.matcher(server.out());
        assertThat(ready.matches()).as(server.out()).isTrue();
        try (FlussLiteClient client = FlussLiteClient.connect(ready.group(1))) {
            assertThat(client.admin().tables("fluss")).isEmpty();
        }
        assertThat(server.process().info().command().orElseThrow()).endsWith("/java");
        assertThat(server.process().children()).isEmpty();

        server.process().toHandle().destroy();
        server.succeeds();
    }

    @Test
    void aPortInUseIsNamed() throws Exception {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String port = Integer.toString(taken.getLocalPort());

            assertThat(refusal(terminal.start("server", "--port", port, "--http-port", "0")))
                    .contains(port, "in use", "--port");
            assertThat(refusal(terminal.start("server", "--port", "0", "--http-port", port)))
                    .contains(port, "in use", "--http-port");
        }
    }

    @Test
    void aLockedDataFolderIsRefusedAndItsServerGoesOn() throws Exception {
        Path data = terminal.folder().resolve("data");
        try (ServerProcess first = ServerProcess.builder().dataDir(data).start();
                FlussLiteClient client = FlussLiteClient.connect(first.bootstrapServers())) {
            assertThat(refusal(server())).contains(data.toString(), "--data-dir");
            assertThat(client.admin().tables("fluss")).isEmpty();
        }
    }

    @Test
    void aDataFolderOfANewerFormatIsRefusedAndLeftAlone() throws Exception {
        Path format =
                Files.createDirectory(terminal.folder().resolve("data")).resolve("format.json");
        Files.writeString(format, "{\"version\":999}");

        assertThat(refusal(server())).contains("999", "newer");
        assertThat(format).hasContent("{\"version\":999}");
    }

    @Test
    void aMistypedOptionGetsTheNearestName() throws Exception {
        Files.writeString(terminal.folder().resolve("server.yaml"), "kv.snapshot.intervall: 1s\n");

        assertThat(refusal(server("-D", "kv.snapshot.intervall=1s")))
                .contains("'kv.snapshot.intervall'", "'kv.snapshot.interval'");
        assertThat(refusal(server("--config", "server.yaml")))
                .contains("'kv.snapshot.intervall'", "'kv.snapshot.interval'");
    }

    private Command server(String... options) throws IOException {
        return terminal.start(
                Stream.concat(
                                Stream.of("server", "--port", "0", "--http-port", "0"),
                                Stream.of(options))
                        .toArray(String[]::new));
    }

    private static String refusal(Command server) throws Exception {
        assertThat(server.failure()).hasLineCount(1);
        assertThat(server.out()).isEmpty();
        return server.err();
    }
}
