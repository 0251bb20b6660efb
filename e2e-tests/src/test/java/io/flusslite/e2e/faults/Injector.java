package io.flusslite.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.transport.Futures;
import io.flusslite.common.admin.BucketStatus;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.protocol.ClusterMessages;
import io.flusslite.common.protocol.ClusterMessages.Leaders;
import io.flusslite.common.protocol.ClusterMessages.PartitionLeaders;
import io.flusslite.common.table.BucketId;
import io.flusslite.e2e.TcpProxy;
import io.flusslite.e2e.cluster.ProxiedCluster;
import io.flusslite.testkit.ServerProcess;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Brings a fault about in a healthy cluster, keeps it up until it has had its effect, and heals it.
 * A fault whose effect does not show fails.
 */
final class Injector {
    static final Duration SESSION_TIMEOUT = Duration.ofSeconds(3);

    /** Below the session timeout, so that a silent follower is first dropped for lagging. */
    static final Duration MAX_LAG = Duration.ofSeconds(2);

    private final ProxiedCluster cluster;
    private final Workload workload;

    Injector(ProxiedCluster cluster, Workload workload) {
        this.cluster = cluster;
        this.workload = workload;
    }

    /** Returns when the cluster is healthy again. */
    void inject(Fault fault, int victim) {
        ServerProcess node = cluster.node(victim);
        List<BucketStatus> before = buckets().toList();
        workload.rush();
        switch (fault) {
            case KILL -> {
                node.kill();
                awaitReplaced(victim);
            }
            case KILL_AND_RESTART -> endRun(before, node::kill, List.of(victim));
            case TERMINATE -> {
                assertThat(node.stop()).as("the exit status after SIGTERM").isZero();
                awaitReplaced(victim);
            }
            case PAUSE -> pause(victim);
            case RESET_PORT -> cutPort(before, victim, TcpProxy.Cut.RESET);
            case SILENCE_PORT -> cutPort(before, victim, TcpProxy.Cut.SILENT);
            case RESET_ZOOKEEPER_LINK ->
                    cutOff(victim, TcpProxy.Cut.RESET, cluster.zooKeeperLink(victim));
            case SILENCE_ZOOKEEPER_LINK ->
                    cutOff(victim, TcpProxy.Cut.SILENT, cluster.zooKeeperLink(victim));
            case ISOLATE ->
                    cutOff(
                            victim,
                            TcpProxy.Cut.SILENT,
                            cluster.zooKeeperLink(victim),
                            cluster.port(victim));
            case WIPE -> endRun(before, node::wipe, List.of(victim));
            case KILL_ALL -> endRun(before, this::killAll, ProxiedCluster.NODES);
            case RESTART_ZOOKEEPER -> {
                cluster.processes().zooKeeper().kill();
                workload.awaitRounds(workload.writtenBuckets(), 1);
            }
        }
        cluster.heal();
        awaitHealthy();
    }

    void awaitHealthy() {
        workload.awaitProgress();
        workload.eventually("the cluster is healthy")
                .untilAsserted(() -> ProxiedCluster.assertHealthy(cluster.client()));
        assertThat(cluster.processes().nodes())
                .as("no node has ended by itself")
                .allMatch(node -> node.handle().isAlive());
    }

    /** The nodes start again at once, and each of their buckets must get a new epoch. */
    private void endRun(List<BucketStatus> buckets, Runnable end, List<Integer> victims) {
        List<BucketStatus> led =
                buckets.stream().filter(bucket -> victims.contains(bucket.leader())).toList();
        end.run();
        cluster.heal();
        workload.eventually("the buckets of " + victims + " have new epochs")
                .until(
                        () -> {
                            Map<BucketId, Integer> epochs =
                                    buckets()
                                            .collect(
                                                    Collectors.toMap(
                                                            BucketStatus::bucket,
                                                            BucketStatus::epoch));
                            return led.stream()
                                    .allMatch(
                                            before -> epochs.get(before.bucket()) > before.epoch());
                        });
    }

    /** All get the signal before any is waited for, so that none can act on another's end. */
    private void killAll() {
        List<ServerProcess> nodes = cluster.processes().nodes();
        nodes.forEach(node -> node.handle().destroyForcibly());
        nodes.forEach(ServerProcess::kill);
    }

    /** The node wakes up to lookups of keys that its successors have changed. */
    private void pause(int victim) {
        cluster.node(victim).pause();
        awaitReplaced(victim);
        CompletableFuture<List<ErrorCode>> refusals = workload.probe(victim);
        cluster.node(victim).resume();
        Futures.await(refusals);
    }

    /** The node keeps its session, and so its buckets. Those of the others must go on. */
    private void cutPort(List<BucketStatus> buckets, int victim, TcpProxy.Cut how) {
        List<BucketId> others =
                buckets.stream()
                        .filter(bucket -> bucket.leader() != victim)
                        .map(BucketStatus::bucket)
                        .filter(workload.writtenBuckets()::contains)
                        .toList();
        TcpProxy port = cluster.port(victim);
        long before = port.obstructions();
        port.cut(how);
        workload.eventually("the cut stops some traffic").until(() -> port.obstructions() > before);
        workload.awaitWritesFor(others, MAX_LAG);
    }

    /** The node cannot learn that it is deposed, and is asked for keys that have changed since. */
    private void cutOff(int victim, TcpProxy.Cut how, TcpProxy... links) {
        Stream.of(links).forEach(link -> link.cut(how));
        awaitReplaced(victim);
        assertThat(Futures.await(workload.probe(victim)))
                .as("what node %d says to lookups while it is cut off", victim)
                .hasSize(CheckedTable.BUCKETS)
                .containsOnly(ErrorCode.NOT_LEADER);
    }

    /** Waits until other nodes have all of the victim's roles, and have acknowledged writes. */
    private void awaitReplaced(int victim) {
        int witness = (victim + 1) % ProxiedCluster.NODES.size();
        workload.eventually("node " + victim + " is replaced")
                .untilAsserted(
                        () -> {
                            Leaders view = cluster.viewOf(witness, workload.tables());
                            assertThat(view.coordinator())
                                    .as("the coordinator")
                                    .isNotIn(victim, ClusterMessages.NO_NODE);
                            assertThat(view.partitions())
                                    .flatMap(PartitionLeaders::leaders)
                                    .as("the leaders")
                                    .isNotEmpty()
                                    .doesNotContain(victim, ClusterMessages.NO_NODE);
                        });
        workload.awaitProgress();
    }

    private Stream<BucketStatus> buckets() {
        return workload.tables().stream()
                .flatMap(table -> cluster.client().cluster().buckets(table).stream());
    }
}
