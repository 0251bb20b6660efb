package io.flusslite.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * The names and options of the commands that need Flink, for completion and suggestions. Their
 * classes are in another jar, whose tests keep the outline that is read here true.
 */
final class ShellCommands {
    private ShellCommands() {}

    static List<String> names() {
        return lines().stream().map(words -> words.get(0)).distinct().toList();
    }

    static void addTo(CommandLine root) {
        for (List<String> words : lines()) {
            CommandSpec command = root.getCommandSpec();
            for (String word : words) {
                if (word.startsWith("-")) {
                    String name = word.replace("=", "");
                    if (command.findOption(name) == null) { // Help is inherited.
                        command.addOption(
                                OptionSpec.builder(name)
                                        .type(word.endsWith("=") ? String.class : boolean.class)
                                        .build());
                    }
                } else {
                    if (!command.subcommands().containsKey(word)) {
                        command.addSubcommand(word, CommandSpec.create());
                    }
                    command = requireNonNull(command.subcommands().get(word)).getCommandSpec();
                }
            }
        }
    }

    private static List<List<String>> lines() {
        try (InputStream in =
                requireNonNull(ShellCommands.class.getResourceAsStream("shell-commands.txt"))) {
            return new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("#"))
                    .map(line -> List.of(line.split(" ", -1)))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
