package io.flusslite.server.tablet;

import io.flusslite.common.manifest.Manifest;
import io.flusslite.common.manifest.RemoteSegment;
import io.flusslite.common.protocol.UsageMessages;
import io.flusslite.common.protocol.UsageMessages.BucketMap;
import io.flusslite.common.protocol.UsageMessages.BucketMaps;
import io.flusslite.common.protocol.UsageMessages.Contents;
import io.flusslite.common.protocol.UsageMessages.MapBuckets;
import io.flusslite.common.protocol.UsageMessages.MeasureTables;
import io.flusslite.common.protocol.UsageMessages.SizedSnapshot;
import io.flusslite.common.protocol.UsageMessages.Span;
import io.flusslite.common.protocol.UsageMessages.Usage;
import io.flusslite.common.protocol.UsageMessages.Usages;
import io.flusslite.common.time.Monotonic;
import io.flusslite.server.bucket.Bucket;
import io.flusslite.server.disk.Async;
import io.flusslite.server.retention.StoredSnapshot;
import io.flusslite.server.tiering.RemoteView;
import io.flusslite.server.tiering.TieredLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Answers the calls of {@link UsageMessages}. It never blocks its caller, and leaves out what a
 * busy bucket or the remote store does not give soon: an operator asks above all when something is
 * wrong.
 */
public final class UsageDesk {
    private static final Duration PATIENCE = Duration.ofSeconds(2);
    private static final int MAX_LISTED = 100;

    /** So that a node with thousands of buckets does not take the remote store from its readers. */
    private static final int MAX_MANIFEST_LOADS = 64;

    private final Tablet tablet;
    private final Executor inspectors;
    private final Executor remoteReaders;

    /** {@code inspectors} block on the disk alone. */
    public UsageDesk(Tablet tablet, Executor inspectors, Executor remoteReaders) {
        this.tablet = tablet;
        this.inspectors = inspectors;
        this.remoteReaders = remoteReaders;
    }

    public CompletableFuture<Usages> measure(MeasureTables call) {
        return Async.done()
                .thenComposeAsync(
                        started -> measure(new LinkedHashSet<>(call.tableIds())), inspectors);
    }

    public CompletableFuture<BucketMaps> map(MapBuckets call) {
        List<Bucket> led =
                call.buckets().stream()
                        .flatMap(id -> tablet.find(id).stream())
                        .filter(Bucket::leads)
                        .toList();
        return Async.successes(
                        led.stream()
                                .map(
                                        bucket ->
                                                soon(List.of(
                                                                bucket.remoteLog()
                                                                        .view()
                                                                        .load(remoteReaders)))
                                                        .thenApplyAsync(
                                                                loaded ->
                                                                        new BucketMap(
                                                                                bucket.id(),
                                                                                contents(bucket)),
                                                                inspectors))
                                .toList())
                .thenApply(BucketMaps::new);
    }

    private CompletableFuture<Usages> measure(Set<Long> tableIds) {
        Map<Long, Map<Bucket, CompletableFuture<Long>>> rowCounts = new HashMap<>();
        List<CompletableFuture<?>> awaited = new ArrayList<>();
        int loads = 0;
        for (Bucket bucket : tablet.buckets()) {
            if (tableIds.contains(bucket.id().tableId()) && bucket.leads()) {
                CompletableFuture<Long> rows =
                        bucket.isBlank()
                                ? CompletableFuture.completedFuture(0L)
                                : bucket.rowCount();
                rowCounts
                        .computeIfAbsent(bucket.id().tableId(), id -> new HashMap<>())
                        .put(bucket, rows);
                awaited.add(rows);
                RemoteView remote = bucket.remoteLog().view();
                if (remote.loaded().isEmpty() && loads++ < MAX_MANIFEST_LOADS) {
                    awaited.add(remote.load(remoteReaders));
                }
            }
        }
        return soon(awaited)
                .thenApplyAsync(
                        done ->
                                new Usages(
                                        tableIds.stream()
                                                .map(
                                                        id ->
                                                                usage(
                                                                        id,
                                                                        rowCounts.getOrDefault(
                                                                                id, Map.of())))
                                                .toList()),
                        inspectors);
    }

    private Usage usage(long tableId, Map<Bucket, CompletableFuture<Long>> led) {
        int measured = 0;
        long rows = 0;
        long remoteBytes = 0;
        long snapshotBytes = 0;
        for (Map.Entry<Bucket, CompletableFuture<Long>> entry : led.entrySet()) {
            long count = entry.getValue().exceptionally(deposed -> -1L).getNow(-1L);
            Optional<Manifest> manifest = entry.getKey().remoteLog().view().loaded();
            measured += count >= 0 && manifest.isPresent() ? 1 : 0;
            rows += Math.max(0, count);
            remoteBytes +=
                    manifest.map(Manifest::segments).orElse(List.of()).stream()
                            .mapToLong(RemoteSegment::sizeInBytes)
                            .sum();
            snapshotBytes += bytes(entry.getKey().history().files().distinct());
        }
        TableTraffic traffic = tablet.traffic(tableId);
        return new Usage(
                tableId,
                measured,
                led.size() - measured,
                rows,
                tablet.localBytes(tableId),
                remoteBytes,
                snapshotBytes,
                traffic.total(),
                traffic.perSecond(Monotonic.nowMillis()));
    }

    private static Contents contents(Bucket bucket) {
        TieredLog log = bucket.log();
        List<StoredSnapshot> snapshots = bucket.history().snapshots();
        return new Contents(
                log.startOffset(),
                log.endOffset(),
                snapshots.size(),
                snapshots.stream()
                        .skip(Math.max(0, snapshots.size() - MAX_LISTED))
                        .map(
                                s ->
                                        new SizedSnapshot(
                                                s.id(),
                                                s.logOffset(),
                                                s.summary().rowCount(),
                                                bytes(s.files().stream())))
                        .toList(),
                log.remote()
                        .loaded()
                        .map(
                                manifest ->
                                        Span.fold(
                                                manifest.segments().stream()
                                                        .map(UsageDesk::span)
                                                        .toList(),
                                                MAX_LISTED)),
                Span.fold(log.local().spans(), MAX_LISTED));
    }

    private static Span span(RemoteSegment segment) {
        return new Span(
                segment.startOffset(),
                segment.endOffset(),
                segment.logicalStartOffset(),
                segment.logicalEndOffset(),
                segment.sizeInBytes(),
                1);
    }

    private static long bytes(Stream<StoredSnapshot.File> files) {
        return files.mapToLong(StoredSnapshot.File::bytes).sum();
    }

    /** Completes when all have ended, in whatever way, or when patience has. */
    private static CompletableFuture<Boolean> soon(List<? extends CompletableFuture<?>> futures) {
        return Async.allOf(futures)
                .handle((done, e) -> true)
                .completeOnTimeout(false, PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }
}
