package io.flusslite.server.coordinator;

import io.flusslite.common.protocol.DataMessages.BucketOffset;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.control.Scope;
import io.flusslite.server.disk.Async;
import io.flusslite.server.metastore.ClusterState;
import io.flusslite.server.peer.PeerApi;
import io.flusslite.server.peer.PeerMessages.Ends;
import io.flusslite.server.peer.PeerMessages.FindEnds;
import io.flusslite.server.peer.PeerMessages.LogSummary;
import io.flusslite.server.peer.PeerMessages.MakeSnapshots;
import io.flusslite.server.peer.PeerMessages.Summarize;
import io.flusslite.server.peer.Peers;
import io.flusslite.server.replication.Member;
import io.flusslite.server.replication.NodeState;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The coordinator's calls to the nodes that have buckets. None blocks. */
public record Tablets(ClusterState state, Peers peers) {
    /** A node that is silent must not hold up retention, or a report, for the others. */
    private static final Duration SUMMARY_TIMEOUT = Duration.ofSeconds(5);

    /** Has the leader take a snapshot of a bucket whose log must have reached {@code offset}. */
    CompletableFuture<?> snapshot(BucketId bucket, long offset) {
        MakeSnapshots call =
                new MakeSnapshots(List.of(new BucketOffset(bucket, offset)), /* once= */ true);
        return state.leader(bucket)
                .<CompletableFuture<?>>map(
                        leader -> peers.call(leader, PeerApi.MAKE_SNAPSHOTS, call))
                .orElseGet(Async::done);
    }

    /** What the leaders that answer say. */
    CompletableFuture<Map<BucketId, LogSummary>> summarize(Summarize call) {
        return Async.successes(
                        live().map(
                                        run ->
                                                peers.call(run, PeerApi.SUMMARIZE_LOGS, call)
                                                        .orTimeout(
                                                                SUMMARY_TIMEOUT.toSeconds(),
                                                                TimeUnit.SECONDS))
                                .toList())
                .thenApply(
                        answers ->
                                answers.stream()
                                        .flatMap(answer -> answer.logs().stream())
                                        .collect(
                                                Collectors.toMap(
                                                        LogSummary::bucket,
                                                        log -> log,
                                                        (one, deposed) -> one)));
    }

    /** Where each run's copies of these buckets end, as far as it answers. */
    CompletableFuture<List<Ends>> logEnds(Map<Member, List<BucketId>> wanted) {
        return Async.successes(
                wanted.entrySet().stream()
                        .map(
                                run ->
                                        peers.call(
                                                run.getKey(),
                                                PeerApi.LOG_ENDS,
                                                new FindEnds(run.getValue())))
                        .toList());
    }

    /**
     * Completes when each node that is up has deleted its files, with whether that is every node.
     */
    CompletableFuture<Boolean> finishDrop(Scope scope) {
        List<NodeState> nodes = state.nodes().all();
        return Async.allOf(
                        nodes.stream()
                                .filter(NodeState::live)
                                .map(node -> peers.call(node.run(), PeerApi.FINISH_DROP, scope))
                                .toList())
                .thenApply(finished -> nodes.stream().allMatch(NodeState::live));
    }

    private Stream<Member> live() {
        return state.nodes().all().stream().filter(NodeState::live).map(NodeState::run);
    }
}
