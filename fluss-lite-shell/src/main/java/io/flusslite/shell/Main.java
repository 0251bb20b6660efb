package io.flusslite.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.common.config.Spelling;
import io.flusslite.flink.savepoint.ReportText;
import io.flusslite.testkit.flink.Failures;
import java.io.PrintWriter;
import java.util.Set;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;

/**
 * The entry point of the commands that need Flink. They look like the server's commands, but that
 * jar must never be on this class path.
 */
@Command(
        name = "fluss-lite",
        scope = CommandLine.ScopeType.INHERIT,
        sortOptions = false,
        abbreviateSynopsis = true,
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {"0:Done.", "1:Failed.", "2:Wrong usage."},
        footerHeading = "%nExamples:%n")
public final class Main {
    @CommandLine.Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            order = Integer.MAX_VALUE,
            description = "Show this help message and exit.")
    boolean help;

    private Main() {}

    public static void main(String[] args) {
        // The log takes over System.err later. This stream stays the user's.
        System.exit(commandLine(new PrintWriter(System.err, true, UTF_8)).execute(args));
    }

    static CommandLine commandLine(PrintWriter messages) {
        return new CommandLine(new Main())
                .addSubcommand(new SqlCommand(messages))
                .addSubcommand(new DrillCommand(messages))
                .addSubcommand(SavepointCommand.class)
                .setErr(messages)
                .setExpandAtFiles(false)
                .setParameterExceptionHandler(
                        (mistake, args) -> {
                            CommandSpec command = mistake.getCommandLine().getCommandSpec();
                            messages.println(
                                    "fluss-lite: "
                                            + ReportText.printable(explain(mistake, command)));
                            messages.printf(
                                    "`%s --help` shows the usage, with examples.%n",
                                    command.qualifiedName());
                            return CommandLine.ExitCode.USAGE;
                        })
                .setExecutionExceptionHandler(
                        (failure, command, parsed) -> {
                            messages.println("fluss-lite: " + Failures.describe(failure));
                            return CommandLine.ExitCode.SOFTWARE;
                        });
    }

    private static String explain(CommandLine.ParameterException mistake, CommandSpec command) {
        Set<String> subcommands = command.subcommands().keySet();
        if (mistake instanceof CommandLine.UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()) {
            String typed = unmatched.getUnmatched().get(0);
            if (unmatched.isUnknownOption()) {
                return Spelling.unknown(
                        "option", typed.split("=", 2)[0], command.optionsMap().keySet());
            }
            return subcommands.isEmpty()
                    ? "'%s' is one argument too many.".formatted(typed)
                    : Spelling.unknown("command", typed, subcommands);
        }
        return subcommands.isEmpty()
                ? String.valueOf(mistake.getMessage())
                : "Name a command: %s.".formatted(String.join(", ", subcommands));
    }
}
