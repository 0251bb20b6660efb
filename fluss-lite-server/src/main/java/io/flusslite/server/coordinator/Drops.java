package io.flusslite.server.coordinator;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.server.control.Scope;
import io.flusslite.server.replication.NodeState;
import io.flusslite.server.tiering.Janitor;
import io.flusslite.server.tiering.RemoteKeys;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * Removes what a dropped table or partition leaves: each node's files, the remote ones, and last
 * the metadata. That stays while any node is down, since it is how the node learns of the drop.
 */
final class Drops {
    private final Tablets tablets;
    private final Janitor janitor;
    private final Function<Scope, CompletableFuture<?>> purge;
    private final Set<Scope> awaitingNodes = ConcurrentHashMap.newKeySet();

    Drops(Tablets tablets, Janitor janitor, Function<Scope, CompletableFuture<?>> purge) {
        this.tablets = tablets;
        this.janitor = janitor;
        this.purge = purge;
    }

    void finish(Scope scope) {
        janitor.persist(
                "the files of a dropped table",
                () ->
                        tablets.finishDrop(scope)
                                .thenCompose(
                                        everyNode ->
                                                janitor.deleteAll(RemoteKeys.all(scope))
                                                        .thenCompose(
                                                                deleted ->
                                                                        everyNode
                                                                                ? purge.apply(scope)
                                                                                        .thenApply(
                                                                                                purged ->
                                                                                                        true)
                                                                                : await(scope)))
                                .exceptionally(
                                        e -> {
                                            if (FlussLiteException.from(e).code()
                                                    != ErrorCode.NOT_COORDINATOR) {
                                                throw FlussLiteException.from(e);
                                            }
                                            return false; // The next coordinator finds the mark.
                                        }));
    }

    void onNodesChanged() {
        if (tablets.state().nodes().all().stream().allMatch(NodeState::live)) {
            List.copyOf(awaitingNodes).stream().filter(awaitingNodes::remove).forEach(this::finish);
        }
    }

    private CompletableFuture<Boolean> await(Scope scope) {
        awaitingNodes.add(scope);
        onNodesChanged(); // The last may have come up meanwhile.
        return CompletableFuture.completedFuture(false);
    }
}
