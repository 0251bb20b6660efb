package io.flusslite.testkit.junit;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.admin.HeldBucket;
import io.flusslite.common.admin.HeldTable;
import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.admin.LeaseInfo;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TablePath;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class LeaseTest {
    private static final TablePath TABLE = new TablePath("fluss", "orders");

    private final List<LeaseInfo> actual =
            List.of(lease("reading", OptionalLong.of(3)), lease("caught-up", OptionalLong.empty()));

    @Test
    void aVagueExpectationLeavesAnExactOneItsLease() {
        assertThat(
                        Lease.differences(
                                List.of(Lease.open(), Lease.open().holdingSnapshots(1)),
                                actual,
                                TABLE))
                .isEmpty();
    }

    @Test
    void whatHasNoPartnerIsListed() {
        assertThat(
                        Lease.differences(
                                List.of(
                                        Lease.closed(),
                                        Lease.open().named("reading"),
                                        Lease.open().named("reading").holdingOnlyLog()),
                                actual,
                                TABLE))
                .containsExactly(
                        "missing: closed",
                        "missing: open, named 'reading', holding only log",
                        "unexpected: open, named 'caught-up', holding only log (of a job)");
    }

    @Test
    void aPinIsNotAnOpenLease() {
        List<LeaseInfo> pin =
                List.of(
                        new LeaseInfo(
                                new LeaseId("p", "0"),
                                "savepoint s",
                                Optional.empty(),
                                0,
                                1,
                                false,
                                /* pin= */ true,
                                List.of()));
        assertThat(Lease.differences(List.of(Lease.open()), pin, TABLE))
                .containsExactly(
                        "missing: open",
                        "unexpected: pin, named 'p', holding only log (of savepoint s)");
        assertThat(Lease.differences(List.of(Lease.pin()), pin, TABLE)).isEmpty();
    }

    private static LeaseInfo lease(String name, OptionalLong snapshot) {
        HeldBucket entry = new HeldBucket(new BucketId(1, 0, 0), snapshot, 0, 0);
        return new LeaseInfo(
                new LeaseId(name, "run"),
                "a job",
                Optional.empty(),
                0,
                1,
                false,
                /* pin= */ false,
                List.of(new HeldTable(TABLE, 0, List.of(entry))));
    }
}
