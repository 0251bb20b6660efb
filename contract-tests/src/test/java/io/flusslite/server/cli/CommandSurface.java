package io.flusslite.server.cli;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.admin.ClusterStatus;
import io.flusslite.common.protocol.ClusterMessages;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.protocol.TierMessages;
import io.flusslite.common.protocol.UserMessages;
import io.flusslite.contract.JsonFields;
import io.flusslite.flink.savepoint.SavepointReport;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** Every command, flag, argument and JSON field of the command line, those of the shell too. */
public final class CommandSurface {
    /** What each command prints with {@code --json}, except those that print rows. */
    private static final Map<String, Class<?>> PRINTED =
            Map.ofEntries(
                    entry("backup", BackupCommand.Summary.class),
                    entry("restore", BackupCommand.Summary.class),
                    entry("cluster status", ClusterStatus.class),
                    entry("cluster status TABLE", ClusterMessages.Buckets.class),
                    entry("cluster rebalance", ClusterCommand.EvenOut.Moves.class),
                    entry("cluster decommission", ClusterCommand.TakeOut.Departure.class),
                    entry("import", Importer.Summary.class),
                    entry("lease list", LeaseMessages.Listing.class),
                    entry("lease drop", LeaseCommand.DropLease.Dropped.class),
                    entry("manifest show", ManifestReport.Shown.class),
                    entry("savepoint check", SavepointReport.class),
                    entry("savepoint pin", SavepointReport.class),
                    entry("sweep", TierMessages.Orphan.class),
                    entry("table list", TableListing.class),
                    entry("table describe", TableDescription.class),
                    entry("table drop", TableCommand.Drop.Dropped.class),
                    entry("user list", UserMessages.UserList.class),
                    entry("user add", UserCommand.Changed.class),
                    entry("user password", UserCommand.Changed.class),
                    entry("user drop", UserCommand.Changed.class),
                    entry("user grant", UserCommand.Grant.Granted.class),
                    entry("user revoke", UserCommand.Revoke.Revoked.class),
                    entry("verify", VerifyCommand.Report.class));

    private static final Set<String> PRINT_ROWS = Set.of("get", "tail", "export");

    private CommandSurface() {}

    public static Stream<String> lines() {
        CommandLine root = Main.commandLine(Streams.standard());
        ShellCommands.addTo(root);
        return Stream.concat(lines(root.getCommandSpec()), JsonFields.ofCommands(PRINTED));
    }

    private static Stream<String> lines(CommandSpec command) {
        String called = command.qualifiedName().replaceFirst("^fluss-lite ", "");
        if (command.findOption("--json") != null && !PRINT_ROWS.contains(called)) {
            assertThat(PRINTED).as("The type that %s --json prints", called).containsKey(called);
        }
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
