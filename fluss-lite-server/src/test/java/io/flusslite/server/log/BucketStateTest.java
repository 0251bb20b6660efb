package io.flusslite.server.log;

import static io.flusslite.server.WordTable.batch;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.protocol.TransactionMessages;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class BucketStateTest {
    private final BucketState state = new BucketState(BucketState.Saved.blank(0));

    @Test
    void aRepeatIsKnownHoweverManyBatchesFollowedIt() {
        LongStream.rangeClosed(1, 7).forEach(sequence -> add(batch(1, sequence, "1=a"), 0, 1));

        assertThat(state.rowsAlreadyWritten(batch(1, 1, "1=a"))).isOne();
        assertThat(state.rowsAlreadyWritten(batch(1, 9, "1=a", "1=a", "1=a")))
                .as("half written")
                .isOne();
        assertThat(state.rowsAlreadyWritten(batch(1, 20, "1=a"))).as("after a gap").isZero();
        assertThat(state.rowsAlreadyWritten(batch(2, 1, "1=a"))).as("another writer").isZero();
    }

    @Test
    void writersAreForgottenByAgeAndByNumberAndMayThenGoOn() {
        add(batch(1, 4, "1=a"), 0, 1);
        add(batch(2, 1, "1=a"), BucketState.WRITER_EXPIRY.toMillis() + 1, 1);
        assertThat(state.save().writers())
                .extracting(BucketState.WriterMark::id)
                .containsExactly(2L);
        assertThat(state.rowsAlreadyWritten(batch(1, 5, "1=a"))).isZero();

        LongStream.range(0, BucketState.MAX_WRITERS)
                .forEach(id -> add(batch(10 + id, 1, "1=a"), 0, 1));
        assertThat(state.save().writers())
                .hasSize(BucketState.MAX_WRITERS)
                .noneMatch(writer -> writer.id() == 2);
    }

    @Test
    void aCommitterOutlastsAnyNumberOfWritersAndItsStagedRows() {
        long committer = Batch.transactional(1);
        long later = TransactionMessages.MAX_STAGING_TTL.toMillis();
        add(batch(committer, 4, "1=a"), 0, 1);
        LongStream.rangeClosed(0, BucketState.MAX_WRITERS)
                .forEach(id -> add(batch(10 + id, 1, "1=a"), later, 1));
        add(batch(Batch.transactional(2), 1, "1=a"), later, 1);

        assertThat(new BucketState(state.save()).rowsAlreadyWritten(batch(committer, 4, "1=a")))
                .isOne();
    }

    @Test
    void itCountsRowsAndKnowsWhoWroteEachOffset() {
        add(batch(1, 3, "1=a", "2=b", "1"), 0, 1);
        add(batch(1, 4, "3=c"), 0, 4);

        assertThat(state.save().rowCount()).isEqualTo(2);
        assertThat(state.contains(3, 1)).isTrue();
        assertThat(state.contains(4, 4)).isTrue();
        assertThat(state.contains(4, 1)).as("written anew after a lost tail").isFalse();
        assertThat(state.contains(5, 4)).as("past the end").isFalse();
    }

    private void add(Batch batch, long now, int epoch) {
        batch.stamp(state.endOffset(), state.nextCommitTime(now), epoch);
        state.add(batch);
    }
}
