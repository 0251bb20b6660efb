package io.flusslite.server.coordinator;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.Empty;
import io.flusslite.common.protocol.TruncateMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.control.Catalog;
import io.flusslite.server.control.Scope;
import io.flusslite.server.disk.Async;
import io.flusslite.server.metastore.ClusterState;
import io.flusslite.server.metastore.CoordinatorStore;
import io.flusslite.server.metastore.Mirror;
import io.flusslite.server.metastore.Seat;
import io.flusslite.server.peer.PeerMessages.Committed;
import io.flusslite.server.peer.PeerMessages.LogSummary;
import io.flusslite.server.peer.PeerMessages.Marks;
import io.flusslite.server.peer.PeerMessages.Summarize;
import io.flusslite.server.retention.BucketHistory;
import io.flusslite.server.retention.SnapshotUpload;
import io.flusslite.server.tiering.Janitor;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs every change of metadata on one thread, against a copy in memory, while this node holds the
 * {@link Seat}.
 *
 * <p>When a write to ZooKeeper fails, it is unknown whether it happened. The copy is then thrown
 * away, and loaded again in a new epoch as it is at a takeover, so nothing is ever decided, or
 * deleted, on a guess. An answer is given only after a round trip that shows the epoch to hold.
 */
public final class Coordinator {
    private static final Logger LOG = LoggerFactory.getLogger(Coordinator.class);
    private static final Executor AFTER_A_PAUSE =
            CompletableFuture.delayedExecutor(500, TimeUnit.MILLISECONDS, Runnable::run);

    /** Then calls get their turn. */
    private static final int MAX_PASSES = 3;

    private record Loaded(
            CoordinatorStore store,
            CatalogDesk catalog,
            LeaseDesk leases,
            ClusterDesk cluster,
            Bookkeeper books,
            Controller controller,
            Drops drops) {}

    private final Seat seat;
    private final Mirror mirror;
    private final Tablets tablets;
    private final Janitor janitor;
    private final CoordinatorSettings settings;
    private final InstantSource clock;
    private final Executor thread;
    private final AtomicBoolean steeringIsQueued = new AtomicBoolean();
    private final AtomicBoolean comparing = new AtomicBoolean();
    private final CompletableFuture<Boolean> steered = new CompletableFuture<>();

    private @Nullable Loaded loaded;

    /** {@code thread} must run one task at a time. */
    public Coordinator(
            Seat seat,
            Mirror mirror,
            Tablets tablets,
            Janitor janitor,
            CoordinatorSettings settings,
            InstantSource clock,
            Executor thread) {
        this.seat = seat;
        this.mirror = mirror;
        this.tablets = tablets;
        this.janitor = janitor;
        this.settings = settings;
        this.clock = clock;
        this.thread = thread;
    }

    /**
     * Bids for the seat. Completes when it has first won it, and has elected what leaders it can.
     */
    public CompletableFuture<?> start() {
        seat.bid(this::queueSteering);
        return steered;
    }

    /** Whether this node is the coordinator, as far as it knows. */
    public boolean isActive() {
        return seat.isHeld();
    }

    /** The mirror's listener. */
    public void onChanges(ClusterState.Changes changes) {
        if (seat.isHeld()
                && (changes.nodes()
                        || !changes.drops().isEmpty()
                        || changes.buckets().stream()
                                .anyMatch(
                                        bucket -> Controller.needsWork(mirror.state(), bucket)))) {
            queueSteering();
        }
    }

    public <R> CompletableFuture<R> withCatalog(Function<CatalogDesk, R> call) {
        return answer(state -> call.apply(state.catalog()));
    }

    public <R> CompletableFuture<R> withLeases(Function<LeaseDesk, R> call) {
        return answer(state -> call.apply(state.leases()));
    }

    public <R> CompletableFuture<R> withCluster(Function<ClusterDesk, R> call) {
        return answer(state -> call.apply(state.cluster()));
    }

    /** Asks the leaders about the logs that leases hold, and then runs the call. */
    public <R> CompletableFuture<R> withReport(Function<LeaseReport, R> call) {
        return submit(state -> state.leases().marks())
                .thenCompose(
                        marks ->
                                marks.isEmpty()
                                        ? CompletableFuture.completedFuture(
                                                Map.<BucketId, LogSummary>of())
                                        : summarize(Optional.of(marks)))
                .thenCompose(logs -> withLeases(desk -> call.apply(desk.report(logs))));
    }

    /** A failure leaves the outcome unknown. */
    public CompletableFuture<Committed> commit(SnapshotUpload upload) {
        return submit(state -> new Committed(state.books().commit(upload)));
    }

    public CompletableFuture<?> expireLeases() {
        return run(state -> state.leases().expire());
    }

    /** Makes the automatic partitions that are due, and drops those past retention. */
    public CompletableFuture<?> keepPartitions() {
        return run(state -> state.catalog().keeper().keepAll());
    }

    /** Raises log starts by their TTL. */
    public CompletableFuture<?> retire() {
        return summarize(Optional.empty())
                .thenCompose(logs -> run(state -> state.books().retire(logs.values())));
    }

    /** Asks the leaders first, since a start past a log's end would make that log count as lost. */
    public CompletableFuture<Empty> cutLogs(TruncateMessages.CutLogs call) {
        List<Marks> buckets =
                call.starts().stream()
                        .map(DataMessages.BucketOffset::bucket)
                        .distinct()
                        .map(bucket -> new Marks(bucket, List.of()))
                        .toList();
        return summarize(Optional.of(buckets))
                .thenCompose(logs -> run(state -> state.books().cut(call.starts(), logs)))
                .thenApply(done -> new Empty());
    }

