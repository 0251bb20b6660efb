package io.flusslite.server.control;

import static io.flusslite.server.replication.Notation.assignment;
import static io.flusslite.server.replication.Notation.ids;
import static io.flusslite.server.replication.Notation.nodes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.table.TablePath;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlacementTest {
    @Test
    void spreadsLeadersAndTheirSuccessorsOverAllNodes() {
        Placement placement = new Placement(nodes("0 1 2 3"));

        List<List<Integer>> placed =
                IntStream.range(0, 12).mapToObj(n -> placement.place(n, 3)).toList();

        assertThat(placed)
                .allSatisfy(replicas -> assertThat(replicas).hasSize(3).doesNotHaveDuplicates());
        assertThat(placed.stream().map(replicas -> replicas.subList(0, 2))).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @CsvSource({
        "7, 1, 7",
        "0:down 1 2, 2, 1 2",
        "0:down 1 2, 3, 1 2 0",
        "0:leaving 1 2, 3, 1 2 0",
        "0:decommissioned 1:down 2, 2, 2 1",
        "0:down 1:down, 2, 0 1"
    })
    void usesANodeThatIsDownOnlyIfItMust(String nodes, int factor, String replicas) {
        assertThat(new Placement(nodes(nodes)).place(0, factor)).isEqualTo(ids(replicas));
    }

    @Test
    void refusesMoreReplicasThanNodes() {
        Placement placement = new Placement(nodes("0 1:down 2:decommissioned"));
        TablePath table = new TablePath("db", "t");

        placement.requireNodes(2, table);
        assertThatThrownBy(() -> placement.requireNodes(3, table))
                .hasMessageContaining("db.t needs 3 replicas, but the cluster has 2 node(s)");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            # case                          | replicas | in sync | nodes                  | factor | repaired
            nothing to do                   | 2 0      | 2       | 0:down 1 2             | 2      | 2 0
            adds the least loaded           | 0        | 0       | 0 1 2                  | 2      | 0 2
            adds one that is up first       | 0        | 0       | 0 1 2:down             | 2      | 0 1
            adds as many as there are       | 0        | 0       | 0 1                    | 3      | 0 1
            removes the least preferred     | 2 0 1    | 0 1 2   | 0 1 2                  | 2      | 2 0
            removes one out of sync first   | 2 0 1    | 0 1     | 0 1 2                  | 2      | 0 1
            replaces a decommissioned node  | 0 1      | 0 1     | 0:decommissioned 1 2   | 2      | 1 2
            never leaves none               | 0        | 0       | 0:decommissioned       | 1      | 0
            """)
    void repairs(
            String name,
            String replicas,
            String inSync,
            String nodes,
            int factor,
            String repaired) {
        Map<Integer, Integer> load = new HashMap<>(Map.of(0, 5, 1, 5, 2, 4));

        assertThat(new Placement(nodes(nodes)).repair(assignment(replicas, inSync), factor, load))
                .isEqualTo(ids(repaired));
    }

    @Test
    void repairsOfManyBucketsShareTheLoad() {
        Placement placement = new Placement(nodes("0 1 2"));
        Map<Integer, Integer> load = new HashMap<>(Map.of(0, 10));

        for (int bucket = 0; bucket < 10; bucket++) {
            placement.repair(assignment("0", "0"), 2, load);
        }

        assertThat(load).isEqualTo(Map.of(0, 10, 1, 5, 2, 5));
    }
}
