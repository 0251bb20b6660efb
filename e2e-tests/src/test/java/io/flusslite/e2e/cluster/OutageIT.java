package io.flusslite.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.TableWriter;
import io.flusslite.client.transport.Futures;
import io.flusslite.common.admin.BucketStatus;
import io.flusslite.common.admin.Health;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.e2e.TcpProxy;
import io.flusslite.e2e.Testbed;
import io.flusslite.e2e.cluster.NumberedTable.Kind;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** So much is down that the cluster must choose between going on and waiting. */
class OutageIT extends ClusterFixture {
    @Test
    void tooFewInSyncReplicasRefuseWritesUntilOneReturns() {
        NumberedTable table = table(Kind.KEYED, 0, 1, 2);
        cluster.node(2).stop();
        table.write(3);
        cluster.node(1).stop();
        Testbed.eventually().until(() -> cluster.viewOf(0, List.of()).nodes().size() == 1);

        Map<String, String> impatient =
                Map.of(
                        "bootstrap.servers",
                        cluster.port(0).bootstrapServers(),
                        "client.connect-timeout",
                        "90s",
                        "client.retry-timeout",
                        "1s");
        Testbed.eventually()
                .untilAsserted(
                        () -> {
                            try (FlussLiteClient client = FlussLiteClient.connect(impatient)) {
                                TableWriter writer = client.newWriter(table.info());
                                writer.append(NumberedTable.row(-1).toArray());
                                assertThatThrownBy(writer::close)
                                        .hasMessageContainingAll(
                                                table.info().path().toString(),
                                                "in sync",
                                                "log.replica.min-in-sync-replicas-number")
                                        .returns(
                                                ErrorCode.NOT_ENOUGH_REPLICAS,
                                                failure -> FlussLiteException.from(failure).code());
                            }
                        });
        table.assertWhole();

        cluster.node(2).restart();
        table.write(3);
        table.assertWhole();
    }

    @ParameterizedTest
    @ValueSource(strings = {"killed", "wiped"})
    void aReplicaThatMayHaveLostRowsWaitsForTheMemberThatIsDown(String fate) {
        NumberedTable table = table(Kind.KEYED, 0, 1);
        table.write(5);
        cluster.node(1).kill();
        cluster.node(0).kill();
        if (fate.equals("wiped")) {
            cluster.node(0).wipe();
        }

        cluster.node(0).restart();

        Testbed.eventually()
                .untilAsserted(
                        () ->
                                assertThat(table.status())
                                        .returns(Health.OFFLINE, BucketStatus::health)
                                        .returns(List.of(1), BucketStatus::waitingFor));
        assertThatThrownBy(
                        () ->
                                Futures.await(
                                        DirectCalls.lookUp(
                                                cluster.direct(0),
                                                table.info(),
                                                table.bucket(),
                                                List.of(4L))))
                .returns(ErrorCode.NOT_LEADER, failure -> FlussLiteException.from(failure).code());
        cluster.node(1).restart();
        table.write(1);
        table.assertWhole();
    }

    @Test
    void anAcknowledgedRowOutlivesItsFollowersRestartAndItsLeadersDisk() {
        NumberedTable table = table(Kind.LOG, 0, 1);
        table.write(5);
        // The follower hears of no later high watermark, and cannot fetch the row again.
        cluster.port(0).cut(TcpProxy.Cut.RESET);
        cluster.node(1).kill();
        cluster.node(1).restart();

        cluster.node(0).wipe();
        cluster.heal();

        table.assertWhole();
    }

    @Test
    void readsAndWritesGoOnWithoutZooKeeper() {
        List<NumberedTable> tables = List.of(table(Kind.LOG, 1, 2, 0), table(Kind.KEYED, 0, 1, 2));
        tables.forEach(table -> table.write(3));
        NumberedTable keyed = tables.get(1);

        cluster.processes().zooKeeper().kill();
        // A leader that refuses lookups has been out of touch for most of its session timeout.
        Testbed.eventually()
                .untilAsserted(
                        () ->
                                assertThatThrownBy(
                                                () ->
                                                        Futures.await(
                                                                DirectCalls.lookUp(
                                                                        cluster.direct(0),
                                                                        keyed.info(),
                                                                        keyed.bucket(),
                                                                        List.of(0L))))
                                        .returns(
                                                ErrorCode.NOT_LEADER,
                                                failure ->
                                                        FlussLiteException.from(failure).code()));

        try (FlussLiteClient newcomer = ProxiedCluster.connect(cluster.bootstrapServers())) {
            for (NumberedTable table : tables) {
                table.through(newcomer).write(2 * SEGMENT_ROWS);
                table.through(newcomer).assertLogFrom(0);
            }
        }
        cluster.heal();
        for (NumberedTable table : tables) {
            table.awaitTiered(SEGMENT_ROWS);
            table.assertWhole();
        }
    }
}
