package io.flusslite.e2e.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.e2e.Testbed;
import io.flusslite.e2e.cli.Terminal.Command;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SqlCommandIT {
    private static final String ENDLESS =
            """
            CREATE TEMPORARY TABLE ticks (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '5');
            SELECT n FROM ticks;
            """;

    @RegisterExtension final Terminal terminal = new Terminal();

    @Test
    void theQuickstartShowsTheSnapshotThenTheChangelogAndEnds() throws Exception {
        Command quickstart =
                terminal.start(
                                "sql",
                                "-f",
                                Terminal.CHECKOUT.resolve("examples/quickstart.sql").toString())
                        .succeeds();

        List<String> lines = quickstart.out().replace(" ", "").lines().toList();
        assertThat(lines)
                .as("order 1, as the streaming job read it")
                .filteredOn(line -> line.contains("[1,"))
                .containsExactly("+I[1,paid,20.00]", "-U[1,paid,20.00]", "+U[1,shipped,20.00]");
        assertThat(lines)
                .containsSequence("|paid|2|134.50|", "|placed|1|12.25|", "|shipped|1|20.00|");
        assertThat(quickstart.err())
                .contains("Logs are in " + terminal.folder(), "tables are temporary")
                .doesNotContain("INFO", "WARN");
        assertThat(terminal.temporaryFiles()).isEmptyDirectory();
    }

    @Test
    void aFailedStatementEndsTheFileAndADataFolderKeepsWhatCameBefore() throws Exception {
        String script =
                """
                CREATE TABLE cities (name STRING);
                INSERT INTO cities VALUES ('Zürich');
                SELECT *
                FROM towns;
                INSERT INTO cities VALUES ('Bern');
                """;
        assertThat(sql(script, "--data-dir", "my data").failure().lines())
                .last()
                .asString()
                .startsWith("fluss-lite: script.sql, line 3: ")
                .contains("'towns' not found");

        Command piped = terminal.start("sql", "--data-dir", "my data");
        try (OutputStream in = piped.process().getOutputStream()) {
            in.write(
                    "SET 'execution.runtime-mode' = 'batch'; SELECT * FROM cities".getBytes(UTF_8));
        }
        assertThat(piped.succeeds().out()).contains("| Zürich |", "1 row in set");
    }

    @Test
    void aJobThatFailsInTheBackgroundEndsTheFile() throws Exception {
        String script =
                """
                CREATE TABLE numbers (n INT);
                SET 'table.dml-sync' = 'false';
                INSERT INTO numbers SELECT CAST(word AS INT) FROM (VALUES ('1'), ('two')) AS t(word);
                """;
        assertThat(sql(script + ENDLESS).failure().lines())
                .last()
                .asString()
                .startsWith("fluss-lite: The job started at script.sql, line 3 failed: ")
                .contains("two");
    }

    @Test
    void aMissingFileIsNamed() throws Exception {
        assertThat(terminal.start("sql", "-f", "nowhere.sql").failure())
                .isEqualToIgnoringNewLines(
                        "fluss-lite: There is no file "
                                + terminal.folder().resolve("nowhere.sql")
                                + ".");
    }

    @Test
    void anUnreachableServerIsNamed() throws Exception {
        try (Socket notListening = new Socket()) {
            notListening.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            String address = "127.0.0.1:" + notListening.getLocalPort();

            assertThat(sql("SHOW TABLES;", "--bootstrap", address).failure().lines())
                    .last()
                    .asString()
                    .startsWith("fluss-lite: ")
                    .contains(address);
        }
    }

    @Test
    void aSignalLeavesNeitherAServerNorFiles() throws Exception {
        Command shell = sql(ENDLESS);
        shell.awaitOutput("+I");
        ProcessHandle server = shell.process().children().findAny().orElseThrow();

        shell.process().toHandle().destroy();

        assertThat(shell.status()).isEqualTo(143);
        assertThat(server.isAlive()).isFalse();
        assertThat(terminal.temporaryFiles()).isEmptyDirectory();
        assertThat(shell.err()).doesNotContain("fluss-lite: ");
    }

    @Test
    void aKilledShellLeavesNoServer() throws Exception {
        Command shell = sql("SHOW DATABASES;" + ENDLESS);
        shell.awaitOutput("fluss");
        ProcessHandle server = shell.process().children().findAny().orElseThrow();

        shell.process().destroyForcibly();

        // An orphan that nobody reaps still counts as alive, but it runs no command.
        Testbed.eventually().untilAsserted(() -> assertThat(server.info().command()).isEmpty());
    }

    private Command sql(String script, String... options) throws IOException {
        Files.writeString(terminal.folder().resolve("script.sql"), script);
        return terminal.start(
                Stream.concat(Stream.of("sql", "-f", "script.sql"), Stream.of(options))
                        .toArray(String[]::new));
    }
}
