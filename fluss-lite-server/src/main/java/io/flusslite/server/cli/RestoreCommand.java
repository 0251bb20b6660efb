package io.flusslite.server.cli;

import io.flusslite.common.protocol.MaintenanceMessages;
import io.flusslite.server.node.BackupArchive;
import io.flusslite.server.node.Restore;
import io.flusslite.server.node.ServerOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Unpacks a backup for a server that is then started on it. */
@Command(
        name = "restore",
        description = {
            "Fill an empty data folder from a backup. Then start a server on it, with the same options.",
            "Savepoints from before the backup restore on it. Later ones must not be used."
        },
        footer = {
            "fluss-lite restore monday.zip --data-dir /var/lib/fluss-lite",
            "fluss-lite restore monday.zip --check"
        })
final class RestoreCommand implements Callable<Integer> {
    @CommandLine.Parameters(paramLabel = "FILE", description = "What `fluss-lite backup` wrote.")
    private Path file = Path.of("");

    @CommandLine.Option(names = "--check", description = "Only check that the backup is whole.")
    private boolean onlyCheck;

    @CommandLine.Mixin private ServerSettings settings = new ServerSettings();
    @CommandLine.Mixin private Output output = new Output();

    @Override
    public Integer call() throws IOException {
        Map<String, String> options = settings.options();
        try (BackupArchive archive = BackupArchive.open(file)) {
            MaintenanceMessages.BackupContents contents = archive.contents();
            BackupCommand.Summary summary = BackupCommand.Summary.of(file, contents);
            AtomicLong done = new AtomicLong();
            try (Progress progress =
                    Progress.ofBytes(output.streams(), "Reading", summary.bytes())) {
                LongConsumer onFile = bytes -> progress.advanceTo(done.addAndGet(bytes));
                if (onlyCheck) {
                    for (MaintenanceMessages.BackupFile each : contents.files()) {
                        archive.read(each, (same, content) -> onFile.accept(each.bytes()));
                    }
                } else {
                    Restore.run(archive, options, onFile);
                }
            }
            output.print(
                    summary,
                    () ->
                            onlyCheck
                                    ? "The backup is whole: %s.".formatted(summary.describe())
                                    : "Restored %s, to %s.%s"
                                            .formatted(
                                                    summary.describe(),
                                                    ServerOptions.DATA_DIR.get(options),
                                                    contents.node() == 0
                                                            ? ""
                                                            : " Start it with tablet-server.id="
                                                                    + contents.node()
                                                                    + "."));
        }
        return Exit.DONE;
    }
}
