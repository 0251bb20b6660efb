package io.flusslite.server.bucket;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.SealedJson;
import io.flusslite.server.disk.Disk;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The snapshot that a local store has grown from, kept in its folder. RocksDB numbers files within
 * one line of descent only, so a file's name identifies its content only against that snapshot.
 */
record Lineage(long snapshotId) {
    private static final Logger LOG = LoggerFactory.getLogger(Lineage.class);
    private static final String FILE = "lineage";
    private static final int VERSION = 1;

    /** Empty if it is not known, which only costs one full upload. */
    static Optional<Lineage> read(Path store) throws IOException {
        try {
            return Optional.of(SealedJson.read(store.resolve(FILE), Lineage.class, VERSION));
        } catch (NoSuchFileException | FlussLiteException e) {
            LOG.debug("No lineage in {}: {}", store, e.toString());
            return Optional.empty();
        }
    }

    void write(Path store) throws IOException {
        Disk.replace(store.resolve(FILE), SealedJson.write(this, VERSION));
    }
}
