package io.flusslite.server.bucket;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.disk.Disk;
import io.flusslite.server.disk.SealedJson;
import io.flusslite.server.log.BucketState;
import io.flusslite.server.retention.SnapshotUpload;
import io.flusslite.server.retention.StoredSnapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes snapshots: checkpoint, upload what is new, commit. At most one at a time for a bucket. */
public final class SnapshotTaker {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotTaker.class);

    /** Makes an upload the bucket's newest snapshot. */
    public interface Committer {
        /**
         * Completes with the snapshot's id, or empty if it is certain that it was not committed. A
         * failure leaves that unknown.
         */
        CompletableFuture<OptionalLong> commit(SnapshotUpload upload);
    }

    private final SnapshotFiles files;
    private final Committer committer;
    private final Executor uploaders;
    private final Map<BucketId, CompletableFuture<?>> running = new HashMap<>();

    public SnapshotTaker(SnapshotFiles files, Committer committer, Executor uploaders) {
        this.files = files;
        this.committer = committer;
        this.uploaders = uploaders;
    }

    /** Starts a snapshot, unless one is under way, and completes when that has ended. */
    public synchronized CompletableFuture<?> take(Bucket bucket) {
        return running.computeIfAbsent(
                bucket.id(), id -> CompletableFuture.runAsync(() -> run(bucket), uploaders));
    }

    private void run(Bucket bucket) {
        try {
            Path folder = files.newScratchFolder();
            try {
                take(bucket, folder);
            } finally {
                Disk.deleteTree(folder);
            }
        } catch (IOException | RuntimeException e) {
            throw FlussLiteException.from(e)
                    .during("Cannot snapshot " + bucket.id().describe(bucket.table().path()));
        } finally {
            synchronized (this) {
                running.remove(bucket.id());
            }
        }
    }

    private void take(Bucket bucket, Path folder) throws IOException {
        bucket.store().join().flush(); // Most of the work, while writes go on.
        BucketState.Saved state = bucket.checkpoint(folder).join();
        Files.write(
                folder.resolve(SnapshotFiles.STATE_FILE),
                SealedJson.encode(state, BucketState.VERSION));
        Optional<StoredSnapshot> base =
                Lineage.read(bucket.storeFolder())
                        .flatMap(lineage -> bucket.history().find(lineage.snapshotId()));

        List<StoredSnapshot.File> uploaded;
        try {
            uploaded =
                    files.upload(
                            bucket.id(), folder, base.map(StoredSnapshot::files).orElse(List.of()));
        } catch (IOException e) {
            files.discardUpload(bucket.id(), folder);
            throw e;
        }
        // If this throws, the commit may have happened all the same, so nothing is deleted.
        OptionalLong id =
                committer
                        .commit(
                                new SnapshotUpload(
                                        bucket.id(),
                                        state.endOffset(),
                                        state.rowCount(),
                                        uploaded,
                                        base.map(StoredSnapshot::id)))
                        .join();
        if (id.isPresent()) {
            bucket.descendsFrom(id.getAsLong()).join();
            LOG.debug("Snapshot {} of {} at {}", id.getAsLong(), bucket.id(), state.endOffset());
        } else {
            files.discardUpload(bucket.id(), folder);
        }
    }
}
