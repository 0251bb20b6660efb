package io.flusslite.server.retention;

import static io.flusslite.server.retention.Books.BUCKET;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.admin.Snapshot;
import io.flusslite.common.protocol.LeaseMessages.Drop;
import io.flusslite.common.protocol.LeaseMessages.Want;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetentionRulesTest {
    @Test
    void theDecisiveLeasesStandForAllWithAnyOneLeftOut() {
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            Books books = new Books(4);
            LongStream.of(20, 40, 60, 100).forEach(books::snapshotAt);
            List<Lease> all = new ArrayList<>();
            for (int i = 0; i < 12; i++) {
                OptionalLong snapshotId =
                        random.nextBoolean()
                                ? OptionalLong.of(random.nextInt(3))
                                : OptionalLong.empty();
                all.add(
                        new Lease(
                                Books.id("run " + i),
                                "owner",
                                Optional.empty(),
                                random.nextBoolean(),
                                0,
                                1,
                                1,
                                Optional.empty(),
                                Map.of(BUCKET, new Lease.Hold(random.nextInt(100), snapshotId)),
                                Optional.empty()));
            }
            RetentionRules.LogAge age = new RetentionRules.LogAge(100, random.nextInt(100), true);
            List<Lease> decisive = RetentionRules.decisive(BUCKET, all);

            assertThat(decisive).hasSizeLessThan(all.size());
            for (Lease gone : all) {
                Function<List<Lease>, BucketHistory> without =
                        some ->
                                books.retention.retainedUnder(
                                        BUCKET,
                                        age,
                                        some.stream()
                                                .filter(lease -> !lease.equals(gone))
                                                .toList());
                assertThat(without.apply(decisive))
                        .as("seed %d", seed)
                        .isEqualTo(without.apply(all));
            }
        }
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    # case                              | keyed | snapshots | lease | past ttl | past hold | start | kept
                    a log table follows its ttl         | false |           |       | 50       | 0         | 50    |
                    a lease holds the log               | false |           | 20    | 50       | 0         | 20    |
                    but not past the limit on holding   | false |           | 20    | 50       | 30        | 30    |
                    a lease ahead of the ttl            | false |           | 70    | 50       | 0         | 50    |
                    no snapshot, so nothing expires     | true  |           |       | 50       | 50        | 0     |
                    never past the newest snapshot      | true  | 10 40     |       | 50       | 50        | 40    | 1
                    an older one goes with its log      | true  | 10 60     |       | 11       | 0         | 11    | 1
                    and stays while its log does        | true  | 10 60     |       | 10       | 0         | 10    | 0 1
                    only the newest two are retained    | true  | 10 20 30  |       | 0        | 0         | 0     | 1 2
                    """)
    void decides(
            String name,
            boolean keyed,
            String snapshots,
            Long lease,
            long pastTtl,
            long pastHold,
            long start,
            String kept) {
        Books books = new Books(2);
        numbers(snapshots).forEach(books::snapshotAt);
        if (lease != null) {
            books.acquire("a", Want.log(BUCKET, lease));
        }
        books.apply(
                books.retention.retire(
                        BUCKET, new RetentionRules.LogAge(pastTtl, pastHold, keyed)));

        assertThat(books.ledger.history(BUCKET).logStart()).isEqualTo(start);
        assertThat(books.snapshotIds()).isEqualTo(numbers(kept));
    }

    @Test
    void theStartNeverFalls() {
        Books books = new Books(1);
        books.apply(books.retention.retire(BUCKET, new RetentionRules.LogAge(50, 0, false)));

        assertThat(books.retention.retire(BUCKET, new RetentionRules.LogAge(40, 0, false)))
                .isEmpty();
        assertThat(books.acquire("a", Want.log(BUCKET, 10)).logOffset()).isEqualTo(50);
    }

    @Test
    void aSharedFileGoesOnlyWithTheLastSnapshotThatUsesIt() {
        Books books = new Books(1);
        books.snapshotAt(10, "a", "b");
        BucketHistory before = books.ledger.history(BUCKET);
        books.snapshotAt(20, "b", "c");

        assertThat(before.filesMissingFrom(books.ledger.history(BUCKET)))
                .extracting(StoredSnapshot.File::key)
                .containsExactly("a");
    }

    @Test
    void anUnreadableLeaseStopsAllRetiringUntilItIsDropped() {
        Books books = new Books(1);
        RetentionRules.LogAge old = new RetentionRules.LogAge(20, 20, true);
        books.ledger.addUnreadable(Books.id("damaged"));
        books.snapshotAt(10);
        books.snapshotAt(20);
        assertThat(books.retention.retire(BUCKET, old)).isEmpty();

        books.apply(books.leases.drop(new Drop("job", Optional.empty())));
        books.apply(books.retention.retire(BUCKET, old));
        assertThat(books.snapshotIds()).containsExactly(1L);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    # case (segments at 0 10 20 30)     | copied | snapshot | log start | deletes below
                    the newest two segments stay        | 30     |          | 0         | 20
                    what is not copied stays            | 10     |          | 0         | 10
                    what is expired goes all the same   | 0      |          | 30        | 30
                    the log after the snapshot stays    | 30     | 15       | 0         | 15
                    """)
    void keepsLocally(String name, long copied, Long snapshot, long logStart, long below) {
        List<StoredSnapshot> snapshots =
                Stream.ofNullable(snapshot)
                        .map(at -> new StoredSnapshot(new Snapshot(0, at, 0), List.of()))
                        .toList();

        assertThat(
                        LocalRetention.deleteBelow(
                                numbers("0 10 20 30"),
                                2,
                                copied,
                                new BucketHistory(logStart, snapshots),
                                snapshot != null))
                .isEqualTo(below);
    }

    private static List<Long> numbers(String text) {
        return text == null ? List.of() : Stream.of(text.split(" ")).map(Long::valueOf).toList();
    }
}
