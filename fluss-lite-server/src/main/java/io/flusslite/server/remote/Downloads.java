package io.flusslite.server.remote;

import io.flusslite.server.disk.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.UUID;

/** Makes a downloaded file appear only when it is complete. */
final class Downloads {
    interface Transfer {
        void into(Path partial) throws IOException;
    }

    private Downloads() {}

    static void complete(Path file, Transfer transfer) throws IOException {
        Path partial =
                file.resolveSibling(file.getFileName() + "." + UUID.randomUUID() + ".partial");
        try {
            transfer.into(partial);
            // A recovered store keeps its files, and trusts them after a power cut.
            Disk.sync(partial);
            Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
    }
}
