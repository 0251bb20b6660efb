package io.flusslite.server.cli;

import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** Every command, flag and argument of the command line, those of the shell too. */
public final class CommandSurface {
    private CommandSurface() {}

    public static Stream<String> lines() {
        CommandLine root = Main.commandLine(Streams.standard());
        ShellCommands.addTo(root);
        return lines(root.getCommandSpec());
    }

    private static Stream<String> lines(CommandSpec command) {
        Stream<String> flags =
                command.options().stream()
                        .filter(flag -> !flag.inherited() && !flag.hidden() && !flag.versionHelp())
                        .flatMap(
                                flag ->
                                        Stream.of(flag.names())
                                                .map(
                                                        name ->
                                                                name
                                                                        + (flag.arity().max() > 0
                                                                                ? " VALUE"
                                                                                : "")));
        Stream<String> arguments =
                command.positionalParameters().stream()
                        .map(argument -> "argument " + argument.index());
        // One line for all, since a new one breaks every script. The shell's outline does not say.
        long required = command.args().stream().filter(CommandLine.Model.ArgSpec::required).count();
        return Stream.concat(
                Stream.of(
                                Stream.of("requires " + required)
                                        .filter(line -> command.userObject() != null),
                                flags,
                                arguments)
                        .flatMap(lines -> lines)
                        .map(line -> "command " + command.qualifiedName() + ": " + line),
                command.subcommands().values().stream()
                        .flatMap(below -> lines(below.getCommandSpec())));
    }
}
