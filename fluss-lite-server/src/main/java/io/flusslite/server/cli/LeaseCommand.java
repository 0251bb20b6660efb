package io.flusslite.server.cli;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.LeaseMessages.Drop;
import io.flusslite.common.protocol.LeaseMessages.Listing;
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
                    "Show each lease's user, owner, tables, expiry, lag and the bytes that only it holds.",
            footer = {
                "fluss-lite lease list",
                "fluss-lite lease list --json    # with every bucket"
            })
    static final class ListLeases implements Runnable {
        @CommandLine.Mixin private Bootstrap bootstrap = new Bootstrap();
        @CommandLine.Mixin private Output output = new Output();

        @Override
        public void run() {
            try (FlussLiteClient client = bootstrap.connectBriefly()) {
                Listing listing = client.leases().list().join();
                output.print(listing, () -> LeaseTable.format(listing));
            }
        }
    }

    @Command(
            name = "drop",
            description = {
                "Drop a lease, so that what only it holds can be deleted.",
                "A job that still runs takes it again. A stopped one restores while its log is there."
            },
            footer = {
                "fluss-lite lease drop orders-job",
                "fluss-lite lease drop orders-job --run 5c1f9a02"
            },
            exitCodeList = "1:Failed, or there is no such lease.")
    static final class DropLease implements Runnable {
        record Dropped(String name, int runs) {}

        @CommandLine.Mixin private Bootstrap bootstrap = new Bootstrap();
        @CommandLine.Mixin private Output output = new Output();

        @CommandLine.Parameters(paramLabel = "NAME", description = "As `lease list` shows it.")
        private String name = "";

        @CommandLine.Option(
                names = "--run",
                paramLabel = "RUN",
                description = "Only this run. Default: all of them.")
        private @Nullable String run;

        @Override
        public void run() {
            try (FlussLiteClient client = bootstrap.connectBriefly()) {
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
                output.print(
                        new Dropped(name, dropped),
                        () ->
                                "Dropped %s of lease %s."
                                        .formatted(TextTable.count(dropped, "run"), name));
            }
        }
    }
}
