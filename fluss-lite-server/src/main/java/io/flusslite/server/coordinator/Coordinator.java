package io.flusslite.server.coordinator;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.control.Catalog;
import io.flusslite.server.control.Scope;
import io.flusslite.server.metastore.MetaStore;
import io.flusslite.server.retention.BucketHistory;
import io.flusslite.server.retention.SnapshotUpload;
import io.flusslite.server.tiering.Janitor;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs every change of metadata on one thread, against a copy in memory.
 *
 * <p>When a write to ZooKeeper fails, it is unknown whether it happened. The copy is then thrown
 * away and loaded again before the next call, as it is at a start, so nothing is ever decided, or
 * deleted, on a guess.
 */
public final class Coordinator {
    private final MetaStore store;
    private final Tablets tablets;
    private final Janitor janitor;
    private final CoordinatorSettings settings;
    private final InstantSource clock;
    private final Executor thread;

    private record Loaded(CatalogDesk catalog, LeaseDesk leases, Bookkeeper books) {}

    private @Nullable Loaded loaded;

    /** {@code thread} must run one task at a time. */
    public Coordinator(
            MetaStore store,
            Tablets tablets,
            Janitor janitor,
            CoordinatorSettings settings,
            InstantSource clock,
            Executor thread) {
        this.store = store;
        this.tablets = tablets;
        this.janitor = janitor;
        this.settings = settings;
        this.clock = clock;
        this.thread = thread;
    }

    /** Loads the metadata, and has the tablets serve it. */
    public CompletableFuture<?> start() {
        return submit(state -> state);
    }

    public <R> CompletableFuture<R> withCatalog(Function<CatalogDesk, R> call) {
        return submit(state -> call.apply(state.catalog()));
    }

    public <R> CompletableFuture<R> withLeases(Function<LeaseDesk, R> call) {
        return submit(state -> call.apply(state.leases()));
    }

    /** The snapshot's id, or empty if it is refused. A failure leaves the outcome unknown. */
    public CompletableFuture<OptionalLong> commit(SnapshotUpload upload) {
        return submit(state -> state.books().commit(upload));
    }

    public CompletableFuture<?> expireLeases() {
        return run(state -> state.leases().expire());
    }

    /** Raises log starts by their TTL. */
    public CompletableFuture<?> retire() {
        return run(state -> state.books().retire(clock.millis()));
    }

    /** What a bucket retains for certain; empty if it is dropped. */
    public CompletableFuture<Optional<BucketHistory>> history(BucketId bucket) {
        return submit(state -> state.books().history(bucket));
    }

    private CompletableFuture<?> run(Consumer<Loaded> task) {
        return submit(
                state -> {
                    task.accept(state);
                    return state;
                });
    }

    private <R> CompletableFuture<R> submit(Function<Loaded, R> call) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        if (loaded == null) {
                            loaded = load();
                        }
                        return call.apply(loaded);
                    } catch (FlussLiteException e) {
                        if (e.code() == ErrorCode.UNAVAILABLE) {
                            loaded = null;
                        }
                        throw e;
                    }
                },
                thread);
    }

    private Loaded load() {
        List<Scope> dropped = store.loadDropped();
        Catalog catalog = store.loadCatalog(dropped);
        Bookkeeper books = new Bookkeeper(store, catalog, settings, tablets, janitor);
        LeaseDesk leases =
                new LeaseDesk(catalog, books, tablets, settings.defaultLeaseDuration(), clock);
        Consumer<Scope> finishDrop =
                scope -> {
                    leases.forget(scope);
                    janitor.persist(
                            "the files of a dropped table",
                            () ->
                                    tablets.drop(scope)
                                            .thenCompose(gone -> run(state -> store.purge(scope))));
                };
        CatalogDesk desk =
                new CatalogDesk(
                        store, catalog, tablets, finishDrop, settings.defaultBucketCount(), clock);
        desk.open();
        dropped.forEach(finishDrop);
        return new Loaded(desk, leases, books);
    }
}
