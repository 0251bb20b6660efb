package io.flusslite.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.flusslite.server.node.Node;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/**
 * The commands that need no Flink. Each connects through {@link Bootstrap}, prints through {@link
 * Output}, has a help in {@link HelpStyle} and ends with a status of {@link Exit}.
 */
@Command(
        name = "fluss-lite",
        description = "Streaming tables for Apache Flink whose savepoints always restore.",
        mixinStandardHelpOptions = true,
        sortOptions = false,
        abbreviateSynopsis = true,
        scope = CommandLine.ScopeType.INHERIT,
        versionProvider = Main.Version.class)
public final class Main {
    private static final List<Class<?>> COMMANDS =
            List.of(
                    ServerCommand.class,
                    ZooKeeperCommand.class,
                    TableCommand.class,
                    GetCommand.class,
                    TailCommand.class,
                    ImportCommand.class,
                    ExportCommand.class,
                    ClusterCommand.class,
                    LeaseCommand.class,
                    UserCommand.class,
                    ManifestCommand.class,
                    SweepCommand.class,
                    VerifyCommand.class,
                    BackupCommand.class,
                    RestoreCommand.class,
                    WarmUpCommand.class,
                    CompletionCommand.class);

    /** From the jar's manifest. */
    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "fluss-lite " + Main.class.getPackage().getImplementationVersion()
            };
        }
    }

    private final Streams streams;

    private Main(Streams streams) {
        this.streams = streams;
    }

    public static void main(String[] args) {
        if (args.length > 0 && args[0].equals("server")) {
            Node.preload();
        }
        System.exit(run(Streams.standard(), args));
    }

    /** Returns the exit status. */
    static int run(Streams streams, String... args) {
        // A command's model takes time to build, which a server's start should not spend on others.
        String name = args.length == 0 ? "" : args[0];
        List<Class<?>> needed =
                COMMANDS.stream()
                        .filter(
                                type ->
                                        requireNonNull(type.getAnnotation(Command.class))
                                                .name()
                                                .equals(name))
                        .findFirst()
                        .<List<Class<?>>>map(List::of)
                        .orElse(COMMANDS);
        try {
            return commandLine(streams, needed).execute(args);
        } catch (OutOfMemoryError e) {
            streams.err()
                    .println("fluss-lite: Out of memory. Allow more, as with JAVA_OPTS=-Xmx4g.");
            return Exit.FAILED;
        }
    }

    /** With every command. */
    static CommandLine commandLine(Streams streams) {
        return commandLine(streams, COMMANDS);
    }

    /** Those of the run that a command is part of. */
    static Streams streams(CommandLine.Model.CommandSpec command) {
        return ((Main) command.root().userObject()).streams;
    }

    private static CommandLine commandLine(Streams streams, List<Class<?>> commands) {
        CommandLine root = new CommandLine(new Main(streams));
        commands.forEach(root::addSubcommand);
        return HelpStyle.apply(root)
                .setOut(new PrintWriter(streams.out(), true, UTF_8))
                .setErr(new PrintWriter(streams.err(), true, UTF_8))
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler((mistake, args) -> Mistakes.reportUsage(mistake))
                .setExecutionExceptionHandler(
                        (thrown, command, parsed) -> Mistakes.reportFailure(thrown, command));
    }
}
