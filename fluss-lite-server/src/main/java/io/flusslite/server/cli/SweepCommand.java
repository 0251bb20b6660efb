package io.flusslite.server.cli;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.TierMessages.Orphan;
import io.flusslite.common.protocol.TierMessages.Sweep;
import io.flusslite.common.protocol.TierMessages.Swept;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Runs the orphan sweep over the whole remote tier, a page for each call. */
@Command(
        name = "sweep",
        description =
                "Find and delete remote objects that nothing refers to. The server also does this by itself.",
        footer = {
            "fluss-lite sweep --dry-run",
            "fluss-lite sweep --json    # a line for each orphan"
        },
        exitCodeList = "1:Failed, or a bucket was passed over.")
final class SweepCommand implements Callable<Integer> {
    @CommandLine.Mixin private Bootstrap bootstrap = new Bootstrap();
    @CommandLine.Mixin private Output output = new Output();

    @CommandLine.Option(names = "--dry-run", description = "Only list them.")
    private boolean dryRun;

    @Override
    public Integer call() {

        long objects = 0;
        long orphans = 0;
        long bytes = 0;
        boolean complete = true;
        try (FlussLiteClient client = bootstrap.connect()) {
            for (Optional<String> after = Optional.of(""); after.isPresent(); ) {
                Swept page = client.call(Api.SWEEP, new Sweep(after.get(), dryRun)).join();
                page.orphans()
                        .forEach(
                                orphan -> output.print(orphan, () -> Printable.line(orphan.key())));
                page.spared()
                        .forEach(
                                b ->
                                        output.note(
                                                "Passed over bucket %s. %s",
                                                b.bucket(), b.failure().message()));
                objects += page.objects();
                orphans += page.orphans().size();
                bytes += page.orphans().stream().mapToLong(Orphan::bytes).sum();
                complete &= page.spared().isEmpty();
                after = page.continueAfterKey();
            }
        }
        output.note(
                "%d of %d objects are orphans, with %d bytes. %s",
                orphans,
                objects,
                bytes,
                dryRun || orphans == 0
                        ? "Nothing is deleted."
                        : "They go after remote.log.delete-delay.");
        return complete ? Exit.DONE : Exit.FAILED;
    }
}
