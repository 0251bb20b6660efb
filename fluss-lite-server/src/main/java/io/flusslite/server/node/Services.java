package io.flusslite.server.node;

import io.flusslite.client.transport.Security;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.segment.RemoteLogReader;
import io.flusslite.server.bucket.BucketContext;
import io.flusslite.server.bucket.OpenSnapshots;
import io.flusslite.server.bucket.SnapshotFiles;
import io.flusslite.server.bucket.SnapshotTaker;
import io.flusslite.server.coordinator.Coordinator;
import io.flusslite.server.coordinator.CoordinatorSettings;
import io.flusslite.server.coordinator.Tablets;
import io.flusslite.server.disk.Async;
import io.flusslite.server.disk.Blocking;
import io.flusslite.server.disk.DiskSpace;
import io.flusslite.server.gate.Gate;
import io.flusslite.server.gate.Logins;
import io.flusslite.server.gate.UserDesk;
import io.flusslite.server.kv.KvEngine;
import io.flusslite.server.metastore.AccountStore;
import io.flusslite.server.metastore.ClusterState;
import io.flusslite.server.metastore.Mirror;
import io.flusslite.server.metastore.Seat;
import io.flusslite.server.metastore.ZooKeeperPointers;
import io.flusslite.server.peer.Peers;
import io.flusslite.server.peer.Pullers;
import io.flusslite.server.remote.RemoteStore;
import io.flusslite.server.replication.InSyncRules;
import io.flusslite.server.replication.Member;
import io.flusslite.server.rpc.Routes;
import io.flusslite.server.tablet.Expiry;
import io.flusslite.server.tablet.PeerDesk;
import io.flusslite.server.tablet.TableTraffic;
import io.flusslite.server.tablet.Tablet;
import io.flusslite.server.tablet.Upkeep;
import io.flusslite.server.tablet.Uplink;
import io.flusslite.server.tiering.Janitor;
import io.flusslite.server.tiering.OrphanSweep;
import io.flusslite.server.tiering.RemoteTier;
import io.flusslite.server.tiering.StagedRows;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The parts of a node that act on tables, built from its options, and their timers. */
record Services(
        Enrolment enrolment,
        Uplink uplink,
        Seat seat,
        BucketContext context,
        Tablet tablet,
        Upkeep upkeep,
        PeerDesk peerDesk,
        Coordinator coordinator,
        StagedRows staged,
        OrphanSweep sweep,
        Gate gate,
        UserDesk users) {
    private static final Logger LOG = LoggerFactory.getLogger(Services.class);

    /** A server that is restarted often must sweep too. */
    private static final Duration FIRST_SWEEP = Duration.ofMinutes(5);

    private static final Duration HANDOVER_TIMEOUT = Duration.ofSeconds(10);

    static Services create(
            Map<String, String> options,
            DataFolder folder,
            Enrolment enrolment,
            Routes routes,
            ServerSecurity security,
            Threads threads)
            throws IOException {
        InstantSource clock = InstantSource.system();
        Member self = enrolment.membership().self();
        Mirror mirror = enrolment.mirror();
        RemoteStore remote = enrolment.remote();
        Security towardsNodes = security.towardsNodes(enrolment.zooKeeper());
        Optional<Logins> logins = security.logins(towardsNodes, mirror, threads);
        Peers peers = new Peers(self, mirror.state(), routes, towardsNodes, threads.closer);
        Uplink uplink =
                new Uplink(
                        enrolment.membership(),
                        mirror,
                        inSyncRules(options),
                        peers,
                        new Pullers(self, peers));
        Janitor janitor =
                new Janitor(
                        remote, ServerOptions.DELETE_DELAY.get(options), clock, threads.janitor);
        RemoteTier tier =
                new RemoteTier(
                        remote,
                        new RemoteLogReader(remote),
                        new ZooKeeperPointers(enrolment.zooKeeper()),
                        janitor,
                        ServerOptions.ORPHAN_AGE.get(options),
                        clock);
        BucketContext context =
                new BucketContext(
                        uplink,
                        logSettings(options),
                        DiskSpace.of(folder.root(), ServerOptions.MIN_FREE_SPACE.get(options)),
                        new KvEngine(
                                ServerOptions.KV_MEMORY_BUDGET.get(options),
                                folder.scratch(),
                                threads.drainers),
                        new SnapshotFiles(remote, folder.scratch()),
                        tier,
                        threads.owners,
                        threads.recoverers,
                        clock);
        Upkeep upkeep =
                new Upkeep(
                        new SnapshotTaker(context, uplink),
                        threads.snapshots,
                        threads.tiering,
                        !ServerOptions.TIERING_INTERVAL.get(options).isZero());
        Tablet tablet =
                new Tablet(
                        folder.buckets(),
                        context,
                        mirror,
                        upkeep,
                        new OpenSnapshots(context, threads.readers, threads.downloaders));
        Seat seat = new Seat(enrolment.zooKeeper(), self);
        Coordinator coordinator =
                new Coordinator(
                        seat,
                        mirror,
                        new Tablets(mirror.state(), peers),
                        janitor,
                        coordinatorSettings(options),
                        clock,
                        threads.coordinator);
        StagedRows staged =
                new StagedRows(remote, janitor, ServerOptions.STAGING_TTL.get(options), clock);
        OrphanSweep sweep =
                new OrphanSweep(tier, staged, bucket -> coordinator.history(bucket).join());
        return new Services(
                enrolment,
                uplink,
                seat,
                context,
                tablet,
                upkeep,
                new PeerDesk(self, tablet, upkeep, threads.readers),
                coordinator,
                staged,
                sweep,
                new Gate(logins, mirror, peers),
                new UserDesk(
                        logins.map(on -> new AccountStore(enrolment.zooKeeper())),
                        mirror,
                        threads.hasher,
                        threads.accounts));
    }

    Peers peers() {
        return uplink.peers();
    }

    /** Opens the buckets and starts the timers. A single server also waits until it leads them. */
    void start(Map<String, String> options, Threads threads) {
        enrolment.mirror().subscribe(this::onChanges).join();
        CompletableFuture<?> elected = coordinator.start();
        if (ServerOptions.sharedZooKeeper(options).isEmpty()) {
            elected.join();
        }
        schedule(options, threads);
    }

    /** Lets other nodes take over the coordinator's seat and each bucket that they can. */
    void handOver() throws IOException {
        seat.close();
        Mirror mirror = enrolment.mirror();
        CompletableFuture<Boolean> handedOver = new CompletableFuture<>();
        try {
            enrolment.membership().announceLeaving();
            mirror.subscribe(
                            changes -> {
                                if (!tablet.hasBucketToHandOver()) {
                                    handedOver.complete(true);
                                }
                            })
                    .join();
        } catch (FlussLiteException e) {
            LOG.warn("Stopping without handing over. {}", e.getMessage());
            return;
        }
        if (!handedOver
                .completeOnTimeout(false, HANDOVER_TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                .join()) {
            LOG.warn(
                    "Some buckets were not handed over within {} s. The coordinator will elect their leaders.",
                    HANDOVER_TIMEOUT.toSeconds());
        }
    }

    private void onChanges(ClusterState.Changes changes) {
        if (changes.nodes()) {
            peers().onNodesChanged();
            uplink.pullers().onNodesChanged(uplink.nodes());
            peerDesk.onNodesChanged(uplink.nodes());
        }
        tablet.onChanges(changes);
        coordinator.onChanges(changes);
    }

    private void schedule(Map<String, String> options, Threads threads) {
        Duration retention = ServerOptions.RETENTION_CHECK_INTERVAL.get(options);
        Duration tiering = ServerOptions.TIERING_INTERVAL.get(options);
        threads.every(
                ServerOptions.SNAPSHOT_INTERVAL.get(options),
                "take snapshots",
                () -> upkeep.snapshotChanged(tablet.buckets()));
        Expiry expiry = new Expiry(threads.expiry);
        threads.every(
                ServerOptions.TTL_CHECK_INTERVAL.get(options),
                "expire rows",
                () -> expiry.run(tablet.buckets()));
        threads.every(TableTraffic.SAMPLE_INTERVAL, "sample the traffic", tablet::sampleTraffic);
        threads.every(retention, "tidy the logs", () -> upkeep.tidy(tablet.buckets()));
        threads.every(retention, "delete remote objects", context.remote().janitor()::tick);
        if (tiering.isZero()) {
            threads.every(
                    retention,
                    "expire the remote log",
                    () -> upkeep.expireRemote(tablet.buckets()));
        } else {
            threads.every(tiering, "tier", () -> upkeep.tier(tablet.buckets()));
        }
        threads.every(
                ServerOptions.LEASE_CHECK_INTERVAL.get(options),
                "expire leases",
                asCoordinator(coordinator::expireLeases));
        threads.every(
                ServerOptions.AUTO_PARTITION_INTERVAL.get(options),
                "keep automatic partitions",
                asCoordinator(coordinator::keepPartitions));
        threads.every(retention, "apply retention", asCoordinator(coordinator::retire));
        Duration sweeping = ServerOptions.SWEEP_INTERVAL.get(options);
        threads.every(
                Collections.min(List.of(sweeping, FIRST_SWEEP)),
                sweeping,
                "sweep the remote tier",
                asCoordinator(
                        () ->
                                coordinator
                                        .sweepCursor()
                                        .thenCompose(
                                                cursor ->
                                                        Blocking.supply(
                                                                () ->
                                                                        sweep.run(
                                                                                cursor,
                                                                                next ->
                                                                                        coordinator
                                                                                                .saveSweepCursor(
                                                                                                        next)
                                                                                                .join()),
                                                                threads.sweeper))));
    }

    private Callable<CompletableFuture<?>> asCoordinator(Callable<CompletableFuture<?>> task) {
        return () -> coordinator.isActive() ? task.call() : Async.done();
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

    private static InSyncRules inSyncRules(Map<String, String> options) {
        return new InSyncRules(
                ServerOptions.MIN_IN_SYNC.find(options),
                ServerOptions.MAX_LAG.get(options).toMillis());
    }

    private static CoordinatorSettings coordinatorSettings(Map<String, String> options) {
        return new CoordinatorSettings(
                ServerOptions.DEFAULT_BUCKET_NUMBER.get(options),
                ServerOptions.DEFAULT_REPLICATION_FACTOR.get(options),
                inSyncRules(options),
                ServerOptions.RETAINED_SNAPSHOTS.get(options),
                ServerOptions.LEASE_DEFAULT_DURATION.get(options),
                ServerOptions.LEASE_LOG_MAX_HOLD.get(options),
                ServerOptions.LEASE_PIN_MAX_DURATION.get(options));
    }
}
