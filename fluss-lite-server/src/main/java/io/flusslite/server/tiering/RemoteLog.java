package io.flusslite.server.tiering;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.manifest.Manifest;
import io.flusslite.common.manifest.ManifestOwner;
import io.flusslite.common.manifest.RemoteSegment;
import io.flusslite.common.segment.SegmentKeys;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.log.LogView;
import io.flusslite.server.metastore.ManifestPointers;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One bucket's remote log. Every replica {@link #learn}s of it, and the leader adds to it. Each
 * round uploads sealed segments, then a new manifest, and then swaps the pointer. Until that swap
 * nothing names the new objects, and only after it is anything old deleted. So a crash at any step
 * costs at most some orphans.
 *
 * <p>When a swap does not end as committed, nothing is deleted, not even this round's own objects:
 * the swap may have happened, and another leader may have built on it.
 */
public final class RemoteLog {
    private static final Logger LOG = LoggerFactory.getLogger(RemoteLog.class);

    /** A round ends here, so that a long backlog is published, and freed locally, as it goes. */
    private static final int MAX_SEGMENTS_FOR_ROUND = 128;

    private static final long MAX_BYTES_FOR_ROUND = 1L << 30;
    private static final int MAX_SKIPPED_ROUNDS = 32;

    private final BucketId bucket;
    private final ManifestOwner owner;
    private final RemoteTier tier;
    private final AtomicReference<RemoteView> view;
    private volatile boolean stuck;

    // Rounds run one at a time.
    /** The view before a swap that was refused, or may have been committed. */
    private @Nullable RemoteView inDoubt;

    private int backOffRounds;
    private int roundsToSkip;

    public RemoteLog(
            BucketId bucket,
            ManifestOwner owner,
            Optional<ManifestPointers.Current> current,
            RemoteTier tier) {
        this.bucket = bucket;
        this.owner = owner;
        this.tier = tier;
        view = new AtomicReference<>(viewOf(current));
    }

    public RemoteView view() {
        return requireNonNull(view.get());
    }

    /** Takes up a pointer that has been read, unless a newer one is known. Never blocks. */
    public void learn(ManifestPointers.Current current) {
        view.updateAndGet(
                known ->
                        known.version() < current.version() ? viewOf(Optional.of(current)) : known);
    }

    /** Whether the last round failed, or was refused. */
    public boolean isStuck() {
        return stuck;
    }

    /**
     * Copies what is sealed, and lets go of what lies below the log's start.
     *
     * @return whether a manifest was committed, so that another round may find more to do
     */
    public synchronized boolean round(LogView local, long logStart, int epoch) throws IOException {
        if (roundsToSkip > 0) {
            roundsToSkip--;
            return false;
        }
        try {
            if (inDoubt != null) {
                adopt(inDoubt, viewOf(tier.pointers().read(bucket)));
            }
            Optional<ManifestPointers.Outcome> outcome =
                    change(new TieredLog(local, view(), logStart), logStart, epoch);
            boolean committed = outcome.equals(Optional.of(ManifestPointers.Outcome.COMMITTED));
            stuck = outcome.isPresent() && !committed;
            if (stuck) {
                onRefused(outcome.orElseThrow());
            } else {
                backOffRounds = 0;
            }
            return committed;
        } catch (IOException | RuntimeException e) {
            stuck = true;
            if (FlussLiteException.from(e).code()
                    == ErrorCode.CORRUPT) { // Unlike an outage, that lasts.
                backOff();
            }
            throw e;
        }
    }

    /** Empty if there is nothing to change. */
    private Optional<ManifestPointers.Outcome> change(TieredLog log, long logStart, int epoch)
            throws IOException {
        RemoteView base = log.remote();
        Manifest manifest = base.manifest();
        List<RemoteSegment> expired =
                manifest.segments().stream()
                        .takeWhile(segment -> segment.logicalEndOffset() <= logStart)
                        .toList();
        // After a lost disk the local log may begin past the remote one, which then expires first.
        boolean joins =
                expired.size() == manifest.segments().size()
                        || log.local().startOffset() <= base.copiedEnd();
        List<LogView.Sealed> sealed = joins ? log.backlog() : List.of();
        if (expired.isEmpty() && sealed.isEmpty()) {
            return Optional.empty();
        }
        Optional<ManifestPointers.Outcome> refusal =
                tier.pointers().check(bucket, epoch, base.current());
        if (refusal.isPresent()) {
            inDoubt = base;
            return refusal;
        }
        return Optional.of(publish(base, epoch, expired, sealed));
    }

