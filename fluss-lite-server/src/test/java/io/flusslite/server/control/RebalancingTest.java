package io.flusslite.server.control;

import static io.flusslite.server.replication.Notation.ids;
import static io.flusslite.server.replication.Notation.nodes;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.table.BucketId;
import io.flusslite.server.replication.Nodes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RebalancingTest {
    @ParameterizedTest(name = "{0} tables of {1} buckets and {2} replicas, from {3} nodes to {4}")
    @CsvSource({
        "1, 12, 1, 1, 3",
        "1, 12, 3, 3, 4",
        "9, 1, 1, 1, 3",
        "30, 1, 2, 2, 5",
        "7, 5, 2, 3, 6",
        "1, 10000, 3, 3, 7",
        "100, 100, 3, 5, 20",
        "10000, 1, 2, 3, 10"
    })
    void evensOutCopiesAndLeadersInOnePlan(
            int tables, int buckets, int factor, int before, int after) {
        check(placed(tables, buckets, factor, before), after);
    }

    @Test
    void evensOutRandomClusters() {
        for (int seed = 0; seed < 500; seed++) {
            Random random = new Random(seed);
            int before = random.nextInt(1, 6);
            check(
                    placed(
                            random.nextInt(1, 6),
                            random.nextInt(1, 12),
                            random.nextInt(1, Math.min(3, before) + 1),
                            before),
                    before + random.nextInt(4));
        }
    }

    @Test
    void aNewNodeGetsItsShareAndNothingElseIsCopied() {
        Map<BucketId, List<Integer>> replicas = placed(1, 12, 3, 3);

        Map<BucketId, List<Integer>> plan = Rebalancing.plan(replicas, up(4));

        assertThat(
                        plan.entrySet().stream()
                                .flatMap(
                                        move ->
                                                move.getValue().stream()
                                                        .filter(
                                                                id ->
                                                                        !requireNonNull(
                                                                                        replicas
                                                                                                .get(
                                                                                                        move
                                                                                                                .getKey()))
                                                                                .contains(id))))
                .hasSize(9)
                .containsOnly(3);
    }

    @Test
    void movesNothingToOrFromANodeThatIsNotSteady() {
        Map<BucketId, List<Integer>> replicas = new TreeMap<>();
        IntStream.range(0, 4)
                .forEach(bucket -> replicas.put(new BucketId(1, 0, bucket), ids("0 1")));

        Map<BucketId, List<Integer>> plan =
                Rebalancing.plan(replicas, nodes("0:down 1 2 3:leaving 4:decommissioned 5:down"));

        assertThat(plan.values()).containsExactly(ids("0 2"), ids("0 2"));
    }

    private static void check(Map<BucketId, List<Integer>> replicas, int nodes) {
        int factor = replicas.values().iterator().next().size();
        replicas.putAll(Rebalancing.plan(replicas, up(nodes)));

        assertThat(replicas.values())
                .allMatch(ids -> ids.size() == factor && Set.copyOf(ids).size() == factor);
        Map<Long, List<List<Integer>>> byTable = new TreeMap<>();
        replicas.forEach(
                (bucket, ids) ->
                        byTable.computeIfAbsent(bucket.tableId(), id -> new ArrayList<>())
                                .add(ids));
        assertEven(replicas.values(), nodes);
        byTable.values().forEach(table -> assertEven(table, nodes));
        assertThat(Rebalancing.plan(replicas, up(nodes))).isEmpty();
    }

    private static void assertEven(Collection<List<Integer>> buckets, int nodes) {
        int[] copies = new int[nodes];
        int[] leaders = new int[nodes];
        for (List<Integer> ids : buckets) {
            ids.forEach(id -> copies[id]++);
            leaders[ids.get(0)]++;
        }
        assertThat(spread(copies))
                .as(() -> "copies " + Arrays.toString(copies))
                .isLessThanOrEqualTo(1);
        // Closing a gap of two can take a chain of moves, none of which helps by itself.
        assertThat(spread(leaders))
                .as(() -> "leaders " + Arrays.toString(leaders))
                .isLessThanOrEqualTo(2);
    }

    private static int spread(int[] counts) {
        IntSummaryStatistics all = Arrays.stream(counts).summaryStatistics();
        return all.getMax() - all.getMin();
    }

    private static Map<BucketId, List<Integer>> placed(
            int tables, int buckets, int factor, int nodes) {
        Placement placement = new Placement(up(nodes));
        Map<BucketId, List<Integer>> replicas = new TreeMap<>();
        for (int n = 0; n < tables * buckets; n++) {
            replicas.put(new BucketId(n / buckets, 0, n % buckets), placement.place(n, factor));
        }
        return replicas;
    }

    private static Nodes up(int count) {
        return nodes(
                IntStream.range(0, count)
                        .mapToObj(Integer::toString)
                        .collect(Collectors.joining(" ")));
    }
}
