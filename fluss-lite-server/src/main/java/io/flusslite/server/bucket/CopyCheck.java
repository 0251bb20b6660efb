package io.flusslite.server.bucket;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.server.disk.Disk;
import io.flusslite.server.disk.Findings;
import io.flusslite.server.kv.KvStore;
import io.flusslite.server.log.LogCheck;
import io.flusslite.server.retention.BucketHistory;
import io.flusslite.server.retention.StoredSnapshot;
import io.flusslite.server.tiering.TieredLog;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletionException;

/** Verifies one node's copy of a bucket: its log, its store, and that the tiers join up. Blocks. */
public final class CopyCheck {
    private CopyCheck() {}

    public static void run(Bucket bucket, BucketContext context, Findings findings) {
        bucket.settled().join();
        Replica replica = bucket.replica();
        Optional<FlussLiteException> failure = replica.failure();
        if (failure.isPresent()) {
            findings.problem("%s", failure.get().getMessage());
            return;
        }
        TieredLog log = replica.readable();
        BucketHistory history = bucket.history();
        LogCheck.run(replica.committed(), findings);
        if (bucket.leads() && log.startOffset() > history.logStart()) {
            findings.problem(
                    "The offsets from %d to %d are neither local nor remote. Readers that need them fail.",
                    history.logStart(), log.startOffset());
        }
        if (bucket.table().schema().hasPrimaryKey() && !bucket.isBlank()) {
            long covered = history.newest().map(StoredSnapshot::logOffset).orElse(0L);
            if (covered < history.logStart()) {
                findings.problem(
                        "No snapshot reaches the log's start at %d, so a lost store cannot be rebuilt. Run CALL sys.snapshot.",
                        history.logStart());
            }
            checkStore(bucket, context, findings);
        }
    }

    /** By way of links to its files, so that a long read never keeps the store from closing. */
    private static void checkStore(Bucket bucket, BucketContext context, Findings findings) {
        findings.check(
                () -> {
                    Path links = context.snapshots().newScratchFolder();
                    try {
                        Optional<KvStore> store = bucket.storeInUse().join();
                        if (store.isEmpty()) {
                            return 0;
                        }
                        store.get().checkpoint(links);
                        try (KvStore copy = context.kv().openReadOnly(links)) {
                            copy.verify();
                        }
                        return Disk.list(links).stream()
                                .mapToLong(file -> file.toFile().length())
                                .sum();
                    } catch (CompletionException | FlussLiteException e) {
                        FlussLiteException failure = FlussLiteException.from(e);
                        String folder = bucket.storeFolder().toString();
                        throw FlussLiteException.of(
                                failure.code(),
                                "%s. Stop the node and delete that folder, to have the store rebuilt.",
                                String.valueOf(failure.getMessage())
                                        .replace(links.toString(), folder));
                    } finally {
                        Disk.deleteTree(links);
                    }
                });
    }
}