    private ManifestPointers.Outcome publish(
            RemoteView base, int epoch, List<RemoteSegment> expired, List<LogView.Sealed> sealed)
            throws IOException {
        Instant start = tier.clock().instant();
        List<RemoteSegment> added = new ArrayList<>();
        Optional<FlussLiteException> failure = upload(sealed, added);
        if (failure.isPresent() && added.isEmpty() && expired.isEmpty()) {
            throw failure.get();
        }
        List<String> written = new ArrayList<>();
        added.forEach(segment -> written.addAll(keys(segment.id()).all()));
        Manifest next;
        ManifestPointers.Pointer pointer;
        try {
            next = base.manifest().trimAndMerge(expired, added);
            pointer = tier.storeManifest(bucket, next);
            written.add(pointer.manifestKey());
            if (Thread.currentThread().isInterrupted() || !tier.mayStillCommit(start)) {
                throw new InterruptedIOException("the upload was interrupted, or took too long");
            }
        } catch (IOException | RuntimeException e) {
            tier.janitor().tryDelete(written); // No swap was tried, so nothing can name them.
            throw e;
        }
        inDoubt = base;
        ManifestPointers.Outcome outcome =
                tier.pointers().swap(bucket, epoch, base.current(), pointer);
        if (outcome == ManifestPointers.Outcome.COMMITTED) {
            adopt(
                    base,
                    new RemoteView(
                            bucket,
                            Optional.of(new ManifestPointers.Current(pointer, base.version() + 1)),
                            next,
                            tier));
        }
        if (failure.isPresent()) {
            throw failure.get();
        }
        return outcome;
    }

    /** Adds to {@code added} up to the first failure, which does not undo the others' work. */
    private Optional<FlussLiteException> upload(
            List<LogView.Sealed> sealed, List<RemoteSegment> added) {
        long bytes = 0;
        while (added.size() < Math.min(sealed.size(), MAX_SEGMENTS_FOR_ROUND)
                && bytes < MAX_BYTES_FOR_ROUND) {
            LogView.Sealed segment = sealed.get(added.size());
            SegmentKeys keys = keys(UUID.randomUUID().toString());
            try {
                added.add(SegmentUpload.upload(segment, keys, tier.store()));
            } catch (IOException | FlussLiteException e) {
                tier.janitor().tryDelete(keys.all());
                return Optional.of(
                        FlussLiteException.from(e).during("Cannot copy " + segment.file()));
            }
            bytes += added.get(added.size() - 1).sizeInBytes();
        }
        return Optional.empty();
    }

    private SegmentKeys keys(String segmentId) {
        return new SegmentKeys(RemoteKeys.log(bucket), segmentId);
    }

    /** Shows a manifest that is committed, and then deletes what it leaves out. */
    private void adopt(RemoteView before, RemoteView next) throws IOException {
        Set<String> leftOut = new HashSet<>(before.keys());
        leftOut.removeAll(next.keys());
        view.updateAndGet(known -> known.version() > next.version() ? known : next);
        inDoubt = null;
        tier.janitor().deleteLater(List.copyOf(leftOut));
    }

    private void backOff() {
        roundsToSkip = backOffRounds;
        backOffRounds = Math.min(2 * backOffRounds + 1, MAX_SKIPPED_ROUNDS);
    }

    private void onRefused(ManifestPointers.Outcome outcome) {
        backOff();
        LOG.warn(
                "Publishing the remote log of bucket {} of {}.{} ended as {}. Nothing is deleted, and"
                        + " the pointer is read again before the next try.",
                owner.bucket(),
                owner.database(),
                owner.table(),
                outcome);
    }

    private RemoteView viewOf(Optional<ManifestPointers.Current> current) {
        return new RemoteView(
                bucket, current, current.isEmpty() ? Manifest.empty(owner) : null, tier);
    }
}
