package io.flusslite.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.LeaseMessages.Drop;
import io.flusslite.common.protocol.LeaseMessages.Listing;
import java.io.PrintWriter;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Finds and removes leases. */
@Command(
        name = "lease",
        description = "List or drop the leases that keep snapshots and log for jobs.",
        subcommands = {LeaseCommand.ListLeases.class, LeaseCommand.DropLease.class})
final class LeaseCommand {
    private LeaseCommand() {}

    @Command(
            name = "list",
            description =
                    "Show each lease's job, tables, expiry, lag and the bytes that only it holds.")
    static final class ListLeases implements Runnable {
        @CommandLine.Spec private CommandLine.Model.@Nullable CommandSpec spec;
        @CommandLine.Mixin private Bootstrap bootstrap = new Bootstrap();

        @CommandLine.Option(names = "--json", description = "Print JSON, with every bucket.")
        private boolean json;

        @Override
        public void run() {
            try (FlussLiteClient client = bootstrap.connect()) {
                Listing listing = client.leases().list().join();
                out(spec)
                        .println(
                                json
                                        ? new String(Json.write(listing), UTF_8)
                                        : LeaseTable.format(listing));
            }
        }
    }

    @Command(
            name = "drop",
            description = {
                "Drop a lease, so that what only it holds can be deleted.",
                "A job that still runs takes it again. A stopped one restores while its log is there."
            })
    static final class DropLease implements Runnable {
        @CommandLine.Spec private CommandLine.Model.@Nullable CommandSpec spec;
        @CommandLine.Mixin private Bootstrap bootstrap = new Bootstrap();

        @CommandLine.Parameters(paramLabel = "ID", description = "As `lease list` shows it.")
        private String name = "";

        @CommandLine.Option(
                names = "--run",
                paramLabel = "RUN",
                description = "Only this run. Default: all of them.")
        private @Nullable String run;

        @Override
        public void run() {
            try (FlussLiteClient client = bootstrap.connect()) {
                int dropped =
                        client.leases()
                                .drop(new Drop(name, Optional.ofNullable(run)))
                                .join()
                                .count();
                if (dropped == 0) {
                    throw FlussLiteException.invalid(
                            "There is no lease '%s'%s. `fluss-lite lease list` shows those that exist.",
                            name, run == null ? "" : " with the run '" + run + "'");
                }
                out(spec)
                        .printf(
                                "Dropped %d %s of lease %s.%n",
                                dropped, dropped == 1 ? "run" : "runs", name);
            }
        }
    }

    private static PrintWriter out(CommandLine.Model.@Nullable CommandSpec injected) {
        return requireNonNull(injected).commandLine().getOut();
    }
}
