package io.flusslite.server.replication;

import static io.flusslite.server.replication.Notation.log;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FollowerTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            # case                         | leader             | follower           | keeps | cuts
            identical logs                 | 1@0 end=10         | 1@0 end=10         | 10    | 0
            both are empty                 | end=0              | end=0              | 0     | 0
            the follower is empty          | 1@0 end=10         | end=0              | 0     | 0
            the follower is only behind    | 1@0 2@8 end=12     | 1@0 end=5          | 5     | 0
            it ends where an epoch starts  | 1@0 2@8 end=12     | 1@0 end=8          | 8     | 0
            an old leader has a tail       | 1@0 2@8 end=12     | 1@0 end=10         | 8     | 1
            the leader has written nothing | 1@0 end=8          | 1@0 end=10         | 8     | 1
            it led an epoch nobody saw     | 1@0 3@8 end=12     | 1@0 2@6 end=11     | 6     | 1
            its last epoch is the higher   | 1@0 end=9          | 1@0 2@6 end=7      | 6     | 1
            the epochs alternate           | 1@0 2@3 4@5 end=9  | 1@0 3@4 5@6 end=9  | 3     | 3
            nothing is shared              | 2@0 end=4          | 1@0 end=4          | 0     | 1
            the leader is empty            | end=0              | 1@0 end=4          | 0     | 1
            records from before any epoch  | 2@6 end=9          | 1@6 end=8          | 6     | 1
            """)
    void keepsExactlyTheSharedPrefix(
            String name, String leaders, String own, long keeps, int cuts) {
        Epochs leader = log(leaders);
        Epochs log = log(own);
        Follower follower = new Follower(9, 0);

        for (int cut = 0; cut < cuts; cut++) {
            assertThat(leader.continues(log.end())).isFalse();
            long kept = follower.onDiverged(log, leader.endOf(log.end().epoch()));
            log =
                    new Epochs(
                            log.starts().stream()
                                    .filter(start -> start.startOffset() < kept)
                                    .toList(),
                            kept);
        }

        assertThat(leader.continues(log.end())).isTrue();
        assertThat(log.endOffset()).isEqualTo(keeps);
    }

    @Test
    void itsWatermarkNeverPassesItsLogOrFallsWithTheLeaders() {
        Follower follower = new Follower(9, 2);

        follower.onContinued(5, 8);
        assertThat(follower.highWatermark()).isEqualTo(5);
        follower.onContinued(7, 3);
        assertThat(follower.highWatermark()).isEqualTo(5);
    }

    @Test
    void anAskCountsOnlyAfterTheLeaderConfirmedTheLog() {
        Epochs log = log("1@0 end=5");
        Follower follower = new Follower(9, 0);
        assertThat(follower.ask(log, true)).isEqualTo(new Ask(9, new LogEnd(1, 5), 0, false, true));

        follower.onContinued(5, 4);
        assertThat(follower.ask(log, true)).isEqualTo(new Ask(9, new LogEnd(1, 5), 4, true, true));

        follower.onRestarted(20);
        assertThat(follower.ask(log("1@0 end=20"), true))
                .isEqualTo(new Ask(9, new LogEnd(1, 20), 20, false, true));
    }
}
