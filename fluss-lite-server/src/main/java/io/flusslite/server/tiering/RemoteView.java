package io.flusslite.server.tiering;

import io.flusslite.common.batch.BatchFilter;
import io.flusslite.common.json.SealedJson;
import io.flusslite.common.manifest.Manifest;
import io.flusslite.common.manifest.RemoteSegment;
import io.flusslite.common.protocol.DataMessages.RemoteBucket;
import io.flusslite.common.segment.LogSlice;
import io.flusslite.common.segment.RemoteLogReader;
import io.flusslite.common.segment.SegmentKeys;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.disk.Blocking;
import io.flusslite.server.log.BucketState;
import io.flusslite.server.metastore.ManifestPointers;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A bucket's remote log as of one manifest. Immutable, but for the manifest being loaded on first
 * use: its bounds are known without it, so that nothing local ever waits for the remote store.
 */
public final class RemoteView {
    private final BucketId bucket;
    private final Optional<ManifestPointers.Current> current;
    private final RemoteTier tier;
    private volatile @Nullable Manifest manifest;
    private @Nullable CompletableFuture<Manifest> loading;

    RemoteView(
            BucketId bucket,
            Optional<ManifestPointers.Current> current,
            @Nullable Manifest manifest,
            RemoteTier tier) {
        this.bucket = bucket;
        this.current = current;
        this.manifest = manifest;
        this.tier = tier;
    }

    /** Absent if it holds nothing. Otherwise it ends at {@link #copiedEnd}. */
    public OptionalLong startOffset() {
        return current.map(c -> c.pointer().startOffset()).orElse(OptionalLong.empty());
    }

    /** Everything below this offset has been copied, or has expired. */
    public long copiedEnd() {
        return current.map(c -> c.pointer().copiedEnd()).orElse(0L);
    }

    /** The manifest, without blocking. Callers share one load, however long the store takes. */
    public synchronized CompletableFuture<Manifest> load(Executor pool) {
        Manifest loaded = manifest;
        if (loaded != null) {
            return CompletableFuture.completedFuture(loaded);
        }
        if (loading == null || loading.isCompletedExceptionally()) {
            loading = Blocking.supply(this::manifest, pool);
        }
        return loading;
    }

    /** The manifest, if it has been loaded. Never blocks. */
    public Optional<Manifest> loaded() {
        return Optional.ofNullable(manifest);
    }

    /** Blocks on the remote store the first time. */
    public Manifest manifest() throws IOException {
        Manifest loaded = manifest;
        if (loaded == null) {
            loaded = tier.loadManifest(current.orElseThrow().pointer());
            manifest = loaded;
        }
        return loaded;
    }

    /** The bucket's state at {@link #copiedEnd}. There must be a segment. */
    public BucketState.Saved stateAtEnd() throws IOException {
        List<RemoteSegment> segments = manifest().segments();
        String key = new SegmentKeys(prefix(), segments.get(segments.size() - 1).id()).state();
        return SealedJson.read(
                tier.store().read(key),
                BucketState.Saved.class,
                BucketState.VERSION,
                "The remote object " + tier.store().locate(key));
    }

    Optional<ManifestPointers.Current> current() {
        return current;
    }

    /** The pointer's; below 0 if there is none. */
    int version() {
        return current.map(ManifestPointers.Current::version).orElse(-1);
    }

    /** The segments, or none if the manifest is not loaded yet. Never blocks. */
    List<RemoteSegment> knownSegments() {
        return loaded().map(Manifest::segments).orElse(List.of());
    }

    Set<String> keys() throws IOException {
        return current.isEmpty()
                ? Set.of()
                : RemoteKeys.namedBy(bucket, current.get().pointer().manifestKey(), manifest());
    }

    RemoteBucket describe(long offset, long logEndOffset) throws IOException {
        return new RemoteBucket(
                bucket, tier.store().locate(prefix()), segmentsFrom(offset), logEndOffset);
    }

    LogSlice read(
            long offset, Optional<Set<Integer>> columnIds, BatchFilter filter, int wantedBytes)
            throws IOException {
        return tier.reader()
                .read(prefix(), segmentsFrom(offset), offset, columnIds, filter, wantedBytes);
    }

    OptionalLong offsetAt(long timeMillis) throws IOException {
        return tier.reader().offsetAt(prefix(), manifest().candidatesAt(timeMillis), timeMillis);
    }

    private List<RemoteSegment> segmentsFrom(long offset) throws IOException {
        return RemoteLogReader.reachable(manifest().contiguousFrom(offset));
    }

    private String prefix() {
        return RemoteKeys.log(bucket);
    }
}
