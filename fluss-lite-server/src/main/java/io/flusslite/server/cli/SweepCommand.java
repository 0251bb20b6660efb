package io.flusslite.server.cli;

import static java.util.Objects.requireNonNull;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.TierMessages.Orphan;
import io.flusslite.common.protocol.TierMessages.Sweep;
import io.flusslite.common.protocol.TierMessages.Swept;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Runs the orphan sweep over the whole remote tier, a page for each call. */
@Command(
        name = "sweep",
        description =
                "Find and delete remote objects that nothing refers to. The server also does this by itself.")
final class SweepCommand implements Callable<Integer> {
    @CommandLine.Spec private CommandLine.Model.@Nullable CommandSpec spec;
    @CommandLine.Mixin private Bootstrap bootstrap = new Bootstrap();

    @CommandLine.Option(names = "--dry-run", description = "Only list them.")
    private boolean dryRun;

    @Override
    public Integer call() {
        CommandLine command = requireNonNull(spec).commandLine();
        long objects = 0;
        long orphans = 0;
        long bytes = 0;
        boolean complete = true;
        try (FlussLiteClient client = bootstrap.connect()) {
            for (Optional<String> after = Optional.of(""); after.isPresent(); ) {
                Swept page = client.call(Api.SWEEP, new Sweep(after.get(), dryRun)).join();
                page.orphans().forEach(orphan -> command.getOut().println(orphan.key()));
                page.spared()
                        .forEach(
                                b ->
                                        command.getErr()
                                                .printf(
                                                        "Passed over bucket %s. %s%n",
                                                        b.bucket(), b.failure().message()));
                objects += page.objects();
                orphans += page.orphans().size();
                bytes += page.orphans().stream().mapToLong(Orphan::bytes).sum();
                complete &= page.spared().isEmpty();
                after = page.continueAfterKey();
            }
        }
        command.getErr()
                .printf(
                        "%d of %d objects are orphans, with %d bytes. %s%n",
                        orphans,
                        objects,
                        bytes,
                        dryRun || orphans == 0
                                ? "Nothing is deleted."
                                : "They go after remote.log.delete-delay.");
        return complete ? CommandLine.ExitCode.OK : CommandLine.ExitCode.SOFTWARE;
    }
}
