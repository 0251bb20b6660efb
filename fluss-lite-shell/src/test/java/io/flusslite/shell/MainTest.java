package io.flusslite.shell;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class MainTest {
    private static final Path OUTLINE =
            Path.of(
                    "../fluss-lite-server/src/main/resources/io/flusslite/server/cli/shell-commands.txt");

    private final StringWriter messages = new StringWriter();

    @Test
    void everyCommandHasExamplesThatParse() {
        assertThat(commands(root()).skip(1).toList())
                .hasSize(5)
                .allSatisfy(
                        command -> {
                            assertThat(command.getUsageMessage())
                                    .contains("Exit status:", "Wrong usage.", "Examples:");
                            assertThat(command.getCommandSpec().usageMessage().footer())
                                    .isNotEmpty()
                                    .allSatisfy(
                                            example -> {
                                                assertThat(example)
                                                        .startsWith(
                                                                "  "
                                                                        + command.getCommandSpec()
                                                                                .qualifiedName());
                                                root().parseArgs(
                                                                example.substring(
                                                                                "  fluss-lite "
                                                                                        .length())
                                                                        .split(" "));
                                            });
                        });
    }

    @Test
    void theServersOutlineForCompletionHasEveryCommandAndOption() throws IOException {
        assertThat(Files.readAllLines(OUTLINE).stream().filter(line -> !line.startsWith("#")))
                .containsExactlyElementsOf(
                        commands(root())
                                .filter(c -> c.getSubcommands().isEmpty())
                                .map(MainTest::outline)
                                .toList());
    }

    @Test
    void aMistypedCommandOrOptionGetsTheNearest() {
        assertThat(root().execute("savepoint", "chek", "here")).isEqualTo(2);
        assertThat(root().execute("savepoint", "check", "here", "--jsno")).isEqualTo(2);
        assertThat(messages.toString())
                .contains("Did you mean 'check'?", "Did you mean '--json'?")
                .hasLineCount(4);
    }

    private CommandLine root() {
        return Main.commandLine(new PrintWriter(messages, true));
    }

    private static Stream<CommandLine> commands(CommandLine command) {
        return Stream.concat(
                Stream.of(command),
                command.getSubcommands().values().stream().flatMap(MainTest::commands));
    }

    private static String outline(CommandLine command) {
        return command.getCommandSpec().qualifiedName().substring("fluss-lite ".length())
                + command.getCommandSpec().options().stream()
                        .flatMap(
                                option ->
                                        Stream.of(option.names())
                                                .map(
                                                        name ->
                                                                " "
                                                                        + name
                                                                        + (option.arity().max() > 0
                                                                                ? "="
                                                                                : "")))
                        .sorted()
                        .collect(Collectors.joining());
    }
}
