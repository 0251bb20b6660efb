package io.flusslite.server.retention;

import static io.flusslite.server.retention.Books.BUCKET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.protocol.LeaseMessages.Want;
import io.flusslite.common.protocol.SavepointMessages;
import io.flusslite.common.protocol.SavepointMessages.LogNeed;
import io.flusslite.common.protocol.SavepointMessages.Need;
import io.flusslite.common.protocol.SavepointMessages.NewPartitions;
import io.flusslite.common.protocol.SavepointMessages.Pin;
import io.flusslite.common.protocol.SavepointMessages.PinRun;
import io.flusslite.common.protocol.SavepointMessages.Retained;
import io.flusslite.common.table.BucketId;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Pins, and what the {@link Outlook} makes of them and of jobs' leases. */
class PinRulesTest {
    private static final LeaseId PIN = new LeaseId("pin", "0");
    private static final Need BEGUN = need(LogNeed.ALWAYS);
    private final Books books = new Books(1);
    private final PinRules rules = new PinRules(books.ledger, Duration.ofDays(90));

    @BeforeEach
    void takeTheSnapshotThatIsNeeded() {
        books.snapshotAt(10);
    }

    @Test
    void aPinHoldsPastTheLimitOnLeasesUntilItExpires() {
        pin(5_000, BEGUN);
        ageEverything();
        assertThat(books.snapshotIds()).containsExactly(0L, 1L);
        assertThat(books.ledger.history(BUCKET).logStart()).isEqualTo(10);

        assertThat(books.leases.expire(4_999)).isEmpty();
        books.apply(books.leases.expire(5_000));
        ageEverything();
        assertThat(books.snapshotIds()).doesNotContain(0L);
        assertThat(books.ledger.history(BUCKET).logStart()).isEqualTo(50);
    }

    @Test
    void pinningAgainExtendsAndNeverShortens() {
        assertThat(pin(5_000, BEGUN)).isEqualTo(5_000);
        books.now = 1_000;
        assertThat(pin(1_000, BEGUN)).isEqualTo(5_000);
        assertThat(pin(9_000, BEGUN)).isEqualTo(10_000);
        assertThat(books.ledger.leases()).singleElement().returns(0L, Lease::createdAtMillis);
    }

    @Test
    void noCallOfAJobChangesAPin() {
        pin(5_000, BEGUN);
        assertThat(books.leases.renew(new LeaseMessages.Renew(PIN, List.of()), 99).changes())
                .isEmpty();
        assertThat(
                        books.leases.release(
                                new LeaseMessages.Release(
                                        PIN, List.of(new LeaseMessages.BucketSnapshot(BUCKET, 0)))))
                .isEmpty();
        assertThat(books.leases.close(new LeaseMessages.Close(PIN, OptionalLong.empty())))
                .isEmpty();
        assertThat(books.leases.letGo(new LeaseMessages.LetGo(PIN, 9))).isEmpty();
        var acquire =
                new LeaseMessages.Acquire(
                        PIN, "job", OptionalLong.empty(), List.of(Want.latest(BUCKET)));
        assertThatThrownBy(() -> books.leases.acquire(acquire, BUCKET::equals, 0))
                .hasMessageContaining("is a pin");
        assertThat(
                        books.apply(
                                        books.leases.drop(
                                                new LeaseMessages.Drop("pin", Optional.empty())))
                                .count())
                .isOne();
    }

    @Test
    void aPinPastTheLimitIsRefused() {
        long limit = Duration.ofDays(90).toMillis();
        assertThatThrownBy(() -> pin(limit + 1, BEGUN))
                .hasMessageContaining("'lease.pin.max-duration' is 90d");
        assertThatThrownBy(() -> pin(0, BEGUN)).hasMessageContaining("at least 100 ms");
        assertThat(pin(limit, BEGUN)).isEqualTo(limit);
    }

    @Test
    void withoutItsSnapshotOnlyABegunReadHoldsLog() {
        books.snapshotAt(20);
        pin(5_000, BEGUN, need(LogNeed.WITH_SNAPSHOT), need(LogNeed.NONE));
        assertThat(books.ledger.leases())
                .map(Lease::holds)
                .containsExactly(
                        Map.of(BUCKET, new Lease.Hold(10, OptionalLong.empty())),
                        Map.of(),
                        Map.of());
    }

    @Test
    void aReadOfTheSnapshotAloneHoldsNoLog() {
        pin(5_000, need(LogNeed.NONE));
        ageEverything();
        assertThat(books.snapshotIds()).contains(0L);
        assertThat(books.ledger.history(BUCKET).logStart()).isEqualTo(50);
    }

    @Test
    void ifOneSourceHasLostItsLogNoneIsPinned() {
        ageEverything();
        Need sound = new Need(BUCKET, OptionalLong.empty(), 50, LogNeed.ALWAYS);
        assertThatThrownBy(() -> pin(5_000, sound, BEGUN)).hasMessageContaining("retained is 50");
    }

