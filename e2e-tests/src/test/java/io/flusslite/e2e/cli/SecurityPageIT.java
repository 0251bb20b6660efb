package io.flusslite.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.flusslite.testkit.ReservedPorts;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Keeps docs/security.md true, and then uses the server that it has made. */
class SecurityPageIT {
    private static final String SECRET = "hunter2";

    @RegisterExtension final Terminal terminal = new Terminal();

    private final Map<String, String> environment =
            Map.of(
                    "PATH",
                            Terminal.CHECKOUT.resolve("bin")
                                    + File.pathSeparator
                                    + System.getenv("PATH"),
                    "FLUSS_LITE_NO_BUILD", "1",
                    "no_proxy", "localhost",
                    "TERM", "dumb");
    @AutoClose private final ReservedPorts ports = ReservedPorts.reserve();
    private String page = "";

    @Test
    void itsCommandsLeadFromNothingToASecuredServer() throws Exception {
        String bootstrap = readPageWithFreePorts();
        // The script waits at its end, and so keeps its server.
        Terminal.Command walk =
                terminal.start(
                        Path.of("bash"),
                        environment,
                        "-e",
                        "-o",
                        "pipefail",
                        "-c",
                        String.join(
                                "\n",
                                "trap 'kill $(jobs -p)' EXIT",
                                "export FLUSS_LITE_BOOTSTRAP=" + bootstrap,
                                blocks(
                                        "sh",
                                        "A secured server",
                                        "Users",
                                        "The console, curl and Prometheus",
                                        "Renewing a certificate"),
                                "echo walked; read"));
        walk.awaitOutput("walked");
        assertThat(walk.out())
                .containsSubsequence(
                        "ready",
                        "Imported 1 row",
                        "Added ada.",
                        "Granted read, write on table shop.orders to ada.",
                        "\"paid\"",
                        "\nflusslite_certificate_expiry_timestamp_seconds ");

        theShellAsksForAPasswordAndKeepsNone(bootstrap);
    }

    /** util-linux's {@code script} gives the shell a terminal. */
    private void theShellAsksForAPasswordAndKeepsNone(String bootstrap) throws Exception {
        assumeTrue(OS.LINUX.isCurrentOs(), "Elsewhere, script has other flags.");
        String password = Files.readString(terminal.folder().resolve("ada.password")).strip();
        Terminal.Command shell =
                terminal.start(
                        Path.of("script"),
                        environment,
                        "-qefc",
                        "fluss-lite sql --ca ca.pem --user ada --bootstrap " + bootstrap,
                        "/dev/null");
        try (Writer keys = shell.process().outputWriter()) {
            shell.awaitOutput("Password for ada: ");
            keys.append(password).append('\n').flush();
            shell.awaitOutput("Flink SQL");
            keys.append(blocks("sql", "A Flink catalog").replace("\n ", ""))
                    .append(
                            """
                    SHOW CREATE CATALOG lite;
                    DESCRIBE CATALOG EXTENDED lite;
                    SET 'sql-client.verbose' = 'true';
                    CREATE CATALOG c WITH ('client.security.sasl.password' = 'it'%s's');
                    QUIT;
                    """
                                    .formatted(SECRET))
                    .flush();
            shell.succeeds();
        }
        // What was typed ahead has been echoed by the terminal itself, before the shell read it.
        String shown = shell.out().substring(shell.out().indexOf("SHOW CREATE CATALOG lite;"));
        assertThat(shell.out())
                .contains(" orders |", "'client.security.sasl.password-file' = ")
                .doesNotContain(password);
        assertThat(shown.substring(shown.indexOf("[ERROR]")))
                .contains("Encountered ****** at line 1")
                .doesNotContain(SECRET);
        assertThat(terminal.temporaryFiles()).isDirectoryNotContaining("glob:**fluss-lite-sql-*");
        Path state = terminal.folder().resolve("state/fluss-lite");
        assertThat(state.resolve("history")).content().contains("CREATE CATALOG c WITH");
        try (Stream<Path> files =
                Stream.concat(
                        Files.walk(state), Stream.of(terminal.folder().resolve("server.log")))) {
            assertThat(files.filter(Files::isRegularFile))
                    .hasSize(3)
                    .allSatisfy(
                            file -> assertThat(file).content().doesNotContain(password, SECRET));
        }
    }

    private String readPageWithFreePorts() throws IOException {
        page =
                Files.readString(Terminal.CHECKOUT.resolve("docs/security.md"))
                        .replace(":9123", ":" + ports.first())
                        .replace(":9124", ":" + ports.second());
        return "127.0.0.1:" + ports.first();
    }

    /** The first block of each section. */
    private String blocks(String language, String... headings) {
        StringBuilder code = new StringBuilder();
        String fence = "```" + language + "\n";
        for (String heading : headings) {
            assertThat(page).contains("## " + heading + "\n");
            int start = page.indexOf(fence, page.indexOf("## " + heading + "\n")) + fence.length();
            code.append(page, start, page.indexOf("```", start));
        }
        return code.toString();
    }
}
