package io.flusslite.server.node;

import io.flusslite.common.segment.RemoteLogReader;
import io.flusslite.server.bucket.BucketContext;
import io.flusslite.server.bucket.OpenSnapshots;
import io.flusslite.server.bucket.SnapshotFiles;
import io.flusslite.server.bucket.SnapshotTaker;
import io.flusslite.server.coordinator.Coordinator;
import io.flusslite.server.coordinator.CoordinatorSettings;
import io.flusslite.server.disk.Blocking;
import io.flusslite.server.disk.DiskSpace;
import io.flusslite.server.kv.KvEngine;
import io.flusslite.server.metastore.MetaStore;
import io.flusslite.server.remote.RemoteStore;
import io.flusslite.server.tablet.Tablet;
import io.flusslite.server.tablet.Upkeep;
import io.flusslite.server.tiering.Janitor;
import io.flusslite.server.tiering.OrphanSweep;
import io.flusslite.server.tiering.RemoteTier;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The parts of a node that act on tables, built from its options, and their timers. */
record Services(
        BucketContext context,
        Tablet tablet,
        Upkeep upkeep,
        Coordinator coordinator,
        OrphanSweep sweep) {

    /** A server that is restarted often must sweep too. */
    private static final Duration FIRST_SWEEP = Duration.ofMinutes(5);

    static Services create(
            Map<String, String> options,
            DataFolder folder,
            MetaStore store,
            RemoteStore remote,
            Threads threads)
            throws IOException {
        InstantSource clock = InstantSource.system();
        int epoch = store.nextLeaderEpoch();
        Janitor janitor =
                new Janitor(
                        remote, ServerOptions.DELETE_DELAY.get(options), clock, threads.janitor);
        RemoteTier tier =
                new RemoteTier(
                        remote,
                        new RemoteLogReader(remote),
                        store.pointers(epoch),
                        janitor,
                        ServerOptions.ORPHAN_AGE.get(options),
                        clock);
        BucketContext context =
                new BucketContext(
                        epoch,
                        logSettings(options),
                        DiskSpace.of(
                                ServerOptions.DATA_DIR.get(options),
                                ServerOptions.MIN_FREE_SPACE.get(options)),
                        new KvEngine(ServerOptions.KV_MEMORY_BUDGET.get(options), folder.scratch()),
                        new SnapshotFiles(remote, folder.scratch()),
                        tier,
                        threads.owners,
                        threads.recoverers,
                        clock);

        // The coordinator directs the tablet, whose snapshots the coordinator commits.
        CompletableFuture<Coordinator> committer = new CompletableFuture<>();
        Upkeep upkeep =
                new Upkeep(
                        new SnapshotTaker(context, upload -> committer.join().commit(upload)),
                        threads.snapshots,
                        threads.tiering);
        OpenSnapshots openSnapshots =
                new OpenSnapshots(context, threads.readers, threads.downloaders);
        Tablet tablet =
                new Tablet(
                        folder.buckets(),
                        context,
                        store.loadPointers(),
                        upkeep,
                        openSnapshots,
                        threads.janitor);
        Coordinator coordinator =
                new Coordinator(
                        store,
                        tablet,
                        janitor,
                        coordinatorSettings(options),
                        clock,
                        threads.coordinator);
        committer.complete(coordinator);
        OrphanSweep sweep = new OrphanSweep(tier, bucket -> coordinator.history(bucket).join());
        return new Services(context, tablet, upkeep, coordinator, sweep);
    }

    void schedule(Map<String, String> options, MetaStore store, Threads threads) {
        Duration retention = ServerOptions.RETENTION_CHECK_INTERVAL.get(options);
        Duration tiering = ServerOptions.TIERING_INTERVAL.get(options);
        threads.every(
                ServerOptions.SNAPSHOT_INTERVAL.get(options),
                "take snapshots",
                () -> upkeep.snapshotChanged(tablet.buckets()));
        threads.every(
                ServerOptions.LEASE_CHECK_INTERVAL.get(options),
                "expire leases",
                coordinator::expireLeases);
        threads.every(
                retention,
                "apply retention",
                () -> coordinator.retire().thenRun(() -> upkeep.tidy(tablet.buckets())));
        threads.every(retention, "delete remote objects", context.remote().janitor()::tick);
        if (tiering.isZero()) {
            threads.every(
                    retention,
                    "expire the remote log",
                    () -> upkeep.expireRemote(tablet.buckets()));
        } else {
            threads.every(tiering, "tier", () -> upkeep.tier(tablet.buckets()));
        }
        Duration sweeping = ServerOptions.SWEEP_INTERVAL.get(options);
        threads.every(
                Collections.min(List.of(sweeping, FIRST_SWEEP)),
                sweeping,
                "sweep the remote tier",
                () ->
                        Blocking.supply(
                                () -> sweep.run(store.sweepCursor(), store::saveSweepCursor),
                                threads.sweeper));
    }

    private static BucketContext.LogSettings logSettings(Map<String, String> options) {
        return new BucketContext.LogSettings(
                ServerOptions.SEGMENT_SIZE.get(options),
                ServerOptions.LOG_DURABILITY.get(options),
                ServerOptions.ROLLS_BY_AGE.get(options)
                        ? ServerOptions.ROLL_AGE.find(options)
                        : Optional.empty(),
                ServerOptions.ACCEPTS_GAP.get(options));
    }

    private static CoordinatorSettings coordinatorSettings(Map<String, String> options) {
        return new CoordinatorSettings(
                ServerOptions.DEFAULT_BUCKET_NUMBER.get(options),
                ServerOptions.RETAINED_SNAPSHOTS.get(options),
                ServerOptions.LEASE_DEFAULT_DURATION.get(options),
                ServerOptions.LEASE_LOG_MAX_HOLD.get(options));
    }
}
