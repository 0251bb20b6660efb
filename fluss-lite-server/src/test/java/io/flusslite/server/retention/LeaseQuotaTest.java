package io.flusslite.server.retention;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.table.BucketId;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LeaseQuotaTest {
    private final Books books = new Books(1);
    private LeaseQuota quota = new LeaseQuota(4, 20);

    @Test
    void oneUserGetsHalfTheLeases() {
        acquire("ann", "a", 1);
        acquire("ann", "b", 1);

        assertThatThrownBy(() -> acquire("ann", "c", 1))
                .hasMessageContaining("The user ann would have 3 leases; the limit is 2");
        acquire("ann", "b", 2);
        acquire("bob", "c", 1);
    }

    @Test
    void oneUserHoldsHalfTheBucketsAndAllHoldNoMoreThanAll() {
        acquire("ann", "a", 10);
        assertThatThrownBy(() -> acquire("ann", "a", 11))
                .hasMessageContaining("of ann would hold 11 buckets; the limit is 10");
        acquire("bob", "b", 10);
        assertThatThrownBy(() -> acquire("cy", "c", 1))
                .hasMessageContaining("together would hold 21 buckets");
    }

    @Test
    void aLeaseIsRenewedEvenPastTheQuota() {
        acquire("ann", "a", 10);
        quota = new LeaseQuota(0, 0);

        quota.require(
                books.ledger,
                books.leases.renew(new LeaseMessages.Renew(Books.id("a"), List.of()), 5).changes());
    }

    private void acquire(String user, String run, int buckets) {
        List<LeaseMessages.Want> wants =
                IntStream.range(0, buckets)
                        .mapToObj(i -> LeaseMessages.Want.log(new BucketId(1, 0, i), 0))
                        .toList();
        LeaseMessages.Acquire call =
                new LeaseMessages.Acquire(Books.id(run), "owner", OptionalLong.empty(), wants)
                        .by(user);
        List<Change> changes = books.leases.acquire(call, any -> true, 0).changes();
        quota.require(books.ledger, changes);
        books.apply(changes);
    }
}
