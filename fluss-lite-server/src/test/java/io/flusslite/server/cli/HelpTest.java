package io.flusslite.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

/** What all commands have in common, as far as it needs no server. */
class HelpTest {
    private static final Streams NOWHERE =
            Commands.streams(
                    InputStream.nullInputStream(),
                    OutputStream.nullOutputStream(),
                    OutputStream.nullOutputStream());

    /** These run a service or print a script, so they have no result. */
    private static final Set<String> WITHOUT_JSON =
            Set.of("server", "zookeeper", "warm-up", "completion");

    static Stream<String> commands() {
        return below(Main.commandLine(NOWHERE))
                .map(
                        command ->
                                command.getCommandSpec()
                                        .qualifiedName()
                                        .substring("fluss-lite ".length()));
    }

    @ParameterizedTest
    @MethodSource("commands")
    void hasExitStatusesAndExamplesThatParse(String command) throws IOException {
        String help = Commands.run(0, List.of(command.split(" ")), List.of("--help"));
        assertThat(help)
                .containsSubsequence(
                        "Usage: fluss-lite " + command, "Exit status:", "\n  2 ", "Examples:");
        String examples = help.substring(help.indexOf("Examples:")).replace("\\\n", "");
        assertThat(examples).contains("fluss-lite " + command);

        Matcher example =
                Pattern.compile("(?m)(?:^ +|\\| )fluss-lite ([^#|<>\\n]+)").matcher(examples);
        assertThat(example.results().toList())
                .isNotEmpty()
                .allSatisfy(found -> Main.commandLine(NOWHERE).parseArgs(words(found.group(1))));
        if (!help.contains("\nCommands:\n")) {
            assertThat(Path.of("../bin/fluss-lite"))
                    .content()
                    .containsPattern("\n  " + command + "  +[A-Z]");
            assertThat(help.contains("--json"))
                    .as("has --json")
                    .isEqualTo(!WITHOUT_JSON.contains(command));
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
            exprot a.b                        | There is no command 'exprot'. Did you mean 'export'?
            savpoint check x                  | There is no command 'savpoint'. Did you mean 'savepoint'?
            table descibe a.b                 | There is no command 'descibe'. Did you mean 'describe'?
            table                             | Name a command: list, describe, drop.
            export a.b --fromat=csv           | There is no option '--fromat'. Did you mean '--format'?
            export a.b --format xml           | [CSV, JSONL]
            export a.b out.csv                | 'out.csv' is one argument too many.
            export a.b --json --format csv    | Remove one
            export a.b --json --spreadsheet-safe | for CSV only
            get a.b                           | KEY
            tail a.b -n -1                    | -n must be from 0 to 100000
                    table list --password=secret      | There is no option '--password'. Did you mean '--password-file'?
                    user grant ada read               | or --server
                    user grant ada read shop --server | or --server
                    user grant ada read shop.*        | no wildcards
                    user revoke ada read,drop shop    | There is no right 'drop'.
            """)
    void aWrongUsageIsExplainedInTwoLines(String line, String explanation) {
        assertThat(Commands.run(2, List.of(line.split(" ")), List.of()))
                .startsWith("fluss-lite: ")
                .contains(explanation, "--help")
                .hasLineCount(2);
    }

    @Test
    void aServerThatDoesNotAnswerIsNamedInOneLine() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String address = "127.0.0.1:" + silent.getLocalPort();
            assertThat(Commands.run(1, List.of("table", "list"), List.of("--bootstrap", address)))
                    .startsWith("fluss-lite: Cannot reach a fluss-lite server: " + address)
                    .endsWith("or correct --bootstrap.")
                    .hasLineCount(1);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "sav, savepoint",
        "table de, describe",
        "savepoint pin --f, --for",
        "drill --up, --upgrade-to",
        "export a.b --format j, jsonl"
    })
    void bashCompletes(String typed, String completed, @TempDir Path folder) throws Exception {
        Path script =
                Files.writeString(
                        folder.resolve("script"),
                        Commands.run(0, List.of("completion"), List.of()));
        Process bash =
                new ProcessBuilder(
                                "bash",
                                "-c",
                                """
                                source "$0"
                                COMP_LINE="fluss-lite $1"; COMP_WORDS=($COMP_LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
                                _complete_fluss-lite; echo "${COMPREPLY[@]}"
                                """,
                                script.toString(),
                                typed)
                        .start();
        assertThat(bash.inputReader().lines()).containsExactly(completed);
    }

    private static String[] words(String line) {
        return Pattern.compile("'([^']*)'|\\S+")
                .matcher(line)
                .results()
                .map(word -> word.group(word.group(1) == null ? 0 : 1))
                .toArray(String[]::new);
    }

    private static Stream<CommandLine> below(CommandLine parent) {
        return parent.getSubcommands().values().stream()
                .flatMap(command -> Stream.concat(Stream.of(command), below(command)));
    }
}
