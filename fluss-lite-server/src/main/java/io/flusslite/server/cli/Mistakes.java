package io.flusslite.server.cli;

import io.flusslite.common.config.Secrets;
import io.flusslite.common.config.Spelling;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.util.LinkedHashSet;
import java.util.Set;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** Says what went wrong in a line or two. A stack trace is for a bug, not for a user's mistake. */
final class Mistakes {

    private Mistakes() {}

    static int reportUsage(CommandLine.ParameterException mistake) {
        CommandLine command = mistake.getCommandLine();
        say(command, explain(mistake, command.getCommandSpec()));
        command.getErr()
                .printf(
                        "`%s --help` shows the usage, with examples.%n",
                        command.getCommandSpec().qualifiedName());
        return Exit.WRONG_USAGE;
    }

    static int reportFailure(Exception thrown, CommandLine command) {
        if (thrown instanceof Output.ClosedPipe) {
            return Exit.DONE;
        }
        FlussLiteException failure = FlussLiteException.from(thrown);
        say(command, failure.inCommandLineTerms());
        if (failure.code() == ErrorCode.INTERNAL) {
            failure.printStackTrace(command.getErr());
        }
        return Exit.FAILED;
    }

    private static String explain(CommandLine.ParameterException mistake, CommandSpec command) {
        Set<String> subcommands = new LinkedHashSet<>(command.subcommands().keySet());
        if (command.parent() == null) {
            subcommands.addAll(ShellCommands.names());
        }
        // A server's options include secrets, so what was typed for one is not repeated.
        boolean takesOptions = command.optionsMap().containsKey("-D");
        if (mistake instanceof CommandLine.UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()) {
            String typed = unmatched.getUnmatched().get(0);
            if (unmatched.isUnknownOption()) {
                return Spelling.unknown(
                        "option",
                        takesOptions
                                ? Secrets.nameOnly(typed.split("=", 2)[0])
                                : typed.split("=", 2)[0],
                        command.optionsMap().keySet());
            }
            if (!subcommands.isEmpty()) {
                return Spelling.unknown("command", typed, subcommands);
            }
            return takesOptions
                    ? "There is one argument too many. Write an option as -D key=value, with no space around the =."
                    : "'%s' is one argument too many.".formatted(typed);
        }
        if (takesOptions) {
            return String.valueOf(mistake.getMessage())
                    .replaceFirst("(?s) but (was|found) .*", ".");
        }
        return subcommands.isEmpty()
                ? String.valueOf(mistake.getMessage())
                : "Name a command: %s.".formatted(String.join(", ", subcommands));
    }

    private static void say(CommandLine command, String message) {
        command.getErr().println("fluss-lite: " + Printable.lines(message));
    }
}
