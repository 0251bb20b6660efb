package io.flusslite.server.cli;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Prints a completion script. */
@Command(
        name = "completion",
        description = "Print a script that makes bash or zsh complete commands and options.",
        footer = {
            "fluss-lite completion > ~/.fluss-lite-completion",
            "echo 'source ~/.fluss-lite-completion' >> ~/.bashrc    # or ~/.zshrc"
        })
final class CompletionCommand implements Runnable {
    @CommandLine.Spec private CommandLine.Model.@Nullable CommandSpec spec;

    @Override
    public void run() {
        Streams streams = Main.streams(requireNonNull(spec));
        CommandLine all = Main.commandLine(streams);
        ShellCommands.addTo(all);
        Output.write(streams, AutoComplete.bash(all.getCommandName(), all));
    }
}
