package io.flusslite.client.transport;

import static io.flusslite.common.protocol.ClusterMessages.NO_NODE;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.ClusterMessages.Leaders;
import io.flusslite.common.protocol.ClusterMessages.NodeAddress;
import io.flusslite.common.protocol.ClusterMessages.PartitionLeaders;
import io.flusslite.common.table.BucketId;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoutesTest {
    private static final ServerAddress SEED = new ServerAddress("seed", 1);
    private static final ServerAddress SPARE = new ServerAddress("spare", 1);
    private static final long TABLE = 7;
    private static final BucketId BUCKET = new BucketId(TABLE, 0, 0);
    private static final Target LEADER = new Target.Leader(BUCKET);
    private static final Target NEAR = new Target.PreferLeader(BUCKET);
    private static final Target COORDINATOR = new Target.Coordinator();
    private static final FlussLiteException DOWN =
            new FlussLiteException(ErrorCode.UNAVAILABLE, "Down.");

    private final Routes routes = new Routes(List.of(SEED, SPARE));

    @Test
    void withNoKnowledgeTheBootstrapAddressesTakeTurnsAsTheyFail() {
        assertThat(routes.of(LEADER)).isEqualTo(SEED);
        routes.onFailure(SEED, DOWN);
        assertThat(routes.of(LEADER)).isEqualTo(SPARE);
        assertThat(routes.hasMoved(LEADER, SEED)).isTrue();

        routes.onFailure(SPARE, DOWN);
        assertThat(routes.of(LEADER)).isEqualTo(SEED);
        assertThat(routes.hasMoved(LEADER, SPARE)).isFalse();
        routes.onFailure(SEED, DOWN);
        assertThat(routes.of(LEADER)).isEqualTo(SPARE);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            # after node 1 at epoch 5     | node | epoch | goes to
            a higher epoch wins           |  2   | 6     | node2
            a lower epoch is passed over  |  2   | 4     | node1
            none in that epoch is no news | -1   | 5     | node1
            none in a higher epoch is     | -1   | 6     | seed
            """)
    void ofTwoAnswersTheHigherEpochHolds(String name, int node, int epoch, String host) {
        hear(SEED, 0, 1, 5);
        hear(node(2), 2, node, epoch);

        assertThat(routes.of(LEADER).host()).isEqualTo(host);
        assertThat(routes.of(COORDINATOR).host()).isEqualTo(host);
        assertThat(routes.hasMoved(LEADER, node(1))).isEqualTo(host.equals("node2"));
    }

    @Test
    void anEpochThatHadNoLeaderYetGetsOne() {
        hear(SEED, 0, NO_NODE, 5);
        hear(SEED, 0, 2, 5);

        assertThat(routes.of(LEADER)).isEqualTo(node(2));
    }

    @Test
    void aNodeKeepsItsBootstrapAddressUntilThatFailsOrIsAnotherNodes() {
        hear(SEED, 0, 0, 1);
        assertThat(routes.of(LEADER)).isEqualTo(SEED);

        routes.onFailure(SEED, DOWN);
        assertThat(routes.of(LEADER)).isEqualTo(node(0));
        routes.onAnswer(SEED);
        assertThat(routes.of(LEADER)).isEqualTo(SEED);
        assertThat(routes.hasMoved(LEADER, node(0))).isFalse();

        hear(SEED, 1, 0, 1);
        assertThat(routes.of(LEADER)).isEqualTo(node(0));
        assertThat(routes.hasMoved(LEADER, SEED)).isTrue();
    }

    @Test
    void aLoneServerIsNeverDialledAtTheAddressThatItAdvertises() {
        routes.learn(SEED, List.of(), new Leaders(0, nodes(1), 0, 1, List.of()));
        routes.onFailure(SEED, DOWN);

        assertThat(routes.of(COORDINATOR)).isEqualTo(SEED);
        assertThat(routes.addresses()).containsExactly(SEED, SPARE);
        assertThat(routes.isGuess(LEADER)).isFalse();
    }

    @Test
    void onlyWhatAnyNodeServesLeavesALeaderThatHasFailed() {
        hear(SEED, 0, 1, 1);
        assertThat(routes.of(NEAR)).isEqualTo(node(1));
        assertThat(routes.hasMoved(NEAR, SEED)).isFalse();

        routes.onFailure(node(1), DOWN);
        assertThat(routes.of(NEAR)).isEqualTo(SEED);
        assertThat(routes.hasMoved(NEAR, node(1))).isTrue();
        assertThat(routes.of(LEADER)).isEqualTo(node(1));
        assertThat(routes.hasMoved(LEADER, node(1))).isFalse();
    }

    @Test
    void aStaleNodeNeitherDropsAPartitionNorMovesANode() {
        hear(SEED, 0, 1, 5);
        List<NodeAddress> moved =
                List.of(new NodeAddress(1, "moved:1"), new NodeAddress(3, "no address"));

        routes.learn(SEED, List.of(TABLE), new Leaders(0, moved, 1, 4, List.of()));
        assertThat(routes.of(LEADER)).isEqualTo(node(1));

        routes.learn(SEED, List.of(TABLE), new Leaders(0, moved, 1, 5, List.of()));
        assertThat(routes.of(LEADER)).isEqualTo(SEED);
        assertThat(routes.of(COORDINATOR).host()).isEqualTo("moved");
        assertThat(routes.addresses()).contains(node(2));
    }

    @Test
    void aClusterThatBeganAnewIsBelievedInTheEnd() {
        hear(SEED, 0, 1, 9);
        for (int answer = 0; answer < Routes.MAX_STALE_ANSWERS; answer++) {
            assertThat(routes.of(COORDINATOR)).isEqualTo(node(1));
            hear(SEED, 0, 2, 1);
        }

        assertThat(routes.of(COORDINATOR)).isEqualTo(node(2));
    }

    @Test
    void theTableThatWasUsedLongestAgoIsForgotten() {
        hear(SEED, 0, 1, 1);
        for (long table = 100; table < 100 + Routes.MAX_TABLES; table++) {
            assertThat(routes.of(LEADER)).isEqualTo(node(1));
            routes.learn(SEED, List.of(table), new Leaders(0, nodes(3), 1, 1, List.of()));
        }

        assertThat(routes.isGuess(LEADER)).isFalse();
        assertThat(routes.isGuess(new Target.Leader(new BucketId(100, 0, 0)))).isTrue();
    }

    /**
     * Node {@code self} says that {@code owner} is both the coordinator and the bucket's leader.
     */
    private void hear(ServerAddress from, int self, int owner, int epoch) {
        PartitionLeaders partition = new PartitionLeaders(TABLE, 0, List.of(owner), List.of(epoch));
        routes.learn(
                from,
                List.of(TABLE),
                new Leaders(self, nodes(3), owner, epoch, List.of(partition)));
    }

    private static List<NodeAddress> nodes(int count) {
        return IntStream.range(0, count)
                .mapToObj(id -> new NodeAddress(id, node(id).toString()))
                .toList();
    }

    private static ServerAddress node(int id) {
        return new ServerAddress("node" + id, 1);
    }
}