    @Test
    void onlyPinsAndTheSourcesOwnStoppedLeasePromiseAnything() {
        books.acquire("a", Want.latest(BUCKET));
        assertThat(outlook("job")).containsExactly(0L, SavepointMessages.NEVER_MILLIS, 0L, 0L);

        books.apply(
                books.leases.close(new LeaseMessages.Close(Books.id("a"), OptionalLong.empty())));
        assertThat(outlook("job")).containsExactly(1_000L, 1_000L, 1_000L, 0L);
        assertThat(outlook("another")).containsExactly(0L, 1_000L, 0L, 0L);

        books.now = 1;
        books.acquire("successor", Want.log(BUCKET, 30));
        assertThat(outlook("job")).containsExactly(0L, 1_000L, 0L, 0L);

        pin(4_999, BEGUN);
        assertThat(outlook("job")).containsExactly(5_000L, 5_000L, 0L, 5_000L);
    }

    @Test
    void aPinOfALaterPositionPromisesNothing() {
        pin(5_000, new Need(BUCKET, OptionalLong.empty(), 11, LogNeed.ALWAYS));
        assertThat(outlook("job")).containsOnly(0L);
    }

    @Test
    void aPinHoldsPartitionsThatAreCreatedAfterItUntilItExpires() {
        pinPartitionsAfter(4);
        assertThat(startOnceAged(new BucketId(1, 5, 0))).isZero();
        assertThat(startOnceAged(new BucketId(1, 900, 3))).isZero();
        assertThat(startOnceAged(new BucketId(1, 4, 0)))
                .as("one that was passed over")
                .isEqualTo(50);
        assertThat(startOnceAged(new BucketId(2, 5, 0))).as("another table's").isEqualTo(50);

        books.apply(books.leases.forget(bucket -> bucket.partitionId() == 900));
        books.apply(books.leases.expire(4_999));
        assertThat(startOnceAged(new BucketId(1, 5, 0))).isZero();
        books.apply(books.leases.expire(5_000));
        assertThat(startOnceAged(new BucketId(1, 5, 0))).isEqualTo(50);
    }

    @Test
    void aPinPromisesOnlyTheNewPartitionsThatItHolds() {
        pinPartitionsAfter(4);
        Outlook outlook = new Outlook(books.ledger, "job");
        assertThat(outlook.pinnedUntilMillis(new NewPartitions(1, 4))).isEqualTo(5_000);
        assertThat(outlook.pinnedUntilMillis(new NewPartitions(1, 3))).isZero();
        assertThat(outlook.pinnedUntilMillis(new NewPartitions(2, 4))).isZero();
        Need whole = new Need(new BucketId(1, 5, 0), OptionalLong.empty(), 0, LogNeed.ALWAYS);
        assertThat(outlook.of(whole).logPinnedUntilMillis()).isEqualTo(5_000);
    }

    @Test
    void aReadWithoutAStartIsPinnedWhereTheLogNowBegins() {
        books.apply(books.retention.retire(BUCKET, new RetentionRules.LogAge(7, 7, false)));
        pin(5_000, new Need(BUCKET, OptionalLong.empty(), 0, LogNeed.WHAT_REMAINS));
        assertThat(startOnceAged(BUCKET)).isEqualTo(7);
    }

    private void pinPartitionsAfter(long id) {
        PinRun run = new PinRun("0", List.of(), Optional.of(new NewPartitions(1, id)));
        books.apply(rules.pin(new Pin("pin", "file:/s", 5_000, List.of(run)), BUCKET::equals, 0));
    }

    private long startOnceAged(BucketId bucket) {
        books.apply(books.retention.retire(bucket, new RetentionRules.LogAge(50, 50, false)));
        return books.ledger.history(bucket).logStart();
    }

    private List<Long> outlook(String leaseName) {
        Retained kept = new Outlook(books.ledger, leaseName).of(BEGUN);
        return List.of(
                kept.snapshotHeldUntilMillis(),
                kept.snapshotMayStayUntilMillis(),
                kept.logLeasedUntilMillis(),
                kept.logPinnedUntilMillis());
    }

    private void ageEverything() {
        books.snapshotAt(50);
        books.apply(books.retention.retire(BUCKET, new RetentionRules.LogAge(50, 50, true)));
    }

    /** Each need is a source of its own. */
    private long pin(long millis, Need... needs) {
        List<PinRun> runs =
                IntStream.range(0, needs.length)
                        .mapToObj(
                                i ->
                                        new PinRun(
                                                Integer.toString(i),
                                                List.of(needs[i]),
                                                Optional.empty()))
                        .toList();
        return books.apply(
                        rules.pin(
                                new Pin("pin", "file:/s", millis, runs), BUCKET::equals, books.now))
                .expiresAtMillis();
    }

    private static Need need(LogNeed log) {
        return new Need(BUCKET, OptionalLong.of(0), 10, log);
    }
}
