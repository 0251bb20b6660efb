package io.flusslite.server.cli;

import static picocli.CommandLine.Model.UsageMessageSpec.SECTION_KEY_EXIT_CODE_LIST;
import static picocli.CommandLine.Model.UsageMessageSpec.SECTION_KEY_EXIT_CODE_LIST_HEADING;
import static picocli.CommandLine.Model.UsageMessageSpec.SECTION_KEY_FOOTER;
import static picocli.CommandLine.Model.UsageMessageSpec.SECTION_KEY_FOOTER_HEADING;

import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.CommandSpec;

/**
 * How every {@code --help} ends. A command gives its examples as its {@code footer}, a command line
 * each, and as its {@code exitCodeList} only the statuses that it adds or says more about.
 */
final class HelpStyle {
    private HelpStyle() {}

    static CommandLine apply(CommandLine root) {
        Map<String, CommandLine.IHelpSectionRenderer> sections =
                new HashMap<>(root.getHelpSectionMap());
        sections.put(SECTION_KEY_EXIT_CODE_LIST_HEADING, help -> "\nExit status:\n");
        sections.put(SECTION_KEY_EXIT_CODE_LIST, HelpStyle::statuses);
        sections.put(SECTION_KEY_FOOTER_HEADING, help -> "\nExamples:\n");
        sections.put(
                SECTION_KEY_FOOTER,
                help ->
                        examples(help.commandSpec())
                                .map(line -> line.indent(2))
                                .collect(Collectors.joining()));
        return root.setHelpSectionMap(sections);
    }

    private static String statuses(Help help) {
        Map<String, String> statuses =
                new TreeMap<>(Map.of("0", "Done.", "1", "Failed.", "2", "Wrong usage."));
        statuses.putAll(help.commandSpec().usageMessage().exitCodeList());
        return help.createTextTable(statuses).toString();
    }

    /** A group of commands shows the first example of each. */
    private static Stream<String> examples(CommandSpec command) {
        return Stream.concat(
                Stream.of(command.usageMessage().footer()),
                command.subcommands().values().stream()
                        .flatMap(sub -> examples(sub.getCommandSpec()).limit(1)));
    }
}
