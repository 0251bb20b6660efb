package io.flusslite.server.control;

import static io.flusslite.server.replication.Notation.MAJORITY;
import static io.flusslite.server.replication.Notation.assignment;
import static io.flusslite.server.replication.Notation.end;
import static io.flusslite.server.replication.Notation.ids;
import static io.flusslite.server.replication.Notation.member;
import static io.flusslite.server.replication.Notation.members;
import static io.flusslite.server.replication.Notation.nodes;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.server.replication.Assignment;
import io.flusslite.server.replication.LogEnd;
import io.flusslite.server.replication.Member;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The replicas are 0, 2 and 1, in that order, and the first run of node 0 has been the leader. */
class ElectionsTest {
    private static final String REPLICAS = "0 2 1";

    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            # case                           | in sync | nodes                        | leader | next set
            the most preferred takes over    | 0 1 2   | 0:down 1 2                   | 2      | 0 1 2
            not one that is leaving          | 0 1 2   | 0:down 1 2:leaving           | 1      | 0 1 2
            unless there is no other         | 0 2     | 0:down 1 2:leaving           | 2      | 0 2
            not one that crashed             | 0 1 2   | 0#2 1 2#2                    | 1      | 0 1 2
            one that stopped cleanly         | 0 1 2   | 0:down 1#2 2#2:clean         | 2#2    | 0 1 2#2
            not one that resigned            | 0 1 2#0 | 0:down 1 2                   | 1      | 0 1 2#0
            a replica before one moving out  | 0 1 3   | 0:down 1 2 3                 | 1      | 0 1 3
            the only member, whole or not    | 0       | 0#2 1 2                      | 0#2    | 0#2
            the other member is given up     | 0 1     | 0:down:decommissioned 1#2 2  | 1#2    | 0 1#2
            """)
    void electsAMemberAndDropsNone(
            String name, String inSync, String nodes, String leader, String next) {
        Assignment now = assignment(REPLICAS, inSync);

        assertThat(new Elections(MAJORITY, nodes(nodes)).decide(now))
                .isEqualTo(new Elections.Elect(now.withLeader(member(leader), members(next))));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            # case                          | in sync | nodes                     | verdict
            the leader is up                | 0 1 2   | 0:leaving 1 2             | Keep[]
            nobody outside the set          | 0 1     | 0:down 1:down 2           | Wait[nodes=[0, 1]]
            one is down and none is whole   | 0 1 2   | 0#2 1#2 2:down            | Wait[nodes=[2]]
            the last member is not given up | 0       | 0:down:decommissioned 1 2 | Wait[nodes=[0]]
            all are up and none is whole    | 0 1     | 0#2 1#3 2                 | Compare[runs=[0#2, 1#3]]
            """)
    void electsNobodyYet(String name, String inSync, String nodes, String verdict) {
        assertThat(new Elections(MAJORITY, nodes(nodes)).decide(assignment(REPLICAS, inSync)))
                .hasToString(verdict);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "the longest, 3@9, 3@10, 3@8, 1#2",
        "epoch before length, 3@20, 4@10, 3@30, 1#2",
        "the more preferred of equals, -1@0, 3@10, 3@10, 2#2"
    })
    void electsTheHighestLog(
            String name, String first, String second, String third, String leader) {
        Map<Member, LogEnd> ends =
                Map.of(
                        member("0#2"),
                        end(first),
                        member("1#2"),
                        end(second),
                        member("2#2"),
                        end(third));

        Assignment next =
                new Elections(MAJORITY, nodes("0#2 1#2 2#2"))
                        .highest(assignment(REPLICAS, "0 1 2"), ends);

        assertThat(next.leader()).contains(member(leader));
        assertThat(next.inSync()).hasSize(3).contains(member(leader));
    }

    @ParameterizedTest
    @CsvSource({"0 1 2, 0, 0 1 2", "0:down 1 2#4, 2#4, 1 2#4", "0:down 1 2:down, 1, 1 2"})
    void aNewBucketStartsWithTheReplicasThatAreUpButNotBelowTheMinimum(
            String nodes, String leader, String inSync) {
        Assignment first = new Elections(MAJORITY, nodes(nodes)).first(ids(REPLICAS));

        assertThat(first.leader()).contains(member(leader));
        assertThat(first.inSync()).isEqualTo(members(inSync));
    }

    @Test
    void aNewBucketHasNoLeaderWhileItsReplicasAreDown() {
        assertThat(new Elections(MAJORITY, nodes("0:down")).first(ids("0")).leader()).isEmpty();
    }
}
