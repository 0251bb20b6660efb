package io.flusslite.server.retention;

import static io.flusslite.server.retention.Books.BUCKET;
import static io.flusslite.server.retention.Books.DURATION;
import static io.flusslite.server.retention.Books.id;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.admin.Snapshot;
import io.flusslite.common.protocol.DataMessages.BucketOffset;
import io.flusslite.common.protocol.LeaseMessages.Acquire;
import io.flusslite.common.protocol.LeaseMessages.BucketSnapshot;
import io.flusslite.common.protocol.LeaseMessages.Close;
import io.flusslite.common.protocol.LeaseMessages.Drop;
import io.flusslite.common.protocol.LeaseMessages.Grant;
import io.flusslite.common.protocol.LeaseMessages.LetGo;
import io.flusslite.common.protocol.LeaseMessages.Outcome;
import io.flusslite.common.protocol.LeaseMessages.Release;
import io.flusslite.common.protocol.LeaseMessages.Renew;
import io.flusslite.common.protocol.LeaseMessages.Renewed;
import io.flusslite.common.protocol.LeaseMessages.Want;
import io.flusslite.common.table.BucketId;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LeaseRulesTest {
    private final Books books = new Books(1);

    @Test
    void latestIsChosenOnceAndAnsweredAgain() {
        books.snapshotAt(10);
        Grant first = books.acquire("a", Want.latest(BUCKET));
        books.snapshotAt(20);

        assertThat(first)
                .isEqualTo(
                        new Grant(BUCKET, Outcome.HELD, Optional.of(new Snapshot(0, 10, 0)), 10));
        assertThat(books.acquire("a", Want.latest(BUCKET))).isEqualTo(first);
        assertThat(books.acquire("b", Want.latest(BUCKET)).logOffset()).isEqualTo(20);
    }

    @Test
    void latestWithoutASnapshotHoldsTheWholeLogAndStaysSo() {
        Grant first = books.acquire("a", Want.latest(BUCKET));
        books.snapshotAt(20);

        assertThat(first).isEqualTo(new Grant(BUCKET, Outcome.HELD, Optional.empty(), 0));
        assertThat(books.acquire("a", Want.latest(BUCKET))).isEqualTo(first);
    }

    @Test
    void currentHoldsOnlyTheLogUntilThereIsSuchASnapshot() {
        books.snapshotAt(10);
        assertThat(books.acquire("a", Want.current(BUCKET, 15)).snapshot()).isEmpty();
        assertThat(books.hold("a")).isEqualTo(new Lease.Hold(15, OptionalLong.empty()));

        books.snapshotAt(20);
        Grant held = books.acquire("a", Want.current(BUCKET, 15));
        books.snapshotAt(30);

        assertThat(held)
                .isEqualTo(
                        new Grant(BUCKET, Outcome.HELD, Optional.of(new Snapshot(1, 20, 0)), 15));
        assertThat(books.acquire("a", Want.current(BUCKET, 15))).isEqualTo(held);
    }

    @Test
    void currentHoldsASnapshotOnlyIfOneReachesTheEndAndAsksForNone() {
        books.snapshotAt(10);
        assertThat(books.acquire("behind", Want.current(BUCKET, 15)))
                .isEqualTo(new Grant(BUCKET, Outcome.HELD, Optional.empty(), 15));
        assertThat(books.hold("behind")).isEqualTo(new Lease.Hold(15, OptionalLong.empty()));

        Grant held = books.acquire("a", Want.current(BUCKET, 10));
        books.snapshotAt(20);
        assertThat(held)
                .isEqualTo(
                        new Grant(BUCKET, Outcome.HELD, Optional.of(new Snapshot(0, 10, 0)), 10));
        assertThat(books.acquire("a", Want.current(BUCKET, 10))).isEqualTo(held);
    }

    @Test
    void aRetiredSnapshotIsNotGrantedButItsLogIsHeldFromWhatIsLeft() {
        books.snapshotAt(10);
        books.snapshotAt(20);
        books.apply(books.retention.retire(BUCKET, new RetentionRules.LogAge(12, 0, true)));

        assertThat(books.acquire("a", Want.named(BUCKET, 0, 10)))
                .isEqualTo(new Grant(BUCKET, Outcome.SNAPSHOT_GONE, Optional.empty(), 12));
    }

    @Test
    void aDroppedBucketIsNotHeldAndLeavesEveryLease() {
        BucketId other = new BucketId(2, 0, 0);
        assertThat(books.acquire("a", Want.latest(other)).outcome()).isEqualTo(Outcome.BUCKET_GONE);
        books.acquire("a", Want.log(BUCKET, 3));
        assertThat(books.ledger.lease(id("a")).orElseThrow().holds()).containsOnlyKeys(BUCKET);

        books.acquire("stopped", Want.log(BUCKET, 3));
        books.apply(books.leases.close(new Close(id("stopped"), OptionalLong.empty())));
        books.apply(books.leases.forget(BUCKET::equals));
        assertThat(books.ledger.lease(id("stopped"))).isEmpty();
        assertThat(books.ledger.lease(id("a")).orElseThrow().holds()).isEmpty();
    }

    @Test
    void releasingFreesTheSnapshotKeepsTheLogAndCanBeRepeated() {
        books.snapshotAt(10);
        books.acquire("a", Want.latest(BUCKET));
        books.acquire("b", Want.latest(BUCKET));
        books.snapshotAt(20);

        books.apply(books.leases.release(release("a", 0)));
        assertThat(books.snapshotIds()).as("b still holds it").containsExactly(0L, 1L);
        assertThat(books.leases.release(release("a", 0))).isEmpty();
        assertThat(books.leases.release(release("b", 7))).as("another snapshot").isEmpty();

        books.apply(books.leases.release(release("b", 0)));
        assertThat(books.snapshotIds()).containsExactly(1L);
        assertThat(books.hold("b")).isEqualTo(new Lease.Hold(10, OptionalLong.empty()));
    }

    @Test
    void renewingMovesExpiryAndOffsetsOnlyForward() {
        books.acquire("a", Want.log(BUCKET, 5));
        books.now = 600;
        assertThat(renew("a", 9)).isEqualTo(new Renewed(true, DURATION));
        books.now = 100; // The clock is set back.
        renew("a", 7);

        assertThat(books.hold("a").logOffset()).isEqualTo(9);
        assertThat(books.leases.expire(600 + DURATION - 1)).isEmpty();
        books.apply(books.leases.expire(600 + DURATION));
        assertThat(renew("a", 9).known()).isFalse();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    # case                               | closed | completed | restored | dropped
                    its holder may still run             | false  |           | 9        | false
                    restored from its last checkpoint    | true   | 5         | 5        | true
                    restored from a later savepoint      | true   | 5         | 6        | true
                    restored from an older savepoint     | true   | 5         | 4        | false
                    it never completed a checkpoint      | true   |           | 1        | true
                    """)
    void lettingGo(String name, boolean closed, Long completed, long restored, boolean dropped) {
        books.acquire("a", Want.log(BUCKET, 0));
        if (closed) {
            books.apply(
                    books.leases.close(
                            new Close(
                                    id("a"),
                                    completed == null
                                            ? OptionalLong.empty()
                                            : OptionalLong.of(completed))));
        }
        books.apply(books.leases.letGo(new LetGo(id("a"), restored)));

        assertThat(books.ledger.lease(id("a")).isEmpty()).isEqualTo(dropped);
    }

    @Test
    void droppingTakesOneRunOrAll() {
        Stream.of("a", "b", "c").forEach(run -> books.acquire(run, Want.log(BUCKET, 0)));

        assertThat(books.apply(books.leases.drop(new Drop("other", Optional.empty()))).count())
                .isZero();
        assertThat(books.apply(books.leases.drop(new Drop("job", Optional.of("b")))).count())
                .isOne();
        assertThat(books.apply(books.leases.drop(new Drop("job", Optional.empty()))).count())
                .isEqualTo(2);
        assertThat(books.ledger.leases()).isEmpty();
    }

    @Test
    void anImpossibleDurationIsRefused() {
        Acquire call = new Acquire(id("a"), "owner", OptionalLong.of(Long.MAX_VALUE), List.of());
        assertThatThrownBy(() -> books.leases.acquire(call, bucket -> true, 0))
                .hasMessageContaining("A lease cannot last");
    }

    private Renewed renew(String run, long offset) {
        return books.apply(
                books.leases.renew(
                        new Renew(id(run), List.of(new BucketOffset(BUCKET, offset))), books.now));
    }

    private static Release release(String run, long snapshotId) {
        return new Release(id(run), List.of(new BucketSnapshot(BUCKET, snapshotId)));
    }
}
