package io.flusslite.server.cli;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.Maintenance;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.MaintenanceMessages;
import io.flusslite.server.disk.Disk;
import io.flusslite.server.node.BackupArchive;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Copies a running single server into one file. */
@Command(
        name = "backup",
        description = {
            "Back up a running single server to one file: metadata, leases, logs and the remote tier.",
            "It has every write that was acknowledged before the command began."
        },
        footer = "fluss-lite backup monday.zip")
final class BackupCommand implements Runnable {
    /** What was backed up or restored. */
    record Summary(String file, long takenAtMillis, int files, long bytes) {
        static Summary of(Path file, MaintenanceMessages.BackupContents contents) {
            long bytes =
                    contents.files().stream()
                            .mapToLong(MaintenanceMessages.BackupFile::bytes)
                            .sum();
            return new Summary(
                    file.toString(), contents.takenAtMillis(), contents.files().size(), bytes);
        }

        String describe() {
            return "%s (%s), as of %s"
                    .formatted(
                            TextTable.count(files, "file"),
                            TextTable.size(bytes),
                            Instant.ofEpochMilli(takenAtMillis).truncatedTo(ChronoUnit.SECONDS));
        }
    }

    @CommandLine.Parameters(
            paramLabel = "FILE",
            description = "A new file. It appears only when it is whole.")
    private Path file = Path.of("");

    @CommandLine.Mixin private Bootstrap bootstrap = new Bootstrap();
    @CommandLine.Mixin private Output output = new Output();

    @Override
    public void run() {
        Path folder = file.toAbsolutePath().getParent();
        if (Files.exists(file) || folder == null) {
            throw FlussLiteException.invalid("%s exists already. Name a new file.", file);
        }
        if (!Files.isDirectory(folder)) {
            throw FlussLiteException.invalid("There is no folder %s. Create it first.", folder);
        }
        try {
            Path partial =
                    Files.createTempFile(folder, "backup", ".partial"); // For its owner alone.
            partial.toFile().deleteOnExit();
            try {
                Summary summary = download(partial);
                Disk.sync(partial);
                Disk.move(partial, file);
                output.print(
                        summary, () -> "Backed up %s, to %s.".formatted(summary.describe(), file));
            } finally {
                Files.deleteIfExists(partial);
            }
        } catch (IOException e) {
            throw FlussLiteException.from(e).during("Cannot write " + file);
        }
    }

    private Summary download(Path partial) throws IOException {
        try (FlussLiteClient client = bootstrap.connect()) {
            Maintenance server = client.maintenance();
            UUID id = UUID.randomUUID();
            MaintenanceMessages.BackupContents contents = server.beginBackup(id);
            Summary summary = Summary.of(file, contents);
            AtomicLong done = new AtomicLong();
            try (Closeable ends = () -> server.endBackup(id);
                    Progress progress =
                            Progress.ofBytes(output.streams(), "Backing up", summary.bytes())) {
                BackupArchive.Source source =
                        (index, position) -> {
                            byte[] part = server.readBackup(id, index, position);
                            progress.advanceTo(done.addAndGet(part.length));
                            return part;
                        };
                BackupArchive.write(contents, source, Files.newOutputStream(partial));
            }
            return summary;
        }
    }
}
