package io.flusslite.server.replication;

import static io.flusslite.server.replication.Notation.MAJORITY;
import static io.flusslite.server.replication.Notation.assignment;
import static io.flusslite.server.replication.Notation.end;
import static io.flusslite.server.replication.Notation.log;
import static io.flusslite.server.replication.Notation.member;
import static io.flusslite.server.replication.Notation.members;
import static io.flusslite.server.replication.Notation.nodes;
import static io.flusslite.server.replication.Notation.words;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Node 0 begins epoch 5 at offset 10, with a high watermark of 6. */
class LeaderTest {
    private static final Nodes ALL_UP = nodes("0 1 2");
    private static final Epochs LOG = log("1@0 end=10");

    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            # case                         | replicas | in sync | nodes             | asks          | mark | leader | proposed set
            waits for every member         | 0 1 2    | 0 1 2   | 0 1 2             | 1=10          | 6    | 0      | 0 1 2
            commits to the slowest         | 0 1 2    | 0 1 2   | 0 1 2             | 1=10 2=8      | 8    | 0      | 0 1 2
            drops a member that is down    | 0 1 2    | 0 1 2   | 0 1 2:down        | 1=10          | 6    | 0      | 0 1
            drops one that is leaving      | 0 1 2    | 0 1 2   | 0 1 2:leaving     | 1=10 2=10     | 10   | 0      | 0 1
            keeps the minimum              | 0 1 2    | 0 1     | 0 1:down 2        | 2=3           | 6    | 0      | 0 1
            swaps a dead one for a new one | 0 1 2    | 0 1     | 0 1:down 2        | 2=10          | 6    | 0      | 0 2
            no join before the epoch       | 0 1 2    | 0 1     | 0 1 2             | 1=7 2=9       | 7    | 0      | 0 1
            joins at the epoch's start     | 0 1 2    | 0 1     | 0 1 2             | 1=7 2=10      | 7    | 0      | 0 1 2
            no join for a stranger         | 0 1      | 0 1     | 0 1 2             | 1=10 2=10     | 10   | 0      | 0 1
            a new run is not the member    | 0 1      | 0 1     | 0 1#2             | 1#2=9         | 6    | 0      | 0 1
            a new run replaces the old     | 0 1      | 0 1     | 0 1#2             | 1#2=10        | 6    | 0      | 0 1#2
            also while it is moving out    | 0 2      | 0 1     | 0 1#2 2:down      | 1#2=10        | 6    | 0      | 0 1#2
            a move waits for the new copy  | 0 2      | 0 1     | 0 1 2             | 1=10 2=4      | 10   | 0      | 0 1
            and then drops the old         | 0 2      | 0 1     | 0 1 2             | 1=10 2=10     | 10   | 0      | 0 2
            hands over to the preferred    | 1 0 2    | 0 1 2   | 0 1 2             | 1=10 2=10     | 10   | 1      | 0 1 2
            not before that one has asked  | 1 0 2    | 0 1 2   | 0 1 2             | 2=10          | 6    | 0      | 0 1 2
            stays in the set as it leaves  | 0 1 2    | 0 1 2   | 0:leaving 1 2     | 1=10 2=10     | 10   | 1      | 0 1 2
            and as the only copy moves     | 1        | 0 1     | 0 1               | 1=10          | 10   | 1      | 0 1
            has nobody to hand over to     | 0 1      | 0 1     | 0:leaving 1:down  | 1=10          | 10   | 0      | 0 1
            """)
    void decides(
            String name,
            String replicas,
            String inSync,
            String nodes,
            String asks,
            long mark,
            String next,
            String proposed) {
        Assignment now = assignment(replicas, inSync);
        Leader leader = lead(now);
        for (String ask : words(asks)) {
            String[] parts = ask.split("=", -1);
            ask(leader, parts[0], "1@" + parts[1], LOG, 0);
        }

        Assignment wanted =
                leader.decide(nodes(nodes), 0).map(Assignment.Stored::value).orElse(now);

        assertThat(wanted)
                .isEqualTo(
                        next.equals("0")
                                ? now.withInSync(members(proposed))
                                : now.withLeader(member(next), members(proposed)));
        assertThat(leader.highWatermark()).isEqualTo(mark);
        assertThat(leader.isEstablished()).isEqualTo(mark == 10);
        assertThat(leader.isHandingOver()).isEqualTo(!next.equals("0"));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            # case               | epoch | end  | reconciled | verdict            | mark
            a prefix             | 5     | 1@8  | true       | Continue[]         | 8
            not yet confirmed    | 5     | 1@8  | false      | Continue[]         | 6
            an earlier epoch     | 4     | 1@8  | true       | Ignore[]           | 6
            a later epoch        | 6     | 1@8  | true       | Ignore[]           | 6
            a longer log         | 5     | 1@11 | true       | Diverged[end=1@10] | 6
            another's records    | 5     | 2@8  | true       | Diverged[end=1@10] | 6
            at the local start   | 5     | 1@4  | true       | Continue[]         | 6
            below the local log  | 5     | 1@3  | true       | Restart[]          | 6
            """)
    void countsOnlyAConfirmedPrefixInItsOwnEpoch(
            String name, int epoch, String end, boolean reconciled, String verdict, long mark) {
        Leader leader = lead(assignment("0 1", "0 1"));

        assertThat(
                        leader.onAsk(
                                member("1"),
                                new Ask(epoch, end(end), 0, reconciled, true),
                                LOG,
                                4,
                                0))
                .hasToString(verdict);

        leader.decide(ALL_UP, 0);
        assertThat(leader.highWatermark()).isEqualTo(mark);
    }

    @Test
    void aProposedMemberHoldsUpCommitsUntilANewerVersionSaysOtherwise() {
        Assignment alone = assignment("0 1", "0");
        Leader leader = lead(alone);
        assertThat(leader.isAlone()).isTrue();
        ask(leader, "1", "1@10", LOG, 0);
        Optional<Assignment.Stored> proposal = leader.decide(ALL_UP, 0);
        leader.onAppended(12, 0);
        leader.onSynced();

        leader.onStored(new Assignment.Stored(alone, 1), 0);
        assertThat(leader.decide(nodes("0 1:down"), 0)).isPresent().isEqualTo(proposal);
        assertThat(leader.highWatermark()).isEqualTo(10);
        assertThat(leader.isAlone()).isFalse();

        leader.onStored(new Assignment.Stored(alone, 2), 0);
        assertThat(leader.decide(nodes("0 1:down"), 0)).isEmpty();
        assertThat(leader.highWatermark()).isEqualTo(12);
    }

    @Test
    void commitsWaitForItsOwnSync() {
        Leader leader = lead(assignment("0 1", "0 1"));
        leader.onAppended(12, 0);
        ask(leader, "1", "5@12", log("1@0 5@10 end=12"), 0);

        leader.decide(ALL_UP, 0);
        assertThat(leader.highWatermark()).isEqualTo(10);
        leader.onSynced();
        leader.decide(ALL_UP, 0);
        assertThat(leader.highWatermark()).isEqualTo(12);
    }

    @Test
    void lagCountsFromTheFirstRecordThatIsOwedNotFromTheLastAsk() {
        Leader leader = lead(assignment("0 1 2", "0 1 2"));
        ask(leader, "1", "1@10", LOG, 0);
        ask(leader, "2", "1@10", LOG, 0);
        assertThat(leader.decide(ALL_UP, 50_000)).isEmpty();
        assertThat(leader.awaitsTime(ALL_UP, 50_000)).isFalse();

        leader.onAppended(12, 50_000);
        ask(leader, "1", "5@12", log("1@0 5@10 end=12"), 50_001);
        ask(leader, "2", "5@11", log("1@0 5@10 end=12"), 50_900);

        assertThat(leader.decide(ALL_UP, 51_000)).isEmpty();
        assertThat(leader.awaitsTime(ALL_UP, 51_000)).isTrue();
        assertThat(leader.decide(ALL_UP, 51_001).orElseThrow().value().inSync())
                .isEqualTo(members("0 1"));
        assertThat(leader.healthyMembers(ALL_UP, 51_001)).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({
        "0, 0, 1",
        "0 1, 0 1, 2",
        "0 1 2, 0 1 2, 2",
        "0 1 2 3 4, 0 1 2 3, 3",
        "0 1 2, 0, 1"
    })
    void aWriteNeedsAMajorityOrAllOfASetThatIsStillGrowing(
            String replicas, String inSync, int required) {
        assertThat(lead(assignment(replicas, inSync)).requiredMembers()).isEqualTo(required);
    }

    @Test
    void aFollowerThatIsNotFitToLeadNeitherJoinsNorIsHandedTheBucket() {
        Ask unfit = new Ask(5, end("1@10"), 0, true, false);
        Leader moving = lead(assignment("1", "0"));
        moving.onAsk(member("1"), unfit, LOG, 0, 0);
        assertThat(moving.decide(ALL_UP, 0)).isEmpty();

        Leader standIn = lead(assignment("1 0", "0 1"));
        standIn.onAsk(member("1"), unfit, LOG, 0, 0);
        assertThat(standIn.stepDown(ALL_UP, 0)).isFalse();
        assertThat(standIn.decide(ALL_UP, 0)).isEmpty();
        ask(standIn, "1", "1@10", LOG, 0);
        assertThat(standIn.decide(ALL_UP, 0).orElseThrow().value().leader()).contains(member("1"));
    }

    @Test
    void aLeaderThatCannotWriteHandsOverThoughItIsPreferred() {
        Leader leader = lead(assignment("0 1", "0 1"));
        assertThat(leader.stepDown(ALL_UP, 0)).as("the other has not been heard yet").isTrue();
        assertThat(leader.decide(ALL_UP, 0)).isEmpty();
        ask(leader, "1", "1@10", LOG, 0);

        assertThat(leader.stepDown(ALL_UP, 0)).isTrue();
        assertThat(leader.decide(ALL_UP, 0).orElseThrow().value().leader()).contains(member("1"));
    }

    private static Leader lead(Assignment assignment) {
        return new Leader(new Assignment.Stored(assignment, 1), MAJORITY, 6, 10, 0);
    }

    private static void ask(
            Leader leader, String follower, String end, Epochs log, long nowMillis) {
        leader.onAsk(member(follower), new Ask(5, end(end), 0, true, true), log, 0, nowMillis);
    }
}