    /** What a bucket retains for certain; empty if it is dropped. */
    public CompletableFuture<Optional<BucketHistory>> history(BucketId bucket) {
        return answer(state -> state.books().history(bucket));
    }

    public CompletableFuture<String> sweepCursor() {
        return answer(state -> state.store().sweepCursor());
    }

    public CompletableFuture<?> saveSweepCursor(String afterKey) {
        return run(state -> state.store().saveSweepCursor(afterKey));
    }

    private CompletableFuture<Map<BucketId, LogSummary>> summarize(Optional<List<Marks>> sized) {
        return tablets.summarize(
                new Summarize(clock.millis(), settings.maxLogHold().toMillis(), sized));
    }

    private void queueSteering() {
        if (!steeringIsQueued.getAndSet(true)) {
            thread.execute(this::steer);
        }
    }

    private void steer() {
        steeringIsQueued.set(false);
        if (!seat.isHeld()) {
            loaded = null;
            return;
        }
        try {
            Loaded state = load();
            Controller.Pass pass;
            int passes = 0;
            do {
                mirror.catchUp().join();
                pass = state.controller().pass();
            } while (pass.wrote() && ++passes < MAX_PASSES);
            if (pass.wrote()) {
                queueSteering();
            }
            compare(pass.comparison());
            state.drops().onNodesChanged();
            state.catalog().keeper().catchUp();
            steered.complete(true);
        } catch (RuntimeException e) {
            FlussLiteException failure = Async.explain(e);
            if (!failure.code().isRetriable() && !steered.completeExceptionally(failure)) {
                LOG.error(
                        "The coordinator cannot do its work. {}",
                        failure.getMessage(),
                        failure.getCause());
            }
            AFTER_A_PAUSE.execute(this::queueSteering);
        }
    }

    /** One comparison at a time, after which there is always another look. */
    private void compare(Controller.Comparison comparison) {
        if (comparison.runs().isEmpty() || comparing.getAndSet(true)) {
            return;
        }
        Consumer<Boolean> lookAgain =
                complete -> {
                    comparing.set(false);
                    (complete ? (Executor) Runnable::run : AFTER_A_PAUSE)
                            .execute(this::queueSteering);
                };
        Async.onDone(
                tablets.logEnds(comparison.questions())
                        .thenCompose(
                                ends ->
                                        submit(
                                                state ->
                                                        state.controller()
                                                                .elect(comparison, ends))),
                lookAgain,
                failure -> lookAgain.accept(false));
    }

    /** A refusal is checked too: a deposed coordinator does not know the newest table. */
    private <R> CompletableFuture<R> answer(Function<Loaded, R> call) {
        return submit(
                        state -> {
                            CompletableFuture<R> outcome =
                                    CompletableFuture.completedFuture(state).thenApply(call);
                            if (state.store().isInDoubt()) {
                                queueSteering();
                                return outcome.<R>handle(
                                        (unconfirmed, e) -> {
                                            throw e != null
                                                            && FlussLiteException.from(e)
                                                                    .code()
                                                                    .isRetriable()
                                                    ? FlussLiteException.from(e)
                                                    : seat.notHeld();
                                        });
                            }
                            return mirror.catchUp()
                                    .thenCompose(
                                            heard -> {
                                                if (!mirror.state()
                                                        .reign()
                                                        .equals(
                                                                Optional.of(
                                                                        state.store().reign()))) {
                                                    state.store().doubt();
                                                    throw seat.notHeld();
                                                }
                                                return outcome;
                                            });
                        })
                .thenCompose(confirmed -> confirmed);
    }

    private CompletableFuture<?> run(Consumer<Loaded> task) {
        return answer(
                state -> {
                    task.accept(state);
                    return state;
                });
    }

    private <R> CompletableFuture<R> submit(Function<Loaded, R> call) {
        return seat.isHeld()
                ? CompletableFuture.supplyAsync(() -> call.apply(load()), thread)
                : CompletableFuture.failedFuture(seat.notHeld());
    }

    private Loaded load() {
        if (loaded != null && !loaded.store().isInDoubt()) {
            return loaded;
        }
        loaded = null;
        CoordinatorStore store = seat.claim();
        mirror.catchUp().join();
        List<Scope> dropped = store.loadDropped();
        Catalog catalog = store.loadCatalog(dropped);
        store.removeUnfinished(catalog, dropped);
        Controller controller = new Controller(store, mirror, settings);
        Bookkeeper books = new Bookkeeper(store, catalog, settings.retainedSnapshots(), janitor);
        LeaseDesk leases = new LeaseDesk(catalog, books, settings, clock);
        Drops drops =
                new Drops(tablets, janitor, scope -> run(state -> state.store().purge(scope)));
        Consumer<Scope> afterDrop =
                scope -> {
                    leases.forget(scope);
                    drops.finish(scope);
                };
        CatalogDesk desk =
                new CatalogDesk(
                        store,
                        catalog,
                        controller,
                        afterDrop,
                        settings.defaultBucketCount(),
                        clock);
        desk.open();
        dropped.forEach(afterDrop);
        loaded =
                new Loaded(
                        store,
                        desk,
                        leases,
                        new ClusterDesk(store, catalog, mirror, controller, settings.inSyncRules()),
                        books,
                        controller,
                        drops);
        LOG.info(
                "Node {} is the coordinator, in epoch {}.",
                store.reign().holder().node(),
                store.reign().epoch());
        queueSteering();
        return loaded;
    }
}
