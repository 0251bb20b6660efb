package io.flusslite.server.cli;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The commands that need no Flink. The exit status is 0, 1 for a failure, or 2 for wrong usage. */
@Command(
        name = "fluss-lite",
        description = "Streaming tables for Apache Flink whose savepoints always restore.",
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        versionProvider = Main.Version.class,
        subcommands = {
            ServerCommand.class,
            ZooKeeperCommand.class,
            ClusterCommand.class,
            LeaseCommand.class,
            ManifestCommand.class,
            SweepCommand.class
        })
public final class Main {
    /** From the jar's manifest. */
    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "fluss-lite " + Main.class.getPackage().getImplementationVersion()
            };
        }
    }

    private Main() {}

    public static void main(String[] args) {
        System.exit(commandLine().execute(args));
    }

    static CommandLine commandLine() {
        return new CommandLine(new Main())
                .setExpandAtFiles(false)
                .setExecutionExceptionHandler((thrown, command, parsed) -> report(thrown, command));
    }

    /** A stack trace is for a bug, not for a mistake of the user's. */
    private static int report(Exception thrown, CommandLine command) {
        FlussLiteException failure = FlussLiteException.from(thrown);
        command.getErr().println("fluss-lite: " + failure.getMessage());
        if (failure.code() == ErrorCode.INTERNAL) {
            failure.printStackTrace(command.getErr());
        }
        return CommandLine.ExitCode.SOFTWARE;
    }
}
