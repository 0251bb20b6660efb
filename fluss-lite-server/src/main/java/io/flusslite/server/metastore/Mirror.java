package io.flusslite.server.metastore;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.io.Closeable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a {@link ClusterState} up to date, on one thread. A recursive watch names the znodes that
 * change, and they are read in that order. It misses what happens while the link is down, so
 * everything is read again after that.
 */
public final class Mirror implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Mirror.class);
    private static final Duration RETRY = Duration.ofMillis(500);

    private final Connection connection;
    private final Znodes znodes;
    private final Installation installation;
    private final Executor thread;
    private final ClusterState state = new ClusterState();
    private final Watcher watcher = this::onEvent;

    // The thread's alone.
    private final List<Consumer<ClusterState.Changes>> listeners = new ArrayList<>();
    private long watchedSession;
    private boolean interrupted;

    // Guarded by this.
    private Set<String> changedPaths = new LinkedHashSet<>();
    private boolean mayHaveMissed = true;
    private boolean roundIsQueued;
    private boolean retryIsQueued;
    private boolean closed;
    private @Nullable CompletableFuture<Boolean> nextBarrier;

    /** {@code thread} must run one task at a time. The first {@link #catchUp} reads everything. */
    public Mirror(Connection connection, Installation installation, Executor thread) {
        this.connection = connection;
        this.installation = installation;
        this.thread = thread;
        znodes = new Znodes(connection);
        connection.onReconnect(this::queueRound);
    }

    /** The state as it is now, with no watch. */
    public static ClusterState readOnce(Connection connection, Installation installation) {
        try (Mirror mirror = new Mirror(connection, installation, never -> {})) {
            Collection<String> paths = mirror.allPaths();
            mirror.state.apply(paths, mirror.znodes.readAll(paths));
            return mirror.state;
        }
    }

    public ClusterState state() {
        return state;
    }

    /** Tells the listener, which must not block, of all there is and then of each change. */
    public CompletableFuture<?> subscribe(Consumer<ClusterState.Changes> listener) {
        return CompletableFuture.runAsync(
                () -> {
                    listeners.add(listener);
                    listener.accept(state.everything());
                },
                thread);
    }

    /**
     * Completes when the state and the listeners have everything that ZooKeeper had at the call.
     * Calls that overlap share one round trip. What depends on it must not block.
     */
    public synchronized CompletableFuture<?> catchUp() {
        if (closed) {
            return CompletableFuture.failedFuture(
                    FlussLiteException.of(ErrorCode.UNAVAILABLE, "The server is stopping."));
        }
        if (nextBarrier == null) {
            nextBarrier = new CompletableFuture<>();
        }
        queueRound();
        return nextBarrier;
    }

    @Override
    public synchronized void close() {
        closed = true;
    }

    private synchronized void onEvent(WatchedEvent event) {
        if (event.getType() == Watcher.Event.EventType.None) {
            mayHaveMissed = true;
            queueRound();
        } else {
            Layout.mirrored(znodes.relative(event.getPath()))
                    .ifPresent(
                            path -> {
                                changedPaths.add(path);
                                queueRound();
                            });
        }
    }

    private synchronized void queueRound() {
        if (!roundIsQueued && !closed) {
            roundIsQueued = true;
            thread.execute(this::round);
        }
    }

    private void round() {
        CompletableFuture<Boolean> barrier;
        synchronized (this) {
            roundIsQueued = false;
            barrier = nextBarrier;
            nextBarrier = null;
        }
        try {
            if (barrier != null) {
                sync();
            }
            refresh();
        } catch (RuntimeException e) {
            onFailure(FlussLiteException.from(e));
            if (barrier != null) {
                barrier.completeExceptionally(e);
            }
            return;
        }
        if (barrier != null) {
            barrier.complete(true);
        }
    }

    /** The answer comes on the thread that delivers events, and so after every earlier event. */
    private void sync() {
        connection.call(
                session -> {
                    CompletableFuture<KeeperException.Code> answer = new CompletableFuture<>();
                    session.sync(
                            connection.root(),
                            (code, path, context) ->
                                    answer.complete(KeeperException.Code.get(code)),
                            null);
                    if (answer.get() != KeeperException.Code.OK) {
                        throw KeeperException.create(answer.get());
                    }
                    return true;
                });
    }

    private void refresh() {
        long session = connection.call(ZooKeeper::getSessionId);
        Collection<String> paths;
        boolean all;
        synchronized (this) {
            all = mayHaveMissed || session != watchedSession;
            mayHaveMissed = false;
            paths = changedPaths;
            changedPaths = new LinkedHashSet<>();
        }
        if (all) {
            watchedSession =
                    connection.call(
                            current -> {
                                current.addWatch(
                                        connection.root(),
                                        watcher,
                                        AddWatchMode.PERSISTENT_RECURSIVE);
                                return current.getSessionId();
                            });
            sync();
            paths = allPaths();
        }
        if (paths.isEmpty()) {
            return;
        }
        ClusterState.Changes changes = state.apply(paths, znodes.readAll(paths));
        if (interrupted) { // An earlier round may have changed the state and told nobody.
            changes = state.everything();
            interrupted = false;
        }
        for (Consumer<ClusterState.Changes> listener : listeners) {
            listener.accept(changes);
        }
    }

    /** Drops come first, and the catalog last, so that a bucket appears with all that it has. */
    private Collection<String> allPaths() {
        if (!Installation.find(connection).equals(Optional.of(installation))) {
            throw FlussLiteException.of(
                    ErrorCode.CORRUPT,
                    "ZooKeeper at %s no longer has this cluster's metadata under %s. Restore its data from a backup.",
                    connection.address(),
                    connection.root());
        }
        Set<String> paths = new LinkedHashSet<>(znodes.below(Layout.DROPPED, 1));
        paths.addAll(state.removablePaths());
        paths.addAll(znodes.below(Layout.NODES, 1));
        paths.add(Layout.COORDINATOR);
        paths.add(Layout.ACCOUNTS);
        for (String top : List.of(Layout.ASSIGNMENTS, Layout.HISTORIES, Layout.MANIFESTS)) {
            paths.addAll(znodes.below(top, Layout.BUCKET_LEVELS));
        }
        paths.addAll(znodes.descendants(Layout.TABLES));
        return paths;
    }

    private synchronized void onFailure(FlussLiteException failure) {
        if (!interrupted && !closed) {
            LOG.warn(
                    "This node hears of no change in the cluster for now. {}",
                    failure.getMessage(),
                    failure.code() == ErrorCode.INTERNAL ? failure : null);
        }
        interrupted = true;
        mayHaveMissed = true;
        if (!retryIsQueued) {
            retryIsQueued = true;
            CompletableFuture.delayedExecutor(
                            RETRY.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
                    .execute(this::retry);
        }
    }

    private synchronized void retry() {
        retryIsQueued = false;
        queueRound();
    }
}
