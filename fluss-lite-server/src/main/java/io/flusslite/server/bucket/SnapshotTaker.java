package io.flusslite.server.bucket;

import io.flusslite.common.json.SealedJson;
import io.flusslite.server.disk.Disk;
import io.flusslite.server.kv.KvStore;
import io.flusslite.server.log.BucketState;
import io.flusslite.server.retention.SnapshotUpload;
import io.flusslite.server.retention.StoredSnapshot;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/** Takes a snapshot: checkpoint, upload what is new, commit. */
public final class SnapshotTaker {
    /** Makes an upload the bucket's newest snapshot. */
    public interface Committer {
        /**
         * Completes with the snapshot's id, or empty if it is certain that it was not committed. A
         * failure leaves that unknown.
         */
        CompletableFuture<OptionalLong> commit(SnapshotUpload upload);

        /** Throws if a commit would fail now, so that nothing is uploaded in vain. */
        default void requireAvailable() {}
    }

    private final BucketContext context;
    private final SnapshotFiles files;
    private final Committer committer;

    public SnapshotTaker(BucketContext context, Committer committer) {
        this.context = context;
        this.committer = committer;
        files = context.snapshots();
    }

    /** Blocks until it is done. A bucket must have only one under way. */
    public void take(Bucket bucket) throws IOException {
        Path folder = files.newScratchFolder();
        try {
            take(bucket, folder);
        } finally {
            Disk.deleteTree(folder);
        }
    }

    private void take(Bucket bucket, Path folder) throws IOException {
        committer.requireAvailable();
        KvStore store = bucket.store().join();
        int epoch = bucket.leaderEpoch();
        store.flush(); // Most of the work, while writes go on.
        BucketState.Saved state = bucket.checkpoint(folder).join();
        Files.write(
                folder.resolve(SnapshotFiles.STATE_FILE),
                SealedJson.write(state, BucketState.VERSION));
        Optional<StoredSnapshot> base =
                Lineage.read(bucket.storeFolder())
                        .filter(lineage -> bucket.store().join() == store) // Or it is another's.
                        .flatMap(lineage -> bucket.history().find(lineage.snapshotId()));

        Instant start = context.clock().instant();
        List<StoredSnapshot.File> uploaded;
        try {
            uploaded =
                    files.upload(
                            bucket.id(), folder, base.map(StoredSnapshot::files).orElse(List.of()));
            if (Thread.currentThread().isInterrupted() || !context.remote().mayStillCommit(start)) {
                throw new InterruptedIOException("the upload was interrupted, or took too long");
            }
        } catch (IOException e) {
            try {
                files.discardUpload(bucket.id(), folder);
            } catch (IOException leftToTheSweep) {
                e.addSuppressed(leftToTheSweep);
            }
            throw e;
        }
        SnapshotUpload upload =
                new SnapshotUpload(
                        bucket.id(),
                        epoch,
                        state.endOffset(),
                        state.rowCount(),
                        uploaded,
                        base.map(StoredSnapshot::id));
        // If this throws, the commit may have happened all the same, so nothing is deleted.
        OptionalLong id = committer.commit(upload).join();
        if (id.isPresent()) {
            bucket.noteLineage(store, id.getAsLong()).join();
        } else {
            files.discardUpload(bucket.id(), folder);
        }
    }
}
